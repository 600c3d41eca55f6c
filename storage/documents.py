"""Which stored files have been read, and which came from the shared folder."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Double, ForeignKey, Integer, Table, Text, select

from storage import lock_names
from storage.files import StoredFile, files, mark_posted
from storage.locking import require, require_for
from storage.passages import passages
from storage.schema import metadata, upsert
from storage.skills import skills
from storage.vectors import vectors

RETRY_SECONDS = 6 * 3600

readings = Table(
    "readings",
    metadata,
    Column("file", Text, ForeignKey(files.c.id, ondelete="CASCADE"), primary_key=True),
    Column("length", Integer, nullable=False),
    Column("problem", Text, nullable=False),
    Column("at", Double, nullable=False),
)
folder_files = Table(
    "folder_files",
    metadata,
    Column("file", Text, ForeignKey(files.c.id, ondelete="CASCADE"), primary_key=True),
    Column("path", Text, nullable=False),
    Column("stamp", Text, nullable=False),  # changes when the file in the folder does
)


class Reading(NamedTuple):
    length: int  # of the file's text, all of which is stored as passages
    problem: str = ""  # why no text could be read


def reading(connection: Connection, file_id: str) -> Reading | None:
    row = connection.execute(select(readings.c.length, readings.c.problem).where(readings.c.file == file_id)).first()
    return Reading(*row) if row else None


def finish(connection: Connection, file_id: str, outcome: Reading) -> None:
    values = outcome._asdict() | {"at": time.time()}
    insert = upsert(connection, readings).values(file=file_id, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["file"], set_=values))


def newest(connection: Connection, scopes: Sequence[str], limit: int | None = None) -> list[StoredFile]:
    return _documents(connection, limit, files.c.scope.in_(scopes))


def unread(connection: Connection, scope: str, limit: int) -> list[StoredFile]:
    """The documents still to be read.

    Failures are retried after a while, as the cause may have been a spent budget or a busy machine.
    """
    settled = (readings.c.problem == "") | (readings.c.at > time.time() - RETRY_SECONDS)
    read = select(readings.c.file).where(readings.c.file == files.c.id, settled).exists()
    return _documents(connection, limit, files.c.scope == scope, ~read)


def move(connection: Connection, file_id: str, scope: str) -> None:
    """Move a file to another scope, with its passages, vectors and skill."""
    require(lock_names.memory(scope))
    require_for(connection, lock_names.memory, files.c.scope, files.c.id == file_id)
    connection.execute(files.update().where(files.c.id == file_id).values(scope=scope))
    mark_posted(connection, [file_id])
    for table in (passages, skills):
        connection.execute(table.update().where(table.c.file == file_id).values(scope=scope))
    own = select(passages.c.id).where(passages.c.file == file_id)
    connection.execute(vectors.update().where(vectors.c.passage.in_(own)).values(scope=scope))


def from_folder(connection: Connection) -> dict[str, tuple[str, str]]:
    """Each file's path and stamp, by its id."""
    return {row.file: (row.path, row.stamp) for row in connection.execute(select(folder_files))}


def note_from_folder(connection: Connection, file_id: str, path: str, stamp: str) -> None:
    insert = upsert(connection, folder_files).values(file=file_id, path=path, stamp=stamp)
    connection.execute(insert.on_conflict_do_update(index_elements=["file"], set_={"stamp": stamp}))


def _documents(connection: Connection, limit: int | None, *conditions: ColumnElement[bool]) -> list[StoredFile]:
    wanted = select(files).where(files.c.document, *conditions).order_by(files.c.created_at.desc())
    return [StoredFile(*row) for row in connection.execute(wanted.limit(limit))]
