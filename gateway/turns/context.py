"""What a turn's handler is given, and what it returns."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from agent.dialogue import Dialogue
from agent.runtime import Runtime
from agent.turn import Turn
from gateway.config.settings import Config
from gateway.core.parts import Core
from gateway.core.store import Store
from messages.outbound import Outbound
from storage.accounts import Account
from storage.inbox import Entry
from storage.queues import Queues


@dataclass(slots=True, eq=False)
class TurnContext:
    """What a handler is given to answer one inbox entry."""

    core: Core
    runtime: Runtime
    entry: Entry
    account: Account
    dialogue: Dialogue
    draft: str  # the platform's id of the message that shows the unfinished answer
    may_wait: bool = False  # False if no question can be open in its conversation
    followed: bool = False  # more was waiting in its conversation when it was claimed
    crashes: int = 0  # how often the gateway went down while it ran
    written: str | None = None  # what a web client has been shown of the answer, once it is no longer being written

    @property
    def store(self) -> Store:
        return self.core.store

    @property
    def config(self) -> Config:
        """The config in force now. `turn.settings` is the one that the turn began under."""
        return self.core.config.current

    @property
    def turn(self) -> Turn:
        return self.dialogue.turn


class TurnResult(NamedTuple):
    """What a turn produced. It is stored in one transaction, together with the turn's history and usage."""

    reply: str = ""  # for an HTTP caller who waits
    messages: Sequence[Outbound] = ()
    also: Callable[[Queues], object] | None = None


class Failure(NamedTuple):
    cause: Literal["stopped", "revoked", "crashes", "model", "problem", "bug"]
    notice: str  # safe to show in the chat


class TurnHandler(NamedTuple):
    """Handles one kind of inbox entry. `give_up` is called if `run` fails or may not start."""

    run: Callable[[TurnContext], Awaitable[TurnResult]]
    give_up: Callable[[TurnContext, Failure], Awaitable[TurnResult]]
    posts: bool = False  # True if its conversation is the chat that it posts in, which may not be its sender's
