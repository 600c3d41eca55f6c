"""Everybody's conversations and their messages, for the operator."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, exists, func, select

from messages.secrets import redact
from messages.text import shorten
from storage import fates, names
from storage.conversations import conversations
from storage.history import history, parse_message
from storage.inbox import inbox
from storage.outbox import LEFT, outbox
from storage.paging import Condition, Item, Look, Page, page

PREVIEW_CHARS = 160
MAX_RESULT_CHARS = 4000
NOTE = history.c.message.contains('"_note": true', autoescape=True)  # matches notes of what a job or sub-agent posted
ASKED = (history.c.role == "user") & ~NOTE
_NAME = conversations.c.conversation
_MESSAGES = select(*history.c["id", "conversation", "turn", "at", "person", "role", "message"])


def conversation_page(connection: Connection, look: Look, prefix: str) -> Page:
    """Conversations, each with its last question and how many messages for it have not got through."""
    asked = select(history.c.id).where(history.c.conversation == _NAME, ASKED).order_by(history.c.id.desc())
    query = select(_NAME.label("id"), _NAME, conversations.c.at, asked.limit(1).scalar_subquery().label("last"))
    where = [_NAME.startswith(prefix, autoescape=True), exists().where(history.c.conversation == _NAME)]
    found = page(
        connection, query, [conversations.c.at, _NAME], look, where=where, searched=[_NAME, conversations.c.scope]
    )
    lasts = connection.execute(_MESSAGES.where(history.c.id.in_([one["last"] for one in found.items])))
    said = {row.id: _message(row) for row in lasts}
    left = LEFT, outbox.c.address.in_([one["id"] for one in found.items])
    counted = select(outbox.c.address, func.count()).where(*left).group_by(outbox.c.address)
    # A message that is merely on its way counts only once something for its chat has failed.
    undelivered = {row[0]: row[1] for row in connection.execute(counted.having(func.max(outbox.c.error) != ""))}
    for item in found.items:
        last = said.get(item["last"], {"text": "", "person": ""})
        item |= {"last": shorten(last["text"], PREVIEW_CHARS), "person": last["person"]}
        item["undelivered"] = undelivered.get(item.pop("conversation"), 0)
    return found._replace(names=found.names | names.of(connection, (one["person"] for one in found.items)))


def message_page(connection: Connection, look: Look, conversation: str, prefix: str) -> Page:
    """One conversation as the model saw it, with tool calls and their results. With none named, what all have said."""
    within: list[Condition] = [history.c.conversation == conversation] if conversation else []
    where = [history.c.role != "tool", history.c.conversation.startswith(prefix, autoescape=True)]
    found = page(
        connection, _MESSAGES, [history.c.id], look, within=within, where=() if conversation else where,
        searched=list(history.c["message", "person", "conversation"]), read=_searched_text, show=_message,
    )  # fmt: skip
    _add_deliveries(connection, [one for one in found.items if one["role"] == "assistant" and not one["calls"]])
    return found


def text_of(message: Item) -> str:
    return str(message.get("_text") or message.get("content") or "")


def _searched_text(stored: str) -> str:
    return text_of(parse_message(stored)) if stored.startswith("{") else stored


def _message(row: Row[Any]) -> Item:
    item = row._asdict()
    message = parse_message(item.pop("message"))
    text, calls = redact(text_of(message)), (call["function"] for call in message.get("tool_calls") or ())
    return item | {
        "role": "note" if "_note" in message else row.role,
        "text": shorten(text, MAX_RESULT_CHARS) if row.role == "tool" else text,
        "calls": [{"name": call["name"], "arguments": redact(call["arguments"])} for call in calls],
        "delivery": None,
    }


def _add_deliveries(connection: Connection, answers: Sequence[Item]) -> None:
    """A report that was posted before it entered the history is in the outbox under the turn that made it."""
    turns = inbox.c.id.in_([one["turn"] for one in answers])
    reports = connection.execute(select(inbox.c.id, inbox.c.key).where(turns, inbox.c.key.startswith("report ")))
    makers = {row.id: row.key.split()[1] for row in reports}
    keys = [(f"turn {one['turn']}.0", f"post {makers.get(one['turn'])} {one['conversation']}") for one in answers]
    known = fates.of(connection, (key for pair in keys for key in pair))
    for answer, (reply, post) in zip(answers, keys, strict=True):
        answer["delivery"] = known.get(reply) or known.get(post)
