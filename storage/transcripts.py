"""A web chat as its reader saw it, newest first.

It is read from the inbox and the outbox, which also hold commands, files and reminders. Once their rows expire, the
text comes from the history.
"""

import heapq
import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from messages.secrets import redact
from storage.histories import NOTE, text_of
from storage.history import history, parse_message
from storage.inbox import EVERY_STATE, FROM_PEOPLE, UNFINISHED, inbox
from storage.outbox import message_of, outbox
from storage.paging import Item

END = 10**17
MAX_UNFINISHED = 200
_TYPED = inbox.c.kind.in_(FROM_PEOPLE)
# Written to fit `ix_outbox_order`. A web message has no parts, so this order is that of the ids.
_SHOWN = outbox.c.state.in_(("waiting", "sending", "sent")) & outbox.c.urgent.in_((True, False))
_SENT_ORDER = func.coalesce(outbox.c.first, outbox.c.id)


class Position(NamedTuple):
    """How far back each source has been read."""

    asked: int = END
    sent: int = END
    past: int = END


def page(connection: Connection, address: str, place: Position, most: int) -> tuple[list[Item], Position | None]:
    sources = _asked(connection, address, place.asked, most), _sent(connection, address, place.sent, most)
    items = list(islice(heapq.merge(*sources, key=lambda item: item["at"], reverse=True), most))
    if len(items) < most:
        items += _past(connection, address, place.past, most - len(items))
    reached = {item.pop("source"): item.pop("row") for item in items}
    return items, place._replace(**reached) if len(items) == most else None


def unfinished(connection: Connection, address: str) -> Sequence[Row[Any]]:
    """The turns that are running, parked or still to begin, oldest first."""
    found = select(*inbox.c["id", "state", "journal"]).where(inbox.c.conversation == address, UNFINISHED, _TYPED)
    return connection.execute(found.order_by(inbox.c.id).limit(MAX_UNFINISHED)).all()


def _newest(connection: Connection, query: Select[Any], key: ColumnElement[Any], before: int, most: int) -> list[Item]:
    return [row._asdict() for row in connection.execute(query.where(key < before).order_by(key.desc()).limit(most))]


def _item(source: str, row: Item, role: str, text: str) -> Item:
    blank: Item = {"literal": role == "user", "files": [], "tools": [], "steps": None, "choices": [], "key": None}
    known = {"source": source, "row": row["id"], "id": f"{source}-{row['id']}", "at": row["at"]}
    return blank | known | {"role": role, "text": redact(text)}


def _asked(connection: Connection, address: str, before: int, most: int) -> list[Item]:
    query = select(*inbox.c["id", "entry"], inbox.c.created_at.label("at"))
    query = query.where(inbox.c.conversation == address, EVERY_STATE, _TYPED)
    items = []
    for row in _newest(connection, query, inbox.c.id, before, most):
        message = json.loads(row["entry"])["message"]
        files = [_file(one["ref"], one) for one in message.get("attachments", ())]
        items.append(_item("asked", row, "user", message["text"]) | {"files": files, "key": message["id"]})
    return items


def _sent(connection: Connection, address: str, before: int, most: int) -> list[Item]:
    query = select(*outbox.c["id", "message"], outbox.c.created_at.label("at"))
    items = []
    for row in _newest(connection, query.where(outbox.c.address == address, _SHOWN), _SENT_ORDER, before, most):
        message = message_of(row["message"], address)
        more = {
            "literal": message.literal,
            "files": [_file(one.id, asdict(one)) for one in message.media],
            "tools": str(message.options.get("tools", "")).split(),
            "steps": message.options.get("steps"),
            "choices": [asdict(button) for button in message.buttons],
        }
        items.append(_item("sent", row, "assistant", message.text) | more)
    return items


def _past(connection: Connection, address: str, before: int, most: int) -> list[Item]:
    entered = select(inbox.c.id).where(inbox.c.conversation == address, EVERY_STATE)
    kept = connection.scalar(entered.order_by(inbox.c.id).limit(1)) or END
    query = select(*history.c["id", "at", "role", "message"])
    query = query.where(history.c.conversation == address, history.c.turn < kept, history.c.role != "tool")
    items = []
    for row in _newest(connection, query.where(~NOTE), history.c.id, before, most):
        message = parse_message(row["message"])
        tools = [call["function"]["name"] for call in message.get("tool_calls") or ()]
        items.append(_item("past", row, row["role"], text_of(message)) | {"tools": tools})
    return items


def _file(file_id: str, about: Item) -> Item:
    mime = about.get("mime", "application/octet-stream")
    return {"id": file_id, "name": about["name"], "mime": mime, "size": about.get("size", 0)}
