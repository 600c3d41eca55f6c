"""Takes the words of a deleted fact or file out of every record that repeats them.

`Erasure.survey` does the slow reading outside the write transaction. `Erasure.apply` then rewrites the rows that it
found and any that came since, and may be run again. Jobs, and messages that still wait to be answered or sent, are
left as they are: they are what people asked for, not records.
"""

import json
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Table, Text, bindparam, false, select, true

from messages.outbound import Outbound
from storage import accounts, lock_names
from storage.approvals import approvals
from storage.audit import audit
from storage.conversations import conversations, summarised, summary_text, without_summary
from storage.history import history, parse_message
from storage.inbox import UNFINISHED, inbox
from storage.jobs import job_runs
from storage.locking import require, require_for
from storage.outbox import UNSENT, message_of, outbox, stored_key
from storage.phrases import GONE, Phrases
from storage.schema import as_json
from storage.subagents import subagents

# The columns that hold words, and whether each is JSON.
_COLUMNS = {
    history: {"message": True},
    inbox: {"entry": True, "journal": True, "reply": False},
    outbox: {"message": True},
    audit: {"arguments": True, "outcome": False},
    approvals: {"question": False},
    subagents: {"task": False, "steering": True, "result": False},
    job_runs: {"steps": True},
}
# The rows that no lock of the erasure's conversations covers: which lock does, and the column that names it.
_LOCKS: dict[Table, tuple[Callable[[Any], str], str]] = {
    outbox: (lock_names.conversation, "address"),
    subagents: (lock_names.subagent, "id"),
    job_runs: (lock_names.job, "job"),
}
_TEXT_KEYS = ("text", "_text", "content", "output", "instructions", "words", "links", "_links")  # ids are left alone
_REASONING = ("reasoning_content", "reasoning_details")  # may be signed, so it is dropped rather than edited
_CLOCK_SLACK = 60  # seconds by which another replica's clock, or a commit under way, may lag


class StoredMessage(NamedTuple):
    conversation: str
    turn: int
    person: str
    at: float
    message: dict[str, Any]


@dataclass
class Erasure:
    author: str  # other people's own messages are never changed
    since: float  # when the text was stored; other people's earlier turns are not changed
    conversations: set[str]
    turns: set[int] = field(default_factory=set)  # the turns that stored the text, which are deleted whole
    phrases: Phrases = field(default_factory=Phrases)
    # Short phrases, such as a city's name, may match by chance, so they are erased only from rows that also hold `key`.
    short: Phrases = field(default_factory=lambda: Phrases(line_letters=1))
    key: Phrases = field(default_factory=lambda: Phrases(line_letters=1))
    marks: tuple[str, ...] = ()  # a tool result that holds one of these is a copy, and is erased whole
    spared: set[int] = field(default_factory=set)  # messages of those turns that stay
    _accounts: set[str] = field(default_factory=set)
    _found: dict[Table, list[Any]] = field(default_factory=dict)
    _surveyed_at: float = 0
    _erased: set[tuple[str, int]] = field(default_factory=set)  # each message's conversation and id

    def survey(self, connection: Connection) -> None:
        self._accounts = {self.author, *accounts.of_person(connection, self.author)}
        self._surveyed_at = time.time() - _CLOCK_SLACK
        for table in _COLUMNS:
            self._found[table] = [row for row, _ in self._changes(connection, table, true(), 0)]

    def apply(self, connection: Connection, turn: int = 0) -> list[int]:
        """Erase, and return the ids of the changed messages.

        `turn` is the turn that asked, if any, and keeps running.
        """
        place = history.c["conversation", "id"]
        erased = self._delete_turns(connection)
        changed = []
        for table in _COLUMNS:
            likely = table.c.id.in_(self._found[table]) | (_time(table) > self._surveyed_at)
            likely |= (UNFINISHED | (inbox.c.id == turn)) if table is inbox else false()
            changes = dict(self._changes(connection, table, likely, turn))
            if changes and table in _LOCKS:
                lock_of, column = _LOCKS[table]
                require_for(connection, lock_of, table.c[column], table.c.id.in_(changes))
            for row, values in changes.items():
                connection.execute(table.update().where(table.c.id == row).values(values))
                changed += [row] if table is history else []
        erased += connection.execute(select(*place).where(history.c.id.in_(changed)))
        self._erased |= {(row.conversation, row.id) for row in erased}
        self._drop_summaries(connection, {row.conversation for row in erased}, turn)
        return changed

    def erase_turns(self, connection: Connection) -> None:
        """Only `turns`, where no copies of their words are looked for. It needs no survey."""
        self._erased |= {(row.conversation, row.id) for row in self._delete_turns(connection)}
        self._drop_summaries(connection, {conversation for conversation, _ in self._erased}, 0)

    def _delete_turns(self, connection: Connection) -> list[Any]:
        whole = _among(history.c.conversation, self.conversations) & history.c.turn.in_(self.turns)
        require(*map(lock_names.conversation, self.conversations))
        require_for(connection, lock_names.memory, history.c.scope, whole)
        deleted = history.delete().where(whole, history.c.id.not_in(self.spared))
        erased = list(connection.execute(deleted.returning(*history.c["conversation", "id"])))
        if not self.spared:
            self._blank_turns(connection)
        return erased

    def _blank_turns(self, connection: Connection) -> None:
        """Blank the inbox and outbox rows of `turns`.

        The rows stay, because their keys stop a redelivered message from being answered again.
        """
        joined = _among(inbox.c.conversation, self.conversations) & inbox.c.joined.in_(self.turns)
        ended = select(inbox.c.id, inbox.c.entry).where(inbox.c.id.in_(self.turns) | joined, ~UNFINISHED)
        for turn, stored in connection.execute(ended).all():
            entry = json.loads(stored)
            entry["message"] |= {"text": GONE, "quotes": [], "attachments": []}
            blank = {"entry": json.dumps(entry | {"data": {}}), "reply": GONE}
            connection.execute(inbox.update().where(inbox.c.id == turn).values(blank))
        connection.execute(approvals.update().where(approvals.c.turn.in_(self.turns)).values(question=GONE))
        answers = outbox.c.key.in_([_answer_key(turn) for turn in self.turns])
        parts = outbox.c.first.in_(select(outbox.c.id).where(answers).correlate(None))
        sent = select(*outbox.c["id", "message", "address"]).where(answers | parts, ~UNSENT)
        for row, stored, address in connection.execute(sent).all():
            message = as_json(Outbound, replace(message_of(stored, address), text=GONE))
            connection.execute(outbox.update().where(outbox.c.id == row).values(message=message))

    def _drop_summaries(self, connection: Connection, changed: set[str], turn: int) -> None:
        """Drop summaries that may hold the text.

        Raising the epoch restarts a running turn, so that it cannot write back what it had loaded.
        """
        asking = connection.scalar(select(inbox.c.conversation).where(inbox.c.id == turn))
        named = conversations.c.conversation
        held = select(named, conversations.c.state).where(_among(named, self.conversations))
        for name, state in connection.execute(held).all():
            covered = summarised(state)
            stale = any(place == name and row in covered for place, row in self._erased)
            if (stale := stale or self.phrases.found_in(summary_text(state))) or name in changed:
                epoch = conversations.c.epoch + int(name != asking)
                kept = without_summary(state) if stale else state
                connection.execute(conversations.update().where(named == name).values(state=kept, epoch=epoch))

    def _changes(
        self, connection: Connection, table: Table, where: ColumnElement[bool], turn: int
    ) -> Iterator[tuple[Any, dict[str, str]]]:
        """The id of each row that repeats the words, and its columns without them."""
        for row in connection.execute(select(table).where(where, self._reaches(table, turn))).mappings():
            texts = {name: row[name] for name in _COLUMNS[table] if row[name]}
            own = row["person"] in self._accounts or row.get("kind") == "report"
            if table is inbox and row["state"] == "waiting" and row["id"] != turn and not row["journal"]:
                continue
            parsed = {name: _json_or_text(text) if _COLUMNS[table][name] else text for name, text in texts.items()}
            has_key = bool(self.short) and self.key.found_in(_every_string(parsed))
            rewrite = _Rewrite([self.phrases, self.short] if has_key else [self.phrases], self.marks, own)
            values = {
                name: json.dumps(new) if _COLUMNS[table][name] else new
                for name, old in parsed.items()
                if (new := rewrite.value(old, is_text=name in ("arguments", "steering") or isinstance(old, str))) != old
            }
            if values:
                yield row["id"], values

    def _reaches(self, table: Table, turn: int) -> ColumnElement[bool]:
        own, places = table.c.person.in_(self._accounts), self.conversations
        in_time = own | (_time(table) >= self.since)
        if table is outbox:
            return in_time & (own | _among(outbox.c.address, places)) & (~UNSENT | (outbox.c.key == _answer_key(turn)))
        if table is job_runs:
            scopes = select(conversations.c.scope).where(_among(conversations.c.conversation, places))
            return in_time & job_runs.c.scope.in_(scopes)
        return in_time & _among(table.c.conversation, places)


class _Rewrite(NamedTuple):
    """Takes the words out of parsed JSON, and keeps its shape."""

    phrases: Sequence[Phrases]
    marks: Sequence[str]
    own: bool  # the row belongs to the erased text's author

    def value(self, value: Any, *, is_text: bool = False) -> Any:
        if isinstance(value, list):
            return [self.value(one, is_text=is_text) for one in value]
        if isinstance(value, dict):
            return self._mapping(value, is_text)
        if is_text and isinstance(value, str | int | float) and not isinstance(value, bool):
            text = str(value)
            for phrases in self.phrases:
                text = phrases.removed_from(text)
            return value if text == str(value) else text
        return value

    def _mapping(self, old: dict[str, Any], is_text: bool) -> dict[str, Any]:
        role = None if is_text else old.get("role")
        if role == "user" and not self.own and "_note" not in old:
            return self._around_own_words(old)
        if role == "tool" and any(mark in str(old.get("content")) for mark in self.marks):
            return {name: one for name, one in old.items() if name not in ("_pictures", "_pinned")} | {"content": GONE}
        new = {name: self.value(one, is_text=is_text or name in _TEXT_KEYS) for name, one in old.items()}
        if not (self.own or is_text):  # keep what somebody else typed, in an inbox entry or a journal
            new |= {name: old[name] for name in ("words", "text" if "sender" in old else "") if name in old}
        # a tool call's arguments are nested JSON
        if not is_text and isinstance(arguments := old.get("arguments"), str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
            if (rewritten := self.value(arguments, is_text=True)) != arguments:
                new["arguments"] = json.dumps(rewritten)
        thoughts = _every_string([old.get(name) for name in _REASONING]) if role else ""
        if role and (new != old or any(phrases.found_in(thoughts) for phrases in self.phrases)):
            return {name: one for name, one in new.items() if name not in _REASONING}
        return new

    def _around_own_words(self, message: dict[str, Any]) -> dict[str, Any]:
        """Erase only from the quotes in somebody else's message, never from what they typed."""
        if "_text" not in message:
            return message
        typed, content = message["_text"], message["content"]
        return message | {"content": typed.join(self.value(content.split(typed) if typed else [content], is_text=True))}


def messages_with(connection: Connection, places: Collection[str] | None, text: str) -> list[StoredMessage]:
    """The messages in these conversations, or in any, whose JSON holds this text. Oldest first."""
    found = select(*history.c["conversation", "turn", "person", "at", "message"]).order_by(history.c.id)
    found = found.where(history.c.message.contains(text, autoescape=True))
    rows = connection.execute(found if places is None else found.where(_among(history.c.conversation, places)))
    return [StoredMessage(row.conversation, row.turn, row.person, row.at, parse_message(row.message)) for row in rows]


def messages_of(connection: Connection, places: Collection[str], turns: Collection[int]) -> list[dict[str, Any]]:
    found = select(history.c.message).where(_among(history.c.conversation, places), history.c.turn.in_(turns))
    return list(map(parse_message, connection.scalars(found)))


def _among(column: ColumnElement[str], names: Collection[str]) -> ColumnElement[bool]:
    """An IN clause with inlined values, since a busy group has more threads than a statement may have parameters."""
    return column.in_(bindparam(None, sorted(names), type_=Text, expanding=True, literal_execute=True))


def _json_or_text(stored: str) -> Any:
    """A damaged row is searched as plain text, so that it neither stops the erasure nor keeps the words."""
    try:
        return json.loads(stored)
    except ValueError:
        return stored


def _every_string(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(_every_string, value)) if isinstance(value, list) else str(value or "")


def _time(table: Table) -> Column[float]:
    return next(table.c[name] for name in ("at", "created_at", "started_at") if name in table.c)


def _answer_key(turn: int) -> str:
    return stored_key(f"turn {turn}.0")
