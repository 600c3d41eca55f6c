"""Lets SQLite's writer commit first, and wait for the disk as a step of its own.

In WAL mode, `synchronous=FULL` differs from `NORMAL` by one sync of the log after each commit. So a `NORMAL` commit and
then `sync` are as durable as a `FULL` one. Between the two, the commit outlives a crash but not a power cut.
"""

import os
from typing import Self

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from storage.compiled import rows

_FULL, _NORMAL = text("PRAGMA synchronous=FULL"), text("PRAGMA synchronous=NORMAL")
_fdatasync = getattr(os, "fdatasync", os.fsync)  # macOS has only the second


class WriteAheadLog:
    def __init__(self, connection: Connection, path: str) -> None:
        self._connection, self._descriptor = connection, os.open(path, os.O_RDWR)
        self._syncs_on_commit = True

    @classmethod
    def of(cls, connection: Connection) -> Self | None:
        """The log, which stays in place while this connection is open. With None, leave the syncing to SQLite."""
        try:
            with connection.begin():
                mode = connection.exec_driver_sql("PRAGMA journal_mode").scalar()
                database = connection.exec_driver_sql("PRAGMA database_list").all()[0].file  # with links resolved
            return cls(connection, f"{database}-wal") if mode == "wal" else None
        except (OSError, DBAPIError):
            return None

    def sync_on_commit(self, wanted: bool) -> None:
        """Call it before every transaction."""
        if wanted != self._syncs_on_commit:
            rows(self._connection, _FULL if wanted else _NORMAL, {})
            self._syncs_on_commit = wanted

    def sync(self) -> None:
        _fdatasync(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)
