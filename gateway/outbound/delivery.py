"""Empties the outbox, with one task per address to keep order. Only this module decides whether to retry a send."""

import asyncio
import logging
import time
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sqlalchemy import Connection

from channels.clock import time_on
from channels.contract import Channel, FindsSent, Part
from channels.errors import ChannelError, ChatClosed, Moved, Permanent, RetryAfter, Transient, Uncertain
from gateway.core.channels import ActiveChannel, Channels
from gateway.core.store import Store
from gateway.outbound.line import Place, SendLine, Ticket
from gateway.outbound.outcomes import tell_asker
from messages.address import Address
from messages.secrets import redact
from storage import lock_names, outbox, undelivered, verdicts
from storage.database import Superseded, Unavailable
from storage.locking import Holding
from storage.outbox import Item
from storage.queues import Queues

log = logging.getLogger(__name__)
MAX_BACKOFF_SECONDS = 30
GIVE_UP_SECONDS = 3 * 24 * 3600
MIN_ATTEMPTS = 120  # about an hour of them, since downtime or a jump of the clock can use up those days
CLOSED_GIVE_UP_SECONDS = 30 * 24 * 3600
CLOSED_RETRY_SECONDS = 60  # a closed chat is also tried whenever a message is queued for it, such as an answer
SETTLE_SECONDS = 5  # how long news of a failure waits for the send's own outcome to be stored
LIVE_SECONDS = 60  # an older unsent reply loses its priority over notices
MAX_SHUTDOWN_WAIT_SECONDS = 5  # a message that must wait longer stays for the next start
MAX_INLINE_SPLIT_CHARS = 4000  # a longer text is split in a thread
REPEAT_MARK = "(possible repeat)"


class _UncertainAgain(Uncertain):
    """The marked repeat of a message may not have arrived either."""


@dataclass(slots=True, eq=False)
class Lane:
    """One address's task, while it has something to send."""

    to: Address
    task: asyncio.Task[None] = field(init=False)
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    first_place: Place | None = None  # known if the lane was started for a reply


class Delivery:
    def __init__(self, store: Store, channels: Channels) -> None:
        self._store, self._channels = store, channels
        self._lanes: dict[str, Lane] = {}
        self._lines: dict[str, SendLine] = {}
        self._closing = False

    def wake(self, address: str) -> None:
        if lane := self._lanes.get(address):
            lane.woken.set()
        elif (to := Address.parse(address)).channel in self._channels:
            lane = self._lanes[address] = Lane(to)
            lane.task = asyncio.create_task(self._drain(lane), context=Context())

    def wake_ahead(self, address: str, awaited_by: str = "") -> bool:
        """Start an idle address's task for a message that is about to be written. Returns whether it started."""
        if self.busy(address):
            return False
        self.wake(address)
        if (started := self.busy(address)) and awaited_by:
            self._lanes[address].first_place = Place(True, awaited_by)
        return started

    def busy(self, address: str) -> bool:
        return address in self._lanes

    async def close(self, timeout: float) -> None:
        """Send what can be sent in time. The rest stays in the outbox for the next start."""
        self._closing = True
        for lane in self._lanes.values():
            lane.woken.set()
        if tasks := [lane.task for lane in self._lanes.values()]:
            _, late = await asyncio.wait(tasks, timeout=timeout)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    async def _drain(self, lane: Lane) -> None:
        to, woken = lane.to, lane.woken
        try:
            while runner := self._channels.get(to.channel):
                woken.clear()
                try:
                    due = await self._send_next(runner, lane)
                except Superseded:
                    raise
                except Exception as error:  # not an outage, so the same row would fail at every sweep
                    log.exception("A message to %s could not be read or recorded, and was given up", to)
                    why = f"Dovecote could not read or record it ({type(error).__name__}); the log has the details"
                    await self._store.db.write_with_retry(outbox.fail_next, str(to), why)
                    continue
                if due is None and not woken.is_set():
                    return
                if due and (wait := due - time.time()) > 0:
                    if self._closing and wait > MAX_SHUTDOWN_WAIT_SECONDS:
                        return
                    with suppress(TimeoutError):
                        await asyncio.wait_for(woken.wait(), wait)
        except Exception:
            log.exception("Delivery to %s stopped, until the next sweep", to)
        finally:
            self._lanes.pop(str(to), None)

    async def _send_next(self, runner: ActiveChannel, lane: Lane) -> float | None:
        """Send an address's next row. Returns when the following row is due, or None if there is none."""
        if not (line := self._lines.get(runner.name)) or line.pacer is not runner.pacer:
            line = self._lines[runner.name] = SendLine(runner.pacer)
        to, address, woken = lane.to, str(lane.to), lane.woken
        place, lane.first_place = lane.first_place, None
        with line.ticket(to, woken, place) as ticket:
            if (due := await self._wait_in_line(line, ticket)) != 0:
                return due
            if self._channels.get(to.channel) is not runner:  # a reload replaced it during the wait
                return 0
            woken.clear()
            now, there = time.time(), time_on(runner.channel)
            item = await self._store.db.write_with_retry(Holding(outbox.take, address), address, now, there)
            if not item or item.not_before > now:
                return item.not_before if item else None
            await line.confirm(ticket)
            outcome: dict[str, Any]
            try:
                outcome = {"state": "sent", "sent_id": await self._send(runner.channel, item), "error": ""}
            except Moved as moved:
                await runner.moved(to, moved.to)
                outcome = {"state": "waiting", "doubted_at": item.doubted_at}
            except Exception as error:
                outcome = _after_failure(runner, item, error)
            if outcome["state"] in ("failed", "uncertain"):
                return await self._store.transact(partial(_give_up, item, outcome), retry=True, locks=[address])
            due = await self._store.db.write_with_retry(Holding(_settle, address), item, outcome)
            closed = outcome.get("error", "").startswith(undelivered.CHAT_CLOSED)
            return time.time() + CLOSED_RETRY_SECONDS if closed else due

    async def _wait_in_line(self, line: SendLine, ticket: Ticket) -> float | None:
        """Wait for the ticket and return 0.

        If nothing can be sent yet, return when to try again, or None if nothing waits.
        """
        if ticket.place and ticket.granted_at is None and not self._closing:  # in line already, so nothing need be read
            await ticket.woken.wait()
        while ticket.granted_at is None:
            ticket.woken.clear()
            # Read through the writer, so that this sees the write that `wake_ahead` started the task for.
            upcoming = await self._store.db.write_with_retry(Holding(outbox.upcoming, str(ticket.to)), str(ticket.to))
            if ticket.granted_at is not None:
                break
            if not upcoming or upcoming.due > time.time():
                return upcoming and upcoming.due
            if self._closing and (delay := line.pacer.chat_delay(ticket.to)) > MAX_SHUTDOWN_WAIT_SECONDS:
                return time.time() + delay
            line.join(ticket, Place(time.time() - upcoming.awaited_at < LIVE_SECONDS, upcoming.person))
            await ticket.woken.wait()  # also set by a new message, which may change its place
        return 0

    async def _send(self, channel: Channel, item: Item) -> str:
        if item.damaged:
            raise Permanent(outbox.DAMAGED)
        if verdicts.CLOSES in item.message.options:
            if not (edit := await self._store.db.read(verdicts.as_edit, item)):
                return ""
            item = edit
        message = item.message
        if not item.is_part:
            # `follows` is the outbox key of a message to reply to, which had no platform id when this one was queued.
            if (key := message.options.get("follows")) and (
                earlier := await self._store.db.read(outbox.find, str(key))
            ):
                message = replace(message, reply_to=earlier.sent_id)
            short = len(message.text) <= MAX_INLINE_SPLIT_CHARS
            if not (parts := channel.split(message) if short else await asyncio.to_thread(channel.split, message)):
                return ""
            if len(parts) > 1:
                await self._store.db.write(Holding(outbox.expand, *lock_names.sending(message.to)), item, parts)
            message = parts[0]
        data = await self._store.files.read(message.media[0].id) if message.media else b""
        part = Part(item.key, message, data)
        if outbox.REPEAT in item.message.options:
            part = _marked(part)
        return await (self._send_again(channel, part, item, item.doubted_at) if item.doubted_at else channel.send(part))

    async def _send_again(self, channel: Channel, part: Part, item: Item, doubted_at: float) -> str:
        """Retry a send that may have arrived. If the platform cannot tell, a marked repeat is better than a loss."""
        to = item.message.to
        if isinstance(channel, FindsSent):
            try:
                found = await channel.find(part, doubted_at)
            except Permanent as error:
                log.warning("Message %d to %s could not be looked up: %s", item.id, to, error)
            else:
                return await channel.send(part) if found is None else found
        if part.message.replaces and not item.error:  # an edit that a crash interrupted is safe to make again
            return await channel.send(part)
        if outbox.REPEAT not in item.message.options:
            await self._store.db.write(Holding(outbox.mark_as_repeat, str(to)), item.id)
            part = _marked(part)
        try:
            return await channel.send(part)
        except Uncertain as error:
            raise _UncertainAgain(error) from error


async def fail_late(store: Store, runner: ActiveChannel, key: str, sent_id: str, error: ChannelError) -> None:
    """Apply a failure that a platform reported after it had accepted the message."""
    deadline = time.monotonic() + SETTLE_SECONDS
    while (item := await store.db.read(outbox.by_stored_key, key)) and item.state == "sending":
        if time.monotonic() > deadline:
            raise Transient("a failure was reported for a message that is still being sent")
        await asyncio.sleep(0.05)
    if not (item and (item.state, item.sent_id, item.message.to.channel) == ("sent", sent_id, runner.name)):
        return
    outcome = _after_failure(runner, item, error) | {"sent_id": ""}
    # A retry is no repeat. One that is given up stays in doubt, so that the owners are told whoever sent it.
    outcome["doubted_at"] = None if outcome["state"] == "waiting" else item.doubted_at

    def apply(queues: Queues) -> None:
        if outbox.change_sent(queues.connection, item.id, sent_id, outcome):
            if outcome["state"] == "waiting":
                queues.addresses.append(str(item.message.to))
            else:
                tell_asker(item, outcome["state"], outcome["error"], queues)

    await store.transact(apply)


def _marked(part: Part) -> Part:
    return replace(part, message=replace(part.message, text=f"{REPEAT_MARK}\n{part.message.text}"))


def _after_failure(runner: ActiveChannel, item: Item, error: Exception) -> dict[str, Any]:
    to, now = item.message.to, time.time()
    if isinstance(error, FileNotFoundError):
        error = Permanent("its file is no longer stored")
    elif not isinstance(error, ChannelError | Unavailable):
        log.error("Sending to %s broke", to, exc_info=error)
        error = Permanent(f"{type(error).__name__}: {error}")
    outcome: dict[str, Any] = {"error": redact(str(error))}
    if not isinstance(error, Uncertain):
        outcome["doubted_at"] = item.doubted_at  # this attempt certainly did not arrive
    if isinstance(error, _UncertainAgain):
        outcome["state"] = "uncertain"
    elif isinstance(error, ChatClosed) and now - item.created_at > CLOSED_GIVE_UP_SECONDS:
        outcome["state"] = "failed"
    elif isinstance(error, ChatClosed):  # it stays due, and these tries do not count towards giving it up
        outcome |= {"state": "waiting", "attempts": 1, "error": undelivered.CHAT_CLOSED + outcome["error"]}
    elif isinstance(error, Permanent) or (item.attempts > MIN_ATTEMPTS and now - item.created_at > GIVE_UP_SECONDS):
        outcome["state"] = "failed"
    else:
        wait = min(2 ** min(item.attempts, 10) / 2, MAX_BACKOFF_SECONDS)
        if isinstance(error, RetryAfter):
            wait = error.seconds
            runner.pacer.hold(to, min(wait, 3600))
        outcome |= {"state": "waiting", "not_before": now + wait}
    if outcome["state"] != "waiting" or not item.attempts:
        log.warning("Message %d to %s is now in the state %s: %s", item.id, to, outcome["state"], error)
    return outcome


def _give_up(item: Item, outcome: dict[str, Any], queues: Queues) -> float | None:
    tell_asker(item, outcome["state"], outcome["error"], queues)
    return _settle(queues.connection, item, outcome)


def _settle(connection: Connection, item: Item, outcome: dict[str, Any]) -> float | None:
    outbox.change(connection, item.id, **outcome)
    following = outbox.upcoming(connection, str(item.message.to))
    return following.due if following else None
