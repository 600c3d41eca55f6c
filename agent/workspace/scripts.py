"""Finds the workspace files that a command runs: those that it names, and those that they name or import."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from agent.workspace.paths import Workspace

MAX_FILES, MAX_FOLDERS, MAX_WORDS = 1000, 8, 20_000
SCANNED_BYTES = 1 << 20
# Data files, which may change between runs without a new approval, unless an interpreter is given them.
DATA = frozenset(
    ".txt .md .log .csv .tsv .json .jsonl .xml .html .ics .db .sqlite .sqlite3 .pdf .xlsx .docx .pptx .png .jpg .jpeg "  # noqa: SIM905
    ".gif .svg .zip .gz .tar .tgz .out .bak".split()
)
# The files that a program runs without their being named.
IMPLIED = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "pytest": ("conftest.py", "test_*.py", "tests/*.py", "pyproject.toml", "pytest.ini"),
    "uv": ("pyproject.toml",),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
MODULES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", "/__init__.py", "/__main__.py", "/index.js")
_INTERPRETER = r"(?:(?:ba|da|z)?sh|python[\d.]*|node|perl|ruby|php|source|awk|sed|sqlite3)"
_INTERPRETED = rf"""(?:\b{_INTERPRETER}|(?<![^\s;&|])\.)(?:\s+-\w+)*[\s<]+["']?([\w./@+*-]+)"""
_EVALUATES = (
    r"(?m)\|\s*(?:(?:ba|da|z)?sh|xargs|(?:python[\d.]*|node|perl)\s*-?\s*(?:$|[;&|]))(?!\w)"
    r"""|\beval\b|\bexec\(|-c\s+["']?\$\("""
)
_WORD = r"""[\w./@+*-]{1,255}"""
_QUOTED = r""""([^"\n\0]{1,255})"|'([^'\n\0]{1,255})'"""


def files_run_by(workspace: Workspace, command: str) -> dict[str, str]:
    """Each file's SHA-256, by its path in the workspace. Blocks."""
    root = workspace.prepared().root
    found: dict[str, str] = {}
    texts = [(command, root)]
    while texts:
        for file in _files_named(*texts.pop(), root):
            path = file.relative_to(root).as_posix()
            if path not in found and len(found) < MAX_FILES:
                with suppress(OSError), file.open("rb") as content:
                    start = content.read(SCANNED_BYTES)
                    content.seek(0)
                    found[path] = hashlib.file_digest(content, "sha256").hexdigest()
                    if b"\0" not in start:
                        texts.append((start.decode(errors="replace"), file.parent))
    return found


def _files_named(text: str, beside: Path, root: Path) -> Iterator[Path]:
    words = list(dict.fromkeys([*re.findall(_WORD, text), *map("".join, re.findall(_QUOTED, text))]))[:MAX_WORDS]
    implied = [name for word in words for name in IMPLIED.get(word, ())]
    interpreted, evaluates = {*implied, *re.findall(_INTERPRETED, text)}, bool(re.search(_EVALUATES, text))
    stems = cache(_stems)

    def paths(word: str, folder: Path, *, endings: tuple[str, ...] = ()) -> Iterator[Path]:
        # "$DIR/run.sh" leaves the word "DIR/run.sh", and "from .tasks import" the word ".tasks".
        for name in dict.fromkeys(
            [word, "" if "*" in word else word.partition("/")[2], word.strip(".").replace(".", "/")]
        ):
            if "*" in name:
                plain = "**" not in name and not name.startswith("/") and name.strip("*")
                yield from sorted(folder.glob(name)) if plain else ()
            elif name.startswith((".", "/")) or _stem(name) in stems(folder):
                yield from (folder / (name + ending) for ending in ("", *endings))

    # The command may change into any folder that the text names.
    named = (real for word in words for path in paths(word, beside) if (real := _inside(path, root)) and real.is_dir())
    folders = list(dict.fromkeys([beside, root, *named]))[:MAX_FOLDERS]
    for word in (*implied, *words):
        for path in (path for folder in folders for path in paths(word, folder, endings=MODULES)):
            runs = evaluates or word in interpreted or path.suffix.lower() not in DATA
            if (real := _inside(path, root)) and real.is_file() and (runs or os.access(real, os.X_OK)):
                yield real


def _inside(path: Path, root: Path) -> Path | None:
    if not os.path.exists(path):  # unlike Path.exists, this does not raise for an overlong name
        return None
    real = path.resolve()
    return real if real.is_relative_to(root) else None


def _stem(name: str) -> str:
    return name.partition("/")[0].partition(".")[0]


def _stems(folder: Path) -> frozenset[str]:
    try:
        return frozenset(_stem(entry.name) for entry in folder.iterdir()) - {""}
    except OSError:
        return frozenset()
