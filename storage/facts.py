"""What the agent was asked to remember."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields

from sqlalchemy import Column, ColumnElement, Connection, Double, Index, Table, Text, and_, func, select

from messages.labels import Label
from messages.problems import Problem
from storage import lock_names
from storage.locking import require, require_for
from storage.schema import RowId, label_column, metadata

MAX_FACTS = 10_000
DAY = 86_400
OUTDATED = "outdated"  # the category of a core fact that a newer one has replaced

facts = Table(
    "facts",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("person", Text, nullable=False, index=True),
    Column("conversation", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("stored_at", Double, nullable=False),
    label_column(),
    Index(None, "scope", "key"),  # not unique: linking two accounts may bring one key twice, and the newer counts
    Index(None, "scope", "category", "id"),
    Index(None, "conversation", "category"),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True, slots=True)
class Fact:
    """Something remembered under a key, for one person or one group."""

    scope: str
    person: str
    conversation: str
    key: str
    content: str
    category: str
    stored_at: float = field(default_factory=time.time)
    label: Label = field(default_factory=Label)  # empty if the person said it themselves


def put(connection: Connection, fact: Fact) -> int:
    """Store a fact, replacing any with the same key. Returns its id."""
    forget(connection, fact.scope, fact.key)
    if count(connection, fact.scope) >= MAX_FACTS:
        raise Problem(f"Memory is full at {MAX_FACTS:,} facts. Forget some to make room.")
    return int(
        connection.execute(facts.insert().returning(facts.c.id), asdict(fact) | {"label": fact.label}).scalar_one()
    )


def newest(connection: Connection, scope: str, limit: int, offset: int = 0, key: str | None = None) -> list[Fact]:
    wanted = select(*(facts.c[one.name] for one in fields(Fact))).where(facts.c.scope == scope, ~lapsed())
    if key is not None:
        wanted = wanted.where(facts.c.key == key)
    return [Fact(*row) for row in connection.execute(wanted.order_by(facts.c.id.desc()).limit(limit).offset(offset))]


def get(connection: Connection, fact_id: int) -> Fact | None:
    row = connection.execute(select(*(facts.c[one.name] for one in fields(Fact))).where(facts.c.id == fact_id)).first()
    return Fact(*row) if row else None


def count(connection: Connection, scope: str) -> int:
    return connection.scalar(select(func.count()).select_from(facts).where(facts.c.scope == scope, ~lapsed())) or 0


def forget(connection: Connection, scope: str, key: str) -> bool:
    require(lock_names.memory(scope))
    return connection.execute(facts.delete().where(facts.c.scope == scope, facts.c.key == key)).rowcount > 0


def expired(connection: Connection, scope: str) -> Sequence[int]:
    return connection.scalars(select(facts.c.id).where(facts.c.scope == scope, lapsed())).all()


def remove(connection: Connection, ids: Sequence[int]) -> None:
    _delete(connection, facts.c.id.in_(ids))


def end_conversation(connection: Connection, conversation: str) -> None:
    _delete(connection, facts.c.conversation == conversation, facts.c.category == "conversation")


def _delete(connection: Connection, *where: ColumnElement[bool]) -> None:
    require_for(connection, lock_names.memory, facts.c.scope, *where)
    connection.execute(facts.delete().where(*where))


def lapsed() -> ColumnElement[bool]:
    return and_(facts.c.category == "daily", facts.c.stored_at < time.time() - DAY)
