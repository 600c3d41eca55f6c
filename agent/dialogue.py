"""A turn's view of its conversation: the past, and the journal from which the turn resumes after a crash."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from sqlalchemy import Connection

from agent.budget import Meter
from agent.memory.briefing import briefing
from agent.models.contract import Message
from agent.pieces import PastMessage, labels_of, shown_to
from agent.turn import Turn
from agent.untrusted import wrap
from messages.labels import Label
from messages.secrets import redact
from messages.text import storable
from storage import history, inbox
from storage.database import Write, together
from storage.schema import as_json, from_json

MAX_LOADED = 600  # messages; compaction normally keeps a conversation far below this
NOT_KEPT = "[This result was not kept. Make the call again if you need it.]"


@dataclass(frozen=True, slots=True)
class Pinned:
    """A result that compaction keeps whole."""

    text: str
    label: Label


@dataclass(slots=True)
class State:
    """What a conversation carries from turn to turn."""

    after: int = 0  # history up to this id is in the summary, or from before /new
    summary: str = ""
    summary_after: int | None = None  # the summary covers the history from this id to `after`
    summary_label: Label = field(default_factory=Label)
    pinned: list[Pinned] = field(default_factory=list)
    loaded: list[str] = field(default_factory=list)  # tools found by tool_search
    model: str = ""
    pictures_after: int = 0  # pictures up to this id were refused
    answered: str = ""  # the platform's id of the last message answered
    told_of_tools: bool = False
    began_at: float = 0  # when /new was last sent

    def __str__(self) -> str:
        return as_json(State, self)

    @staticmethod
    def parse(text: str) -> "State":
        return from_json(State, text)


@dataclass(slots=True)
class Journal:
    """A turn so far. None of it is in the history until the turn ends."""

    messages: list[Message] = field(default_factory=list)
    rounds: int = 0
    started: str = ""  # the running call, if it has side effects
    asked: list[str] = field(default_factory=list)  # calls that needed an approval
    rest_approved: bool = False
    stale: bool = False
    words: str = ""  # the person's own message, without quotes and files
    tools: list[str] = field(default_factory=list)  # those that ran
    loaded: list[str] = field(default_factory=list)
    replied: bool = False  # a tool has posted in the turn's own chat
    newest: str = ""  # the platform's id of the last message that joined it, edits aside
    joined: list[int] = field(default_factory=list)  # the inbox rows of later messages that it took in

    def open_calls(self) -> list[tuple[int, dict[str, Any]]]:
        """The last round's calls that have no result yet, each with its place in the round."""
        answered = set()
        for message in reversed(self.messages):
            if message["role"] != "tool":
                return [
                    (n, call) for n, call in enumerate(message.get("tool_calls") or []) if call["id"] not in answered
                ]
            answered.add(message["tool_call_id"])
        return []

    @property
    def text(self) -> str:
        """All the text that the model has written in this turn, including text beside its calls."""
        written = (one.get("content") for one in self.messages if one["role"] == "assistant" and "_silent" not in one)
        return "\n\n".join(text for text in written if text and text.strip())


def arguments_of(call: dict[str, Any]) -> str:
    """A call's arguments, re-serialised so that no escape hides a secret, a URL or a lone surrogate."""
    text = call["function"]["arguments"].strip() or "{}"
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), ensure_ascii=False)
    return redact(storable(text))


@dataclass(slots=True, eq=False)
class Dialogue:
    """All that one turn's prompts are built from."""

    turn: Turn
    state: State
    past: list[PastMessage]  # only what the turn's person may read
    journal: Journal
    briefing: str
    meter: Meter
    instructions: str = ""  # an API client's own system prompt
    waiting: str = ""  # describes the chat's open questions; never stored, since they get settled
    room: str = ""  # what was just said in the group; it is never stored, since it is kept only for a short time
    recalled: str = ""  # what memory holds that bears on the message

    @classmethod
    def load(cls, connection: Connection, turn: Turn, state: State, journal: str | None) -> Self:
        past = [PastMessage(*row) for row in history.since(connection, turn.conversation, state.after, MAX_LOADED)]
        while past and past[0].message["role"] == "tool":  # its call was not loaded
            del past[0]
        labels = labels_of([said.message for said in past])
        if not all(map(turn.may_read, labels)):
            past = shown_to(turn.reader, past)
            labels = labels_of([said.message for said in past])
        meter = Meter(turn.services, turn.caller.person, turn.address.room, turn.id)
        meter.release_earlier_holds(connection)
        so_far = from_json(Journal, journal) if journal else Journal()
        digests = filter(turn.may_read, [state.summary_label, *(one.label for one in state.pinned)])
        _inherit(turn, [*digests, *labels, *labels_of(so_far.messages)])
        return cls(turn, state, past, so_far, redact(briefing(connection, turn, len(past))), meter)

    def outside(self, text: str, source: str, origin: str) -> str:
        """Wrap outside content for the model, which sees it under the name `source`."""
        self.turn.read_from(origin)
        return wrap(text, source)

    def add(self, message: Message, label: Label | None = None) -> None:
        """Add a message to the journal. Without a `label`, it gets that of all that the model has seen."""
        self.journal.messages.append(message | {"_label": str(label or self.turn.label)})

    def add_incoming(self, message: Message) -> None:
        """Add the message that the turn answers, labelled with its sender and whatever came with it."""
        turn = self.turn
        if not turn.retold:
            message = message | {"_names": True}
        elif turn.links:
            message = message | {"_links": turn.links}
        self.add(message, Label.by(turn.caller.person) | turn.found)

    def drop_pictures(self) -> None:
        self.state.pictures_after = self.past[-1].id if self.past else 0
        for message in self.journal.messages:
            message.pop("_pictures", None)

    async def save(self, *audits: Write) -> None:
        await self.turn.services.db.write_with_retry(together, self.saving(), *audits)

    def saving(self) -> Write:
        """The write that stores the journal as it is now."""
        journal, settle = as_json(Journal, self.journal), self.meter.settlement()
        joined = list(self.journal.joined)

        def save(connection: Connection) -> None:
            inbox.change(connection, self.turn.id, journal=journal)
            inbox.join(connection, self.turn.id, joined)
            settle(connection)

        return save

    def closing(self) -> Write:
        """The write that makes the turn part of the history."""
        turn, state, settle = self.turn, self.state, self.meter.settlement()
        state.loaded = list(dict.fromkeys(state.loaded + self.journal.loaded))

        def close(connection: Connection) -> None:
            if kept := [one | {"content": NOT_KEPT} if "_passing" in one else one for one in self.journal.messages]:
                history.append(connection, turn.conversation, turn.id, turn.scope, turn.caller.person, kept)
            inbox.join(connection, turn.id, self.journal.joined)
            settle(connection)

        return close


def _inherit(turn: Turn, context: list[Label]) -> None:
    """Give the turn the labels of its context. Only its own message's label counts as `found` in this turn."""
    came_with, turn.label = turn.label, Label.by(turn.caller.person)
    for label in context:
        turn.absorb(label)
    turn.found, turn.retold = Label(), False
    turn.absorb(came_with)
