"""An event as a person sees it, and the time that events leave free."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from typing import NamedTuple

from agent.calendars.times import DAY, Moment, instant, length_of, show

WORK_BEGINS, WORK_ENDS = time(9), time(18)


class Event(NamedTuple):
    """One occurrence, in the person's zone."""

    title: str
    start: Moment
    end: Moment
    location: str = ""
    notes: str = ""
    busy: bool = True
    has_guests: bool = False
    recurrence_id: Moment | None = None  # which of a repeating event's occurrences it is, as the calendar writes it
    document: int = 0  # which of the fetched documents holds it

    def __str__(self) -> str:
        details = [f"at {self.location}" * bool(self.location), "repeats" * bool(self.recurrence_id), self.notes]
        return "; ".join(filter(None, [f"{show(self.start, self.end)}: {self.title}", *details]))


def daily_hours(start: datetime, end: datetime) -> tuple[time, time]:
    """The part of each day in which to look. Where the span gives no time of day, a working day's holds."""
    opens, closes = start.time(), end.time()
    if opens == time():
        opens = WORK_BEGINS if closes == time() or closes > WORK_BEGINS else time()
    if closes == time():
        closes = WORK_ENDS if opens < WORK_ENDS else time.max
    return (opens, closes) if opens < closes else (time(), time.max)


def free_times(
    events: Iterable[Event], start: datetime, end: datetime, hours: tuple[time, time], least: timedelta
) -> Iterator[tuple[datetime, datetime]]:
    """The gaps of `least` or longer, within `hours` of each day."""
    busy = sorted((instant(one.start, start), instant(one.end, start)) for one in events if one.busy)
    for day in (start.date() + number * DAY for number in range((end.date() - start.date()).days + 1)):
        opens, closes = (datetime.combine(day, one, start.tzinfo) for one in hours)
        free_from, closes = max(opens, start), min(closes, end)
        for begins, ends in (*(one for one in busy if one[1] > free_from and one[0] < closes), (closes, closes)):
            if length_of(free_from, begins) >= least:
                yield free_from, begins
            free_from = max(free_from, ends)
