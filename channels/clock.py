"""A platform's own time. The gateway's clock may be wrong or jump, and the times on messages are the platform's."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

TOLERANCE_SECONDS = 3  # a Date header has whole seconds, and takes a while to arrive
UNSURE_SECONDS = 24 * 3600


class PlatformClock:
    """Follows the Date header of the platform's answers. Until the first, it is the gateway's clock."""

    def __init__(self) -> None:
        self._date = ""
        self._offset: float | None = None  # from the monotonic clock

    def note(self, headers: Mapping[str, str]) -> None:
        if (date := headers.get("Date")) and date != self._date:
            self._date = date
            with suppress(ValueError, OverflowError):
                self._offset = parsedate_to_datetime(date).timestamp() - time.monotonic()

    def now(self) -> float:
        own = time.time()
        theirs = own if self._offset is None else time.monotonic() + self._offset
        return own if abs(theirs - own) < TOLERANCE_SECONDS else theirs

    def in_the_past(self, moment: float) -> float:
        """Where to search from for what happened at `moment`. One that is yet to come was read from a wrong clock."""
        return moment if moment <= (now := self.now()) + TOLERANCE_SECONDS else now - UNSURE_SECONDS


def time_on(channel: object) -> float:
    """The time on a channel's platform, or else the gateway's. A plug-in's `clock` may be something of its own."""
    clock = getattr(channel, "clock", None)  # every send asks, and checking a protocol is slow
    return clock.now() if isinstance(clock, PlatformClock) else time.time()
