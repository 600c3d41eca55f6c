"""Makes a file of each format from Markdown or CSV. Runs in a worker process."""

import html
import io
import json
import re
from typing import Any

from agent.documents.blocks import MARKDOWN, blocks_of, tables_of
from agent.documents.cells import Rows, typed
from agent.documents.csv_file import csv_file
from agent.documents.totals import check_totals
from agent.fonts import DRAWABLE
from messages.problems import Problem

_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:48em;margin:2em auto;padding:0 1em}"
    "table{border-collapse:collapse}td,th{border:1px solid #bbb;padding:.3em .6em}pre{white-space:pre-wrap}"
)
_PAGE = """<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><style>{style}</style></head>
<body dir="auto">
{body}</body></html>
"""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def create(form: str, content: str, title: str, check_sums: bool = False) -> tuple[bytes, str]:
    """The file, and a remark on anything that it could not show."""
    if form in ("txt", "md"):
        return content.encode(), ""
    content = _NOT_IN_XML.sub(" ", content.removeprefix("\ufeff"))
    if check_sums:
        for rows in _tables(form, content):
            check_totals(rows)
    if form == "pdf":
        from agent.documents.pdf_file import pdf

        return pdf(blocks_of(content.translate(DRAWABLE)), title)
    if form == "html":
        return _html(content, title), ""
    if form == "csv":
        return csv_file(tables_of(content)), ""
    if form == "json":
        return _json(content), ""
    _office(form, content, title).save(file := io.BytesIO())
    return file.getvalue(), ""


def _tables(form: str, content: str) -> list[Rows]:
    if form in ("csv", "xlsx"):
        return [rows for _, rows in tables_of(content)]
    return [block.rows for block in blocks_of(content)]


def _office(form: str, content: str, title: str) -> Any:
    if form == "xlsx":
        from agent.documents.excel_file import workbook

        return workbook(tables_of(content))
    if form == "docx":
        from agent.documents.word_file import document

        return document(blocks_of(content))
    from agent.documents.slides_file import presentation

    return presentation(blocks_of(content), title)


def _json(content: str) -> bytes:
    content = re.sub(r"\A```\w*\n(.*)```\Z", r"\1", content.strip(), flags=re.DOTALL).strip()
    try:
        json.loads(content)
    except (ValueError, RecursionError) as error:
        (_, (names, *rows)), *others = [("", [[]])] if content[:1] in "[{" else tables_of(content)
        if others or not rows or len(set(names)) < len(names) or any(len(row) != len(names) for row in rows if row):
            raise Problem(f"The content is neither JSON ({error}) nor one table with distinct headings.") from None
        records = [dict(zip(names, map(typed, row), strict=True)) for row in rows if row]
        content = json.dumps(records, ensure_ascii=False, indent=2)
    return f"{content}\n".encode()


def _html(content: str, title: str) -> bytes:
    if content.lstrip().lower().startswith(("<!doctype html", "<html")):
        return content.encode()
    blocks = blocks_of(content)
    body = MARKDOWN.render(content)
    if len(blocks) == 1 and blocks[0].rows:
        rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in blocks[0].rows)
        body = body if "<table>" in body else f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
    return _PAGE.format(title=html.escape(title), style=_STYLE, body=body).encode()
