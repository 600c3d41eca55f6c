"""Replaces the buttons of a question in the outbox with its verdict, even if the question has yet to be sent."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from messages.outbound import Outbound
from storage import lock_names, outbox
from storage.locking import require
from storage.outbox import Item
from storage.queues import Queues

# The options of a verdict that waits behind its question: the question's key, and the brief wording.
CLOSES, BRIEF = "closes", "brief"


class Verdict(NamedTuple):
    markdown: str
    brief: str  # plain words for a part of a split message, which is in its platform's markup and may be nearly full


def close_question(queues: Queues, key: str, verdict: Verdict) -> None:
    if not (posted := outbox.parts(queues.connection, key)):
        return
    first, last = posted[0], posted[-1]
    to = last.message.to
    require(lock_names.conversation(str(to)))  # the write that stores its `sent_id` may be under way
    if last.sent_id:
        outbox.add(queues.connection, _edit(last, verdict), f"{key} closed", first=first.id if last.is_part else None)
    elif last.state not in outbox.GIVEN_UP:
        waiting = Outbound(to, verdict.markdown, options={CLOSES: key, BRIEF: verdict.brief})
        outbox.add(queues.connection, waiting, f"{key} closed")
    queues.addresses.append(str(to))


def as_edit(connection: Connection, waiting: Item) -> Item | None:
    """Turn a verdict that waited behind its question into an edit of it. Returns None if the question never arrived."""
    options = dict(waiting.message.options)
    posted = outbox.parts(connection, str(options.pop(CLOSES)))
    if not (posted and posted[-1].sent_id):
        return None
    edit = _edit(posted[-1], Verdict(waiting.message.text, str(options.pop(BRIEF))))
    return waiting._replace(message=replace(edit, options=edit.options | options), is_part=posted[-1].is_part)


def _edit(question: Item, verdict: Verdict) -> Outbound:
    text = f"{question.message.text}\n\n{verdict.brief if question.is_part else verdict.markdown}"
    return replace(question.message, text=text, buttons=(), replaces=question.sent_id)
