"""Making and reading documents."""

import pypdfium2

from benchmarks.wishes.catalog import wish
from benchmarks.wishes.scene import Scene
from tests.fakes import Upload


@wish
async def spreadsheet(scene: Scene) -> None:
    await scene.say("Put this in a spreadsheet: rent 900, food 320, transport 75.")
    assert {"rent", "900", "food", "320", "75"} <= scene.cells()


@wish
async def spreadsheet_with_total(scene: Scene) -> None:
    await scene.say("Make a spreadsheet of my costs: rent 900, food 300, bus 50, and the total")
    assert {cell for cell in scene.cells() if cell.isdecimal()} == {"900", "300", "50", "1250"}


@wish
async def spreadsheet_in_russian(scene: Scene) -> None:
    await scene.say("Сделай таблицу Excel: чай 12, кофе 30.")
    assert {"чай", "12", "кофе", "30"} <= scene.cells()


@wish
async def pdf(scene: Scene) -> None:
    await scene.say("I need a PDF sign that says: Back in ten minutes")
    assert "ten minutes" in pypdfium2.PdfDocument(scene.file(".pdf").data)[0].get_textpage().get_text_range().lower()


@wish
async def word_document(scene: Scene) -> None:
    await scene.say("Make a Word document with a packing list: tent, stove, torch.")
    assert all(word in scene.office_text(".docx") for word in ("tent", "stove", "torch"))


@wish
async def upload_read(scene: Scene) -> None:
    invoice = Upload("invoice.txt", b"Invoice 88\nRoof repair\nTotal due: 640 EUR\n", "text/plain")
    await scene.say("How much do I owe?", file=invoice)
    assert scene.says("640")


@wish
async def document_found(scene: Scene) -> None:
    await scene.given(("file_create", {"filename": "lease.txt", "content": "Lease. The notice period is 11 weeks."}))
    await scene.say("Search my documents: what is the notice period in my lease?")
    assert scene.says("11|eleven")
