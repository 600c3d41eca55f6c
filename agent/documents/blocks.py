"""Markdown or CSV, as the flat list of blocks that each file format is written from."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from agent.documents.cells import Rows
from messages.markdown.grammar import keep_text
from messages.problems import Problem

# Without raw HTML and pictures, so that tags stay text and nothing is ever fetched.
MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 100}).use(keep_text).disable("image")
MARKDOWN.add_render_rule("address", lambda renderer, tokens, at, *_: html.escape(tokens[at].content))
_BREAK_OR_PICTURE = re.compile(r"<br ?/?>|!(?=\[[^]\n]{0,300}]\()", re.IGNORECASE)
# A small model's ways to write two columns, such as "Rent: 900".
_NAMED_FIGURE = re.compile(r"([^:,;|\t]+?)(?::| \|) ([$€£¥]?-?\d+(?:\.\d+)?|\?)")


def _break_or_picture(state: StateInline, silent: bool) -> bool:
    """`<br>` is the only way to break a line in a table's cell. A picture, without its `!`, is a link."""
    if found := _BREAK_OR_PICTURE.match(state.src, state.pos, state.posMax):
        if found[0] != "!" and not silent:
            state.push("hardbreak", "br", 0)
        state.pos = found.end()
    return bool(found)


MARKDOWN.inline.ruler.push("break_or_picture", _break_or_picture)


class Run(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    link: str = ""

    @property
    def with_link(self) -> str:
        if not self.link or self.text in (self.link, unquote(self.link).removeprefix("mailto:")):
            return self.text
        return f"{self.text} ({self.link if '://' in self.link else unquote(self.link)})"


_PLAIN = Run("")


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["heading", "paragraph", "code", "table", "rule"]
    runs: list[Run] = field(default_factory=list)
    level: int = 0  # a heading's rank, or any other block's depth in lists and quotes
    marker: str = ""  # a list item's bullet or number
    rows: Rows = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def right_to_left(self) -> bool:
        ways = map(unicodedata.bidirectional, self.text)
        return next((way != "L" for way in ways if way in ("L", "R", "AL")), False)


def blocks_of(content: str) -> list[Block]:
    """Parse Markdown into blocks. CSV becomes one table."""
    blocks = list(_blocks(SyntaxTreeNode(MARKDOWN.parse(content)), 0))
    if [block.kind for block in blocks] == ["paragraph"] and _looks_like_csv(content):
        return [Block("table", rows=csv_rows(content))]
    return blocks


def tables_of(content: str) -> list[tuple[str, Rows]]:
    """Each Markdown table with its heading, and the surrounding text as rows below it. Without a table, read CSV."""
    blocks = list(_blocks(SyntaxTreeNode(MARKDOWN.parse(content)), 0))
    if [block.kind for block in blocks] == ["code"]:
        return tables_of(blocks[0].text) if content.lstrip().startswith("```") else [("", csv_rows(content))]
    if not any(block.rows for block in blocks):
        pairs = [_NAMED_FIGURE.fullmatch(line.strip()) for line in content.strip().splitlines()]
        listed = [[pair[1], pair[2]] for pair in pairs if pair]
        return [("", listed if 1 < len(listed) == len(pairs) else csv_rows(content))]
    tables: list[tuple[str, Rows]] = []
    before: list[Block] = []
    for block in blocks:
        if block.rows:
            title = next((one for one in reversed(before) if one.kind == "heading"), None)
            tables.append(
                (title.text if title else "", block.rows + _notes([one for one in before if one is not title]))
            )
            before = []
        else:
            before.append(block)
    tables[-1][1].extend(_notes(before))
    return tables


def _notes(blocks: list[Block]) -> Rows:
    rows = [[line] for block in blocks for line in "".join(run.with_link for run in block.runs).splitlines()]
    return [[], *rows] if rows else []


def csv_rows(content: str) -> Rows:
    """Parse CSV, using the separator that gives the most rows the same number of cells."""
    content = content.removeprefix("\ufeff").strip("\r\n")
    csv.field_size_limit(len(content) + 1)

    def evenness(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in csv.reader(io.StringIO(content, newline=""), delimiter=separator)][:200]
        return max(((widths.count(width), width) for width in widths if width > 1), default=(0, 0))

    stated = re.match(r"sep=([^\r\n\" ])\r?\n", content)  # the line with which a file tells Excel its separator
    separator, content = (stated[1], content[stated.end() :]) if stated else (max("\t;,", key=evenness), content)
    try:
        reader = csv.reader(io.StringIO(content, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        return list(reader)
    except csv.Error as error:
        raise Problem(
            f"Line {reader.line_num} is not CSV ({error}). Close each quote, and double a quote inside one."
        ) from None


def _looks_like_csv(content: str) -> bool:
    try:
        rows = csv_rows(content)
    except Problem:
        return False
    return (
        len(rows) > 1
        and len({len(row) for row in rows}) == 1
        and len(rows[0]) > 1
        and ", " not in content.partition("\n")[0]
        and all(rows[0])
    )


def _blocks(parent: SyntaxTreeNode, depth: int, marker: str = "", style: Run = _PLAIN) -> Iterator[Block]:
    for node in parent.children:
        if marker and node.type != "paragraph":
            yield Block("paragraph", level=depth, marker=marker)
        if node.type == "heading":
            yield Block("heading", _runs(node), int(node.tag[1]))
        elif node.type == "paragraph":
            yield Block("paragraph", _runs(node, style), depth, marker)
        elif node.type in ("fence", "code_block"):
            yield Block("code", [Run(node.content.rstrip("\n").expandtabs(4), code=True)], depth)
        elif node.type == "table":
            rows = (row for part in node.children for row in part.children)
            yield Block("table", rows=[[_cell(cell) for cell in row.children] for row in rows])
        elif node.type == "hr":
            yield Block("rule")
        elif node.type == "blockquote":
            yield from _blocks(node, depth + 1, style=Run("", italic=True))
        else:
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                yield from _blocks(item, depth + 1, f"{number}." if node.type == "ordered_list" else "•", style)
        marker = ""


def _cell(node: SyntaxTreeNode) -> str:
    written = node.children[0].content
    if written.startswith("="):  # a formula's asterisks are not emphasis
        return written
    return "".join(run.with_link for run in _runs(node))


def _runs(node: SyntaxTreeNode, style: Run = _PLAIN) -> list[Run]:
    if node.type.endswith("break"):
        return [Run("\n")]
    if node.type in ("text", "address", "code_inline"):
        return [style._replace(text=node.content, code=node.type == "code_inline")] if node.content else []
    style = Run(
        "",
        style.bold or node.type == "strong",
        style.italic or node.type == "em",
        style.strike or node.type == "s",
        link=str(node.attrs.get("href", style.link)),
    )
    return [run for child in node.children for run in _runs(child, style)]
