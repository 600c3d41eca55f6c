"""The database, the files and the bus. A write to the inbox or the outbox wakes whoever takes that work."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Protocol, TypeVar

from sqlalchemy import Connection

from gateway.core.bus import Bus
from gateway.core.frames import approval_frame
from messages.outbound import Outbound
from storage import inbox, lock_names
from storage.database import Database, Unavailable
from storage.files import FileStore
from storage.inbox import Entry
from storage.locking import Holding
from storage.queues import Queues

T = TypeVar("T")


class InboxConsumer(Protocol):
    def wake(self, conversation: str, source: str, urgent: bool) -> None: ...

    def wake_ahead(self, entry: Entry) -> bool:
        """Start the task for an entry that is about to be written, if that is safe. Returns whether it started."""

    def busy(self, conversation: str) -> bool:
        """Whether its task is running, and so will find whatever waits there without being woken."""

    def was_woken(self, conversation: str) -> bool:
        """False if nothing can have entered since its running turn was claimed, which spares that turn a query."""

    async def room(self) -> None:
        """Wait until more entries can be accepted."""


class OutboxConsumer(Protocol):
    def wake_ahead(self, address: str, awaited_by: str = "") -> bool:
        """Start the task for a message that is about to be written, if that is safe. Returns whether it started."""

    def busy(self, address: str) -> bool: ...


class Store:
    inbox_consumer: InboxConsumer
    outbox_consumer: OutboxConsumer

    def __init__(self, db: Database, files: FileStore, bus: Bus) -> None:
        self.db, self.files, self.bus = db, files, bus

    def attach(self, inbox_consumer: InboxConsumer, outbox_consumer: OutboxConsumer) -> None:
        """Attach the two consumers before the first write.

        They need the store themselves, so they are made after it.
        """
        self.inbox_consumer, self.outbox_consumer = inbox_consumer, outbox_consumer

    async def transact(
        self,
        operation: Callable[[Queues], T],
        *,
        retry: bool = False,
        entering: Iterable[Entry] = (),
        sending: Iterable[Outbound] = (),
        awaited_by: str = "",
        locks: Iterable[str] = (),
    ) -> T:
        """Run `operation` in one transaction, then wake the consumers of what it queued.

        `entering` and `sending` name what `operation` is likely to queue. The tasks that will take those rows are
        started first, so that their own first writes line up behind this one and share its commit. `awaited_by` is the
        person who waits for what it sends, if that is a reply.

        The write starts with `locks`, as one that is `Holding` them does. SQLite needs none, and leaves them unread.
        """

        def run(connection: Connection) -> tuple[T, Queues]:
            return operation(queues := Queues(connection)), queues

        write = Holding(run, *locks) if self.db.writes_side_by_side else run
        conversations = {entry.conversation for entry in entering if self.inbox_consumer.wake_ahead(entry)}
        addresses = {str(one.to) for one in sending if self.outbox_consumer.wake_ahead(str(one.to), awaited_by)}
        try:
            result, queues = await self.db.write(write)
        except Unavailable:
            if not retry:
                raise
            conversations = addresses = set()  # the early tasks may have found nothing, and ended
            result, queues = await self.db.write_with_retry(write)
        for conversation, source, urgent in queues.conversations:
            if conversation not in conversations:
                self.inbox_consumer.wake(conversation, source, urgent)
        for address in queues.addresses:
            if address not in addresses:
                self.bus.publish("outbox", address)
        for approval in queues.decided:
            self.bus.publish("web", approval_frame(approval))
        return result

    async def transact_each(self, operation: Callable[[Sequence[T], Queues], object], items: Sequence[T]) -> None:
        """Work on unrelated items: in one transaction on SQLite, and in one each where they can run side by side."""
        batches = [[one] for one in items] if self.db.writes_side_by_side else [list(items)]
        each = (self.transact(partial(operation, batch)) for batch in batches if batch)
        for error in await asyncio.gather(*each, return_exceptions=True):
            if isinstance(error, BaseException):
                raise error

    async def stop_turns(self, conversation: str, before: int | None = None) -> bool:
        """Stop a conversation's turns, as `storage.inbox.stop` picks them. Returns False if there were none."""
        if turns := await self.db.write(
            Holding(inbox.stop, lock_names.conversation(conversation)), conversation, before
        ):
            self.bus.publish("stop", list(turns))
            self.inbox_consumer.wake(conversation, conversation, False)
        return bool(turns)
