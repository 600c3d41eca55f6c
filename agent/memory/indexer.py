"""Updates a scope's indexes when somebody searches it, or a minute after something was last stored."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from contextvars import Context
from typing import NamedTuple

from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from agent.documents.library import BATCH_SIZE, Library
from agent.memory import cutting
from agent.memory.embedder import SEARCH_TIMEOUT, Embedder
from agent.services import Service, Services
from messages.problems import Problem
from storage import documents, facts, history, passages, vectors
from storage.passages import Passage

log = logging.getLogger(__name__)

INDEX_DELAY_SECONDS = 60
MAX_MARKS = 2000
_Work = Callable[[str], Awaitable[None]]


class _Job(NamedTuple):
    task: asyncio.Task[None]
    began: float

    async def wait(self) -> None:
        """Only in its first seconds, so that a long job does not hold up every search."""
        await asyncio.wait([self.task], timeout=max(0, self.began + SEARCH_TIMEOUT - time.monotonic()))


class Indexer(Service):
    def __init__(self, services: Services, library: Library, embedder: Embedder) -> None:
        super().__init__(services)
        self._library, self._embedder = library, embedder
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._jobs: dict[tuple[_Work, str], _Job] = {}
        self._marks: dict[str, tuple[int, int]] = {}  # per scope: the last message id seen, and the count up to it

    def later(self, scope: str) -> None:
        if timer := self._timers.pop(scope, None):
            timer.cancel()
        self._timers[scope] = asyncio.get_running_loop().call_later(INDEX_DELAY_SECONDS, self._start, scope)

    async def catch_up(self, scopes: Sequence[str]) -> bool:
        """Index these scopes, and return whether that is complete. A long backlog continues in the background."""
        db = self.services.db
        if old := await db.read(facts.expired, scopes[0]):
            await db.write(facts.remove, old)
        jobs = [self._start(scope) for scope in scopes]
        for job in jobs:
            await job.wait()
        return all(job.task.done() for job in jobs)

    async def index_chats(self, scope: str) -> None:
        """Make what was said findable by keyword, and load no model. A long backlog continues in the background."""
        if earlier := self._jobs.get((self._index_chats, scope)):  # it may end before the newest messages
            await earlier.wait()
        await self._run(self._index_chats, scope).wait()

    def indexed_upto(self, scope: str) -> int:
        """The id of a message up to which the scope's chats are known to be indexed."""
        return self._marks.get(scope, (0, 0))[0]

    async def close(self) -> None:
        tasks = [job.task for job in self._jobs.values()]
        for timer in self._timers.values():
            timer.cancel()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _start(self, scope: str) -> _Job:
        if timer := self._timers.pop(scope, None):
            timer.cancel()
        return self._run(self._index, scope)

    def _run(self, work: _Work, scope: str) -> _Job:
        """Start the work, unless it is under way."""

        async def logged() -> None:
            try:
                await work(scope)
            except Exception:
                log.exception("Indexing stopped, and goes on with the next search")
            finally:
                del self._jobs[work, scope]

        if (work, scope) not in self._jobs:
            # It outlives the turn that starts it, so it must not inherit that turn's fence.
            self._jobs[work, scope] = _Job(asyncio.create_task(logged(), context=Context()), time.monotonic())
        return self._jobs[work, scope]

    async def _index(self, scope: str) -> None:
        await asyncio.wait([self._run(self._index_chats, scope).task])
        db = self.services.db
        while made := await db.read(cutting.remade, scope, BATCH_SIZE * 2):  # meanwhile their old terms find them
            await db.write(passages.bring_up_to_date, made)
        while await self._read_a_file(scope) | await self._embed_a_batch(scope):
            pass

    async def _read_a_file(self, scope: str) -> bool:
        unread = await self.services.db.read(documents.unread, scope, 1)
        for file in unread:
            with suppress(Problem):  # the error is stored with the file, and document_read reports it
                await self._library.index(file)
        return bool(unread)

    async def _embed_a_batch(self, scope: str) -> bool:
        db, embedder = self.services.db, self._embedder
        waiting = await db.read(vectors.waiting, scope, embedder.model, embedder.batch) if embedder.available else ()
        if not waiting or not (made := await embedder.embed([row.text for row in waiting])):
            return False
        await db.write(vectors.put, embedder.model, [(row.id, one) for row, one in zip(waiting, made, strict=True)])
        return True

    async def _index_chats(self, scope: str) -> None:
        db = self.services.db
        upto, size = self._marks.get(scope, (0, 0))
        if upto and await db.read(passages.history_size, scope, upto) != size:
            upto = 0  # older messages have come in, as when two accounts are linked
        first, newest = upto, await db.read(history.newest_except, scope)
        while upto < newest and (new := await db.read(_new_messages, scope, upto)):
            with suppress(IntegrityError):  # a message was deleted meanwhile, so the batch is read again
                if new[1]:
                    await db.write(passages.add, scope, "chat", new[1])
                upto = new[0]
        if (upto := max(upto, newest)) != first:
            if len(self._marks) >= MAX_MARKS:
                self._marks.clear()
            self._marks[scope] = upto, await db.read(passages.history_size, scope, upto)


def _new_messages(connection: Connection, scope: str, after: int) -> tuple[int, list[tuple[int, Passage]]] | None:
    """The next unindexed messages: the last one's id, and their passages."""
    rows = passages.unindexed_messages(connection, scope, after, BATCH_SIZE * 2)
    found = [(row.id, passage) for row in rows for passage in cutting.of_message(row.message)]
    return (rows[-1].id, found) if rows else None
