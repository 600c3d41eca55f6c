"""`/metrics`, for Prometheus. Turns are counted as they end; all else is read when somebody scrapes."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import TYPE_CHECKING

from aiohttp import web
from sqlalchemy import Connection, select

from gateway.http.describe import describe, media
from gateway.http.keys import CHANNELS, CONFIG, HEALTH, LIFECYCLE, STORE, TOOL_NAMES, TURN_COUNTER
from gateway.http.turn_counter import Durations
from storage import usage
from storage.audit import audit
from storage.database import Unavailable

if TYPE_CHECKING:
    from gateway.http.metrics_page import Readings

routes = web.RouteTableDef()
CHANNEL_STATES = ("connecting", "connected", "reconnecting", "standby", "failed")
OUTBOX_STATES = ("waiting", "sending", "failed", "uncertain")
COMMIT_SECONDS = 60  # by then, every write that began before a call has ended
MAX_CALLS_READ = 100_000  # at one scrape; the next goes on from there


class CallCounter:
    def __init__(self) -> None:
        self.calls: Counter[tuple[str, ...]] = Counter()  # by tool and decision
        self._counted_upto, self._reading = 0, asyncio.Lock()
        self._counted_after: set[int] = set()  # a call with a lower id than these may still commit

    async def count_new_calls(self, server: web.Application) -> None:
        """Count the tool calls since the last scrape. The audit log shrinks as rows expire, and a counter must not."""
        async with self._reading:
            new = await server[STORE].db.read(self._new_calls, server[LIFECYCLE].started_at)
            counts, self._counted_upto, self._counted_after = new
            for (tool, decision), count in counts.items():
                # A model can make up any number of names, and each would be a series of its own.
                invented = decision == "deny" and tool not in server[TOOL_NAMES]
                self.calls["other" if invented else tool, decision] += count

    def _new_calls(self, connection: Connection, since: float) -> tuple[Counter[tuple[str, str]], int, set[int]]:
        """The counts by tool and decision, and what has then been counted."""
        new = select(*audit.c["id", "at", "tool", "decision"]).where(
            audit.c.id > self._counted_upto, audit.c.at >= since
        )
        calls = connection.execute(new.order_by(audit.c.id).limit(MAX_CALLS_READ)).all()
        counts = Counter((call.tool, call.decision) for call in calls if call.id not in self._counted_after)
        settled = time.time() - COMMIT_SECONDS
        upto = max((call.id for call in calls if call.at < settled), default=self._counted_upto)
        return counts, upto, {call.id for call in calls if call.id > upto}


CALL_COUNTER = web.AppKey("call counter", CallCounter)


@routes.get("/metrics")
@describe({200: media("text/plain")})
async def metrics(request: web.Request) -> web.Response:
    """Turns, tool calls, tokens, queues, channels and the process, for Prometheus."""
    server = request.app
    readings: Readings = {}
    with suppress(Unavailable):  # the other metrics matter most during an outage
        await server[CALL_COUNTER].count_new_calls(server)
        readings = await _stored(server)
    page = await asyncio.to_thread(_page, _live(server) | readings, deepcopy(server[TURN_COUNTER].durations))
    return web.Response(body=page, content_type="text/plain; version=0.0.4")


def _page(readings: "Readings", durations: Mapping[str, Durations]) -> bytes:
    from gateway.http.metrics_page import Scrape  # the first scrape loads prometheus-client, off the event loop

    return Scrape(readings, durations).page()


def _live(server: web.Application) -> "Readings":
    return {
        "turns_total": dict(server[TURN_COUNTER].outcomes),
        "tool_calls_total": dict(server[CALL_COUNTER].calls),
        "channel_state": {
            (name, state): runner.state == state
            for name, runner in server[CHANNELS].items()
            for state in CHANNEL_STATES
            if name in server[CONFIG].current.channels
        },
        "tasks": {(): len(asyncio.all_tasks())},
        "ready": {(): not server[HEALTH].why_not_ready()},
    }


async def _stored(server: web.Application) -> "Readings":
    status = await server[HEALTH].status()
    return {
        "tokens_total": {
            (spent.provider, spent.model, kind): getattr(spent, f"{kind}_tokens")
            for spent in await server[STORE].db.read(usage.totals, "")
            for kind in ("input", "output", "cached")
            if spent.model
        },
        "inbox_waiting": {(): status["inbox"]},
        "outbox_messages": {(state,): status["outbox"].get(state, 0) for state in OUTBOX_STATES},
    }
