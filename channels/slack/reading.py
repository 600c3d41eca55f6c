"""The words of a Slack message, as text that a model can read."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

from channels.slack.api import Json

MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_FROM_ELSEWHERE = {"is_share", "is_msg_unfurl", "is_app_unfurl", "from_url"}  # keys of forwards and previews


def readable(mrkdwn: str, names: Mapping[str, str]) -> str:
    """Names for ids, Markdown for hidden links, and no escapes. Emphasis stays as it was typed."""

    def spelled(token: re.Match[str]) -> str:
        target, label = token[1], token[2] or ""
        if target[0] in "@#":
            return target[0] + (names.get(target[1:]) or label or target[1:])
        if target[0] == "!":
            return label or "@" + target[1:].rpartition("^")[2]
        if label in ("", target):
            return target
        typed_bare = target.partition(":")[2].removeprefix("//") == label
        return label if typed_bare else f"[{label}]({target})"

    return _TOKEN.sub(spelled, mrkdwn).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def without_mention(mrkdwn: str, user: str) -> str:
    mention = rf"<@{user}(?:\|[^<>]*)?>"
    return re.sub(rf"\A\s*{mention}[:,]?|{mention} ?", "", mrkdwn)


def everything_shown(message: Json) -> str:
    """With the blocks and cards in which apps post their alerts. A person's rich text only repeats `text`."""
    lines = [message.get("text"), *_block_texts([one for one in message.get("blocks", ()) if _is_layout(one)])]
    for card in message.get("attachments", ()):
        title = f"<{card['title_link']}|{card.get('title', '')}>" if card.get("title_link") else card.get("title")
        fields = [f"{field.get('title', '')}: {field.get('value', '')}" for field in card.get("fields", ())]
        shown = [card.get("pretext"), title, card.get("text"), *fields, *_block_texts(card.get("blocks"))]
        lines += shown if any(shown) else [card.get("fallback")]
    lines += [f"[file: {file.get('name', 'unnamed')}]" for file in message.get("files", ())]
    return "\n".join(dict.fromkeys(filter(None, lines)))


def typed(message: Json) -> str:
    """A person's words. Rows that they paste become a table block, which `text` leaves out."""
    own = [message, *(card for card in message.get("attachments", ()) if not card.keys() & _FROM_ELSEWHERE)]
    blocks = [block for holder in own for block in holder.get("blocks") or ()]
    return "\n".join([message.get("text") or "", *(_table(one) for one in blocks if one.get("type") == "table")])


def _table(block: Json) -> str:
    return "\n".join(" | ".join(map(_cell, row)) for row in block.get("rows", ()))


def _cell(node: Any) -> str:
    """As mrkdwn, like the text around it. An empty cell may be null."""
    match node:
        case {"elements": elements}:
            return "".join(map(_cell, elements))
        case {"url": url}:
            return f"<{html.escape(url, quote=False)}|{html.escape(node.get('text', ''), quote=False)}>"
        case {"user_id": user}:
            return f"<@{user}>"
        case {"type": "emoji", "name": name}:
            return f":{name}:"
        case {"text": shown} | {"value": shown}:
            return html.escape(str(shown), quote=False)
    return ""


def _is_layout(block: Json) -> bool:
    return block.get("type") not in ("rich_text", "actions")


def _block_texts(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if node.get("type") == "table":
            yield _table(node)
            return
        if isinstance(node.get("text"), str):
            yield node["text"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _block_texts(child)
