"""Listing, reading and making files."""

import csv
import io
from datetime import datetime
from pathlib import PurePath
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field

from agent.child_process import run_once
from agent.documents.kinds import FileKind, kind_of, size_of
from agent.documents.library import Library
from agent.places import place_at
from agent.sending import hand_over
from agent.skills import is_skill
from agent.sources import open_stored
from agent.tool import INSIDE, RESULT_LIMIT, Arguments, Effect, Result, tool
from agent.turn import SHARED, Turn
from messages.labels import FILE
from messages.problems import Problem
from messages.text import storable
from storage import documents

MAX_LISTED = 50
_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    "txt": "text/plain",
    "md": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "pdf": "application/pdf",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "pptx": f"{_OFFICE}.presentationml.presentation",
}


class Listing(Arguments):
    type: FileKind | None = None


class Page(Arguments):
    id: str = Field(max_length=100)
    start: int = Field(0, ge=0, le=2**30, description="In characters")


def _as_text(content: Any) -> Any:
    """Models also send a table as a list of rows or of records, and a text as a list of lines."""
    if not isinstance(content, list) or not content:
        return content
    if all(isinstance(row, dict) for row in content):
        names = list(dict.fromkeys(name for row in content for name in row))
        content = [names, *([row.get(name) for name in names] for row in content)]
    if all(isinstance(row, list) for row in content):
        csv.writer(table := io.StringIO(), lineterminator="\n").writerows(content)
        return table.getvalue()
    return "\n".join(content) if all(isinstance(line, str) for line in content) else content


class NewFile(Arguments):
    filename: str = Field(max_length=200, description=f"Ends in {', '.join(f'.{form}' for form in FORMATS)}")
    content: Annotated[str, BeforeValidator(_as_text)] = Field(
        min_length=1, max_length=1_000_000, description="Markdown. For a spreadsheet, CSV. A heading starts a slide"
    )


@tool(group="memory", status="Listing files…", effect=Effect.READS, members=True, origin=INSIDE)
async def document_list(listing: Listing, turn: Turn) -> str:
    """List recent files, own and team: id, name, type, size and date."""
    kept = await turn.services.db.read(documents.newest, turn.scopes, 5000 if listing.type else MAX_LISTED + 1)
    kept = [file for file in kept if listing.type in (None, kind_of(file)) and turn.may_read(file.label)]
    for file in kept[:MAX_LISTED]:  # a file's name is outside content, like its text
        turn.read_from(FILE)
        turn.absorb(file.label)
    zone = ZoneInfo(turn.caller.timezone)
    lines = [
        f"{file.id} | {' '.join(file.name.split())} | {kind_of(file)} | {size_of(file)} | "
        f"{datetime.fromtimestamp(file.created_at, zone):%Y-%m-%d %H:%M}{' | team' if file.scope == SHARED else ''}"
        for file in kept[:MAX_LISTED]
    ]
    more = "\nThere are older files too, which memory_search finds." if len(kept) > MAX_LISTED else ""
    return "\n".join(lines) + more or "There are no such files."


@tool(group="memory", status="Reading a document…", effect=Effect.READS, members=True, timeout=300, origin=FILE)
async def document_read(page: Page, turn: Turn, *, library: Library) -> Result:
    """Read a stored file's text, or the rest of a result that was cut, a page at a time."""
    if not (file := await open_stored(turn, page.id)):
        raise Problem(f"There is no file with the id {page.id!r} here. document_list shows the ids.")
    text, length = await library.page(file, page.start, RESULT_LIMIT)
    if page.start and not text:
        raise Problem(f"{file.name} has only {length} characters, so start must be less than that.")
    end = page.start + len(text)
    rest = f"Next start: {end}" if end < length else "This is the end"
    place = await turn.services.db.read(place_at, file.id, page.start)
    heading = f"{file.name}, characters {page.start} to {end} of {length}. {rest}."
    heading += f" It begins in {place}." if place else ""
    pictures = (file.id,) if kind_of(file) == "image" else ()
    return Result(f"{heading}\n\n{text}", untrusted=True, pictures=pictures, limit=RESULT_LIMIT + 1000)


@tool(
    group="memory",
    status="Making a file…",
    effect=lambda new, _: Effect.REMEMBERS if is_skill(new.filename.strip()) else Effect.REPLIES,
    members=True,
    example={"filename": "costs.xlsx", "content": "Item,Price\nTea,3"},
    timeout=180,
    origin=INSIDE,
)
async def file_create(new: NewFile, turn: Turn, *, library: Library) -> str:
    """Make a spreadsheet, document, PDF, slides or text file, and send it to this chat."""
    name = new.filename.strip()
    form = PurePath(name).suffix.lower().lstrip(".")
    if form not in FORMATS:
        raise Problem(f"The filename must end in one of: {', '.join(FORMATS)}. For a spreadsheet, use xlsx.")
    data, remark = await run_once(
        "agent.documents.create:create",
        form,
        storable(new.content),
        PurePath(name).stem,
        turn.has_small_model,
        feature=f"Making {name}",
        extra="documents",
    )
    sent = await hand_over(turn, [data], name, FORMATS[form])
    library.on_change(turn.scope)
    return f"{sent} {remark}".strip()
