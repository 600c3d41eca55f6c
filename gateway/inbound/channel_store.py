"""What is stored for one channel, kept apart for each bot account that has run it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection

from channels.contract import Channel, KeepsState, KnowsAccount, Values
from channels.errors import Transient
from messages.address import Address
from messages.inbound import Inbound, Quote
from storage import bot_accounts, chats, notes, outbox
from storage.database import Database, Unavailable
from storage.locking import Holding, acquire

T = TypeVar("T")
log = logging.getLogger(__name__)
CLOCK_SKEW = 3600  # seconds by which a platform's clock may be ahead of ours


def message_key(message: Inbound) -> str:
    """A message's deduplication key. It includes the account, since another bot on the channel may reuse ids."""
    return _key(message.address, message.id, message.account)


def _key(chat: Address, message_id: str, account: str) -> str:
    return f"{chat.room} {message_id} {account}" if account else f"{chat.room} {message_id}"


class _Account(NamedTuple):
    id: str
    note_prefix: str
    bare_keys_until: float  # a message sent before this may have been stored under a key that has no account
    took_over_at: float = 0  # 0 for the channel's first account


class _Values:
    def __init__(self, connection: Connection, prefix: str) -> None:
        self._connection, self._prefix = connection, prefix

    def get(self, key: str) -> str | None:
        return notes.get(self._connection, self._locked(key))

    def __setitem__(self, key: str, value: str) -> None:
        notes.put(self._connection, self._locked(key), value)

    def _locked(self, key: str) -> str:
        acquire(self._connection, note := f"{self._prefix} {key}")
        return note


class _State:
    """Implements `channels.contract.State`."""

    def __init__(self, db: Database, account: Callable[[], Awaitable[_Account]]) -> None:
        self._db, self._account = db, account

    async def get(self, key: str) -> str | None:
        with _outage_as_transient():
            prefix = (await self._account()).note_prefix
            return await self._db.read(lambda connection: _Values(connection, prefix).get(key))

    async def change(self, operation: Callable[[Values], T]) -> T:
        with _outage_as_transient():
            prefix = (await self._account()).note_prefix
            return await self._db.write(lambda connection: operation(_Values(connection, prefix)))


@contextmanager
def _outage_as_transient() -> Iterator[None]:
    """Any method of a channel may use its state, and their callers expect only `channels.errors`."""
    try:
        yield
    except Unavailable as error:
        raise Transient(f"the database is not available: {error}") from None


class ChannelStore:
    def __init__(self, db: Database, name: str, channel: Channel) -> None:
        self._db, self._name, self._channel = db, name, channel
        self._account: _Account | None = None
        self._asking = asyncio.Lock()
        if isinstance(channel, KeepsState):
            channel.use_state(_State(db, self._current_account))

    async def open(self) -> None:
        """Look up the account now, so that the first message does not wait for it."""
        await self._current_account()

    def own(self, address: Address) -> Address:
        """The address under this channel's name, whatever name its adapter wrote into it."""
        return address if address.channel == self._name else replace(address, channel=self._name)

    async def prepare(self, messages: Sequence[Inbound]) -> list[Inbound]:
        """The messages as they are to be stored: under this channel's name and account."""
        account, prepared = await self._current_account(), []
        for message in messages:
            if (address := self.own(message.address)).well_formed:
                quotes = tuple([await self._with_words(address, quote) for quote in message.quotes])
                prepared.append(replace(message, address=address, account=account.id, quotes=quotes))
            else:  # raising would stop the channel for everybody
                log.error("Skipped a message, because an id in %.600r is too long or has a line break", address)
        if older := {_bare_key(one): one.sent_at for one in prepared if one.sent_at < account.bare_keys_until}:
            repeats = await self._db.read(bot_accounts.already_stored, older)
            return [message for message in prepared if _bare_key(message) not in repeats]
        return prepared

    async def keys(self, chat: Address, ids: Sequence[str]) -> dict[str, str]:
        """What these messages were stored under, by their ids."""
        account = await self._current_account()
        return {one: _key(self.own(chat), one, account.id) for one in ids}

    async def last_seen(self) -> Mapping[Address, str]:
        """The last message id of each chat, without the chats that only an earlier bot account knew."""
        seen = await self._db.read(chats.last_seen, self._name)
        if since := (await self._current_account()).took_over_at:
            earlier = await self._db.read(bot_accounts.idle_since, self._name, since)
            return {address: last_id for address, last_id in seen.items() if str(address) not in earlier}
        return seen

    async def recall(self, key: str) -> str | None:
        return await self._db.read(notes.get, f"{(await self._current_account()).note_prefix} {key}")

    async def remember(self, key: str, value: str) -> None:
        note = f"{(await self._current_account()).note_prefix} {key}"
        await self._db.write(Holding(notes.put, note), note, value)

    async def _with_words(self, chat: Address, quote: Quote) -> Quote:
        """Some platforms quote a message by its id alone. The bot's own are still in the outbox."""
        if quote.text or not (quote.own and quote.id):
            return quote
        return replace(quote, text=await self._db.read(outbox.sent_text, str(chat), quote.id))

    async def _current_account(self) -> _Account:
        if not self._account:
            async with self._asking:
                self._account = self._account or await self._ask_for_account()
        return self._account

    async def _ask_for_account(self) -> _Account:
        if not isinstance(self._channel, KnowsAccount):
            return _Account("", self._name, 0)
        account = await self._channel.account()
        first = await self._db.read(bot_accounts.first, self._name)
        first = first or await self._db.write(bot_accounts.record_first, self._name, account)
        bare_keys_until = first.since and first.since + CLOCK_SKEW
        if account == first.id:
            return _Account(account, self._name, bare_keys_until)
        took_over_at = await self._db.write(bot_accounts.first_connected, self._name, account)
        return _Account(account, f"{self._name}@{account}", bare_keys_until, took_over_at)


def _bare_key(message: Inbound) -> str:
    return message_key(replace(message, account=""))
