"""Hands writes to the writer threads. Two that share a lock keep their order, and never run at once.

Each caller waits for its write, so the bounds on turns and requests bound these queues too.
"""

import asyncio
import bisect
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import Any, NamedTuple

from sqlalchemy import Connection

from storage.locking import Locks

MAX_GROUP_SIZE = 256


class QueuedWrite(NamedTuple):
    operation: Callable[[Connection], Any]
    locks: Locks
    done: asyncio.Future[Any]
    number: int  # in the order of the calls
    early: bool  # it need not wait for the disk


class SerialQueue:
    """For SQLite's one writer, which needs no locks: the writes that are waiting share its next commit."""

    def __init__(self) -> None:
        self._batches: SimpleQueue[list[QueuedWrite] | None] = SimpleQueue()  # None closes it
        self._waiting: list[QueuedWrite] = []  # only the writer touches it
        self._closed = False

    def put(self, writes: Iterable[QueuedWrite]) -> None:
        self._batches.put(list(writes))

    def take(self) -> list[QueuedWrite]:
        while not (self._closed or (self._waiting and self._batches.empty())):
            batch = self._batches.get()
            self._waiting += batch or ()
            self._closed = batch is None
        group, self._waiting = self._waiting[:MAX_GROUP_SIZE], self._waiting[MAX_GROUP_SIZE:]
        return group

    def release(self, group: list[QueuedWrite], again: QueuedWrite | None = None) -> None:
        """A group holds no lock here, so none starts again."""

    def close(self) -> None:
        self._batches.put(None)


class WriteQueue:
    """For PostgreSQL's several writers."""

    def __init__(self) -> None:
        self._waiting: deque[QueuedWrite] = deque()
        self._running: list[Locks] = []
        self._changed = threading.Condition(threading.Lock())
        self._closed = False

    def put(self, writes: Iterable[QueuedWrite]) -> None:
        with self._changed:
            self._waiting.extend(writes)
            self._changed.notify()

    def take(self) -> list[QueuedWrite]:
        """Wait for the writes of one transaction. There are none once the queue is closed and empty."""
        with self._changed:
            while not (group := self._next_group()) and (self._waiting or not self._closed):
                self._changed.wait()
            if group:
                self._running.append(group[0].locks)
            if self._waiting or self._closed:  # the next thread may have something to do too
                self._changed.notify()
            return group

    def release(self, group: list[QueuedWrite], again: QueuedWrite | None = None) -> None:
        """Call it when a group has ended, and then `take` again, which wakes the threads that waited for this.

        A write that must run `again` gets its old place back, and waits for its locks here, where it takes no thread.
        """
        with self._changed:
            self._running.remove(group[0].locks)
            if again:
                bisect.insort(self._waiting, again, key=lambda write: write.number)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _next_group(self) -> list[QueuedWrite]:
        """A run of writes that need the whole database, which share a commit, or one other write that is free."""
        busy: set[str] = set()
        for locks in self._running:
            if locks is None:
                return []
            busy |= locks
        for place, write in enumerate(self._waiting):
            if write.locks is None:
                return [] if place or self._running else self._leading_run()
            if busy.isdisjoint(write.locks):
                del self._waiting[place]
                return [write]
            busy |= write.locks
        return []

    def _leading_run(self) -> list[QueuedWrite]:
        run = itertools.takewhile(lambda write: write.locks is None, itertools.islice(self._waiting, MAX_GROUP_SIZE))
        return [self._waiting.popleft() for _ in list(run)]
