"""The messages of each conversation. Summaries shorten the prompt, but never this table."""

import json
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, TypeGuard

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Index,
    Table,
    Text,
    bindparam,
    cast,
    func,
    literal_column,
    select,
)

from messages.quick_json import parse_json
from storage import lock_names
from storage.compiled import rows, run_for_each
from storage.locking import acquire
from storage.schema import UNLABELLED, RowId, metadata

DAMAGED = {"role": "user", "content": "(This message is damaged in the database, and cannot be read.)"}
TURN_REACH = 200  # a turn is stored at once, so its calls are within this many ids of its other messages

history = Table(
    "history",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("conversation", Text, nullable=False),
    Column("turn", BigInteger, nullable=False),  # the inbox row that added it
    Column("scope", Text, nullable=False),  # who can search it: a person, or a group chat
    Column("person", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("message", Text, nullable=False),  # JSON, in Chat Completions form
    Column("at", Double, nullable=False),
    Column("label", Text, nullable=False, server_default=UNLABELLED),  # a loaded message has it as `_label`
    Index(None, "conversation", "id"),
    Index(None, "scope", "id"),
    sqlite_autoincrement=True,
)

_append = history.insert().inline()
_newest = (
    select(history.c.id, history.c.turn, history.c.message, history.c.label)
    .where(history.c.conversation == bindparam("conversation"), history.c.id > bindparam("after"))
    .order_by(history.c.id.desc())
    .limit(bindparam("most"))
    .subquery()
)
_COMMA: Any = literal_column("','")  # written into the statement, so that they need no binding
_NEWLINE: Any = literal_column("'\n'")
# One row with a list in each column, since SQLite's driver lets go of the GIL for each value that it fetches.
_since = select(
    *(func.aggregate_strings(cast(_newest.c[name], Text), _COMMA) for name in ("id", "turn", "message")),
    func.aggregate_strings(_newest.c.label, _NEWLINE),
)
_newest_except = (
    select(history.c.id)
    .where(history.c.scope == bindparam("scope"))
    .where((history.c.id <= bindparam("after")) | (history.c.conversation != bindparam("conversation")))
    .order_by(history.c.id.desc())
    .limit(1)
)


def append(
    connection: Connection, conversation: str, turn: int, scope: str, person: str, said: Sequence[dict[str, Any]]
) -> None:
    acquire(connection, lock_names.conversation(conversation), lock_names.history(scope))
    shared = {"conversation": conversation, "turn": turn, "scope": scope, "person": person, "at": time.time()}
    added = []
    for one in said:
        message = dict(one)
        label = message.pop("_label", UNLABELLED)
        added.append(shared | {"role": one["role"], "message": json.dumps(message), "label": label})
    run_for_each(connection, _append, added)


def parse_message(stored: str) -> dict[str, Any]:
    """A damaged row reads as a notice, so that it never fails the rows that are read with it."""
    with suppress(ValueError):
        if _is_message(message := json.loads(stored)):
            return message
    return dict(DAMAGED)


def _is_message(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and "role" in value


def since(connection: Connection, conversation: str, after: int, most: int) -> list[tuple[int, int, dict[str, Any]]]:
    """The newest messages, each with its id and its turn, oldest first."""
    wanted = {"conversation": conversation, "after": after, "most": most}
    [(*lists, labels)] = rows(connection, _since, wanted)
    if labels is None:
        return []
    with suppress(ValueError, TypeError):
        ids, turns, messages = parse_json("[[{}], [{}], [{}]]".format(*lists))
        for message, label in zip(messages, labels.split("\n"), strict=True):
            message["_label"] = label
        if all(map(_is_message, messages)):
            return sorted(zip(ids, turns, messages, strict=True))
    return _undamaged_turns(connection, wanted)


def _undamaged_turns(connection: Connection, wanted: dict[str, Any]) -> list[tuple[int, int, dict[str, Any]]]:
    """A turn with a damaged row is left out whole, since providers refuse a call that lacks its result."""
    found = [(row, parse_message(row.message)) for row in connection.execute(select(_newest).order_by("id"), wanted)]
    damaged = {row.turn for row, message in found if message == DAMAGED}
    return [(row.id, row.turn, message | {"_label": row.label}) for row, message in found if row.turn not in damaged]


def newest_id(connection: Connection, conversation: str) -> int:
    return connection.scalar(select(func.max(history.c.id)).where(history.c.conversation == conversation)) or 0


def has_spoken(connection: Connection, scope: str, people: Collection[str]) -> bool:
    said = select(history.c.id).where(history.c.scope == scope, history.c.person.in_(people))
    return connection.scalar(said.limit(1)) is not None


def newest_except(connection: Connection, scope: str, conversation: str = "", after: int = 0) -> int:
    """The id of the scope's newest message, leaving out those of this conversation that follow `after`."""
    found = rows(connection, _newest_except, {"scope": scope, "conversation": conversation, "after": after})
    return int(found[0].id) if found else 0


def of_turns_with_calls(connection: Connection, messages: Collection[int]) -> set[int]:
    """Those of the messages in whose turns a tool was called."""
    if not messages:
        return set()
    result = history.alias()
    called = select(result.c.id).where(
        result.c.conversation == history.c.conversation,
        result.c.id.between(history.c.id - TURN_REACH, history.c.id + TURN_REACH),
        result.c.turn == history.c.turn,
        result.c.role == "tool",
    )
    return set(connection.scalars(select(history.c.id).where(history.c.id.in_(messages), called.exists())))
