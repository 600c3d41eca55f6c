"""Takes webhooks, and lists the events that they brought."""

import asyncio
import json
import uuid
from collections.abc import Mapping
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from aiohttp import web

from gateway.config.hooks import HookSettings
from gateway.config.settings import Config
from gateway.features.alerts import deliveries, intake, proofs, refusals, silent_senders
from gateway.http.asking import WEB_TURNS
from gateway.http.describe import Media, Number, describe, page
from gateway.http.keys import CONFIG, STORE
from gateway.http.paging import BY_ID, listed, only, text
from gateway.http.requests import Refusal, path_id, public, read_body
from messages.secrets import redact
from messages.text import shorten, storable
from storage import events
from storage.queues import Queues

routes = web.RouteTableDef()
DELIVERY_IDS = ("webhook-id", "X-GitHub-Delivery", "Idempotency-Key")  # the signed one comes first
_DELIVERY = {"to": str, "state": str, "error": str}
_lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@routes.post("/webhook/{name:[^/]+/?}")
@describe(
    {200: {"id": int, "reply": str, "failed?": bool}, 202: {"id": int}},
    body=Media(
        {"application/json": dict[str, Any], "application/x-www-form-urlencoded": dict[str, str], "text/plain": str}
    ),
    query={"wait": bool, "token": str},
    refuses=[401],
)
@public
async def webhook(request: web.Request) -> web.Response:
    """Take an event: JSON, a form or text. With ?wait=true, wait for its reply."""
    name, headers = request.match_info["name"].removesuffix("/"), request.headers
    config, turns = request.app[CONFIG].current, request.app[WEB_TURNS]
    if not (hook := config.hooks.get(name)):
        raise Refusal(404, f"there is no webhook named {shorten(name, 64)!r}; make one with: dovecote hook add NAME")
    token = request.query.get("token")
    knows_secret = proofs.knows_secret(hook, headers, token)
    if not (knows_secret or proofs.claims_signature(headers)):
        raise await _refusal(request, name, proofs.why_refused(headers, token))
    body = await read_body(request, hook.body_bytes)
    waits = request.query.get("wait", "").lower() in ("true", "1", "yes")
    # One at a time for each hook: its events keep their order, and a slow template takes one thread.
    async with _lines.setdefault(name, asyncio.Lock()):
        arrival = await asyncio.to_thread(_read, name, hook, headers, body, knows_secret, waits)
    if not arrival:
        raise await _refusal(request, name, proofs.why_refused(headers, token))
    taken = await request.app[STORE].transact(partial(_take, config, arrival), locks=intake.locks_of(arrival))
    if isinstance(taken, intake.Full):
        raise Refusal(429, taken.reason, 5)
    if not (waits and (ended := await turns.outcome(taken.turn) if taken.turn else (taken.reply, False))):
        return web.json_response({"id": taken.id}, status=202)
    return web.json_response({"id": taken.id, "reply": ended[0]} | ({"failed": True} if ended[1] else {}))


@routes.get("/api/events")
@describe({200: page({"id": int, "deliveries": [_DELIVERY]})}, query=BY_ID.query(deliveries.FILTERS) | {"hook": str})
async def event_list(request: web.Request) -> web.Response:
    """Webhook events, newest first, and what became of each at its destinations. ?hook=NAME gives one hook's."""
    return await listed(request, BY_ID, deliveries.listing, text(request, "hook"), *only(request, deliveries.FILTERS))


@routes.get("/api/events/{id}")
@describe({200: {"id": int, "body": str}}, path={"id": Number})
async def event(request: web.Request) -> web.Response:
    """One event, with its payload as JSON text."""
    if not (found := await request.app[STORE].db.read(events.whole, path_id(request))):
        raise Refusal(404, "there is no such event")
    return web.json_response(found)


def _take(config: Config, arrival: intake.Arrival, queues: Queues) -> intake.Taken | intake.Full:
    silent_senders.heard_from(config, arrival.hook, queues)
    return intake.take(config, arrival, queues)


async def _refusal(request: web.Request, name: str, reason: str) -> Refusal:
    await refusals.report(request.app[STORE].db, name, reason)
    return Refusal(401, reason)


def _read(
    name: str, hook: HookSettings, headers: Mapping[str, str], body: bytes, knows_secret: bool, waits: bool
) -> intake.Arrival | None:
    """None if nothing proves the sender."""
    from gateway.features.alerts import payloads, rules  # Jinja is loaded only where there is a hook

    if not ((signed := proofs.is_signed(hook, headers, body)) or knows_secret):
        return None
    payload = payloads.parse(body, headers.get("Content-Type", ""))
    key = next(filter(None, map(headers.get, DELIVERY_IDS)), uuid.uuid4().hex)
    stored = redact(storable(json.dumps(payload, ensure_ascii=False)))
    plan = rules.plan_for(name, hook, payload, headers)
    return intake.Arrival(name, rules.digest(name, key), plan, stored, signed or bool(hook.preset), waits)
