"""What one Telegram message holds: its words, its files, or something that only a description can stand for."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from channels.telegram.api import Json
from messages.inbound import Attachment
from messages.text import code_block

# An animation also comes as a document, so the first match wins.
_FILES = {
    "voice": ("voice.ogg", "audio/ogg"),
    "voice_note": ("voice.ogg", "audio/ogg"),  # in a rich message
    "audio": ("audio.mp3", "audio/mpeg"),
    "photo": ("photo.jpg", "image/jpeg"),
    "video": ("video.mp4", "video/mp4"),
    "video_note": ("video.mp4", "video/mp4"),
    "animation": ("animation.mp4", "video/mp4"),
    "document": ("file", "application/octet-stream"),
}
_CLOSED = ("story", "paid_media", "game", "invoice", "giveaway")


class Me(NamedTuple):
    id: int
    username: str


@dataclass(slots=True)
class Words:
    text: str
    names_me: bool = False
    names_others: bool = False
    for_another_bot: bool = False


def written(message: Json, me: Me | None) -> Words:
    """The text without mentions of `me`, and with hidden links and code written out as Markdown."""
    words = Words(message.get("text") or message.get("caption") or "")
    if rich := message.get("rich_message"):
        words.text = _rich(rich, me, words).strip()
    if not (entities := message.get("entities") or message.get("caption_entities")):
        return words
    units = words.text.encode("utf-16-le", "surrogatepass")  # entities count in UTF-16
    pieces, done = [], 0
    for entity in sorted(entities, key=lambda entity: entity["offset"]):
        start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
        if start < done:
            continue
        covered = units[start:end].decode("utf-16-le", "replace")
        if (rewritten := _rewritten(entity, covered, me, words)) != covered:
            pieces += [units[done:start].decode("utf-16-le", "replace"), rewritten]
            done = end + 2 if not rewritten and units[end : end + 2] == b" \0" else end
    words.text = "".join([*pieces, units[done:].decode("utf-16-le", "replace")]).strip()
    return words


def _rich(node: str | list[Json] | Json, me: Me | None, words: Words) -> str:
    """A rich message is a tree, whose nodes have the types and fields of entities. Each block gets a line."""
    read = partial(_rich, me=me, words=words)
    if isinstance(node, str):
        return node
    if isinstance(node, list):
        return "".join(map(read, node))
    lines = [
        *(read(node.get(key, "")) for key in ("summary", "text", "expression", "alternative_text")),
        *map(read, _inner_blocks(node)),
        *(" | ".join(map(read, row)) for row in node.get("cells", ())),
        description(node),
        *(read(node.get(key, "")) for key in ("caption", "credit")),
    ]
    box = node.get("has_checkbox") and ("[x]" if node.get("is_checked") else "[ ]")
    text = " ".join(filter(None, [node.get("label"), box, "\n".join(filter(None, lines))]))
    return _rewritten(node, text, me, words)


def _inner_blocks(node: Json) -> list[Json]:
    return node.get("rich_message", node).get("blocks") or node.get("items") or []


def _rewritten(entity: Json, covered: str, me: Me | None, words: Words) -> str:
    """What stands for an entity in the text. Whom it names is noted in `words`."""
    match entity.get("type"):
        case "text_link" | "url" if entity.get("url", covered) != covered:
            return f"[{covered}]({entity['url']})"
        case "code":
            return f"`{covered}`"
        case "pre":
            return f"\n{code_block(covered, entity.get('language', ''))}\n"
        case "mention" | "text_mention" if me:
            if covered.lower() == f"@{me.username.lower()}" or entity.get("user", {}).get("id") == me.id:
                words.names_me = True
                return ""
            words.names_others = True
        case "bot_command" if me and "@" in covered:
            command, _, bot = covered.partition("@")
            if bot.lower() == me.username.lower():
                words.names_me = True
                return command
            words.for_another_bot |= entity.get("offset") == 0
    return covered


def attachments(message: Json) -> tuple[Attachment, ...]:
    for kind, (name, mime) in _FILES.items():
        if file := message.get(kind):
            if kind == "photo":
                file = max(file, key=lambda size: size["width"] * size["height"])
            about = file.get("file_name") or name, file.get("mime_type") or mime, file.get("file_size", 0)
            return (Attachment(file["file_id"], *about, voice=kind.startswith("voice")),)
    return tuple(file for block in _inner_blocks(message) for file in attachments(block))


def description(message: Json) -> str:
    match message:
        case {"sticker": sticker}:
            about = ["sticker", sticker.get("emoji")]
        case {"location": {"latitude": latitude, "longitude": longitude}}:
            venue = message.get("venue", {})
            about = ["location", venue.get("title"), venue.get("address"), f"{latitude}, {longitude}"]
        case {"contact": contact}:
            name = f"{contact.get('first_name', '')} {contact.get('last_name', '')}".strip()
            about = ["contact", name, contact.get("phone_number")]
        case {"poll": poll}:
            about = ["poll", poll["question"], *(option["text"] for option in poll["options"])]
        case {"checklist": checklist}:
            about = ["checklist", checklist["title"], *(task["text"] for task in checklist["tasks"])]
        case {"dice": dice}:
            about = ["dice", f"{dice['emoji']} {dice['value']}"]
        case _ if kind := next(filter(message.get, _CLOSED), None):
            about = [kind.replace("_", " "), "it cannot be opened"]
        case _:
            return ""
    details = "; ".join(filter(None, about[1:]))
    return f"[{about[0]}: {details}]" if details else f"[{about[0]}]"
