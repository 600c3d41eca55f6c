"""Finds the hook's post that a person's message answers."""

import re
from typing import Any

from sqlalchemy import Connection, Row, select

from gateway.config.settings import Config
from gateway.features.alerts.posts import key_of
from messages.address import Address, room_of
from messages.inbound import Inbound
from storage import alerts, events, outbox

MAX_POSTS = 500  # the newest in a chat, among which a reply's is looked for
MIN_LIKENESS = 0.6
_NUMBER = re.compile(r"^Alert ([0-9]{1,15})\b", re.MULTILINE)


def rooms_of(message: Inbound) -> list[str]:
    """Its chat and, where a thread is a chat of its own, the one that holds it."""
    here = message.address
    return [here.room, *([Address(here.channel, message.parent).room] if message.parent else [])]


def is_destination(config: Config, message: Inbound) -> bool:
    """Whether hooks post in its chat. It needs no query, so other chats pay nothing for alerts."""
    if not config.hooks:
        return False
    places = {*(config.gateway.notify or ()), *(one for hook in config.hooks.values() for one in hook.destinations)}
    return not set(map(room_of, places)).isdisjoint(rooms_of(message))


def answered_post(connection: Connection, message: Inbound) -> Row[Any] | None:
    """The relay of the post that the message quotes, or whose thread it is in."""
    quoted = next((one.text for one in message.quotes if one.kind == "reply" and one.own), "")
    if not (quoted or message.threaded):
        return None
    rooms = rooms_of(message)
    # A payload could hold such a line too, but ours is the last.
    for number in map(int, _NUMBER.findall(quoted)[-1:]):
        if alerts.is_posted_in(connection, number, rooms):
            return next((one for one in events.copies(connection, number)[::-1] if room_of(one.address) in rooms), None)
    posts = events.posted_to(connection, [str(message.address), *rooms], MAX_POSTS)
    by_key = {outbox.stored_key(key_of(one)): one for one in posts}
    table = outbox.outbox
    sent = select(*table.c["key", "address", "message"]).where(table.c.key.in_(by_key)).order_by(table.c.id.desc())
    # A thread has the id of the message that it hangs from.
    if message.threaded and (root := message.address.chat if message.parent else message.address.thread):
        for row in connection.execute(sent.where(table.c.sent_id == root)):
            return by_key[row.key]
    if not quoted:
        return None
    words = _words(quoted)
    texts = {row.key: outbox.message_of(row.message, row.address).text for row in connection.execute(sent)}
    likeness = {key: _likeness(words, _words(text)) for key, text in texts.items()}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return by_key[best] if best and likeness[best] >= MIN_LIKENESS else None


def _words(text: str) -> set[str]:
    """A quote has lost the post's markup, but not its words."""
    import html

    return set(re.findall(r"[^\W_]+", html.unescape(text[:2000])))


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)
