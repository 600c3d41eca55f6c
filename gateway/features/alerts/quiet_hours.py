"""During a hook's quiet hours, what is not urgent waits. It is posted when they end."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from gateway.config.hooks import quiet_minutes
from gateway.config.settings import Config
from gateway.core.parts import Core
from gateway.features.alerts.plans import Plan
from gateway.features.alerts.posts import Posts
from storage import events, lock_names, silences
from storage.queues import Queues


def is_quiet(config: Config, name: str) -> bool:
    if not ((hook := config.hooks.get(name)) and hook.quiet_hours):
        return False
    now, (begin, end) = datetime.now(ZoneInfo(config.agent.timezone)), quiet_minutes(hook.quiet_hours)
    minute = now.hour * 60 + now.minute
    return begin <= minute < end if begin < end else not end <= minute < begin


async def release_due(core: Core) -> None:
    config = core.config.current
    for name, address in await core.store.db.read(events.quiet_places):
        if not (is_quiet(config, name) or await core.store.db.read(silences.is_silenced, name)):
            await core.store.transact(partial(_release, config, name, address), locks=[lock_names.hook(name)])


def _release(config: Config, name: str, address: str, queues: Queues) -> None:
    """Each event by itself and in order, or a digest if they are too many."""
    connection, posts = queues.connection, Posts(config, queues)
    most = hook.digest_after if (hook := config.hooks.get(name)) else 0
    held = events.quiet_relays(connection, name, address, most + 1)
    if len(held) > most:
        events.digest_quiet(connection, name, address)
        return
    for relay in held:
        event = events.get(connection, relay.event)
        assert event  # it does not expire while it is held
        plan = replace(Plan.parse(event.plan), deliver_to=(address,), priority=relay.priority, followed=relay.followed)
        came = datetime.fromtimestamp(event.at, ZoneInfo(config.agent.timezone))
        posts.post(name, event.id, plan, note=f"Held for quiet hours since {came:%H:%M}.")
        newest = events.latest(connection, "alert", plan.alert) if plan.alert and not plan.resolved else None
        awaits_resolution = plan.alert if newest and not newest.resolved else None
        events.change_relays(connection, [relay.id], state="single", alert=awaits_resolution)
        if event.state == "held":
            events.change(connection, event.id, state="forwarded")
