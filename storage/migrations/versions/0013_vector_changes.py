"""SQLite counts deleted and moved vectors, so that a search need not go through them all to learn that none was."""

from alembic import op

revision = "0013"
down_revision = "0012"
_ADD_ONE = "BEGIN UPDATE vector_changes SET count = count + 1; END"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE TABLE vector_changes (count INTEGER NOT NULL)")
        op.execute("INSERT INTO vector_changes VALUES (0)")
        op.execute(f"CREATE TRIGGER vectors_remove AFTER DELETE ON vectors {_ADD_ONE}")
        op.execute(f"CREATE TRIGGER vectors_move AFTER UPDATE ON vectors {_ADD_ONE}")
