"""The web chats, each under a title made from the first thing of substance that was asked in it."""

import json
import re
from collections.abc import Iterator

from sqlalchemy import BindParameter, Connection, bindparam, select

from messages.secrets import redact
from messages.text import shorten
from storage.compiled import rows
from storage.conversations import conversations
from storage.histories import ASKED
from storage.history import history, parse_message
from storage.inbox import EVERY_STATE, inbox
from storage.paging import Look, Page, page

MAX_TITLE_CHARS = 60
MESSAGES_READ = 4
_GREETING = re.compile(
    r"(?:(?:hi|hello|hey|good (?:morning|afternoon|evening)|thanks|ok(?:ay)?|hallo|hola|bonjour|salut|ciao|olá|привет)"
    r"(?: there)?(?:[,.!?]+\s*|\s+|$))+",
    re.IGNORECASE,
)
_MARKS = re.compile(r"^```.*$|^[\s#>*-]+|\*\*|`", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=\w{3}[.?!])\s|(?<=[。？！])")
_here: BindParameter[str] = bindparam("conversation")
_past = (
    select(history.c.message).where(history.c.conversation == _here, ASKED).order_by(history.c.id).limit(MESSAGES_READ)
)
_entered = select(inbox.c.entry).where(inbox.c.conversation == _here, EVERY_STATE, inbox.c.kind == "chat")
_entered = _entered.order_by(inbox.c.id).limit(MESSAGES_READ)


def web_chats(connection: Connection, look: Look) -> Page:
    """The web conversations, without the one-off messages of scripts and OpenAI clients."""
    name = conversations.c.conversation
    where = [name.startswith("web:"), ~name.startswith("web:api-"), ~name.contains("/")]
    query, order = select(name.label("id"), conversations.c.at), [conversations.c.at, name]
    found = page(connection, query, order, look, where=where, searched=[name])
    for chat in found.items:
        chat["title"] = title(connection, chat["id"])
    return found


def title(connection: Connection, conversation: str) -> str:
    greeting = ""
    for text in _openings(connection, conversation):
        lines = [line for one in _MARKS.sub("", redact(text)[:1000]).splitlines() if (line := " ".join(one.split()))]
        greeting = greeting or "".join(lines[:1])
        for line in lines:
            if rest := line[found.end() :] if (found := _GREETING.match(line)) else line:
                return _clipped(_SENTENCE_END.split(rest)[0].removesuffix("."))
    return _clipped(greeting)


def _openings(connection: Connection, conversation: str) -> Iterator[str]:
    """The history outlasts the inbox, but lacks a running turn's message and the names of files."""
    for row in rows(connection, _past, {"conversation": conversation}):
        if not (text := parse_message(row.message).get("_text")):
            yield from _openings_in_inbox(connection, conversation)
        yield text or ""
    yield from _openings_in_inbox(connection, conversation)


def _openings_in_inbox(connection: Connection, conversation: str) -> Iterator[str]:
    for row in rows(connection, _entered, {"conversation": conversation}):
        message = json.loads(row.entry)["message"]
        yield "\n".join([message["text"], ", ".join(one["name"] for one in message.get("attachments", ()))])


def _clipped(text: str) -> str:
    if len(text) <= MAX_TITLE_CHARS:
        return text
    words = text[:MAX_TITLE_CHARS].rpartition(" ")[0]
    return f"{words.rstrip(',;:')}…" if len(words) > MAX_TITLE_CHARS // 2 else shorten(text, MAX_TITLE_CHARS)
