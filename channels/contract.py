"""What a channel is. `Channel` is required; each protocol after it adds one ability.

Every call has a timeout, and fails with one of `channels.errors`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar, runtime_checkable

from channels.errors import ChannelError
from channels.settings import ChannelSettings
from messages.address import Address
from messages.capabilities import Capabilities
from messages.contacts import Contact
from messages.inbound import Attachment, Inbound, Membership, Press, Quote, Sender
from messages.outbound import Outbound

if TYPE_CHECKING:
    from aiohttp import web

T = TypeVar("T")
MAX_VERDICT_LENGTH = 38
"""Of the line that takes the place of a part's buttons."""
HEADROOM = 60
"""Units that `split` leaves free in each part, for that line and for the mark on a possible repeat."""
SECRET = "secret/"
"""Starts the key of each value in a `State` that a backup holds only if secrets are asked for."""


class Host(Protocol):
    """The gateway, as a channel sees it."""

    @property
    def commands(self) -> Mapping[str, str]:
        """Chat commands, without their slash, and what each does."""

    async def receive(self, messages: Sequence[Inbound]) -> None:
        """Store messages, oldest first. Acknowledge them only once this returns; a repeat is harmless.

        It waits while the gateway is too far behind. If it raises, nothing may be acknowledged.
        Hand over what people say to each other in groups too, and an edit as the whole message with `edited_at` set.
        """

    async def press(self, press: Press) -> str:
        """Act on a button. Returns a few words for the person who pressed it."""

    async def deleted(self, chat: Address, ids: Sequence[str]) -> None:
        """These messages were deleted. Optional, as edits are; an id that was never handed over is harmless."""

    async def undelivered(self, key: str, sent_id: str, error: ChannelError) -> None:
        """A send that was accepted has failed after all. `key` is its `Part.key`, and `sent_id` what `send` returned.

        It counts as if `send` had raised `error`. A repeat is harmless. If this raises, call it again later.
        """

    async def moved(self, old: Address, new: Address) -> None:
        """A chat has a new id."""

    async def left(self, chat: Address, user: str) -> None:
        """Somebody has left a group chat, or was removed from it."""

    async def invited(self, chat: Address, by: Sender, *, may_pair: bool = False) -> bool:
        """Whether to accept an invitation, which is so if its sender is admitted there. It may be asked again later.

        With `may_pair`, the owners are asked to let a stranger in. Pass it once, for an invitation to a direct chat.
        """

    def connected(self) -> None: ...

    def disconnected(self, reason: str) -> None:
        """Report a lost connection. Only a channel that reconnects by itself needs this; others raise from `run`."""

    async def last_seen(self) -> Mapping[Address, str]:
        """The id of the newest stored message at each address that was recently active, to catch up from."""

    async def recall(self, key: str) -> str | None: ...

    async def remember(self, key: str, value: str) -> None:
        """Keep a note across restarts."""


@dataclass(frozen=True, slots=True)
class Part:
    """One message on the platform, about to be sent."""

    key: str  # the same on every attempt: 24 letters and digits
    message: Outbound  # as `split` returned it
    data: bytes = b""  # the content of its file, if it has one


class Channel(Protocol):
    """A platform's adapter. Every other method must work without `run`, since a standby replica still runs turns."""

    Settings: ClassVar[type[ChannelSettings]]
    capabilities: ClassVar[Capabilities]

    def __init__(self, settings: Any) -> None:
        """Called on the event loop. Does no I/O."""

    async def run(self, host: Host) -> None:
        """Connect, catch up and hand over events until cancelled.

        `Permanent` stops the channel. After any other error it is run again, with a capped backoff.
        """

    def split(self, message: Outbound) -> list[Outbound]:
        """Parts that each fit one platform message: text in the platform's own markup, and one file at most.

        The first text part keeps `reply_to` and `replaces`, and the last keeps the buttons. May run in a thread.
        """

    async def send(self, part: Part) -> str:
        """Try once. Returns the platform's id of the message."""

    async def close(self) -> None: ...


@runtime_checkable
class KnowsAccount(Protocol):
    async def account(self) -> str:
        """The bot's own id on the platform, which stays the same when its token is renewed.

        Message ids, notes and `last_seen` are then kept for each account, so another bot can take over the channel.
        """


class Values(Protocol):
    """A channel's state within one transaction."""

    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, value: str, /) -> None: ...


class State(Protocol):
    """A channel's private values, such as its keys. They are in the database, so replicas share them."""

    async def get(self, key: str) -> str | None: ...

    async def change(self, operation: Callable[[Values], T]) -> T:
        """Run `operation` in a transaction, as if no other ran on any replica. Returns once it is on disk.

        It runs in another thread and may be run again, so it must be quick and change nothing but the values.
        """


@runtime_checkable
class KeepsState(Protocol):
    def use_state(self, state: State) -> None:
        """Called before any other method but `check`, which gets no state. Unlike a `Host`, it works without `run`."""


@runtime_checkable
class Types(Protocol):
    async def typing(self, to: Address) -> None: ...


@runtime_checkable
class Drafts(Protocol):
    async def draft(self, question: Inbound, text: str, shown: str) -> str:
        """Show as much of an unfinished Markdown answer as one message holds.

        Returns the id of the message that shows it, which comes back as `shown` and at last as `Outbound.replaces`,
        or "" where the platform's drafts vanish by themselves.
        """

    async def discard(self, to: Address, shown: str) -> None:
        """Remove a draft that no answer will replace."""


@runtime_checkable
class Downloads(Protocol):
    async def download(self, attachment: Attachment) -> bytes:
        """At most `capabilities.download_bytes`. The text of a `Permanent` is shown to the sender."""


@runtime_checkable
class FindsSent(Protocol):
    async def find(self, part: Part, since: float) -> str | None:
        """Look for a send that may have arrived. Returns its message's id, or None if it is safe to send again."""


@runtime_checkable
class ReadsThreads(Protocol):
    async def earlier(self, message: Inbound, after: str) -> list[Quote]:
        """What others wrote in the thread before `message` and after the message with id `after`, oldest first."""


@runtime_checkable
class OpensDirect(Protocol):
    async def direct(self, user: str) -> Address: ...


@runtime_checkable
class Reacts(Protocol):
    async def react(self, message: Inbound, emoji: str) -> None:
        """`emoji` is one character sequence, or a `:name:` that Unicode lacks. Reacting twice is harmless.

        The text of a `Permanent` is shown to the model, so for an emoji that the platform lacks it names some others.
        """


@runtime_checkable
class LooksUp(Protocol):
    async def look_up(self, name: str, asker: Inbound | None) -> list[Contact]:
        """Every person and chat that `Contact.answers_to` the name, of those that the sender of `asker` can see.

        Without an `asker`, of all that the bot can see. The gateway adds the people who have written to it.
        """


@runtime_checkable
class KnowsMembers(Protocol):
    async def membership(self, message: Inbound) -> Membership:
        """Whether its sender is still in its chat, and their groups now. Asked before a job of theirs runs."""


@runtime_checkable
class KnowsTitles(Protocol):
    async def title(self, chat: Address) -> str:
        """What a group is called now, or "" for a direct chat. Asked hourly for each chat in use, never in a turn."""


@runtime_checkable
class KnowsGroups(Protocol):
    def is_group(self, to: Address) -> bool:
        """Whether `capabilities.group_rate` applies."""


@runtime_checkable
class ReportsAcknowledgement(Protocol):
    async def acknowledged_by(self, sent_id: str) -> str | None:
        """Who has acknowledged this emergency push on the platform, or None if nobody has yet.

        Asked every five seconds, until `Permanent` says that nobody will.
        """


@runtime_checkable
class HasQuota(Protocol):
    @property
    def quota_used(self) -> float | None:
        """The share of this month's sends that is spent, from 0 to 1, or None while that is not known."""


@runtime_checkable
class Recovers(Protocol):
    @property
    def recovered(self) -> bool | None:
        """Whether it has read all that it missed, on a platform that keeps nothing and may refuse its history.

        None while that is not known. If False after a downtime, the owners are told.
        """


@runtime_checkable
class ServesHttp(Protocol):
    async def handle(self, request: "web.Request", host: Host) -> "web.Response":
        """Answer `POST /channels/NAME`. Nothing has been verified yet."""


@runtime_checkable
class AnswersChallenge(Protocol):
    async def challenge(self, request: "web.Request") -> "web.Response":
        """Answer `GET /channels/NAME`, with which a platform verifies the address. It must change nothing."""


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of `dovecote doctor`."""

    subject: str
    ok: bool
    detail: str  # what was found, and the fix if it is not ok


@runtime_checkable
class Checks(Protocol):
    async def check(self) -> list[Finding]:
        """Try the tokens, scopes and switches that the channel depends on, sending no message."""
