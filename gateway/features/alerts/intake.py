"""Stores an event and all that follows from it, in one transaction: set aside, held, posted or a turn."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection

from gateway.config.hooks import HookSettings
from gateway.config.settings import Config
from gateway.features.alerts import following
from gateway.features.alerts.digests import DIGEST_SECONDS
from gateway.features.alerts.plans import Plan
from gateway.features.alerts.posts import EMERGENCY, Posts
from gateway.features.alerts.quiet_hours import is_quiet
from messages.address import Address
from messages.inbound import Inbound, Sender
from storage import events, inbox, lock_names, outbox, silences
from storage.queues import Queues

UNPOSTED = ("folded", "dropped", "silenced")
FOLD_SECONDS = 600
URGENT_SECONDS = 1  # how long an urgent event waits for the model
SIGNED_BACKLOG = 10_000  # the backlog limit for urgent events, and for senders that may never retry


@dataclass(frozen=True, slots=True)
class Arrival:
    hook: str
    key: str
    plan: Plan
    body: str
    comes_once: bool  # its sender may not retry after a 429
    waits: bool


class Taken(NamedTuple):
    id: int
    turn: int | None
    reply: str  # if there is no turn


class Full(NamedTuple):
    reason: str


def locks_of(arrival: Arrival) -> list[str]:
    """What `take` starts with. A second run would leave gaps in the numbers of events and alerts."""
    plan, own = arrival.plan, Address("webhook", arrival.hook)
    places = [own, *map(Address.parse, plan.deliver_to)]
    named = [lock_names.conversation(f"{own}/{plan.conversation}")] if plan.conversation else []
    return [lock_names.hook(arrival.hook), *named, *(lock for to in places for lock in lock_names.sending(to))]


def take(config: Config, arrival: Arrival, queues: Queues) -> Taken | Full:
    connection, name, plan = queues.connection, arrival.hook, arrival.plan
    if known := events.by_key(connection, arrival.key):
        return Taken(known.id, known.turn, "" if known.state in UNPOSTED else Plan.parse(known.plan).plain)
    if plan.drop or silences.is_silenced(connection, name):
        event, plan = _store(connection, arrival, "dropped" if plan.drop else "silenced"), replace(plan, drop=True)
    elif _is_repeat(connection, plan):
        event = _store(connection, arrival, "folded")
    else:
        return _pass_on(config, arrival, queues)
    if plan.alert and plan.resolved:
        Posts(config, queues).resolve(name, event, plan, plan.alert)
    return Taken(event, None, "")


def _pass_on(config: Config, arrival: Arrival, queues: Queues) -> Taken | Full:
    connection, name, hook = queues.connection, arrival.hook, config.hooks[arrival.hook]
    plan, limit, posts = following.calmed(connection, arrival.plan), config.gateway.max_backlog, Posts(config, queues)
    most = max(limit, SIGNED_BACKLOG) if arrival.comes_once or plan.urgent else limit
    quiet = not plan.urgent and is_quiet(config, name)
    held = [
        one for one in plan.deliver_to if quiet or (not plan.urgent and _is_busy(connection, name, hook, one, limit))
    ]
    single = [address for address in plan.deliver_to if address not in held]
    needed = arrival.waits or hook.callback_url or not plan.deliver_to  # somebody else waits for the model's answer
    thinks = plan.agent and bool(single or needed or plan.conversation)
    note = ""
    if thinks and inbox.backlog(connection, f"webhook:{name}") >= (most if needed else limit):
        if needed:
            return Full(f"{most} of this hook's events are still waiting for their turn")
        thinks, note = False, "Sent as plain text: too many events wait for the model."
    for address in [*single, *[f"webhook:{name}"] * bool(hook.callback_url)]:
        if outbox.backlog(connection, address) >= most:
            return Full(f"{most} messages are still waiting for {address}")

    unanswered = "forwarded" if single or not held else "held" if quiet else "digested"
    event = _store(connection, arrival, "thinking" if thinks else unanswered)
    if arrival.plan.urgent:
        plan = replace(plan, followed=following.follow(connection, name, event, arrival.plan))
    if plan.alert and plan.priority == EMERGENCY:
        posts.catch_up(plan.alert)
    answered = posts.resolve(name, event, plan, plan.alert) if plan.alert and plan.resolved else set()
    for address in {*plan.deliver_to, *answered}:
        waits = address in held and address not in answered
        posts.record(name, event, plan, address, ("quiet" if quiet else "held") if waits else "single")
    if answered and unanswered == "held" and not thinks and answered.issuperset(held):
        events.change(connection, event, state="forwarded")  # a resolution follows its alert in quiet hours too
    plan = replace(plan, deliver_to=tuple(address for address in single if address not in answered))
    if thinks:
        return Taken(event, _begin_turn(config, name, event, plan, queues), "")
    posts.post(name, event, plan, note=note)
    if hook.callback_url:
        posts.call_back(name, event, plan, plan.plain)
    return Taken(event, None, plan.plain)


def _is_repeat(connection: Connection, plan: Plan) -> bool:
    """Whether an event repeats a recent one.

    It does not if it is more urgent, or if its alert has changed since: fired, resolved, fired is three events.
    """
    if not (plan.dedupe and (first := events.latest(connection, "dedupe", plan.dedupe))):
        return False
    if plan.alert and (newest := events.latest(connection, "alert", plan.alert)) and newest.id != first.id:
        return False
    fresh = abs(time.time() - first.at) < FOLD_SECONDS  # the clock may have gone back since
    return bool(fresh and first.resolved == plan.resolved and first.priority >= plan.priority)


def _is_busy(connection: Connection, name: str, hook: HookSettings, address: str, limit: int) -> bool:
    return (
        events.is_digesting(connection, name, address, time.time() - DIGEST_SECONDS, hook.digest_after)
        or outbox.backlog(connection, address) >= limit
    )


def _store(connection: Connection, arrival: Arrival, state: str) -> int:
    plan, counts = arrival.plan, state not in UNPOSTED
    return events.add(
        connection, key=arrival.key, hook=arrival.hook, state=state, priority=plan.priority, heading=plan.heading,
        dedupe=plan.dedupe if counts else None,
        alert=plan.alert if counts or (state != "folded" and plan.resolved) else None,
        resolved=plan.resolved, plan=str(plan), body=arrival.body,
    )  # fmt: skip


def _begin_turn(config: Config, name: str, event: int, plan: Plan, queues: Queues) -> int | None:
    hook, address, now = config.hooks[name], Address("webhook", name), time.time()
    entry = inbox.Entry(
        f"event {event}",
        "hook",
        f"{address}/{plan.conversation}" if plan.conversation else f"{address} {event}",
        Inbound(str(event), address, Sender(name), "", now, linkable=False),
        urgent=plan.urgent,
        agent=config.agent_for(address),
        tools=hook.tools,
        granted=(*plan.deliver_to, *hook.deliver_to, *filter(None, map(config.address_for, hook.tools))),
        data={"event": event},
    )
    turn, patience = queues.enter(entry), min(hook.timeout_secs, URGENT_SECONDS) if plan.urgent else hook.timeout_secs
    events.change(
        queues.connection, event, turn=turn, plan=str(plan), due_at=now + patience if plan.deliver_to else None
    )
    return turn
