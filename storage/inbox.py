"""Everything that starts a turn waits here: stored before it is acknowledged, and taken in order."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Table,
    Text,
    and_,
    bindparam,
    case,
    func,
    literal,
    select,
)

from messages.inbound import Inbound
from messages.labels import Label
from messages.text import storable
from storage import lock_names
from storage.approvals import approvals
from storage.compiled import rows
from storage.locking import acquire, require, require_for
from storage.schema import RowId, as_json, delete_some, from_json, insert_new, metadata

inbox = Table(
    "inbox",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("conversation", Text, nullable=False),
    Column("person", Text, nullable=False),  # whose backlog and share of the slots it counts against
    Column("urgent", Boolean, nullable=False),
    Column("entry", Text, nullable=False),  # JSON
    Column("state", Text, nullable=False, server_default="waiting"),  # or parked, done, failed
    Column("crashes", Text, nullable=False, server_default=""),  # the processes that claimed it and never ended it
    Column("signal", Text, nullable=False, server_default=""),  # woken or stopped, since it was claimed
    Column("journal", Text),
    Column("draft", Text, nullable=False, server_default=""),  # the message that shows its unfinished answer
    Column("reply", Text),
    Column("created_at", Double, nullable=False, index=True),
    Column("joined", BigInteger),  # the row whose turn took this message in, and answered it too
    Index(None, "conversation", "state", "id"),
    Index(None, "state", "person"),
    sqlite_autoincrement=True,
)
UNFINISHED = inbox.c.state.in_(("waiting", "parked"))
# Listing every state lets the database use the indexes that have `state` before another column.
EVERY_STATE = inbox.c.state.in_([literal(one) for one in ("waiting", "parked", "done", "failed")])
FROM_PEOPLE = ("chat", "command")  # the kinds of entry that a person writes
MAX_WAITING_TURNS = 20  # a conversation with more is flooded


@dataclass(frozen=True, slots=True)
class Entry:
    """A request for one turn."""

    key: str  # unique; an entry whose key is already stored is dropped
    kind: str  # selects the `TurnHandler`
    conversation: str
    message: Inbound  # the turn has the rights of this message's sender
    urgent: bool = False  # starts even when every slot is taken
    agent: str = ""
    tools: tuple[str, ...] | None = None
    granted: tuple[str, ...] = ()
    label: Label = field(default_factory=Label)  # of the message's text, if a model wrote it
    data: dict[str, Any] = field(default_factory=dict)  # whatever its handler needs
    links: tuple[str, ...] = ()  # URLs in the text that a person or a tool result had named


class Queued(NamedTuple):
    id: int
    entry: Entry
    crashes: str
    stopped: bool
    journal: str | None
    draft: str
    in_flood: bool = False  # a person's message, not yet started, in a flooded conversation
    may_wait: bool = False  # its conversation shows an open question, or has a parked turn
    followed: bool = False  # more is waiting in its conversation


class Stored(NamedTuple):
    """A row in any state."""

    id: int
    entry: Entry
    unfinished: bool
    stopped: bool
    journal: str | None
    joined: int | None


_add = insert_new(inbox, inbox.c.id)
_NOT_BEGUN = inbox.c.journal.is_(None), inbox.c.crashes == "", inbox.c.signal == ""
_WAITS_HERE = inbox.c.conversation == bindparam("conversation"), inbox.c.state == "waiting"
_past_flood = (
    select(inbox.c.id).where(*_WAITS_HERE).order_by(inbox.c.id).offset(MAX_WAITING_TURNS).limit(1).correlate(None)
)
_second = _past_flood.offset(1)
_parked = select(inbox.c.id).where(inbox.c.conversation == bindparam("conversation"), inbox.c.state == "parked")
_asked = select(approvals.c.id).where(
    approvals.c.asked_in == bindparam("conversation"), approvals.c.decision == "pending"
)
_waiting = (
    select(
        *inbox.c["id", "kind", "person", "entry", "crashes", "signal", "journal", "draft"],
        and_(*_NOT_BEGUN, _past_flood.scalar_subquery().is_not(None)).label("crowded"),
        _second.scalar_subquery().is_not(None).label("followed"),
        (_parked.correlate(None).exists() | _asked.exists()).label("may_wait"),  # saves every turn a query
    )
    .where(*_WAITS_HERE)
    .order_by(inbox.c.id)
    .limit(bindparam("most"))
)
_any_waiting = _waiting.with_only_columns(inbox.c.id)
_by_id = _waiting.where(inbox.c.id == bindparam("row"))
_by_person = (
    select(func.min(inbox.c.id).label("oldest"), func.count().label("waiting"))
    .where(*_WAITS_HERE)
    .group_by(inbox.c.person + "")  # with the bare column, SQLite would pick an index that reads every waiting row
    .order_by("oldest")
)
_backlog = select(func.count().label("waiting")).where(inbox.c.state == "waiting")
_backlog_of = _backlog.where(inbox.c.person == bindparam("person"))
_CLAIMED_FIRST = (inbox.c.crashes == "", inbox.c.id)  # the running turn first, though a woken one may be older
_outcome = select(inbox.c.reply, inbox.c.state).where(
    inbox.c.id == bindparam("row"), inbox.c.state != "waiting", inbox.c.state != "parked"
)
_change = inbox.update().where(inbox.c.id == bindparam("row"))


def add(connection: Connection, entry: Entry) -> int | None:
    """The new row's id, or None if its key was seen before."""
    acquire(connection, lock_names.conversation(entry.conversation))
    row = {
        "key": entry.key,
        "kind": entry.kind,
        "conversation": entry.conversation,
        "person": entry.message.person,
        "urgent": entry.urgent,
        "entry": as_json(Entry, entry),
        "created_at": time.time(),
    }
    return next((added.id for added in rows(connection, _add(connection), row)), None)


def id_of(connection: Connection, key: str) -> int | None:
    found: int | None = connection.scalar(select(inbox.c.id).where(inbox.c.key == key))
    return found


def find(connection: Connection, key: str) -> Stored | None:
    return _stored(connection.execute(select(inbox).where(inbox.c.key == key)).first())


def get(connection: Connection, row: int) -> Stored | None:
    return _stored(connection.execute(select(inbox).where(inbox.c.id == row)).first())


def _stored(row: Any) -> Stored | None:
    if not row:
        return None
    unfinished = row.state in ("waiting", "parked")
    return Stored(row.id, from_json(Entry, row.entry), unfinished, row.signal == "stopped", row.journal, row.joined)


def stop_line(conversation: str) -> str:
    """Where a `/stop` waits, since it must not wait behind the turn that it stops."""
    return lock_names.STOP_LINE + conversation


def waiting(connection: Connection, conversation: str, most: int = 1) -> list[Queued]:
    """The oldest waiting rows, up to one that cannot be read. That one is set aside when its own turn comes."""
    found = []
    with suppress(ValueError):
        for row in rows(connection, _waiting, {"conversation": conversation, "most": most}):
            found.append(_queued(row))
    return found


def has_waiting(connection: Connection, conversation: str) -> bool:
    return bool(rows(connection, _any_waiting, {"conversation": conversation, "most": 1}))


def next_turn(connection: Connection, conversation: str) -> Queued | None:
    """The oldest waiting row, except that one person's flood lets the others in its chat go first."""
    return _queued(row) if (row := _next_row(connection, conversation)) else None


def head(connection: Connection, conversation: str) -> tuple[int, str] | None:
    """The id and kind of the next turn, even of one that cannot be read."""
    return (row.id, row.kind) if (row := _next_row(connection, conversation)) else None


def _next_row(connection: Connection, conversation: str) -> Any:
    here = {"conversation": conversation, "most": 1}
    row = next(iter(rows(connection, _waiting, here)), None)
    if row and row.crowded and row.kind in FROM_PEOPLE:
        first, *others = rows(connection, _by_person, {"conversation": conversation})
        # People who each wrote about as much, as after downtime, keep their order.
        if first.waiting > MAX_WAITING_TURNS and (light := [one for one in others if one.waiting * 4 <= first.waiting]):
            [row] = rows(connection, _by_id, here | {"row": light[0].oldest})
    return row


def _queued(row: Any) -> Queued:
    entry, in_flood = from_json(Entry, row.entry), bool(row.crowded) and row.kind in FROM_PEOPLE
    return Queued(
        row.id,
        entry,
        row.crashes,
        row.signal == "stopped",
        row.journal,
        row.draft,
        in_flood,
        bool(row.may_wait),
        bool(row.followed),
    )


def change(connection: Connection, row: int, /, **columns: Any) -> None:
    rows(connection, _change, {"row": row} | columns)


def start(connection: Connection, queued: Queued, process: str) -> None:
    change(connection, queued.id, crashes=f"{queued.crashes} {process}", signal="stopped" if queued.stopped else "")


def crashed_alone(connection: Connection, queued: Queued) -> bool:
    """Whether this was the only turn running at both of its last two crashes.

    One is no evidence: suspects are retried one at a time, so any crash among them finds one running alone.
    """
    *_, earlier, last = queued.crashes.split()
    shared = inbox.c.crashes.contains(earlier) | inbox.c.crashes.contains(last)
    others = select(inbox.c.id).where(shared, inbox.c.id != queued.id)
    return connection.scalar(others.where(inbox.c.id > queued.id - 100_000).limit(1)) is None


def finish(connection: Connection, row: int, reply: str, *, failed: bool = False, crashes: str = "") -> None:
    change(connection, row, state="failed" if failed else "done", reply=storable(reply), journal=None, crashes=crashes)


def merge(connection: Connection, row: int, entry: Entry, absorbed: Sequence[int]) -> None:
    rewrite(connection, row, entry)
    join(connection, row, absorbed)


def rewrite(connection: Connection, row: int, entry: Entry) -> None:
    require(lock_names.conversation(entry.conversation))
    change(connection, row, entry=as_json(Entry, entry))


def join(connection: Connection, turn: int, others: Sequence[int]) -> None:
    """These rows need no turn of their own any more."""
    if others:
        taken = inbox.update().where(inbox.c.id.in_(others), inbox.c.state == "waiting")
        connection.execute(taken.values(state="done", reply="", joined=turn))


def excuse_restart(connection: Connection, conversation: str, person: str = "") -> bool:
    """The running turn is about to be made to start again, which is no crash. Returns whether there is one."""
    running = select(*inbox.c["id", "crashes"]).where(*_WAITS_HERE, inbox.c.crashes != "")
    running = running.where(inbox.c.person == person) if person else running
    found = connection.execute(running, {"conversation": conversation}).all()
    for row in found:
        change(connection, row.id, crashes=row.crashes.rpartition(" ")[0])
    return bool(found)


def park(connection: Connection, row: int) -> None:
    """Park a turn. If it was woken or stopped meanwhile, it goes back to waiting instead."""
    state = case((inbox.c.signal == "", "parked"), else_="waiting")
    connection.execute(_change.values(state=state, crashes="", draft=""), {"row": row})


def wake(connection: Connection, row: int) -> None:
    unfinished = inbox.update().where(inbox.c.id == row, UNFINISHED, inbox.c.signal != "stopped")
    connection.execute(unfinished.values(state="waiting", signal="woken"))


def stop(connection: Connection, conversation: str, before: int | None = None) -> Sequence[int]:
    """Mark turns as stopped, and return their ids.

    Without `before`, that is every unfinished turn. With it, it is the running turn or, if there is none, the parked
    ones.
    """
    require(lock_names.conversation(conversation))
    mine = (inbox.c.conversation == conversation) & UNFINISHED
    if before is not None:
        earlier = select(inbox.c.id).where(mine, inbox.c.state == "waiting", inbox.c.id < before)
        running = connection.scalar(earlier.order_by(*_CLAIMED_FIRST).limit(1))
        mine &= inbox.c.id == running if running else (inbox.c.state == "parked") & (inbox.c.id < before)
    marked = inbox.update().where(mine).values(state="waiting", signal="stopped")
    return connection.scalars(marked.returning(inbox.c.id)).all()


def drop_backlog(connection: Connection, person: str, before: int, more_than: int, conversation: str = "") -> int:
    """Fail a person's unstarted messages if there are more than `more_than`. Returns how many were failed."""
    theirs = [inbox.c.state == "waiting", inbox.c.person == person, inbox.c.kind.in_(FROM_PEOPLE), inbox.c.id < before]
    theirs += [*_NOT_BEGUN, ~inbox.c.urgent, *([inbox.c.conversation == conversation] if conversation else [])]
    if (connection.scalar(select(func.count()).where(*theirs)) or 0) <= more_than:
        return 0
    require(lock_names.allowance("backlog", person))
    require_for(connection, lock_names.conversation, inbox.c.conversation, *theirs)
    return connection.execute(inbox.update().where(*theirs).values(state="failed", reply="Stopped.")).rowcount


def last_asker(connection: Connection, conversation: str, before: int) -> str | None:
    """The person whose message is being answered, or else was answered last."""
    asked = select(inbox.c.person).where(
        inbox.c.conversation == conversation, inbox.c.kind == "chat", inbox.c.id < before
    )
    running = asked.where(inbox.c.state == "waiting").order_by(*_CLAIMED_FIRST)
    person: str | None = connection.scalar(running.limit(1)) or connection.scalar(
        asked.order_by(inbox.c.id.desc()).limit(1)
    )
    return person


def outcome(connection: Connection, row: int) -> tuple[str, bool] | None:
    """A finished turn's reply, and whether it failed."""
    found = connection.execute(_outcome, {"row": row}).first()
    return (found.reply, found.state == "failed") if found else None


def with_work(connection: Connection) -> list[tuple[str, str, bool]]:
    """Each conversation that has a waiting turn, oldest first, with that turn's source and urgency."""
    heads = select(func.min(inbox.c.id)).where(inbox.c.state == "waiting").group_by(inbox.c.conversation)
    found = select(inbox.c.conversation, inbox.c.person, inbox.c.urgent).where(inbox.c.id.in_(heads))
    return [(conversation, source, urgent) for conversation, source, urgent in connection.execute(found.order_by("id"))]


def backlog(connection: Connection, source: str | None = None) -> int:
    [row] = rows(connection, _backlog_of, {"person": source}) if source else rows(connection, _backlog, {})
    return int(row.waiting)


def expire(connection: Connection, before: float) -> int:
    return delete_some(connection, inbox, ~UNFINISHED, inbox.c.created_at < before)
