"""Somebody takes an alert: its escalation ends, its pushes stop, and each of its copies says who."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from channels.contract import MAX_VERDICT_LENGTH
from gateway.config.settings import Config
from gateway.core.parts import Core
from gateway.core.roles import resolve_role
from gateway.features.alerts import following, wording
from gateway.features.alerts.posts import Posts, has_buttons, key_of
from messages.address import Address, room_of
from messages.inbound import Press
from messages.outbound import Outbound
from messages.problems import Problem
from messages.text import shorten, storable
from storage import alerts, events, outbox
from storage.queues import Queues
from storage.verdicts import Verdict, close_question

BATCH = 25  # keeps each transaction short, so that chats are not held up


class Taker(NamedTuple):
    person: str  # empty where the platform does not say
    name: str
    place: str = ""  # a chat or a phone that knows already, and needs no notice


def number_in(text: str) -> int | None:
    found = re.fullmatch(r"(?:alert\s*)?#?([0-9]{1,15})", text.strip(), re.IGNORECASE)
    return int(found[1]) if found else None


async def pressed(core: Core, press: Press) -> str:
    config = core.config.current
    account, role = await core.store.db.read(resolve_role, config, press)
    if not role or press.sender.bot:
        raise Problem("This bot is private.")
    number, taker = number_in(press.value.partition(":")[2]) or 0, Taker(account.person, press.sender.name)
    await core.store.transact(partial(acknowledge, config, number, taker))
    return "Acknowledged."


def acknowledge(config: Config, number: int, taker: Taker, queues: Queues) -> None:
    """Raises `Problem` unless the alert is open. Of two takers only the first counts."""
    connection, posts = queues.connection, Posts(config, queues)
    if not (alert := alerts.get(connection, number)):
        raise Problem(f"There is no alert {number}.")
    if alert.state != "open":
        raise Problem(f"Alert {number} is already {wording.status(connection, alert)}.")
    posts.post_unanswered(alert.event, "it was acknowledged before the model answered")
    following.end(connection, alert, "acknowledged", storable(shorten(" ".join(taker.name.split()), 60)), taker.person)
    copies = events.copies(connection, number)
    ringing = [one for one in copies if posts.rings(one.address, one.priority)]
    # A notice that answers an emergency push cancels it, and only the newest push at an address still repeats.
    for copy in {one.address: one for one in (*copies, *ringing)}.values():
        _tell(config, alert, copy, taker, queues)
    events.change_relays(connection, [one.id for one in ringing], priority=1)
    _remove_buttons(copies, queues)


def _tell(config: Config, alert: Row[Any], copy: Row[Any], taker: Taker, queues: Queues) -> None:
    """A message of its own, where the copy has no button to replace."""
    to = Address.parse(copy.address)
    there = config.capabilities_of(to.channel)
    if has_buttons(there) or (copy.address == taker.place if there.push else to.room == room_of(taker.place)):
        return
    text = f"Alert {alert.id} was acknowledged by {wording.taken_by(queues.connection, alert.id)}: {alert.heading}"
    notice = Outbound(to, text, literal=True, options={"priority": -1, "follows": key_of(copy)})
    if row := queues.send(notice, f"{key_of(copy)} acknowledged", taker.person):
        outbox.change(queues.connection, row, urgent=True)  # a phone rings until this is sent


async def update_copies(core: Core) -> None:
    """Remove the buttons of alerts that ended without anybody taking them."""
    await core.store.transact_each(_remove_buttons, await core.store.db.read(events.outdated_copies, BATCH))


def _remove_buttons(copies: Sequence[Row[Any]], queues: Queues) -> None:
    connection = queues.connection
    for copy in copies:
        events.change_relays(connection, [copy.id], outdated=False)
        parts, alert = outbox.parts(connection, key_of(copy)), alerts.get(connection, copy.followed)
        if alert and parts and parts[-1].message.buttons:
            verdict = Verdict(wording.outcome(connection, alert), _briefly(connection, alert))
            close_question(queues, key_of(copy), verdict)


def _briefly(connection: Connection, alert: Row[Any]) -> str:
    if not (entry := alerts.acknowledgement(connection, alert.id)):
        return wording.outcome(connection, alert)
    name = " ".join(re.findall(r"[^\W_]+", entry.detail or entry.person))
    return f"Acknowledged by {name}".encode()[:MAX_VERDICT_LENGTH].decode(errors="ignore")
