"""Writes a backup, while gateways go on running."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from sqlalchemy import Connection, Engine, MetaData, inspect, select

from messages.problems import Problem
from storage.backup import DATABASE, FILES, SCRATCH_PREFIX, tables
from storage.engines import sqlite_engine
from storage.files import Contents, files
from storage.locking import writing
from storage.migrate import refuse_newer, stamp, upgrade, version_of


def save(
    engine: Engine, contents: Contents, archive: Path, add_more: Callable[[ZipFile, Connection], None]
) -> tuple[int, int]:
    """Write a backup, and return how many files it holds and how many were missing.

    `add_more` may add entries, and delete rows from the archive's copy of the database.
    An older archive at that path is replaced only once the new one is complete.
    """
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=archive.parent) as folder:
        database, unfinished = Path(folder, DATABASE), Path(folder, "archive")
        unfinished.touch(0o600)
        _snapshot(engine, database)
        with unfinished.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
                counts = _add_files(database, contents, zipped, add_more)
                zipped.write(database, DATABASE)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(archive)
    return counts


def is_backup(file: Path) -> bool:
    with suppress(BadZipFile), ZipFile(file) as zipped:
        return DATABASE in zipped.namelist()
    return False


def _snapshot(engine: Engine, database: Path) -> None:
    database.touch(0o600)
    with engine.connect() as source:
        if source.dialect.name == "sqlite":
            source.exec_driver_sql("VACUUM INTO ?", (str(database),))
            return
        copy = sqlite_engine(database)
        try:
            source.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            with writing(copy) as target:
                tables.copy(source, target, _tables_like(source, target))
        finally:
            copy.dispose()


def _tables_like(source: Connection, target: Connection) -> MetaData:
    """Make the tables of the source's format, which is an older one if the backup comes before an upgrade."""
    if not (version := version_of(source)):
        raise Problem("The database is empty, so there is nothing to back up. Check storage.url.")
    refuse_newer(version)
    upgrade(target, version)
    shared = set(inspect(source).get_table_names()) - {stamp.name}
    with warnings.catch_warnings():  # only the columns are needed, so an index that cannot be read is no fault
        warnings.filterwarnings("ignore", "Skipped unsupported reflection of expression-based index")
        (found := MetaData()).reflect(target, only=lambda name, _: name in shared)
    return found


def _add_files(
    database: Path, contents: Contents, zipped: ZipFile, add_more: Callable[[ZipFile, Connection], None]
) -> tuple[int, int]:
    copy, gone = sqlite_engine(database), []
    try:
        with writing(copy) as connection:
            connection.exec_driver_sql("PRAGMA secure_delete=ON")  # a deleted row must leave no trace in the archive
            add_more(zipped, connection)
            file_ids = connection.scalars(select(files.c.id)).all()
            for file_id in file_ids:
                try:
                    zipped.writestr(f"{FILES}/{file_id}", contents.get(file_id), ZIP_STORED)
                except FileNotFoundError:  # deleted since the snapshot, so drop its row too
                    connection.execute(files.delete().where(files.c.id == file_id))
                    gone.append(file_id)
    finally:
        copy.dispose()
    return len(file_ids) - len(gone), len(gone)
