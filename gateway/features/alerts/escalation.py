"""Sends an alert that nobody has taken on to its next destination."""

import time
from dataclasses import replace
from functools import partial

from gateway.config.settings import Config
from gateway.core.parts import Core
from gateway.features.alerts import following, wording
from gateway.features.alerts.plans import Plan
from gateway.features.alerts.posts import Posts
from gateway.features.alerts.quoting import as_text
from storage import alerts, events, lock_names
from storage.queues import Queues

BATCH = 25  # keeps each transaction short, so that chats are not held up


async def escalate_due(core: Core) -> float | None:
    """Returns the seconds until the next step is due, if there is one."""
    config = core.config.current
    for soonest in await core.store.db.read(alerts.escalating, list(config.hooks), 1):
        if (left := float(soonest.due_at) - time.time()) > 0:
            return left
        await core.store.transact(partial(_escalate_some, config, soonest.hook), locks=[lock_names.hook(soonest.hook)])
        return 0
    return None


def _escalate_some(config: Config, hook: str, queues: Queues) -> None:
    """A step is struck off and queued in one transaction, under its hook's lock, so it fires once."""
    connection, posts, now = queues.connection, Posts(config, queues), time.time()
    for alert in alerts.escalating(connection, [hook], BATCH):
        if alert.due_at > now:
            break
        step, *later = following.steps_left(alert)
        alerts.change(connection, alert.id, **following.pending(alert.at, tuple(later)))
        entry = alerts.record(connection, alert.id, "escalated", ", ".join(step.deliver_to))
        posts.post_unanswered(alert.event, "it escalated before the model answered")
        event = events.get(connection, alert.event)  # it may have expired while the gateway was down
        plan = Plan.parse(event.plan) if event else Plan(alert.heading, as_text(alert.heading))
        priority = alert.priority if step.priority is None else step.priority
        plan = replace(plan, deliver_to=step.deliver_to, priority=priority, followed=alert.id)
        note = f"Escalated: nobody has taken this in {wording.duration(now - alert.at)}."
        posts.escalate(alert.hook, alert.event, plan, note, entry)
