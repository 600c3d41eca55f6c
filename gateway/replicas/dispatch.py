"""Spreads conversations over the replicas. A replica runs a conversation's turns only while it holds its job."""

import asyncio
import itertools
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from contextvars import Context

from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job
from sqlalchemy import Connection

from gateway.replicas.jobs import STALLED_SECONDS, Jobs, Wake, still_held
from gateway.turns.dispatch import MAX_CONVERSATIONS, Dispatcher, NextTurn
from storage.database import Fence, Superseded
from storage.inbox import Entry

log = logging.getLogger(__name__)
BEAT_SECONDS = 1
GRACE_SECONDS = 4  # after an outage, lets the others send a heartbeat before their jobs are taken
JOBS_PER_ROUND = 50  # jobs fetched or finished between two looks at the clock
MAX_BATCH_SIZE = 1000


class SharedDispatcher(Dispatcher):
    """A dispatcher that takes its conversations from the shared job queue.

    Slot limits apply to each replica separately.
    """

    def __init__(self, next_turn: NextTurn, slots: int, jobs: Jobs) -> None:
        super().__init__(self._next_turn_under_lock, slots)
        self._run_turn, self._jobs = next_turn, jobs
        self._wanted: dict[str, Wake] = {}  # wake-ups that have no job yet
        self._held: dict[str, Job] = {}
        self._ended: list[Job] = []
        self._changed, self._idle = asyncio.Event(), asyncio.Event()
        self._may_fetch, self._total_conversations, self._sure_until = True, 0, 0.0

    @property
    def sure(self) -> bool:
        """Whether no other replica can have taken over a turn that runs here."""
        return time.monotonic() < self._sure_until

    def wake(self, conversation: str, source: str, urgent: bool) -> None:
        if conversation in self._held:
            self._woken.add(conversation)
        else:
            self._want(Wake(conversation, source, urgent))

    def wake_ahead(self, entry: Entry) -> bool:
        """Never start early: a job uses another connection, and could overtake the write."""
        return False

    def busy(self, conversation: str) -> bool:
        """A task here may lose its conversation to another replica."""
        return False

    def was_woken(self, conversation: str) -> bool:
        """Another replica may have stored a message, and this one is not told."""
        return True

    async def room(self) -> None:
        while self._total_conversations + len(self._wanted) >= MAX_CONVERSATIONS:
            await asyncio.sleep(0.5)

    async def hand_back(self) -> None:
        """Call after `close`, so that the other replicas can take the remaining work at once."""
        self._idle.clear()
        self._changed.set()
        await self._idle.wait()
        await self._jobs.leave()

    def job_added(self, _: object) -> None:
        self._may_fetch = True
        self._changed.set()

    async def run(self) -> None:
        while True:
            try:
                await self._jobs.connect()
                await self._loop()
            except ConnectorException as error:
                log.debug("No jobs for now: %s", error.__cause__)
            except Exception:
                log.exception("Spreading the work broke, and starts again")
            await asyncio.sleep(0.5)

    async def _loop(self) -> None:
        beat_at, steady_since = 0.0, time.monotonic()
        while True:
            self._changed.clear()
            if (now := time.monotonic()) - beat_at >= BEAT_SECONDS:
                if now - beat_at > GRACE_SECONDS:  # the database may have stalled, and the others' heartbeats with it
                    steady_since = now
                beat_at, self._may_fetch, self._total_conversations = now, True, await self._jobs.beat()
                if self._reconcile(await self._jobs.mine()):
                    self._sure_until = now + STALLED_SECONDS - 1
                if time.monotonic() - now < GRACE_SECONDS < now - steady_since:
                    self._give_back(await self._jobs.stalled())
            await self._update_queue()
            await self._fetch()
            if not (self._wanted or self._ended or self._may_fetch):
                self._idle.set()
                with suppress(TimeoutError):
                    async with asyncio.timeout(BEAT_SECONDS):
                        await self._changed.wait()

    async def _update_queue(self) -> None:
        # If the database fails meanwhile, the next sweep of the inbox wakes these again.
        names = list(itertools.islice(self._wanted, MAX_BATCH_SIZE))
        await self._jobs.defer([self._wanted.pop(name) for name in names])
        for _ in range(min(len(self._ended), JOBS_PER_ROUND)):
            await self._jobs.finish(self._ended.pop(0))
            self._may_fetch = True

    async def _fetch(self) -> None:
        for _ in range(JOBS_PER_ROUND):
            wanted, self._may_fetch = self._may_fetch and not self._closing, False
            if not (wanted and (job := await self._jobs.fetch(only_urgent=self._slots.locked()))):
                return
            wake, self._may_fetch = Wake.of(job), True
            # A task that lost its job during a stall may still be running. It then continues under this job.
            if wake.conversation not in self._held:
                self._tasks[wake.conversation] = asyncio.create_task(self._hold(wake), context=Context())
            self._held[wake.conversation] = job
            self._woken.add(wake.conversation)
            await asyncio.sleep(0)  # lets the task take its slot, or a full replica would fetch one job too many

    def _reconcile(self, mine: Iterable[Job]) -> bool:
        """Cancel the tasks whose jobs were taken over during a stall. Returns True if there were none."""
        stored = {job.id: job for job in mine}
        known = {job.id for job in (*self._held.values(), *self._ended)}
        # If the answer to a fetch or a finish was lost, this worker holds a job that no task runs.
        self._give_back(job for job in stored.values() if job.id not in known)
        lost = [self._tasks[conversation] for conversation, job in self._held.items() if job.id not in stored]
        for task in lost:
            if not task.cancelling():
                task.cancel()
        return not lost

    def _give_back(self, jobs: Iterable[Job]) -> None:
        """Requeue as new jobs. A retry would collide with a job that already waits for the same conversation."""
        for job in jobs:
            self._want(Wake.of(job))
            self._ended.append(job)

    async def _hold(self, wake: Wake) -> None:
        finished = False
        try:
            await self._drain(*wake)
            finished = not self._closing
        finally:
            self._ended.append(self._held.pop(wake.conversation))
            self._changed.set()
            if not finished:
                self._want(wake)

    async def _next_turn_under_lock(self, conversation: str) -> bool | None:
        """Run a turn while checking that the job is still held.

        The epoch fences a claimed turn, but not the claim itself.
        """
        job, lost = self._held[conversation], False

        def check(connection: Connection) -> None:
            nonlocal lost
            if lost := not still_held(connection, job):
                raise Superseded(conversation)

        with Fence(check):
            more = await self._run_turn(conversation)
        if lost:
            self._want(Wake.of(job))
        return more and not lost

    def _want(self, wake: Wake) -> None:
        self._wanted.setdefault(wake.conversation, wake)
        self._changed.set()
