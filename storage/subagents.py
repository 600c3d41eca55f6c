"""The runs of sub-agents. Each is a conversation of its own, and this row says what became of it."""

import json
import time
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Column, Connection, Double, Index, Row, Table, Text, select

from messages.labels import Label
from storage import history, lock_names
from storage.inbox import UNFINISHED, inbox
from storage.locking import created, require
from storage.schema import RowId, delete_some, label_column, metadata

subagents = Table(
    "subagents",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),  # the call that started it
    Column("person", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("conversation", Text, nullable=False, index=True),  # the one that started it
    Column("waiter", BigInteger, nullable=False),  # the turn there that waits for it, or 0
    Column("agent", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("tools", Text, nullable=False),  # JSON: the tools that it is limited to, or null
    Column("steering", Text, nullable=False, server_default="[]"),  # JSON
    Column("state", Text, nullable=False, server_default="running"),  # or done, unfinished, failed, stopped
    Column("result", Text, nullable=False, server_default=""),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    label_column(),  # of its task, its steering and its result
    Index(None, "person", "state"),
    sqlite_autoincrement=True,
)
_JSON = ("tools", "steering")


class Subagent(NamedTuple):
    id: int
    key: str
    person: str
    scope: str
    conversation: str
    waiter: int
    agent: str
    task: str
    tools: list[str] | None
    steering: list[str]
    label: Label
    state: str
    result: str
    started_at: float
    ended_at: float | None

    @property
    def own_conversation(self) -> str:
        return f"subagent {self.id}"


def add(connection: Connection, **columns: Any) -> Subagent:
    insert = subagents.insert().returning(subagents)
    run = _subagent(connection.execute(insert, _stored(columns) | {"started_at": time.time()}).one())
    created(lock_names.subagent(run.id))
    return run


def change(connection: Connection, run: int, /, **columns: Any) -> None:
    require(lock_names.subagent(run))
    connection.execute(subagents.update().where(subagents.c.id == run), _stored(columns))


def get(connection: Connection, /, **equal: str | int) -> Subagent | None:
    row = connection.execute(select(subagents).filter_by(**equal)).first()
    return _subagent(row) if row else None


def newest(connection: Connection, /, before: int | None = None, most: int = 100, **equal: str) -> list[Subagent]:
    """List runs, newest first. `equal` may filter by `person`, `scope`, `conversation` or `state`."""
    found = select(subagents).filter_by(**equal).order_by(subagents.c.id.desc()).limit(most)
    return [_subagent(row) for row in connection.execute(found.where(subagents.c.id < before) if before else found)]


def transcript(connection: Connection, run: Subagent, most: int) -> list[dict[str, Any]]:
    """A sub-agent's newest messages, including those of its unfinished turn."""
    said = [message for *_, message in history.since(connection, run.own_conversation, 0, most)]
    unfinished = select(inbox.c.journal).where(inbox.c.conversation == run.own_conversation, UNFINISHED)
    journal = json.loads(connection.scalar(unfinished) or "{}")
    return [*said, *journal.get("messages", ())][-most:]


def expire(connection: Connection, before: float) -> int:
    return delete_some(connection, subagents, subagents.c.ended_at < before)


def _stored(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: json.dumps(value) if name in _JSON else value for name, value in columns.items()}


def _subagent(row: Row[Any]) -> Subagent:
    return Subagent(**{name: json.loads(value) if name in _JSON else value for name, value in row._asdict().items()})
