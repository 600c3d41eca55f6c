"""What Telegram shows of a message's markup and buttons, and what it refuses."""

from __future__ import annotations

import html
import re
from collections import Counter
from typing import Any

from .base import decoded, nodes

TAGS = {
    "b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "span", "tg-spoiler",
    "a", "tg-emoji", "tg-time", "code", "pre", "blockquote",
}  # fmt: skip
MARKDOWN = {
    "markdown": re.compile(
        r"\\(?P<plain>[_*`\[])|(```|[*_`])(?P<code>.*?)\2|\[(?P<label>.*?)\](?:\(.*?\))?|(?P<reserved>[_*`\[])", re.S
    ),
    "markdownv2": re.compile(
        r"\\(?P<plain>.)|(```|`)(?P<code>(?:\\.|[^\\`])*)\2|(?P<pair>__|[*_~]|!?\[|\](?:\((?:\\.|[^\\)])*\))?)"
        r"|\|\||(?:^|(?<=^\*\*))>|(?P<reserved>[`()>#+=|{}.!-])", re.S | re.M,
    ),
}  # fmt: skip


class Refused(Exception):
    pass


def utf16_len(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def visible(text: str, mode: str | None, entities: Any) -> str:
    """The text as a reader sees it, or Refused where Telegram could not parse it."""
    if len(text.encode()) > 32768:
        raise Refused("text is too long")
    if mode := (mode or "").lower():
        return _from_html(text) if mode == "html" else _from_markdown(text, mode)
    for entity in decoded(entities) or []:
        if entity["offset"] < 0 or entity["offset"] + entity["length"] > utf16_len(text):
            raise Refused("can't parse entities: entity ends after the end of the text")
    return text


def _from_html(text: str) -> str:
    stack: list[str] = []
    for closing, name in re.findall(r"<(/?)([^\s>]*)[^>]*>?", text):
        if name.lower() not in TAGS:
            raise Refused(f'can\'t parse entities: Unsupported start tag "{name}"')
        if not closing:
            stack.append(name)
        elif not stack or stack.pop() != name:
            raise Refused("can't parse entities: Unmatched end tag")
    if stack:
        raise Refused("can't parse entities: Can't find end tag corresponding to start tag")
    if text.count("</") > 100:
        raise Refused("entities past the 100th would be dropped")
    return html.unescape(re.sub(r"<[^>]*>", "", text))


def _from_markdown(text: str, mode: str) -> str:
    pairs: Counter[str] = Counter()

    def shown(found: re.Match[str]) -> str:
        parts = found.groupdict("")
        if parts["reserved"]:
            raise Refused(f"can't parse entities: Character '{found[0]}' is reserved")
        if pair := parts.get("pair"):
            pairs["[" if pair[0] in "![]" else pair] += 1
        code = parts["code"] if mode == "markdown" else re.sub(r"\\(.)", r"\1", parts["code"], flags=re.S)
        return parts["plain"] or code or parts.get("label", "")

    text = MARKDOWN[mode].sub(shown, text)
    if any(count % 2 for count in pairs.values()):
        raise Refused("can't parse entities: Can't find end of the entity")
    return text


def text_of(args: dict[str, Any]) -> str:
    if rich := decoded(args.get("rich_message")):
        blocks = "\n".join(one["text"] for one in nodes(rich) if isinstance(one.get("text"), str))
        text = rich.get("markdown") or html.unescape(re.sub(r"<[^>]*>", "", rich.get("html", ""))) or blocks
    else:
        text = visible(str(args.get("text", "")), args.get("parse_mode"), args.get("entities"))
    if not text.strip():
        raise Refused("message text is empty")
    if len(text) > (32768 if rich else 4096):
        raise Refused("message is too long")
    return text


def caption_of(args: dict[str, Any]) -> str:
    text = visible(args.get("caption", ""), args.get("parse_mode"), args.get("caption_entities"))
    if len(text) > 1024:
        raise Refused("message caption is too long")
    return text


def buttons_of(args: dict[str, Any]) -> dict[str, Any]:
    rows = (decoded(args.get("reply_markup")) or {}).get("inline_keyboard", [])
    found = {key["text"]: key.get("callback_data", "") for row in rows for key in row}
    if any(len(data.encode()) > 64 for data in found.values()):
        raise Refused("BUTTON_DATA_INVALID")
    return found
