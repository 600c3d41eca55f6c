"""The file store. Content is kept under a made-up id, so a name that a person chose never becomes a path."""

import asyncio
import mimetypes
import os
import re
import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

from sqlalchemy import BigInteger, Boolean, Column, Connection, Double, Index, Table, Text, func, select

from messages.outbound import Media
from messages.problems import Problem
from messages.text import storable
from storage import notes
from storage.database import Database, Unavailable
from storage.schema import metadata

files = Table(
    "files",
    metadata,
    Column("id", Text, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("person", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("mime", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("document", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Index(None, "scope", "created_at"),
    Index(None, "document", "created_at"),
)


@dataclass(frozen=True, slots=True)
class StoredFile:
    id: str
    scope: str  # who can find it: a person, or a group chat
    person: str  # whose quota it counts against
    name: str
    mime: str
    size: int
    document: bool  # listed, searched and kept; other files, such as speech that was sent, expire
    created_at: float

    @property
    def media(self) -> Media:
        return Media(self.id, self.name, self.mime, self.size)


class Contents(Protocol):
    """Where the bytes are. Each call blocks."""

    def put(self, file_id: str, data: bytes) -> None: ...

    def get(self, file_id: str) -> bytes:
        """Raises FileNotFoundError."""

    def delete(self, file_id: str) -> None: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def put(self, file_id: str, data: bytes) -> None:
        self.path.mkdir(exist_ok=True, mode=0o700)
        with (self.path / file_id).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def get(self, file_id: str) -> bytes:
        return (self.path / file_id).read_bytes()

    def delete(self, file_id: str) -> None:
        (self.path / file_id).unlink(missing_ok=True)


class FileStore:
    def __init__(self, db: Database, contents: Contents, quota_mb: float) -> None:
        self.db, self.contents, self.quota_mb = db, contents, quota_mb

    async def put(
        self, data: bytes, name: str, *, scope: str, person: str, mime: str = "", document: bool = True
    ) -> StoredFile:
        name = storable(re.split(r"[/\\]", name)[-1]).strip()[-200:] or "file"
        if mime in ("", "application/octet-stream"):
            mime = mimetypes.guess_type(name)[0] or "application/octet-stream"
        file = StoredFile(f"f{secrets.token_hex(8)}", scope, person, name, mime, len(data), document, time.time())
        try:
            await asyncio.to_thread(self.contents.put, file.id, data)
            await self.db.write(_add, file, self.quota_mb)
        except Exception as error:
            await asyncio.to_thread(self.contents.delete, file.id)
            if isinstance(error, OSError):
                self.db.trouble = why = f"a file could not be stored: {error.strerror}"
                raise Unavailable(why) from error
            raise
        return file

    async def find(self, file_id: str, scopes: Sequence[str] | None) -> StoredFile | None:
        """A file within these scopes. None stands for all of them, and is for the operator."""
        found = await self.db.read(find, file_id)
        return found if found and (scopes is None or found.scope in scopes) else None

    async def read(self, file_id: str) -> bytes:
        return await asyncio.to_thread(self.contents.get, file_id)

    async def delete(self, file_ids: Sequence[str]) -> None:
        """Rows that refer to a file go with it, by their foreign keys."""
        for file_id in file_ids:
            await self.db.write(_remove, file_id)
            await asyncio.to_thread(self.contents.delete, file_id)


def find(connection: Connection, file_id: str) -> StoredFile | None:
    row = connection.execute(select(files).where(files.c.id == file_id)).first()
    return StoredFile(*row) if row else None


def retold_note(file_id: str) -> str:
    """The key of the note that a model made this document after it had read outside content."""
    return f"retold {file_id}"


def expired(connection: Connection, before: float) -> Sequence[str]:
    return connection.scalars(select(files.c.id).where(~files.c.document, files.c.created_at < before)).all()


def _add(connection: Connection, file: StoredFile, quota_mb: float) -> None:
    kept = select(func.sum(files.c.size)).where(files.c.person == file.person, files.c.document)
    if file.document and (connection.scalar(kept) or 0) + file.size > quota_mb * 2**20:
        raise Problem(
            f"{file.name} would pass your {quota_mb:g} MB of storage. Delete files with /memory to make room."
        )
    connection.execute(files.insert(), asdict(file))


def _remove(connection: Connection, file_id: str) -> None:
    connection.execute(files.delete().where(files.c.id == file_id))
    notes.remove(connection, retold_note(file_id))
