"""One row per conversation, with its epoch and the state that it carries from turn to turn."""

import json
import time

from sqlalchemy import BigInteger, Column, Connection, Double, Table, Text, bindparam, exists, select

from messages.address import Address, room_of
from storage import accounts, lock_names
from storage.compiled import rows
from storage.database import Superseded
from storage.history import history
from storage.locking import require
from storage.passages import passages
from storage.schema import delete_some, metadata, prebuilt
from storage.vectors import vectors

conversations = Table(
    "conversations",
    metadata,
    Column("conversation", Text, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("epoch", BigInteger, nullable=False, server_default="1"),
    Column("state", Text, nullable=False, server_default="{}"),  # JSON
    Column("at", Double, nullable=False, index=True),
)

_claim = prebuilt(
    conversations,
    lambda insert: insert.on_conflict_do_update(
        index_elements=["conversation"], set_={"epoch": conversations.c.epoch + 1, "at": insert.excluded.at}
    ).returning(conversations.c.epoch, conversations.c.state, conversations.c.scope),
)
_named = conversations.c.conversation == bindparam("name")
_epoch = select(conversations.c.epoch).where(_named)
_save = conversations.update().where(_named)
_release = _save.values(epoch=conversations.c.epoch + 1)


def claim(connection: Connection, conversation: str, scope: str) -> tuple[int, str]:
    """Raise the epoch, so that an earlier turn can no longer write. Returns the new epoch and the state."""
    row = {"conversation": conversation, "scope": scope, "at": time.time()}
    [(epoch, state, earlier_scope)] = rows(connection, _claim(connection), row)
    if earlier_scope != scope:
        connection.execute(_save, {"name": conversation, "scope": scope})
        _adopt_posts(connection, conversation, scope)
    return epoch, state


def scope_of(connection: Connection, chat: Address) -> str:
    """The scope of a post to this chat: the person's if it is known as their direct chat, otherwise the chat's."""
    name, scopes = conversations.c.conversation, select(conversations.c.scope).limit(1)
    threads = name.startswith(f"{chat.room}/", autoescape=True) & (conversations.c.scope != chat.room)
    known = connection.scalar(scopes.where(name == str(chat))) or connection.scalar(
        scopes.where((name == chat.room) | threads)
    )
    return known or accounts.get(connection, chat.room).person


def _adopt_posts(connection: Connection, conversation: str, scope: str) -> None:
    """Move earlier posts to the person's scope.

    Until somebody wrote in this chat, it was not known to be a direct chat, so posts were stored under its address.
    """
    require(lock_names.history(scope), lock_names.memory(scope), lock_names.memory(room_of(conversation)))
    posts = history.c.conversation == conversation, history.c.scope == room_of(conversation)
    indexed = passages.c.message.in_(select(history.c.id).where(*posts))
    embedded = vectors.c.passage.in_(select(passages.c.id).where(indexed))
    connection.execute(vectors.update().where(embedded).values(scope=scope))
    connection.execute(passages.update().where(indexed).values(scope=scope))
    connection.execute(history.update().where(*posts).values(scope=scope))


def in_scope(connection: Connection, scope: str) -> set[str]:
    held = select(conversations.c.conversation).where(conversations.c.scope == scope)
    return set(connection.scalars(held.union(select(history.c.conversation).where(history.c.scope == scope))))


def summarised(state: str) -> range:
    """The ids of the messages that a state's summary stands for."""
    fields = json.loads(state)
    return (
        range((fields.get("summary_after") or 0) + 1, fields.get("after", 0) + 1) if summary_text(state) else range(0)
    )


def summary_text(state: str) -> str:
    fields = json.loads(state)
    return "\n".join([fields.get("summary", ""), *(pinned["text"] for pinned in fields.get("pinned", ()))]).strip()


def without_summary(state: str) -> str:
    """Remove the summary from a state. The next turn loads the messages that it covered and summarises them again."""
    fields = {
        name: value for name, value in json.loads(state).items() if name not in ("summary", "summary_label", "pinned")
    }
    if (start := fields.pop("summary_after", None)) is not None:
        fields["after"] = start
    return json.dumps(fields)


def check_epoch(connection: Connection, conversation: str, epoch: int) -> None:
    if [row.epoch for row in rows(connection, _epoch, {"name": conversation})] != [epoch]:
        raise Superseded(conversation)


def save(connection: Connection, conversation: str, state: str) -> None:
    connection.execute(_save, {"name": conversation, "state": state})


def release(connection: Connection, conversation: str, state: str) -> None:
    """Save the state, and raise the epoch so that a turn cannot end twice."""
    rows(connection, _release, {"name": conversation, "state": state})


def expire(connection: Connection, before: float) -> int:
    """Delete old conversations that have no history, such as that of a forwarded event."""
    spoken = exists().where(history.c.conversation == conversations.c.conversation)
    return delete_some(connection, conversations, conversations.c.at < before, conversations.c.state == "{}", ~spoken)
