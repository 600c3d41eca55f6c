"""Writes a Word document."""

from typing import Any

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Pt

from agent.documents.blocks import Block
from agent.documents.cells import Rows, columns_of

TEXT_WIDTH = 432  # points between the margins


def document(blocks: list[Block]) -> Any:
    made = Document()
    made.core_properties.author = made.core_properties.comments = ""
    for block in blocks:
        if block.rows:
            _table(made, block.rows)
        else:
            _paragraph(made, block)
    return made


def _paragraph(made: Any, block: Block) -> None:
    bullet = block.marker == "•"
    style = f"Heading {block.level}" if block.kind == "heading" else "List Bullet" if bullet else None
    paragraph = made.add_paragraph(f"{block.marker}\t" if block.marker and not bullet else "", style)
    if block.right_to_left:
        paragraph._p.get_or_add_pPr().append(OxmlElement("w:bidi"))
    if block.kind != "heading" and block.level:
        paragraph.paragraph_format.left_indent = Pt(18 * block.level)
        paragraph.paragraph_format.first_line_indent = Pt(-18 if block.marker else 0)
    for run in block.runs:
        font = paragraph.add_run(run.with_link).font
        font.bold, font.italic, font.strike = run.bold or None, run.italic or None, run.strike or None
        font.name = "Courier New" if run.code else None


def _table(made: Any, rows: Rows) -> None:
    columns = columns_of(rows)
    table = made.add_table(0, len(columns), "Light Grid Accent 1")
    for drawn, column in zip(table.columns, columns, strict=True):
        drawn.width = Pt(TEXT_WIDTH * column.share)
    for row in rows:
        for cell, text, column in zip(table.add_row().cells, row, columns, strict=False):
            cell.text = text
            if column.numeric:
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeats on each page
    made.add_paragraph()
