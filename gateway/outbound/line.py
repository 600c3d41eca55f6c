"""Decides which of a channel's addresses sends next, when the platform's pace does not let all send at once."""

import asyncio
import math
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from gateway.core.pacing import Pacer
from messages.address import Address

MAX_IN_FLIGHT = 64
IN_FLIGHT_SHARE = 0.25  # the most that notices, or the replies to one person, may take
PACE_SHARE = 0.8  # of the rate that notices may use, so that a reply seldom has to wait
REPLIES_IN_A_ROW = 4  # then a waiting notice is sent, so that none starves
STALL_SECONDS = 0.25  # tickets delayed longer by the database are paced again, or they would burst


class Place(NamedTuple):
    live: bool  # somebody is waiting for it now; anything else is a notice
    person: str


@dataclass(slots=True, eq=False)
class Ticket:
    """An address's claim to a place in the line."""

    to: Address
    woken: asyncio.Event  # set when the ticket is granted
    place: Place | None = None
    granted_at: float | None = None


class SendLine:
    """Live replies go before notices. Within each of the two, people take turns."""

    def __init__(self, pacer: Pacer) -> None:
        self.pacer = pacer
        # For notices and for live replies: each person's tickets. An OrderedDict is a queue that allows quick removal.
        self._waiting: tuple[OrderedDict[str, OrderedDict[Ticket, None]], ...] = (OrderedDict(), OrderedDict())
        self._rooms: Counter[str] = Counter()  # how many tickets wait for each room
        self._in_flight: dict[Ticket, None] = {}
        self._sending: Counter[str] = Counter()  # how many of those are each person's, where their place is known
        self._replies_in_a_row = 0
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def ticket(self, to: Address, woken: asyncio.Event, place: Place | None = None) -> Iterator[Ticket]:
        """Take a ticket.

        It is granted at once if even a notice could be sent now, or if `place` is known and its turn has come. That
        saves a read of the outbox, and the commit that the read waits for.
        """
        ticket = Ticket(to, woken)
        paced = self.pacer.overall_delay(PACE_SHARE) or self.pacer.chat_delay(to, PACE_SHARE)
        if not (paced or to.room in self._rooms or len(self._in_flight) >= _in_flight_share()):
            self._grant(ticket)
        elif place:
            self._add(ticket, place)
            self._advance()
        try:
            yield ticket
        finally:
            if ticket in self._in_flight:
                del self._in_flight[ticket]
                if ticket.place:
                    _count_down(self._sending, ticket.place.person)
                if self._rooms:
                    self._advance()
            else:
                self._remove(ticket)

    def join(self, ticket: Ticket, place: Place) -> None:
        """Join the line. A ticket that already waits in this place keeps its position."""
        if ticket.place != place:
            self._remove(ticket)
            self._add(ticket, place)
            self._advance_in(0)

    async def confirm(self, ticket: Ticket) -> None:
        """Call just before sending. A ticket that was granted too long ago is counted against the rate again."""
        if ticket.granted_at is not None and time.monotonic() - ticket.granted_at > STALL_SECONDS:
            while delay := self.pacer.overall_delay():
                await asyncio.sleep(delay)
            self.pacer.count_again()

    def _advance(self) -> None:
        while isinstance(ticket := self._pick(), Ticket):
            assert ticket.place
            live, person = ticket.place
            self._waiting[live].move_to_end(person)
            self._replies_in_a_row = self._replies_in_a_row + 1 if live and self._waiting[False] else 0
            self._remove(ticket)
            self._grant(ticket)
            ticket.woken.set()
        self._advance_in(ticket)

    def _pick(self) -> Ticket | float:
        """The ticket to grant now, or else the seconds until the pace may let one go."""
        soonest, notices_due = math.inf, self._replies_in_a_row >= REPLIES_IN_A_ROW
        for live in (False, True) if notices_due else (True, False):
            share, most = (1, MAX_IN_FLIGHT) if live or notices_due else (PACE_SHARE, _in_flight_share())
            if not self._waiting[live] or len(self._in_flight) >= most:
                continue
            if delay := self.pacer.overall_delay(share):
                soonest = min(soonest, delay)
                continue
            paced: set[str] = set()
            for person, tickets in self._waiting[live].items():
                for ticket in tickets if self._sending[person] < _in_flight_share() else ():
                    if ticket.to.room not in paced:
                        if not (delay := self.pacer.chat_delay(ticket.to, share)):
                            return ticket
                        soonest = min(soonest, delay)
                        paced.add(ticket.to.room)
        return soonest

    def _advance_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._advance) if seconds < math.inf else None

    def _grant(self, ticket: Ticket) -> None:
        self.pacer.count(ticket.to)
        self._in_flight[ticket], ticket.granted_at = None, time.monotonic()
        if ticket.place:
            self._sending[ticket.place.person] += 1

    def _add(self, ticket: Ticket, place: Place) -> None:
        ticket.place = place
        self._waiting[place.live].setdefault(place.person, OrderedDict())[ticket] = None
        self._rooms[ticket.to.room] += 1

    def _remove(self, ticket: Ticket) -> None:
        if place := ticket.place:
            people = self._waiting[place.live]
            del people[place.person][ticket]
            if not people[place.person]:
                del people[place.person]
            _count_down(self._rooms, ticket.to.room)


def _count_down(counts: Counter[str], key: str) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]


def _in_flight_share() -> int:
    return math.ceil(MAX_IN_FLIGHT * IN_FLIGHT_SHARE)
