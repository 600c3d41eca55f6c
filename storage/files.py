"""The file store. Content is kept under a made-up id, so a name that a person chose never becomes a path."""

import asyncio
import mimetypes
import os
import re
import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from sqlalchemy import BigInteger, Boolean, Column, Connection, Double, Index, Table, Text, func, select

from messages.labels import Label
from messages.outbound import Media
from messages.problems import Problem
from messages.text import storable
from storage import lock_names
from storage.database import Database, Unavailable
from storage.locking import acquire, require_for
from storage.outbox import UNSENT, outbox
from storage.schema import label_column, metadata

HEADROOM = 1.1  # times the quota, so that a person whose documents fill it can still send a voice note
IN_USE_SECONDS = 3600  # how long a turn may still need a temporary file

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
    label_column(),
    Index(None, "scope", "created_at"),
    Index(None, "document", "created_at"),
)


class StoredFile(NamedTuple):
    id: str
    scope: str  # who can find it: a person, or a group chat
    person: str  # whose quota it counts against
    name: str
    mime: str
    size: int
    document: bool  # listed, searched and kept; the others, such as speech that was sent, are temporary
    created_at: float
    label: Label = Label()  # of the turn that made it; empty if a person sent it

    @property
    def media(self) -> Media:
        return Media(self.id, self.name, self.mime, self.size)


class Contents(Protocol):
    """Where files' bytes are kept. Every method blocks."""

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
        self,
        data: bytes,
        name: str,
        *,
        scope: str,
        person: str,
        mime: str = "",
        document: bool = True,
        label: Label | None = None,
    ) -> StoredFile:
        # An upload sends the name in a header, which cannot hold a control character.
        name = re.sub(r"[\x00-\x1f\x7f]+", " ", storable(re.split(r"[/\\]", name)[-1])).strip()[-200:] or "file"
        if mime in ("", "application/octet-stream"):
            mime = mimetypes.guess_type(name)[0] or "application/octet-stream"
        file = StoredFile(
            f"f{secrets.token_hex(8)}", scope, person, name, mime, len(data), document, time.time(), label or Label()
        )
        # Cancelled halfway, it would leave bytes without a row, which no quota counts and `forget` never finds.
        await asyncio.shield(self._write(file, data))
        return file

    async def _write(self, file: StoredFile, data: bytes) -> None:
        try:
            await asyncio.to_thread(self.contents.put, file.id, data)
            evicted = await self.db.write(_add, file, self.quota_mb)
        except Exception as error:
            await asyncio.to_thread(self.contents.delete, file.id)
            if isinstance(error, OSError):
                self.db.trouble = why = f"a file could not be stored: {error.strerror}"
                raise Unavailable(why) from error
            raise
        for file_id in evicted:
            await asyncio.to_thread(self.contents.delete, file_id)

    async def find(self, file_id: str, scopes: Sequence[str] | None) -> StoredFile | None:
        """Find a file within these scopes. None means all scopes, and is for the operator."""
        found = await self.db.read(find, file_id)
        return found if found and (scopes is None or found.scope in scopes) else None

    async def read(self, file_id: str) -> bytes:
        return await asyncio.to_thread(self.contents.get, file_id)

    async def delete(self, file_ids: Sequence[str]) -> None:
        """Delete files. Foreign keys delete the rows that refer to them."""
        for file_id in file_ids:
            await self.db.write(_remove, file_id)
            await asyncio.to_thread(self.contents.delete, file_id)


def find(connection: Connection, file_id: str) -> StoredFile | None:
    row = connection.execute(select(files).where(files.c.id == file_id)).first()
    return StoredFile(*row) if row else None


def mark_posted(connection: Connection, file_ids: Sequence[str]) -> None:
    """Make these files readable by everybody in their scope."""
    for file in filter(None, [find(connection, file_id) for file_id in file_ids]):
        connection.execute(files.update().where(files.c.id == file.id).values(label=file.label.posted))


def expired(connection: Connection, before: float) -> Sequence[str]:
    return connection.scalars(select(files.c.id).where(~files.c.document, files.c.created_at < before)).all()


def _add(connection: Connection, file: StoredFile, quota_mb: float) -> list[str]:
    """Add a file's row within the quota. Returns the ids of the old temporary files that were evicted to make room."""
    acquire(connection, lock_names.allowance("files", file.person))
    used = connection.scalar(select(func.sum(files.c.size)).where(files.c.person == file.person)) or 0
    excess = int(used) + file.size - quota_mb * 2**20 * (1 if file.document else HEADROOM)
    evicted = []
    for file_id, size in _evictable(connection, file.person) if excess > 0 else ():
        evicted.append(file_id)
        if (excess := excess - size) <= 0:
            break
    if excess > 0:
        raise Problem(
            f"{file.name} would pass your {quota_mb:g} MB of storage. Delete files with /memory to make room. "
            "Voice notes and sent copies stop counting after an hour."
        )
    for file_id in evicted:
        _remove(connection, file_id)
    connection.execute(files.insert(), file._asdict())
    return evicted


def _evictable(connection: Connection, person: str) -> list[tuple[str, int]]:
    """A person's temporary files that neither a turn nor an unsent message can still need, oldest first."""
    unsent_since = connection.scalar(select(func.min(outbox.c.created_at)).where(UNSENT, outbox.c.person == person))
    old = files.c.created_at < (unsent_since or time.time()) - IN_USE_SECONDS
    found = select(files.c.id, files.c.size).where(files.c.person == person, ~files.c.document, old)
    return [(row.id, row.size) for row in connection.execute(found.order_by(files.c.created_at))]


def _remove(connection: Connection, file_id: str) -> None:
    require_for(connection, lock_names.memory, files.c.scope, files.c.id == file_id, files.c.document)
    connection.execute(files.delete().where(files.c.id == file_id))
