import re
from importlib import import_module
from pathlib import Path

from agent.manual import look_up
from tests import reference
from tests.reference.markdown import anchor

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def test_the_generated_pages_are_current():
    stale = [name for name in reference.PAGES if (reference.DOCS / name).read_text() != reference.generated(name)]
    assert not stale, "run: python -m tests.reference"


def test_the_bot_finds_settings_and_commands_in_a_short_answer():
    wanted = {"change the port": "16830", "which commands are there": "`/stop`", "follow the log": "--follow"}
    for query, words in wanted.items():
        assert words in (answer := look_up(query)) and len(answer) < 1200, query


def test_the_readme_leads_to_every_page():
    linked = {ROOT / path for path in re.findall(r"\]\((docs/[^)#]*)", (ROOT / "README.md").read_text())}
    assert set((ROOT / "docs").rglob("*.md")) <= linked


def test_every_link_between_pages_leads_somewhere():
    for page in (*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, section in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if section:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert section in map(anchor, titles), (page.name, section)


def test_the_public_names_exist_and_cover_what_guides_and_examples_import():
    rows = re.findall(r"^\| `([a-z]+\.[a-z]+)` \| (.*) \|$", (ROOT / "docs/compatibility.md").read_text(), re.MULTILINE)
    public = {(module, name) for module, names in rows for name in re.findall(r"\w+", names)}
    assert public and all(hasattr(import_module(module), name) for module, name in public)
    for file in (*PAGES, *(ROOT / "examples").rglob("*.py")):
        ours = r"^from ((?:agent|channels|gateway|messages|storage)[\w.]*) import ([\w, ]+)"
        for module, names in re.findall(ours, file.read_text(), re.MULTILINE):
            assert {(module, name) for name in re.findall(r"\w+", names)} <= public, file
