"""Puts a message in the outbox from outside any other transaction."""

from contextvars import ContextVar

from gateway.core.channels import Channels
from gateway.core.store import Store
from messages.address import Address
from messages.outbound import Outbound
from storage import lock_names

waiting_at: ContextVar[Address | None] = ContextVar("waiting_at", default=None)
"""The chat in which a person waits for the running turn. What the turn sends there counts as a reply."""


async def queue_message(store: Store, channels: Channels, message: Outbound, key: str, person: str = "") -> None:
    """Queue a message, once for each key. Raises `Problem` if it could never be delivered."""
    channels.check_sendable(message)
    reply, locks = message.to == waiting_at.get(), lock_names.sending(message.to)
    await store.transact(lambda queues: queues.send(message, key, person, reply), retry=True, locks=locks)
