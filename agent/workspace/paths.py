"""Files inside the workspace, and nowhere else. Each method blocks."""

import asyncio
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from agent.settings import Settings
from messages.problems import Problem
from messages.text import shorten, storable

MAX_FILE_BYTES = 20 << 20
_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


def one_at_a_time(path: str) -> asyncio.Lock:
    """Hold this from reading a file to writing it, so that another chat's edit is not lost."""
    return _locks.setdefault(path, asyncio.Lock())


@dataclass(frozen=True)
class Workspace:
    """The one folder that tools may read and write."""

    root: Path
    private: tuple[Path, ...] = ()  # never reachable, even inside the root

    @classmethod
    def of(cls, settings: Settings) -> Self:
        private = [settings.data_dir, *(remote.ssh_key for remote in settings.git.remotes.values() if remote.ssh_key)]
        if config := settings.config_file:
            private += [config, config.with_name(".env")]
        return cls(settings.workspace, tuple(private))

    def prepared(self) -> Self:
        """A copy with every link resolved. The root folder is made if needed."""
        self.root.mkdir(parents=True, exist_ok=True)
        return type(self)(self.root.resolve(), tuple(path.resolve() for path in self.private))

    def resolve(self, name: str) -> Path:
        """Resolve a name, following links. Raises `Problem` if it leads outside the workspace."""
        with _explained(name):
            real = self.prepared()
            path = Path(os.path.realpath(real.root / name))
        # A private folder that contains the whole workspace does not make it unreachable.
        closed = [one for one in real.private if one not in real.root.parents]
        if not path.is_relative_to(real.root) or any(map(path.is_relative_to, closed)):
            raise Problem(f"{shorten(name, 200)} is outside the workspace. Use a path inside it, such as notes/a.txt.")
        return path

    def relative(self, name: str) -> str:
        """The one spelling of a file's path, whatever links and dots the name has."""
        return storable(self.resolve(name).relative_to(self.root.resolve()).as_posix())

    def read(self, name: str, limit: int) -> bytes:
        path = self.resolve(name)
        with _explained(name), self._folder(path.parent) as folder:
            # Without O_NONBLOCK, opening a named pipe would wait for ever.
            descriptor = os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                os.close(descriptor)
                raise Problem(f"{name} is not an ordinary file.")
            with open(descriptor, "rb") as file:
                size = os.fstat(descriptor).st_size
                if size > limit:
                    raise Problem(f"{name} is {size / 2**20:.1f} MB, and the limit here is {limit / 2**20:.3g} MB.")
                return file.read(size)

    def listing(self, name: str) -> list[str] | None:
        """The names in a folder, or None if it is not one."""
        path = self.resolve(name)
        with _explained(name):
            if not path.is_dir():
                return None
            with self._folder(path) as folder, os.scandir(folder) as entries:
                return sorted(entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries)

    def write(self, name: str, data: bytes) -> None:
        """Replace the file in one step, keeping its permissions."""
        path, draft = self.resolve(name), f".{secrets.token_hex(8)}.draft"
        with _explained(name):
            # Git runs what a repository's config names, so writing there would be a shell without its approval.
            if ".git" in (part.lower() for part in path.relative_to(self.root.resolve()).parts):
                raise Problem("Files in .git belong to git. Use git_operations, or the shell.")
            if path.is_dir() or name.endswith("/"):
                raise Problem(f"{name!r} is a folder. Name a file inside it.")
            with self._folder(path.parent, make=True) as folder:
                try:
                    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder), "wb") as file:
                        with suppress(FileNotFoundError):
                            os.fchmod(file.fileno(), os.stat(path.name, dir_fd=folder).st_mode & 0o777)
                        file.write(data)
                        file.flush()
                        os.fsync(file.fileno())
                    os.replace(draft, path.name, src_dir_fd=folder, dst_dir_fd=folder)
                finally:
                    with suppress(FileNotFoundError):
                        os.unlink(draft, dir_fd=folder)

    def delete(self, name: str) -> None:
        path = self.resolve(name)
        with _explained(name), self._folder(path.parent) as folder:
            os.unlink(path.name, dir_fd=folder)

    @contextmanager
    def _folder(self, path: Path, *, make: bool = False) -> Iterator[int]:
        """Open a folder without following links, since a running command could have planted one after `resolve`."""
        root = self.root.resolve()
        if not path.is_relative_to(root):
            raise Problem("That is the workspace itself. Name a file inside it.")
        folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for part in path.relative_to(root).parts:
                if make:
                    with suppress(FileExistsError):
                        os.mkdir(part, dir_fd=folder)
                above, folder = folder, os.open(part, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                os.close(above)
            yield folder
        finally:
            os.close(folder)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise Problem(f"There is no {shorten(name, 200)} in the workspace.") from error
    except OSError as error:
        raise Problem(f"{shorten(name, 200)}: {error.strerror}.") from error
    except ValueError as error:
        raise Problem(f"{shorten(name, 200)!r} is not a file name.") from error
