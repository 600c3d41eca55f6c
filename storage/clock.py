"""Guards stored times against a wall clock that jumps."""

import time

from sqlalchemy import Connection

from storage import notes
from storage.locking import acquire

SLACK_SECONDS = 60  # between the clocks of replicas
MAX_STEP_SECONDS = 24 * 3600
_REACHED = "expiry reached"


def not_after_now() -> float:
    """The end for a window such as "the last minute". Later rows were stored before the clock went back."""
    return time.time() + SLACK_SECONDS


def time_for_expiry(connection: Connection) -> float:
    """Now, but at most a day past the last expiry, so that a clock far ahead does not delete everything at once."""
    return min(time.time(), float(notes.get(connection, _REACHED) or "inf") + MAX_STEP_SECONDS)


def begin_expiry(connection: Connection) -> float:
    """Returns the time to go by."""
    acquire(connection, _REACHED)
    now = time_for_expiry(connection)
    if now > float(notes.get(connection, _REACHED) or 0):
        notes.put(connection, _REACHED, str(now))
    return now
