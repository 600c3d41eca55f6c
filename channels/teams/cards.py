"""The words of the cards that come with a message. An app wrote them, so they count as forwarded."""

import re
from collections.abc import Iterator

from channels.teams.api import Json
from messages.inbound import Quote

_CARD_TYPE = re.compile(r"application/vnd\.microsoft\.(card\.\w+|teams\.card\.(list|o365connector))")
_SHOWN = (
    *("title", "subtitle", "activityTitle", "activitySubtitle", "activityText"),
    *("label", "name", "text", "value", "codeSnippet", "altText"),
)
_NOT_SHOWN = ("data", "msteams", "fallback", "value")  # as objects, these are for the app or for older clients


def is_card(attachment: Json) -> bool:
    return bool(_CARD_TYPE.fullmatch(attachment.get("contentType") or ""))


def as_quote(attachment: Json) -> Quote | None:
    text = "\n".join(_lines(attachment.get("content"))) if is_card(attachment) else ""
    return Quote("forward", "a card", text) if text else None


def _lines(card: object) -> Iterator[str]:
    """A line for each element. The kinds of card nest differently, but name their texts alike."""
    left = [card]
    while left:
        match left.pop():
            case list() as elements:
                left += reversed(elements)
            case dict() as element:
                keys = (*_SHOWN, "url") if element.get("type") == "Action.OpenUrl" else _SHOWN
                if words := [one for key in keys if isinstance(one := element.get(key), str) and one.strip()]:
                    yield ": ".join(words)
                left += reversed([inner for key, inner in element.items() if key not in _NOT_SHOWN])
