"""Cuts a message into parts that fit a platform. The tree is cut, not the markup, so every part stands alone."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import add, le
from unicodedata import category

from messages.contacts import has_mention
from messages.markdown import Block, literal, parse
from messages.outbound import Media, Outbound

Size = tuple[int, ...]
_BREAKS = [re.compile(one, re.S) for one in (r".*\n\n", r".*\n", r".*(?:[.!?] |[。！？])", r".*\s", r".*[，、,;/]")]
_JOINS_PREVIOUS = re.compile("[\u200d\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
_FLAG_HALVES = "".join(map(chr, range(0x1F1E6, 0x1F200)))


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    """A platform's markup and its limits on a message."""

    render: Callable[[Block], str]
    measure: Callable[[str], Size]  # markup's size in each unit that the platform limits, length first
    limit: Size
    captions: Callable[[Media, str], bool]  # whether this markup can travel with this file
    mention_ids: str = ""  # a pattern for the ids that `render` can mention, as `Span.mention`

    def split(self, message: Outbound) -> list[Outbound]:
        """The option `mentions` of each part lists the ids that the whole message mentions, if there are any."""
        blocks = literal(message.text) if message.literal else parse(message.text, self._mentions(message))
        if mentioned := dict.fromkeys(span.mention for block in blocks for span in block.spans if span.mention):
            message = replace(message, options=message.options | {"mentions": " ".join(mentioned)})
        texts = list(self.pack(blocks))
        if len(texts) == 1 and not message.media:
            return [message if texts[0] == message.text else replace(message, text=texts[0])]
        if message.buttons and not texts:
            texts = ["…"]  # buttons need a text to attach to
        bare = Outbound(message.to, literal=message.literal, options=message.options)
        files = [replace(bare, media=(media,)) for media in message.media]
        if len(texts) == 1 and not (message.replaces or message.buttons) and self.captions(message.media[-1], texts[0]):
            files[-1] = replace(files[-1], text=texts.pop())
            return [*files[:-1], replace(files[-1], reply_to=message.reply_to)]
        if not (parts := [replace(bare, text=text) for text in texts]):
            return [replace(file, reply_to=message.reply_to) for file in files[:1]] + files[1:]
        parts[0] = replace(parts[0], reply_to=message.reply_to, replaces=message.replaces)
        parts[-1] = replace(parts[-1], buttons=message.buttons)
        return files + parts

    def _mentions(self, message: Outbound) -> re.Pattern[str] | None:
        if not (self.mention_ids and has_mention(message.text, message.to.channel)):
            return None
        return re.compile(f"{re.escape(message.to.channel)}:({self.mention_ids})")

    def preview(self, markdown: str) -> str:
        """The first part. Only as much is parsed as one message could show, however long the answer has grown."""
        return next(self.pack(parse(markdown[: 2 * self.limit[0]])), "")

    def pack(self, blocks: list[Block]) -> Iterator[str]:
        page = _Page(self)
        for block in blocks:
            if page.add(block):
                continue
            fresh = page.turned()
            if fresh.add(block):
                yield from page.text(without_heading=True)
                page = fresh
                continue
            if page.used[0] > self.limit[0] // 2:
                yield from page.text()
                page = _Page(self)
            cutter = _Cutter(block)
            while not cutter.fill(page):
                yield from page.text()
                page = _Page(self)
        yield from page.text()


class _Page:
    """The part being filled."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.pieces: list[str] = []
        self.used: Size = (0,) * len(dialect.limit)
        self.heading: Block | None = None  # the last block, if it is a heading

    def trial(self, block: Block) -> tuple[str, Size] | None:
        markup = (block.gap if self.pieces else "") + self.dialect.render(block)
        size = tuple(map(add, self.used, self.dialect.measure(markup)))
        return (markup, size) if all(map(le, size, self.dialect.limit)) else None

    def add(self, block: Block) -> bool:
        if len(text := block.text) > self.dialect.limit[0] or not (fitted := self.trial(block)):
            return False
        if text.strip():
            self.pieces.append(fitted[0])
            self.used, self.heading = fitted[1], block if block.heading else None
        return True

    def turned(self) -> "_Page":
        """The next page, starting with this page's last block if that is a heading."""
        page = _Page(self.dialect)
        if self.heading:
            page.add(self.heading)
        return page

    def text(self, *, without_heading: bool = False) -> Iterator[str]:
        if pieces := self.pieces[:-1] if without_heading and self.heading else self.pieces:
            yield "".join(pieces)


class _Cutter:
    """Cuts a block that is too long for one part. A cut costs the same wherever in the block it falls."""

    def __init__(self, block: Block) -> None:
        self.block, self.text, self.start = block, block.text, 0
        self.offsets = [0, *accumulate(len(span.text) for span in block.spans)]

    def fill(self, page: _Page) -> bool:
        """Add as much as fits. True once nothing is left."""
        ends = range(self.start + 1, min(len(self.text), self.start + page.dialect.limit[0]) + 1)
        end = self.start + bisect_left(ends, True, key=lambda end: not page.trial(self.piece(end)))
        if end == self.start:
            if not page.pieces:
                raise ValueError("the platform's limit does not hold one character")
            return False
        # Escaping can make a shorter piece render larger, so the tidy cut is measured too.
        tidy = end if end == len(self.text) else self.break_before(end)
        self.start = next(one for one in (tidy, end) if page.add(self.piece(one)))
        return self.start == len(self.text)

    def piece(self, end: int) -> Block:
        start = self.start
        if end < len(self.text):
            end = start + len(self.text[start:end].rstrip("\n" if self.block.code else None))
        first, last = bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, end)
        spans = list(self.block.spans[first:last])
        for index in {first, last - 1} if spans else ():
            text = self.text[max(start, self.offsets[index]) : min(end, self.offsets[index + 1])]
            spans[index - first] = spans[index - first]._replace(text=text)
        return replace(self.block, spans=spans)

    def break_before(self, end: int) -> int:
        """The best place for a cut: late and between lines or sentences, else between words, else between letters."""
        middle = (self.start + end) // 2
        for pattern, earliest in zip(_BREAKS, (middle, middle, middle, self.start, middle), strict=True):
            if found := pattern.match(self.text, earliest, end):
                return found.end()
        return next((cut for cut in range(end, middle, -1) if self.between_letters(cut)), end)

    def between_letters(self, cut: int) -> bool:
        """Whether a cut here avoids splitting an accented letter, a joined emoji or a flag."""
        before, after = self.text[self.start : cut], self.text[cut]
        if after in _FLAG_HALVES:
            return (len(before) - len(before.rstrip(_FLAG_HALVES))) % 2 == 0
        return not (before[-1] == "\u200d" or category(after)[0] == "M" or _JOINS_PREVIOUS.match(after))
