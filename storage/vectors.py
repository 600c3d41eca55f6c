"""Each passage's embedding, as one signed byte per dimension."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    ForeignKey,
    Index,
    LargeBinary,
    Table,
    Text,
    bindparam,
    case,
    func,
    literal,
    select,
)

from storage.passages import PassageKind, passages, require_memory_of
from storage.schema import RowId, metadata

vectors = Table(
    "vectors",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("passage", BigInteger, ForeignKey(passages.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("scope", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Index(None, "scope", "kind", "id"),
    sqlite_autoincrement=True,
)
VectorSet = tuple[str, PassageKind, str]
"""A scope, a kind and a model."""

# A search runs these for each of its sets, most of which are small, so building them would cost more than running them.
_in_set = (vectors.c.scope == bindparam("scope")) & (vectors.c.kind == bindparam("kind"))
_newest = select(*vectors.c["vector", "model"]).where(_in_set).order_by(vectors.c.id.desc()).limit(bindparam("limit"))
_fingerprint = select(func.sum(vectors.c.id)).where(_in_set, vectors.c.id <= bindparam("upto"))
_since = (
    select(vectors.c.id, vectors.c.passage, case((vectors.c.model == bindparam("model"), vectors.c.vector)))
    .where(_in_set, vectors.c.id > bindparam("after"))
    .order_by(vectors.c.id)
)


def waiting(connection: Connection, scope: str, model: str, limit: int) -> Sequence[Any]:
    """The id and text of passages that this model has not embedded: facts, then documents, then chats, newest first."""
    order = passages.c.model.desc(), passages.c.kind.desc(), passages.c.id.desc()
    wanted = select(passages.c.id, passages.c.text).where(passages.c.scope == scope).order_by(*order).limit(limit)
    # Unlike "not equal", each of these conditions is a range of the index.
    for other in (passages.c.model == "", passages.c.model < model, passages.c.model > model):
        if found := connection.execute(wanted.where(other)).all():
            return found
    return []


def lacking(connection: Connection, ids: Collection[int], model: str) -> Sequence[int]:
    """Those of the passages that this model has not embedded."""
    return connection.scalars(select(passages.c.id).where(passages.c.id.in_(ids), passages.c.model != model)).all()


def put(connection: Connection, model: str, made: Sequence[tuple[int, bytes]]) -> None:
    """Store embeddings, skipping passages that were deleted meanwhile."""
    ids = [passage for passage, _ in made]
    require_memory_of(connection, ids)
    connection.execute(vectors.delete().where(vectors.c.passage.in_(ids)))
    connection.execute(passages.update().where(passages.c.id.in_(ids)).values(model=model))
    for passage, vector in made:
        row = select(passages.c.id, passages.c.scope, passages.c.kind, passages.c.model, literal(vector, LargeBinary))
        columns = ["passage", "scope", "kind", "model", "vector"]
        connection.execute(vectors.insert().from_select(columns, row.where(passages.c.id == passage)))


def nearest(
    connection: Connection, vector_sets: Sequence[VectorSet], query: bytes, limit: int, among: Collection[int] | None
) -> dict[int, float] | None:
    """The nearest passages with their cosines, or None where the database has no pgvector."""
    if connection.dialect.name == "sqlite":
        return None
    from storage.postgres import search

    return search.nearest(connection, vector_sets, query, limit, among)


def newest(connection: Connection, vector_set: VectorSet, limit: int) -> Sequence[bytes]:
    found = connection.execute(_newest, _named(vector_set) | {"limit": limit}).all()
    return [vector for vector, model in found if model == vector_set[2]]


def fingerprint(connection: Connection, vector_set: VectorSet, upto: int) -> int:
    """A number that changes when any vector up to this id is added to the shelf or removed from it."""
    return int(connection.scalar(_fingerprint, _named(vector_set) | {"upto": upto}) or 0)


def since(connection: Connection, vector_set: VectorSet, after: int, size: int) -> Iterator[Sequence[Any]]:
    """Batches of an id, a passage's id and a vector, oldest first. Another model's vector is None."""
    return connection.execute(_since, _named(vector_set) | {"after": after}).partitions(size)


def _named(vector_set: VectorSet) -> dict[str, object]:
    return dict(zip(("scope", "kind", "model"), vector_set, strict=True))
