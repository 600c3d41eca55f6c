import csv
import datetime
import io
import json
import subprocess
from contextlib import suppress

import docx
import openpyxl
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.documents.blocks import csv_rows
from agent.documents.create import create
from agent.documents.extract import text_of
from agent.documents.tools import file_create
from agent.memory.tools import memory_search
from messages.address import Address
from messages.problems import Problem

WORDS = ("İstanbul", "გამარჯობა", "东京", "nested", "second", "code()", "Muğla", "北京", "4127")
REPORT = """# İstanbul

**გამარჯობა** 东京 <script>x</script> ![p](http://127.0.0.1:1/p.png)

- first
  - nested
1. second

```
code()
```

| City | Count |
|---|---|
| Muğla 北京 | 4127 |
"""


def made(form, content):
    return create(form, content, "title")[0]


@pytest.mark.parametrize("form", ["txt", "md", "html", "docx", "xlsx", "pptx"])
def test_no_format_loses_a_word(form):
    text = text_of(made(form, REPORT), f"a.{form}")
    assert [word for word in (*WORDS, "<script>") if word not in text] == []


def test_cells_keep_their_meaning_and_none_is_a_formula():
    content = 'a;b;c;d;e;f\n=1*2*3;007;12.50;-3;"x;y";4111111111111111111\n'
    [_, cells] = openpyxl.load_workbook(io.BytesIO(made("xlsx", content))).active.rows
    assert [cell.value for cell in cells] == ["=1*2*3", "007", 12.5, -3, "x;y", "4111111111111111111"]
    assert cells[0].data_type == "s"
    assert made("csv", content).decode("utf-8-sig").splitlines()[1].startswith("'=1*2*3,007,12.50,-3,")


@pytest.mark.parametrize(
    ("written", "value", "shown"),
    [
        ("12.5%", 0.125, "0.0%"),
        ("-$1,250", -1250, '"$"#,##0'),
        ("1,250,000", 1_250_000, "#,##0"),
        ("€1,250.50", 1250.5, '"€"#,##0.00'),
        ("2026-02-01", datetime.datetime(2026, 2, 1), "yyyy-mm-dd"),
        *((text, text, "General") for text in ("1,250", "€1,250", "12,5", "01/02/2026", "2026-02-30", "+90", "05%")),
    ],
)
def test_a_workbook_can_calculate_with_what_is_surely_an_amount_or_a_date(written, value, shown):
    cell = openpyxl.load_workbook(io.BytesIO(made("xlsx", f"|a|\n|-|\n|{written}|"))).active["A2"]
    assert (cell.value, cell.number_format) == (value, shown)


@pytest.mark.parametrize("form", ["csv", "html", "docx", "xlsx", "pptx"])
def test_a_line_break_in_a_cell_and_a_picture_leave_no_markup(form):
    text = text_of(made(form, "Done![1] ![chart](http://a.example/c) `<br/>`\n\n|a|\n|-|\n|one<br>two|"), f"a.{form}")
    assert "<br>" not in text and "!chart" not in text and "![chart" not in text and "onetwo" not in text
    assert all(kept in text for kept in ("Done![1]", "http://a.example/c", "<br/>"))


def test_word_fits_columns_to_their_text_and_paragraphs_to_their_script():
    document = docx.Document(io.BytesIO(made("docx", f"مرحبا\n\nHello\n\n|a|b|\n|-|-|\n|{'word ' * 20}|$5|")))
    words, amount = document.tables[0].rows[1].cells
    assert words.width > 3 * amount.width and amount.paragraphs[0].alignment.name == "RIGHT"
    assert ["w:bidi" in one._p.xml for one in document.paragraphs[:2]] == [True, False]


def test_each_line_of_a_note_has_its_own_row():
    sheet = openpyxl.load_workbook(io.BytesIO(made("xlsx", "|a|b|\n|-|-|\n|1|2|\n\nThanks,\nAnn"))).active
    assert [sheet["A4"].value, sheet["A5"].value] == ["Thanks,", "Ann"]


@pytest.mark.parametrize("content", ["Rent: 900\nFood: 30.5\nTotal: ?\n", "Rent | 900\nFood | 30.5\nTotal | ?"])
def test_a_list_of_names_and_figures_is_two_columns(content):
    sheet = openpyxl.load_workbook(io.BytesIO(made("xlsx", content))).active
    assert list(sheet.values) == [("Rent", 900), ("Food", 30.5), ("Total", "?")]


def test_each_markdown_table_is_a_sheet():
    book = openpyxl.load_workbook(io.BytesIO(made("xlsx", "# Q1/Q2\n|a|\n|-|\n|=2*3*4|\n\n# Q3\n|b|\n|-|\n|2|")))
    assert [(sheet.title, sheet["A2"].value) for sheet in book] == [("Q1 Q2", "=2*3*4"), ("Q3", 2)]


@given(st.lists(st.lists(st.text('ağ,"\n1', min_size=1), min_size=2, max_size=2), min_size=1), st.sampled_from(",;\t"))
def test_csv_is_read_with_any_separator(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows := [["x", "y"], *rows])
    assert csv_rows(text.getvalue()) == rows


def test_a_stated_separator_is_used_and_is_no_row():
    assert csv_rows("sep=|\r\na|b,c\n1|2,3") == [["a", "b,c"], ["1", "2,3"]]


def test_json_is_checked_or_made_from_a_table():
    assert json.loads(made("json", '```json\n{"a": [1]}\n```')) == {"a": [1]}
    assert json.loads(made("json", "a,b\nçay,2")) == [{"a": "çay", "b": 2}]
    for form, content in (("json", '{"a": 1,}'), ("json", ""), ("csv", 'a,b\n"open,1')):
        with pytest.raises(Problem, match=r"neither JSON|Line 2"):
            made(form, content)


def test_what_does_not_fit_a_slide_goes_on_the_next():
    deck = pptx.Presentation(io.BytesIO(made("pptx", "# Cover\n# List\n" + "- item\n" * 20)))
    assert [slide.shapes.title.text for slide in deck.slides] == ["Cover", "List", "List"]


def test_a_subtitle_stays_on_the_cover_and_a_table_under_its_introduction():
    cover, figures = pptx.Presentation(io.BytesIO(made("pptx", "# A\nBy me\n# B\nSo far:\n\n|a|\n|-|\n|1|"))).slides
    assert (cover.slide_layout.name, cover.placeholders[1].text) == ("Title Slide", "By me")
    _, introduction, table = figures.shapes
    assert introduction.top + introduction.height <= table.top


def test_a_table_of_long_cells_is_spread_over_slides():
    deck = pptx.Presentation(io.BytesIO(made("pptx", "|a|b|\n|-|-|\n" + f"|{'word ' * 40}|{'more ' * 40}|\n" * 9)))
    tables = [slide.shapes[1] for slide in deck.slides]
    assert len(tables) > 2 and sum(len(one.table.rows) - 1 for one in tables) == 9
    assert all(one.top + one.height < deck.slide_height for one in tables)


@given(
    st.sampled_from(["csv", "html", "docx", "xlsx", "pptx"]),
    st.lists(st.sampled_from([*"a1,;|\n>#*![]()`東 ", "<br>", "\n\n", "- ", "|-|-|\n", "a,b\n", "---"]), max_size=25),
)
def test_any_content_gives_a_file_or_a_reason(form, pieces):
    with suppress(Problem):
        assert made(form, "".join(pieces))


async def test_a_made_file_is_sent_kept_and_found(make_turn, call):
    turn = make_turn(memory={"embeddings": "none"})
    await call(file_create, turn, filename="../Plan.MD", content="quince")
    [sent] = turn.services.gateway.sent
    assert (sent.to, sent.media[0].name) == (turn.address, "Plan.MD")
    assert "Plan.MD" in (await call(memory_search, turn, query="quince")).text
    with pytest.raises(Problem, match="must end in"):
        await call(file_create, turn, filename="a.exe", content="x")


async def test_where_no_file_can_be_sent_it_is_kept_and_the_model_is_told(make_turn, call):
    turn = make_turn()
    turn.address = Address("webhook", "alerts")
    assert "not sent" in await call(file_create, turn, filename="a.txt", content="x")
    assert not turn.services.gateway.sent


@pytest.mark.server
def test_a_pdf_draws_every_script_and_names_what_it_cannot():
    data, remark = create("pdf", REPORT + "\nمرحبا \U0001f9ff ✅", "title")
    text = subprocess.run(["pdftotext", "-", "-"], input=data, capture_output=True, check=True).stdout.decode()
    assert [word for word in WORDS if word not in text] == []
    assert "left out" in remark and "✔" in text and b"/Courier" in data


@pytest.mark.server
def test_libreoffice_opens_each_office_file(tmp_path):
    files = [tmp_path / f"{form}.{form}" for form in ("docx", "xlsx", "pptx")]
    for file in files:
        file.write_bytes(made(file.stem, REPORT))
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run([*office, "--convert-to", "pdf", "--outdir", tmp_path, *files], check=True, capture_output=True)
    for file in files:
        assert "4127" in text_of(file.with_suffix(".pdf").read_bytes(), "a.pdf")
