"""Puts due jobs in the inbox. It sleeps until the soonest is due, however many there are."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from agent.timing import following
from gateway.core.parts import Core
from gateway.features.schedules import approved_files, clock, configured, plans
from gateway.features.schedules.jobs import CHANGED
from storage import jobs
from storage.database import Unavailable
from storage.queues import Queues

log = logging.getLogger(__name__)
POLL_SECONDS = 5  # catches what no hint announces: a reload, another process's job, a changed clock
RETIME_SECONDS = 600  # a clock that is wrong only until the time server answers should move no job
BATCH_SIZE = 25  # keeps each transaction short, so that chats are not held up


async def run(core: Core) -> None:
    changed, followed = asyncio.Event(), None
    looked_at, ahead = time.monotonic(), set[int]()

    def turn_ended(news: dict[str, object]) -> None:
        if news["kind"] == "job":  # it has a new time now
            changed.set()

    with core.store.bus.subscribed(CHANGED, lambda _: changed.set()), core.store.bus.subscribed("turn", turn_ended):
        while not core.lifecycle.closing:
            changed.clear()
            wait: float = POLL_SECONDS
            try:
                if (config := core.config.current) is not followed:
                    wanted = await asyncio.to_thread(configured.specs_of, config)
                    await core.store.db.write(configured.store, wanted, clock.now())
                    await approved_files.note_missing(core.store.db, config)
                    followed = config
                if time.monotonic() - looked_at > RETIME_SECONDS:
                    looked_at, ahead = time.monotonic(), await core.store.db.write(bring_forward, ahead)
                wait = await start_due(core)
            except Unavailable:
                pass
            except Exception:
                log.exception("Due jobs could not be started, and will be tried again")
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await changed.wait()


async def start_due(core: Core) -> float:
    """Start the due jobs. Returns the seconds until there may be more to do."""
    soonest, now = await core.store.db.read(jobs.soonest, BATCH_SIZE), clock.now()
    if not (due := [job for job, next_at in soonest if next_at <= now]):
        return min(soonest[0][1] - now, POLL_SECONDS) if soonest else POLL_SECONDS
    await core.store.inbox_consumer.room()
    await core.store.transact_each(_start, due)
    return 0


def _start(ids: Sequence[int], queues: Queues) -> None:
    """Each job is read under its lock, so only one replica finds it still due."""
    now = clock.now()
    for job in jobs.due(queues.connection, now, ids):
        plans.begin(queues, job, job.next_at, now)


def bring_forward(connection: Connection, seen_before: set[int]) -> set[int]:
    """Find the recurring jobs that last ran in the future, and would be silent until the clock is there again.

    Returns their ids. Those `seen_before` go on by the present clock, but leave out one time, which they may have had.
    """
    found, now = set(), clock.now()
    for job in jobs.run_after(connection, now):
        first = following(job.spec.timing, now)
        if first and (second := following(job.spec.timing, first)) and second < job.next_at:
            found.add(job.id)
            if job.id in seen_before:
                jobs.change(connection, job.id, next_at=second)
    return found
