"""The pieces of text that a search finds. Each belongs to a fact, a file or a message, and is deleted with it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Index,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    func,
    select,
)

from messages.labels import Label
from storage import lock_names
from storage.facts import facts, lapsed
from storage.files import files
from storage.history import history
from storage.locking import acquire, require_for
from storage.schema import RowId, metadata, upsert

PassageKind = Literal["fact", "document", "chat"]
MAX_RECENT = 2000
VERSION = 1
"""Of how `terms`, `place` and `speaker` are made. Raise it, and stored passages get them anew in the background."""

passages = Table(
    "passages",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("fact", BigInteger, ForeignKey(facts.c.id, ondelete="CASCADE")),
    Column("file", Text, ForeignKey(files.c.id, ondelete="CASCADE")),
    Column("message", BigInteger, ForeignKey(history.c.id, ondelete="CASCADE")),
    Column("start", Integer, nullable=False),  # the offset in its source, whose passages joined are its whole text
    Column("model", Text, nullable=False, server_default=""),  # the one that embedded it
    Column("text", Text, nullable=False),
    Column("terms", Text, nullable=False),  # what the keyword index holds of it
    Column("place", Text, nullable=False, server_default=""),  # the page, sheet or slide that the text before it is on
    Column("speaker", Text, nullable=False, server_default=""),  # the name of the person who wrote the message
    Column("version", Integer, nullable=False, server_default="0", default=VERSION),
    Index(None, "scope", "version", "id"),
    Index(None, "fact"),
    Index(None, "file", "start", unique=True),
    Index(None, "message", "start", unique=True),
    Index(None, "scope", "model", "kind", "id"),
    sqlite_autoincrement=True,
)
_SOURCES = {"fact": "fact", "document": "file", "chat": "message"}


class Passage(NamedTuple):
    start: int
    text: str
    terms: str
    place: str = ""
    speaker: str = ""


class Hit(NamedTuple):
    id: int
    kind: PassageKind
    scope: str
    source: str  # a fact's key, a file's id, or a conversation
    name: str  # a fact's category, a file's name, or a message's role
    at: float
    start: int
    text: str
    place: str
    speaker: str
    message: int  # the history's id of a message, else 0
    label: Label


def add(connection: Connection, scope: str, kind: PassageKind, found: Sequence[tuple[int | str, Passage]]) -> None:
    """Add passages, each paired with its source's id. Those already stored are skipped."""
    rows = [{"scope": scope, "kind": kind, _SOURCES[kind]: source, **one._asdict()} for source, one in found]
    if rows:
        acquire(connection, lock_names.memory(scope))
        connection.execute(upsert(connection, passages).on_conflict_do_nothing(), rows)


def cut_otherwise(connection: Connection, file_id: str, made: Sequence[Passage]) -> list[int]:
    """A file's stored passages that are not among these, such as those of an older version's unfinished reading."""
    wanted = {(one.start, one.text) for one in made}
    stored = connection.execute(select(*passages.c["id", "start", "text"]).where(passages.c.file == file_id))
    return [row.id for row in stored if (row.start, row.text) not in wanted]


def remove(connection: Connection, ids: Sequence[int]) -> None:
    require_memory_of(connection, ids)
    connection.execute(passages.delete().where(passages.c.id.in_(ids)))


def require_memory_of(connection: Connection, ids: Sequence[int]) -> None:
    require_for(connection, lock_names.memory, passages.c.scope, passages.c.id.in_(ids))


def renew(connection: Connection, messages: Sequence[int], cut: Callable[[str], Sequence[Passage]]) -> None:
    """Rebuild the passages of messages that have changed. `cut` makes a message's passages from its JSON."""
    require_for(connection, lock_names.memory, history.c.scope, history.c.id.in_(messages))
    indexed = select(passages.c.message).where(passages.c.message.in_(messages))
    for row in connection.execute(select(*history.c["id", "scope", "message"]).where(history.c.id.in_(indexed))).all():
        connection.execute(passages.delete().where(passages.c.message == row.id))
        add(connection, row.scope, "chat", [(row.id, passage) for passage in cut(row.message)])


@cache
def _hits() -> Select[Any]:
    return select(
        passages.c.id,
        passages.c.kind,
        func.coalesce(facts.c.scope, files.c.scope, history.c.scope),
        func.coalesce(facts.c.key, files.c.id, history.c.conversation),
        func.coalesce(facts.c.category, files.c.name, history.c.role),
        func.coalesce(facts.c.stored_at, files.c.created_at, history.c.at),
        passages.c.start,
        passages.c.text,
        passages.c.place,
        passages.c.speaker,
        func.coalesce(passages.c.message, 0),
        func.coalesce(facts.c.label, files.c.label, history.c.label),
        facts.c.person,
    ).select_from(passages.outerjoin(facts).outerjoin(files).outerjoin(history))


def hits(connection: Connection, ids: Sequence[int], scopes: Sequence[str]) -> list[Hit]:
    """Load passages in the order of `ids`. Scopes are checked again here, whatever an index or a cache proposed."""
    found = {}
    for row in connection.execute(_hits().where(passages.c.id.in_(ids), ~lapsed() | passages.c.fact.is_(None))).all():
        hit = Hit._make(row[:-1])
        found[row.id] = hit._replace(label=hit.label | Label.by(row.person)) if row.person else hit
    return [found[one] for one in ids if one in found and found[one].scope in scopes]


def of_file(connection: Connection, file_id: str, start: int, end: int) -> str:
    """A stretch of a file's text."""
    own = passages.c.file == file_id
    first = connection.scalar(select(func.max(passages.c.start)).where(own, passages.c.start <= start)) or 0
    wanted = select(passages.c.text).where(own, passages.c.start >= first, passages.c.start < end)
    return "".join(connection.scalars(wanted.order_by(passages.c.start)))[start - first : end - first]


def count(connection: Connection, scopes: Sequence[str], kinds: Sequence[PassageKind], most: int) -> int:
    some = select(passages.c.id).where(passages.c.scope.in_(scopes), passages.c.kind.in_(kinds)).limit(most)
    return connection.scalar(select(func.count()).select_from(some.subquery())) or 0


def speakers(connection: Connection, scope: str) -> Sequence[str]:
    """The names of those who wrote the scope's recent messages."""
    wanted = select(passages.c.speaker).distinct().where(_is_recent(scope), passages.c.speaker != "")
    return connection.scalars(wanted).all()


def said_by(connection: Connection, scope: str, speaker: str) -> Sequence[int]:
    """The passages that this person wrote among the scope's recent messages, newest first."""
    wanted = select(passages.c.id).where(_is_recent(scope), passages.c.speaker == speaker)
    return connection.scalars(wanted.order_by(passages.c.message.desc())).all()


def _is_recent(scope: str) -> ColumnElement[bool]:
    recent = select(history.c.id).where(history.c.scope == scope).order_by(history.c.id.desc()).limit(MAX_RECENT)
    return passages.c.message.in_(recent)


def outdated(connection: Connection, scope: str, limit: int) -> Sequence[Any]:
    """Passages of an older `VERSION`, oldest first, each with the JSON of its message if it has one."""
    wanted = select(*passages.c["id", "file", "start", "text"], history.c.message).outerjoin_from(passages, history)
    wanted = wanted.where(passages.c.scope == scope, passages.c.version < VERSION)
    return connection.execute(wanted.order_by(passages.c.version, passages.c.id).limit(limit)).all()


def before(connection: Connection, file_id: str, offset: int) -> tuple[int, str, str]:
    """The start, the place and the text of the last passage that begins before `offset`."""
    wanted = select(*passages.c["start", "place", "text"]).where(passages.c.file == file_id, passages.c.start < offset)
    row = connection.execute(wanted.order_by(passages.c.start.desc()).limit(1)).first()
    return (row.start, row.place, row.text) if row else (0, "", "")


def bring_up_to_date(connection: Connection, made: Sequence[tuple[int, Passage]]) -> None:
    """Store new terms, places and speakers under the passages' ids. Their texts and vectors stay."""
    require_memory_of(connection, [row for row, _ in made])
    rows = [{"passage": row, "terms": one.terms, "place": one.place, "speaker": one.speaker} for row, one in made]
    connection.execute(passages.update().where(passages.c.id == bindparam("passage")).values(version=VERSION), rows)


def history_size(connection: Connection, scope: str, upto: int) -> int:
    counted = select(func.count()).select_from(history).where(history.c.scope == scope, history.c.id <= upto)
    return connection.scalar(counted) or 0


def unindexed_messages(connection: Connection, scope: str, after: int, limit: int) -> Sequence[Any]:
    """The id and the JSON of what people and the agent said, oldest first."""
    indexed = select(passages.c.id).where(passages.c.message == history.c.id).exists()
    wanted = select(history.c.id, history.c.message).where(
        history.c.scope == scope, history.c.id > after, history.c.role.in_(("user", "assistant")), ~indexed
    )
    return connection.execute(wanted.order_by(history.c.id).limit(limit)).all()
