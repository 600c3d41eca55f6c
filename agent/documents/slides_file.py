"""Writes a PowerPoint presentation. Lengths are points."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pptx import Presentation
from pptx.enum.text import PP_ALIGN
from pptx.util import Pt

from agent.documents.blocks import Block, Run
from agent.documents.cells import Rows, breadth, columns_of

LEFT, TOP, WIDTH, HEIGHT = 36, 126, 648, 360  # the area under a slide's title
LINE, LETTERS = 29, 68  # a line of text: its height, and how much it holds
COVER, TEXT, TITLE_ONLY = 0, 1, 5  # the template's layouts


def presentation(blocks: list[Block], title: str) -> Any:
    deck = Presentation()
    deck.core_properties.author = deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    for number, (heading, body) in enumerate(_slides(blocks, title)):
        text = [block for block in body if not block.rows]
        subtitle = not number and all(block.kind == "paragraph" and not block.level for block in body)
        cover = not body or (subtitle and sum(map(_height, body)) <= 2 * LINE)
        slide = deck.slides.add_slide(deck.slide_layouts[COVER if cover else TEXT if text else TITLE_ONLY])
        slide.shapes.title.text = heading
        slide.shapes.title.text_frame.paragraphs[0].font.size = Pt(32 if len(heading) < 80 else 20)
        if text:
            _text(slide.placeholders[1].text_frame, text)
        elif cover:
            slide.shapes.element.remove(slide.placeholders[1].element)
        if body and body[-1].rows:
            above = sum(map(_height, text)) + 12 * bool(text)
            if text:
                box = slide.placeholders[1]
                box.left, box.top, box.width, box.height = map(Pt, (LEFT, TOP, WIDTH, above))
            _table(slide, body[-1].rows, TOP + above)
    return deck


def _slides(blocks: list[Block], title: str) -> Iterator[tuple[str, list[Block]]]:
    """A heading or a rule starts a slide, a table ends one, and what does not fit goes on to the next."""
    body: list[Block] = []
    owed = False  # the title has not been shown yet
    for block in (part for whole in blocks for part in _slide_sized(whole)):
        full = sum(map(_height, [*body, block])) > HEIGHT
        if (body and (full or body[-1].rows or block.kind in ("heading", "rule"))) or (
            owed and block.kind == "heading"
        ):
            yield title, body
            body, owed = [], False
        if block.kind == "heading":
            title, owed = block.text, True
        elif block.kind != "rule":
            body.append(block)
    if body or owed:
        yield title, body


def _slide_sized(block: Block) -> Iterator[Block]:
    if block.rows:
        part = block.rows[:2]
        for row in block.rows[2:]:
            if sum(_row_heights([*part, row])) > HEIGHT:
                yield replace(block, rows=part)
                part = part[:1]
            part.append(row)
        yield replace(block, rows=part)
    elif block.kind != "heading" and _height(block) > HEIGHT:
        for line in "".join(run.with_link for run in block.runs).split("\n"):
            for piece in textwrap.wrap(line, 10 * LETTERS * len(line) // (breadth(line) or 1) or 1):
                yield replace(block, runs=[Run(piece, code=block.kind == "code")])
    else:
        yield block


def _height(block: Block) -> int:
    if block.rows:
        return sum(_row_heights(block.rows))
    return LINE * _lines("".join(run.with_link for run in block.runs), LETTERS)


def _row_heights(rows: Rows) -> list[int]:
    letters = [max(1, int(WIDTH * column.share - 14) // 7) for column in columns_of(rows)]
    return [13 + 17 * max(map(_lines, row, letters), default=1) for row in rows]


def _lines(text: str, letters: int) -> int:
    return sum(1 + breadth(line) // letters for line in text.split("\n"))


def _text(frame: Any, body: list[Block]) -> None:
    for number, block in enumerate(body):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        paragraph.level = min(max(block.level - 1, 0), 4)
        if block.marker != "•":
            properties = paragraph._p.get_or_add_pPr()
            properties.attrib.update({"indent": "0", "marL": str(Pt(28 * paragraph.level))})
            properties.append(properties.makeelement(properties.tag.replace("pPr", "buNone")))
        for run in [Run(f"{block.marker} ")] * (block.marker not in ("", "•")) + block.runs:
            for at, line in enumerate(run.with_link.split("\n")):
                if at:
                    paragraph.add_line_break()
                written = paragraph.add_run()
                written.text, font = line, written.font
                font.bold, font.italic = run.bold or None, run.italic or None
                font.name, font.size = ("Courier New", Pt(16)) if run.code else (None, Pt(20))


def _table(slide: Any, rows: Rows, top: int) -> None:
    columns = columns_of(rows)
    table = slide.shapes.add_table(len(rows), len(columns), *map(Pt, (LEFT, top, WIDTH, HEIGHT))).table
    for drawn, column in zip(table.columns, columns, strict=True):
        drawn.width = Pt(WIDTH * column.share)
    for drawn, row, height in zip(table.rows, rows, _row_heights(rows), strict=True):
        drawn.height = Pt(height)
        for cell, text, column in zip(drawn.cells, row, columns, strict=False):
            cell.text = text
            for paragraph in cell.text_frame.paragraphs:
                paragraph.font.size, paragraph.alignment = Pt(14), PP_ALIGN.RIGHT if column.numeric else None
