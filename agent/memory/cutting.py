"""Makes the passages of messages, and makes stored ones anew when the way to do so has changed."""

import re

from sqlalchemy import Connection

from agent.places import last_place, place_at
from agent.words import cut, index_terms
from messages.text import storable
from storage import passages
from storage.history import parse_message
from storage.passages import Passage

MAX_MESSAGE_CHARS = 20_000
# The sender's name in `agent.heading`'s line, or in the stamp that older messages begin with. A note may stand before.
_SPEAKER = re.compile(r"(?:\[They [^\n]*\n)?(?:<context>([^(<\n]*)\(|\[\w+ [\d-]+ [\d:]+ [^],\n]*, ([^];\n]*))")


def of_message(stored: str) -> list[Passage]:
    """The passages of a stored message's own text, without its quotes and files."""
    message = parse_message(stored)
    text = message.get("_text", message.get("content")) or ""
    if isinstance(text, list):
        text = "\n".join(part.get("text", "") for part in text)
    speaker = _speaker(message)
    return [Passage(*one, speaker=speaker) for one in cut(storable(text.strip()[:MAX_MESSAGE_CHARS]))]


def remade(connection: Connection, scope: str, limit: int) -> list[tuple[int, Passage]]:
    """The next outdated passages as they are made today, each with its id."""
    made, places = [], dict[str, str]()
    for row in passages.outdated(connection, scope, limit):
        if row.file and row.file not in places:
            places[row.file] = place_at(connection, row.file, row.start)
        place, speaker = places.get(row.file, ""), _speaker(parse_message(row.message)) if row.message else ""
        made.append((row.id, Passage(row.start, row.text, index_terms(row.text), place, speaker)))
        if row.file:
            places[row.file] = last_place(row.text) or place
    return made


def _speaker(message: dict[str, object]) -> str:
    content = message.get("content")
    found = _SPEAKER.match(content) if message.get("role") == "user" and isinstance(content, str) else None
    return storable((found[1] or found[2] or "").strip()) if found else ""
