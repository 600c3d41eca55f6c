"""The parsed form of a message: a list of blocks, each a row of styled spans. Nesting becomes indents and styles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

_ADDRESS = re.compile(r"""https?://[^\s<>"`|\u3000-\u303f\uff00-\uffef]+""")


class Span(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    link: str = ""  # the http(s) address that the text stands for
    code: bool = False
    address: bool = False  # the text is itself an address, which escaping would break
    mention: str = ""  # the platform's id of the person or chat that the text names


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, heading, list item or piece of code."""

    spans: Sequence[Span]
    gap: str = "\n\n"  # what separates it from the previous block
    quoted: bool = False
    heading: int = 0
    code: bool = False
    language: str = ""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    def plain(self, *, links: bool = True) -> str:
        return "".join(
            "".join(span.text for span in spans) + (f" ({link})" if link and links else "")
            for link, spans in groupby(self.spans, lambda span: span.link)
        )


def address_at(text: str, start: int, end: int) -> str:
    """The web address that begins at `start`, if any, without the punctuation of the sentence around it."""
    if not (found := _ADDRESS.match(text, start, end)):
        return ""
    address, stop = found[0], len(found[0])
    spare = {")": address.count(")") - address.count("("), "]": address.count("]") - address.count("[")}
    while (last := address[stop - 1]) in ".,;:!?*~'" or spare.get(last, 0) > 0:
        spare[last] = spare.get(last, 0) - 1
        stop -= 1
    return address[:stop]


def literal(text: str) -> list[Block]:
    """Text that is shown as it is."""
    text = text.strip("\r\n").rstrip()
    spans, done = [], 0
    for found in _ADDRESS.finditer(text):
        address = address_at(text, *found.span())
        spans += [Span(text[done : found.start()]), Span(address, address=True)]
        done = found.start() + len(address)
    return [Block([*spans, Span(text[done:])])] if text else []
