"""Tells the owners of the gateway's own trouble: once when it begins, and once when it is over."""

import asyncio
import json
import logging
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection

from channels.contract import Recovers
from gateway.approvals.questions import Approvals
from gateway.core.conditions import Condition, disk_and_budget, quotas
from gateway.core.parts import Core
from gateway.ops.clock_jumps import ALIVE
from messages.address import Address
from messages.outbound import Outbound
from messages.secrets import redact
from messages.text import shorten
from storage import notes, undelivered
from storage.database import Unavailable
from storage.locking import Holding
from storage.queues import Queues

log = logging.getLogger(__name__)
TOLD = "trouble told"  # the note that stops a restart or another replica from repeating a notice
POLL_SECONDS = 3
RECONNECT_SECONDS = 30  # a shorter disconnection is not reported
RESTART_SECONDS = 120  # nor is a shorter downtime
STUCK_SECONDS = 60
REPEAT_AFTER_SECONDS = 900  # after a recovery, before the same trouble is reported again
MAX_LINES = 8
Told = dict[str, dict[str, Any]]  # for each subject: whether it is `open`, and since when


async def run(core: Core) -> None:
    # Read through the writer, which keeps order, so that this comes before the probe overwrites the note.
    downtime = dict(_downtime(core, await core.store.db.write_with_retry(Holding(notes.get, ALIVE), ALIVE)))
    while True:
        await asyncio.sleep(POLL_SECONDS)
        try:
            recovered = {name: _recovered(core, name) for name in downtime}
            losses = [notice for name, notice in downtime.items() if recovered[name] is False]
            if not core.lifecycle.closing and core.config.current.gateway.notify != () and await look(core, losses):
                downtime = {name: notice for name, notice in downtime.items() if recovered[name] is None}
        except Unavailable:
            pass
        except Exception:
            log.exception("Looking for trouble failed, and will be tried again")


async def look(core: Core, also: Sequence[Condition] = ()) -> bool:
    """Report what has changed. Returns False if there is news but no working channel to carry it."""
    told = await core.store.db.read(_told)
    failing = await core.store.db.read(undelivered.by_address, time.time() - STUCK_SECONDS)
    findings = [
        *also,
        *_channels(core),
        *quotas(core),
        *_deliveries(core, failing, told),
        *await disk_and_budget(core),
    ]
    if not (news := _news(findings, told)):
        return True
    if places := await _recipients(core, failing):
        await core.store.transact(partial(_tell, news, places), locks=[TOLD])
    return bool(places)


def _downtime(core: Core, alive: str | None) -> Iterator[tuple[str, Condition]]:
    away = core.lifecycle.started_at - float(alive or core.lifecycle.started_at)
    for name, limits in core.channels.capabilities.items():
        if limits.keeps_seconds and away > limits.keeps_seconds:
            kept = f"{name} keeps messages for {limits.keeps_seconds / 3600:.0f}, so earlier ones were lost"
            yield name, Condition(f"downtime {name} {alive}", True, f"It was down for {away / 3600:.0f} hours. {kept}.")
        elif limits.keeps_seconds == 0 and away > RESTART_SECONDS:
            lost = f"{name} keeps no messages, so those that it cannot read back were lost. See: dovecote doctor"
            yield name, Condition(f"downtime {name} {alive}", True, f"It was down for {away / 60:.0f} minutes. {lost}")


def _recovered(core: Core, name: str) -> bool | None:
    runner = core.channels.get(name)
    return runner.channel.recovered if runner and isinstance(runner.channel, Recovers) else False


def _channels(core: Core) -> Iterator[Condition]:
    for name, runner in core.channels.items():
        if runner.state == "connected":
            yield Condition(f"channel {name}", False, f"{name} is connected again.")
        elif runner.state == "failed" or (not runner.healthy and time.time() - runner.since > RECONNECT_SECONDS):
            yield Condition(f"channel {name}", True, f"{name} is down: {runner.reason or 'it does not answer'}", True)


def _deliveries(core: Core, failing: Mapping[str, str], told: Told) -> Iterator[Condition]:
    for address, error in failing.items():
        runner = core.channels.get(address.partition(":")[0])
        # A dead channel has a notice of its own.
        if runner and runner.healthy and not runner.channel.capabilities.own_client:
            text = f"A message for {address} was not delivered: {error.rstrip('.')}. See: dovecote outbox list"
            yield Condition(f"delivery {address}", True, text, True)
    for subject in told:
        kind, _, address = subject.partition(" ")
        if kind == "delivery" and address not in failing:
            yield Condition(subject, False, f"Messages for {address} are no longer failing.")


def _told(connection: Connection) -> Told:
    told: Told = json.loads(notes.get(connection, TOLD) or "{}")
    return told


def _news(findings: Sequence[Condition], told: Told) -> list[Condition]:
    def is_news(finding: Condition) -> bool:
        last = told.get(finding.subject, {"open": False, "at": 0})
        return bool(
            finding.bad != last["open"] and (not finding.bad or time.time() - last["at"] > REPEAT_AFTER_SECONDS)
        )

    return list(filter(is_news, findings))


async def _recipients(core: Core, failing: Mapping[str, str]) -> list[Address]:
    def works(name: str) -> bool:
        return name in core.channels and core.channels[name].healthy

    named = [Address.parse(one) for one in core.config.current.gateway.notify or ()]
    if chosen := [one for one in named if works(one.channel) and str(one) not in failing]:
        return chosen
    if any(works(owner.partition(":")[0]) for owner in core.config.current.security.owners):
        approvals = Approvals(core.store, core.channels, core.config)
        chats = [one for one in await approvals.owners_chats() if works(one.channel)]
        chats.sort(key=lambda one: str(one) in failing)
        chosen = [one for one in chats if one.channel == chats[0].channel]
    # An address where an alert failed is the last resort, since the failure may have been that message's alone.
    return chosen or [one for one in named if works(one.channel)]


def _tell(findings: Sequence[Condition], places: Sequence[Address], queues: Queues) -> None:
    told, now = _told(queues.connection), time.time()
    if not (news := _news(findings, told)):
        return
    told = {subject: last for subject, last in told.items() if _matters(subject, last, now)}
    notes.put(queues.connection, TOLD, json.dumps(told | {one.subject: {"open": one.bad, "at": now} for one in news}))
    lines = [f"{'⚠️' if one.bad else '✅'} Dovecote: {shorten(redact(one.text), 400)}" for one in news[:MAX_LINES]]
    text = "\n".join(lines + [f"And {len(news) - MAX_LINES} more."] * (len(news) > MAX_LINES))
    options: dict[str, str | int] = {"priority": 1} if any(one.urgent for one in news) else {}
    for place in places:
        queues.send(Outbound(place, text, literal=True, options=options), uuid.uuid4().hex, undelivered.NOTICES)


def _matters(subject: str, last: Mapping[str, Any], now: float) -> bool:
    return bool(now - last["at"] < REPEAT_AFTER_SECONDS or (last["open"] and not subject.startswith("downtime")))
