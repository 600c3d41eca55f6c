"""What an operator can learn of an undelivered message, and do about it."""

import asyncio
import time
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, select

from gateway.core.channels import Channels
from gateway.core.store import Store
from gateway.outbound.outcomes import tell_asker
from messages.address import Address
from messages.problems import Problem
from messages.secrets import redact
from messages.text import shorten
from storage import lock_names, outbox
from storage.errors import NotFound
from storage.locking import require
from storage.outbox import outbox as table
from storage.paging import Condition, Item, Look, Page, page
from storage.queues import Queues

FILTERS = {"waiting": outbox.UNSENT} | {state: table.c.state == state for state in outbox.GIVEN_UP}
MAX_TEXT_CHARS = 500
WAIT_SECONDS = 5  # for the outcome of a retry
POLL_SECONDS = 0.05


def listing(connection: Connection, look: Look, which: Condition = outbox.LEFT) -> Page:
    searched = list(table.c["message", "error", "address", "person"])
    show = partial(_shown, connection)
    return page(connection, select(table), [table.c.id], look, within=[which], searched=searched, show=show)


def _shown(connection: Connection, row: Row[Any]) -> Item:
    message = outbox.message_of(row.message, row.address)
    first = outbox.next_for(connection, row.address) if row.state == "waiting" else None
    ahead = first if first and first.id != row.id else None
    return {name: getattr(row, name) for name in ("id", "state", "attempts", "error")} | {
        "to": row.address,
        "at": row.created_at,
        "text": shorten(redact(message.text), MAX_TEXT_CHARS),
        "files": [media.name for media in message.media],
        "behind": ahead and {"id": ahead.id, "error": ahead.error},
        "due_at": first.not_before if first and first.not_before > time.time() else None,
    }


def why(item: Item, channels: Channels) -> str:
    """Why a listed message has not been delivered."""
    to, ahead = Address.parse(item["to"]), item["behind"]
    if not (runner := channels.get(to.channel)):
        return f"{to.channel} is not in the config. Add it there, or dismiss this message."
    if item["state"] != "waiting":
        return "It is being sent." if item["state"] == "sending" else str(item["error"])
    if ahead:
        failed = f", whose last try failed: {ahead['error']}" if ahead["error"] else "."
        return f"It waits behind message {ahead['id']}{failed}"
    if runner.pacer.chat_delay(to) or runner.pacer.overall_delay():
        return f"The rate limit of {to.channel} holds it back."
    if item["error"] or runner.healthy:
        return str(item["error"]) or "It is next in line."
    return f"{to.channel} is not connected. {runner.reason}".strip()


async def send_now(store: Store, channels: Channels, row: int) -> Item:
    """Try a message again, and those ahead of it. Returns it as listed, once that try has ended or taken too long."""
    await store.transact(partial(_retry, row))
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        await asyncio.sleep(POLL_SECONDS)
        item = await store.db.read(lambda connection: _shown(connection, _row(connection, row)))
        runner, left = channels.get((to := Address.parse(item["to"])).channel), deadline - time.monotonic()
        held = not runner or runner.pacer.chat_delay(to) > left
        if item["state"] not in ("waiting", "sending") or item["due_at"] or held or left < 0:
            return item


def _retry(row: int, queues: Queues) -> None:
    found = _row(connection := queues.connection, row)
    if not outbox.retry(connection, row):
        raise _too_late(found)
    if first := outbox.next_for(connection, found.address):
        outbox.change(connection, first.id, not_before=0)
    queues.addresses.append(found.address)


def dismiss(row: int, queues: Queues) -> None:
    """Give a message up, so that those behind it go on. It can still be retried."""
    if (found := _row(queues.connection, row)).state in ("sending", "sent"):
        raise _too_late(found)
    if found.state == "waiting":
        tell_asker(outbox.item_of(found), "failed", "The operator dismissed it.", queues)
    outbox.change(queues.connection, row, state="dismissed")
    queues.addresses.append(found.address)


def _row(connection: Connection, row: int) -> Row[Any]:
    if not (found := connection.execute(select(table).where(table.c.id == row)).first()):
        raise NotFound(f"The outbox has no message {row}.")
    require(lock_names.conversation(found.address))  # in a write, so that its delivery does not begin meanwhile
    return found


def _too_late(row: Row[Any]) -> Problem:
    return Problem(f"Message {row.id} {'has been delivered' if row.state == 'sent' else 'is being sent just now'}.")
