"""Counts the vectors that were deleted or moved, so that a cache of them can tell quickly that none was."""

from sqlalchemy import Connection, event, text

from storage.vectors import vectors

# Triggers keep the count, so that no way of deleting or moving can miss it.
_ADD_ONE = "BEGIN UPDATE vector_changes SET count = count + 1; END"
_SCHEMA = (
    "CREATE TABLE vector_changes (count INTEGER NOT NULL)",
    "INSERT INTO vector_changes VALUES (0)",
    f"CREATE TRIGGER vectors_remove AFTER DELETE ON vectors {_ADD_ONE}",
    f"CREATE TRIGGER vectors_move AFTER UPDATE ON vectors {_ADD_ONE}",
)
_count = text("SELECT count FROM vector_changes")


@event.listens_for(vectors, "after_create")
def create(_: object, connection: Connection, **__: object) -> None:
    if connection.dialect.name == "sqlite":
        for statement in _SCHEMA:
            connection.exec_driver_sql(statement)


def count(connection: Connection) -> int | None:
    """While this stays the same, so does every `vectors.fingerprint`.

    None on PostgreSQL, where a vector may also be committed after one with a higher id.
    """
    return connection.scalar(_count) if connection.dialect.name == "sqlite" else None
