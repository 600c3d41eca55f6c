"""Tells a statement that can never work from a database that is failing for now."""

import sqlite3

from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, NotSupportedError, ProgrammingError

from messages.problems import Problem

_SQLITE_PERMANENT = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_MISUSE, sqlite3.SQLITE_RANGE)
# The SQLSTATEs of a lost connection, a read-only standby, an idle transaction that was ended, a refused login,
# a missing database, a deadlock, a lack of resources, a lock, a shutdown or timeout, and a damaged server.
_POSTGRES_OUTAGES = ("08", "25006", "25P03", "25P04", "28", "3D", "40", "53", "55P03", "57", "58", "F0", "XX")


class NotFound(Problem):
    """The row that somebody named is not there."""


def is_deadlock(error: Exception) -> bool:
    return isinstance(error, DBAPIError) and getattr(error.orig, "sqlstate", None) == "40P01"


def is_permanent(error: DBAPIError) -> bool:
    """Whether retrying cannot help. An unknown error counts as temporary, since waiting loses nothing."""
    if error.connection_invalidated:
        return False
    if isinstance(error, IntegrityError | ProgrammingError | DataError | NotSupportedError):
        return True
    if code := getattr(error.orig, "sqlite_errorcode", None):
        return code & 0xFF in _SQLITE_PERMANENT  # the higher bits give the detail
    if state := getattr(error.orig, "sqlstate", None):
        return not state.startswith(_POSTGRES_OUTAGES)
    # psycopg refuses some statements itself, such as one with too many parameters, on a connection that stays sound.
    return hasattr(error.orig, "sqlstate") and error.statement is not None
