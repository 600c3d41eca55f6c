"""The gateway's health, and what waits for the operator: questions and people."""

from typing import Any, Literal

from aiohttp import web
from sqlalchemy import Connection

from agent.question import spelled_out
from gateway.core.departures import MAX_JOBS, REVOKED
from gateway.http.describe import OK, Number, describe, page
from gateway.http.keys import APPROVALS, CONFIG, HEALTH, STORE
from gateway.http.paging import BY_ID, BY_KEY, BY_TIME, listed, look_of, only, page_response, text
from gateway.http.requests import Body, Refusal, conflicts, ok, path_id, read_json
from messages.address import OPERATOR
from messages.text import storable
from storage import accounts, grants, jobs, listings
from storage.listings import ALLOWED_FILTERS, PEOPLE_FILTERS, QUESTION_FILTERS

routes = web.RouteTableDef()
_STATUS = {
    "channels": dict[str, dict[str, Any]],
    "hooks": [str],
    "inbox": int,
    "outbox": dict[str, int],
    "approvals": int,
    "uptime_seconds": int,
    "model": str,
    "faults": [{"about": str, "text": str}],
    "listings": [str],
}
_QUESTION = {"id": str, "kind": str, "text": str, "person": str, "conversation": str, "at": float, "expires_at": float}
_ALLOWED = {"id": int, "person": str, "tool": str, "kind": str, "value": str, "decided_by": str, "at": float}


@routes.get("/api/status")
@describe({200: _STATUS})
async def status(request: web.Request) -> web.Response:
    """Each channel's state, how much is waiting, and what is wrong. All is well only if `faults` is empty."""
    config, health = request.app[CONFIG].current, request.app[HEALTH]
    paths = (resource.canonical for resource in request.app.router.resources())
    more = {
        "hooks": list(config.hooks),
        "approvals": await request.app[STORE].db.read(listings.question_count),
        "model": config.provider.name or config.provider.kind,
        "faults": [fault._asdict() for fault in await health.faults()],
        # The page offers only what this gateway serves, since a feature may have been deleted.
        "listings": sorted({path.split("/")[2] for path in paths if path.startswith("/api/")}),
    }
    return web.json_response(await health.status() | more)


@routes.get("/api/approvals")
@describe(
    {200: page(_QUESTION | {"always": str | None})}, query=BY_TIME.query(QUESTION_FILTERS) | {"conversation": str}
)
async def questions(request: web.Request) -> web.Response:
    """Tool calls, pairing requests and other questions that wait for a yes or no, newest first."""
    conversation = text(request, "conversation")
    return await listed(request, BY_TIME, listings.questions, conversation, *only(request, QUESTION_FILTERS))


class Decision(Body):
    decision: Literal["approve", "deny", "always", "approve_turn"]


@routes.post("/api/approvals/{id}")
@describe({200: OK}, body=Decision, refuses=[409])
async def decide(request: web.Request) -> web.Response:
    """Answer a question."""
    decision, question = (await read_json(request, Decision)).decision, storable(request.match_info["id"])
    with conflicts():
        await request.app[APPROVALS].answer(question, decision, OPERATOR, owner=True)
    return ok()


@routes.get("/api/allowed")
@describe({200: page(_ALLOWED)}, query=BY_ID.query(ALLOWED_FILTERS))
async def allowed(request: web.Request) -> web.Response:
    """What owners have answered with `Always allow`, newest first."""
    found = await request.app[STORE].db.read(listings.allowed, look_of(request, BY_ID), *only(request, ALLOWED_FILTERS))
    return page_response(found._replace(items=[one | {"value": spelled_out(one["value"])} for one in found.items]))


@routes.delete("/api/allowed/{id}")
@describe({200: OK}, path={"id": Number}, refuses=[404])
async def withdraw(request: web.Request) -> web.Response:
    """Withdraw an `Always allow`, so that such a call asks again."""
    if not await request.app[STORE].db.write(grants.withdraw, path_id(request)):
        raise Refusal(404, "nothing with that id is allowed")
    return ok()


@routes.get("/api/paired")
@describe({200: page({"id": str, "person": str, "name": str, "paired": bool})}, query=BY_KEY.query(PEOPLE_FILTERS))
async def paired(request: web.Request) -> web.Response:
    """The accounts that a pairing code admitted. `only=all` adds those that were revoked."""
    return await listed(request, BY_KEY, listings.people, *only(request, PEOPLE_FILTERS))


@routes.delete("/api/paired/{person}")
@describe({200: OK}, refuses=[404])
async def revoke(request: web.Request) -> web.Response:
    """Take a person's pairing back, on all their accounts. Whatever the config admits stays admitted."""
    db = request.app[STORE].db
    account = await db.read(accounts.get, storable(request.match_info["person"]))
    if not await db.write(accounts.unpair, account.person):
        raise Refusal(404, "that person is not paired")
    return ok()


@routes.post("/api/paired/{person}/restore")
@describe({200: OK}, refuses=[404])
async def restore(request: web.Request) -> web.Response:
    """Undo a revoke, and resume the jobs that it paused."""
    if not await request.app[STORE].db.write(_readmit, storable(request.match_info["person"])):
        raise Refusal(404, "that person has not been revoked")
    return ok()


def _readmit(connection: Connection, account: str) -> bool:
    person = accounts.get(connection, account).person
    if restored := accounts.undo_unpair(connection, person):
        for job in jobs.required(jobs.newest(connection, most=MAX_JOBS, person=person, state="paused", note=REVOKED)):
            jobs.change(connection, job.id, state="active", note="")
    return restored
