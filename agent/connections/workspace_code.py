"""Tells when the code that an `mcp.json` server would load from the workspace has changed.

Such a server runs outside the sandbox, and the agent can write the workspace, so an approval covers that code too.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from agent.settings.connections import ServerSettings

_CODE = (
    r"(?is).*\.([cm]?[jt]sx?|node|wasm|py[cwz]?|pth|so|whl|rb|php|phar|go|mod|rs|toml|java|jar|class|cs|csproj|dll|sh|cfg)"
    r"|package(-lock)?\.json|deno\.jsonc?|\.npmrc|\.env|\.python-version"
)
_PROGRAM_FOLDERS = ("bin", ".bin")
# These fetch their program, and look in their folder only for the names given here. Others may load anything there.
_FETCHERS = {"npx": ("node_modules", ".npmrc", "package.json"), "uvx": ("uv.toml", "pyproject.toml"), "docker": ()}


def fingerprint(server: ServerSettings, workspace: Path) -> str:
    """A digest of the workspace code that a server could load, or empty if there is none. Blocks."""
    if not server.command:
        return ""
    root = workspace.resolve()
    named = [path for word in server.args if (path := _inside(root, word.rpartition("=")[2]))]
    folders = [*named, *(root / name for name in _FETCHERS[server.command])] if server.command in _FETCHERS else [root]
    files = {file for folder in folders for file in _code_in(folder)}
    if server.command not in _FETCHERS:
        files |= {path for path in named[:1] if os.path.isfile(path)}  # the script, whatever it is called
    # Every write changes a file's ctime, so it stands in for the content without reading it.
    stamps = [(str(file.relative_to(root)), _changed_at(file)) for file in sorted(files)]
    return hashlib.sha256(ascii(stamps).encode()).hexdigest() if stamps else ""


def _inside(root: Path, word: str) -> Path | None:
    path = Path(os.path.normpath(root / word))
    return path if word and path.is_relative_to(root) and os.path.lexists(path) else None


def _code_in(path: Path) -> Iterator[Path]:
    if os.path.isfile(path) and re.fullmatch(_CODE, path.name):
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name != ".git"]
        yield from (Path(folder, name) for name in folders if os.path.islink(Path(folder, name)))
        programs = os.path.basename(folder) in _PROGRAM_FOLDERS
        yield from (Path(folder, name) for name in names if programs or re.fullmatch(_CODE, name))


def _changed_at(file: Path) -> tuple[int, ...]:
    """The ctime of a file and, if it is a link, of its target."""
    try:
        return file.lstat().st_ctime_ns, file.stat().st_ctime_ns if file.is_file() else 0
    except OSError:
        return ()
