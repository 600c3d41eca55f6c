"""Raises an alert when a hook with `expect_every_secs` hears nothing for too long, and resolves it when it does."""

import json
import time
import uuid
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from gateway.config.settings import Config
from gateway.core.parts import Core
from gateway.features.alerts import intake, wording
from gateway.features.alerts.plans import Plan, steps_of
from gateway.features.alerts.quoting import as_text
from storage import lock_names, notes, silences
from storage.locking import require
from storage.queues import Queues

# After a start, a sender gets its own interval to be heard, within these bounds. Nobody was listening before.
MIN_GRACE_SECONDS, MAX_GRACE_SECONDS = 10, 300


class Watch(NamedTuple):
    since: float  # when the sender was last heard, or else when the watch began
    heard: bool = True
    reported: bool = False


def heard_from(config: Config, name: str, queues: Queues) -> None:
    """Any event counts, also one that a rule drops."""
    if not config.hooks[name].expect_every_secs:
        return
    watch = _watch(queues.connection, name)
    if watch and watch.reported:
        text = f"It was silent for {wording.duration(time.time() - watch.since)}."
        plan = replace(_plan(config, name, f"✅ {name} is sending again", text), priority=-1, resolved=True)
        if not _raise(config, name, plan, queues):
            return
    _keep(queues.connection, name, Watch(time.time()))


async def look(core: Core) -> None:
    config, started_at = core.config.current, core.lifecycle.started_at
    for name, hook in config.hooks.items():
        if hook.expect_every_secs and await core.store.db.read(_needs_action, name, hook.expect_every_secs, started_at):
            await core.store.transact(partial(_act, config, name, hook.expect_every_secs, started_at))


def _needs_action(connection: Connection, name: str, every: float, started_at: float) -> bool:
    """Whether the watch has yet to begin, or the sender is overdue."""
    if not (watch := _watch(connection, name)):
        return True
    due_at = watch.since + every
    if watch.since < started_at or not watch.heard:
        due_at = max(due_at, started_at + min(max(every, MIN_GRACE_SECONDS), MAX_GRACE_SECONDS))
    return not watch.reported and due_at <= time.time() and not silences.is_silenced(connection, name)


def _act(config: Config, name: str, every: float, started_at: float, queues: Queues) -> None:
    if not _needs_action(queues.connection, name, every, started_at):  # an event or another replica came between
        return
    if not (watch := _watch(queues.connection, name)):
        _keep(queues.connection, name, Watch(time.time(), heard=False))
        return
    waited = wording.duration(time.time() - watch.since)
    text = f"Nothing has come for {waited}, and an event is expected every {wording.duration(every)}."
    if _raise(config, name, _plan(config, name, f"⚠️ {name} has fallen silent", text), queues):
        _keep(queues.connection, name, watch._replace(reported=True))


def _plan(config: Config, name: str, title: str, text: str) -> Plan:
    hook = config.hooks[name]
    places = hook.deliver_to or config.gateway.notify or tuple(sorted(hook.destinations))
    return Plan(
        text, as_text(text), title, deliver_to=tuple(dict.fromkeys(places)), priority=max(hook.priority or 1, 1),
        alert=f"silent sender {name}", escalate=steps_of(hook.escalate),
    )  # fmt: skip


def _raise(config: Config, name: str, plan: Plan, queues: Queues) -> bool:
    """As an event of the hook itself. False if its destinations are too far behind to take it."""
    arrival = intake.Arrival(name, uuid.uuid4().hex, plan, json.dumps({"message": plan.plain}), True, False)
    return isinstance(intake.take(config, arrival, queues), intake.Taken)


def _watch(connection: Connection, name: str) -> Watch | None:
    stored = notes.get(connection, f"watch on hook {name}")
    return Watch(*json.loads(stored)) if stored else None


def _keep(connection: Connection, name: str, watch: Watch) -> None:
    require(lock_names.hook(name))
    notes.put(connection, f"watch on hook {name}", json.dumps(watch))
