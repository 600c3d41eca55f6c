"""Reads one Telegram message: its text, its files, or a description of anything else."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from channels.telegram.api import Json
from messages.address import Address
from messages.contacts import mention
from messages.inbound import Attachment
from messages.text import code_block

# An animation also comes as a document, so the first match wins.
_FILES = {
    "voice": ("voice.ogg", "audio/ogg"),
    "voice_note": ("voice.ogg", "audio/ogg"),  # in a rich message
    "audio": ("audio.mp3", "audio/mpeg"),
    "photo": ("photo.jpg", "image/jpeg"),
    "live_photo": ("live-photo.mp4", "video/mp4"),
    "video": ("video.mp4", "video/mp4"),
    "video_note": ("video.mp4", "video/mp4"),
    "animation": ("animation.mp4", "video/mp4"),
    "document": ("file", "application/octet-stream"),
}
_CANNOT_OPEN = ("story", "paid_media")


def _coordinates(location: Json) -> str:
    return f"{location['latitude']}, {location['longitude']}"


def _poll(poll: Json) -> list[object]:
    options = [one["text"] + f" ({one.get('voter_count')})" * bool(one.get("voter_count")) for one in poll["options"]]
    return [poll["question"], poll.get("description"), *options, poll.get("explanation")]


def _checklist(checklist: Json) -> list[object]:
    tasks = [task["text"] + " (done)" * bool(task.get("completion_date")) for task in checklist["tasks"]]
    return [checklist["title"], *tasks]


def _giveaway(giveaway: Json) -> list[object]:
    winners = [one["first_name"] for one in giveaway.get("winners", ())]
    return [giveaway.get("prize_description"), f"{giveaway['winner_count']} winners", *winners]


# What a reader sees of each kind of message. A venue also comes as a location, so the first match wins.
_DETAILS: dict[str, Callable[[Json], list[object]]] = {
    "sticker": lambda one: [one.get("emoji")],
    "venue": lambda one: [one["title"], one["address"], _coordinates(one["location"])],
    "location": lambda one: [_coordinates(one)],
    "contact": lambda one: [f"{one.get('first_name', '')} {one.get('last_name', '')}".strip(), one.get("phone_number")],
    "poll": _poll,
    "checklist": _checklist,
    "dice": lambda one: [f"{one['emoji']} {one['value']}"],
    "game": lambda one: [one["title"], one["description"], one.get("text")],
    "invoice": lambda one: [
        one["title"],
        one["description"],
        f"{one['total_amount']} in the smallest unit of {one['currency']}",
    ],
    "giveaway": _giveaway,
    "giveaway_winners": _giveaway,
}


class Me(NamedTuple):
    id: int
    username: str
    channel: str = "telegram"  # the name under which it is configured


@dataclass(slots=True)
class Words:
    """A message's text, and whom it is addressed to."""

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
    if any(one["type"].endswith("blockquote") and 2 * one["length"] == len(units) for one in entities):
        words.text = "> " + words.text.replace("\n", "\n> ")  # so that a quoted yes or command is not taken for one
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
    """The text to show for an entity. Any mention in it is recorded in `words`."""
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
            if user := entity.get("user"):
                return mention(f"@{covered}", Address(me.channel, str(user["id"])))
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


def with_description(text: str, message: Json) -> str:
    """All that a reader sees: what is not text, then the text or caption, then the buttons under it."""
    keys = [key for row in message.get("reply_markup", {}).get("inline_keyboard", ()) for key in row]
    buttons = [_bracketed("button", key["text"], key.get("url")) for key in keys]
    return "\n".join(filter(None, [description(message), text, *buttons]))


def description(message: Json) -> str:
    """A few words for what is neither text nor a file, such as `[location: 41.0, 29.5]`."""
    for kind, details in _DETAILS.items():
        if content := message.get(kind):
            return _bracketed(kind.replace("_", " "), *details(content))
    if (audio := message.get("audio", {})).keys() & {"performer", "title"}:
        return _bracketed("audio", audio.get("performer"), audio.get("title"))
    closed = next(filter(message.get, _CANNOT_OPEN), None)
    return _bracketed(closed.replace("_", " "), "it cannot be opened") if closed else ""


def _bracketed(kind: str, *details: object) -> str:
    shown = "; ".join(str(one) for one in details if one)
    return f"[{kind}: {shown}]" if shown else f"[{kind}]"
