"""The probes, and the routes that scripts use."""

import uuid
from typing import Annotated, Any, Literal

from aiohttp import web
from pydantic import Field

from gateway.http.asking import WEB_TURNS, ConversationName
from gateway.http.describe import OK, describe, page
from gateway.http.keys import CHANNELS, CONFIG, HEALTH, STORE
from gateway.http.paging import BY_ID, listed, only
from gateway.http.requests import Body, Refusal, matching, ok, public, read_json
from messages.address import OPERATOR, Address
from messages.outbound import Outbound
from messages.settings import AddressText
from storage import listings, lock_names, outbox
from storage.queues import Queues

routes = web.RouteTableDef()
CALL = {
    "id": int,
    "at": Any,
    "person": str,
    "conversation": str,
    "tool": str,
    "arguments": Any,
    "decision": Literal["allow", "deny", "approved", "rejected"],
    "outcome": str,
}


@routes.get("/healthz")
@describe({200: OK})
@public
async def healthz(_: web.Request) -> web.Response:
    """The process lives."""
    return ok()


@routes.get("/readyz")
@describe({200: OK})
@public
async def readyz(request: web.Request) -> web.Response:
    """Storage works, and every channel is connected or stands by."""
    if why := request.app[HEALTH].why_not_ready():
        raise Refusal(503, why)
    return ok()


class Message(Body):
    text: str = Field(min_length=1)
    conversation: ConversationName | None = None


@routes.post("/api/messages")
@describe({200: {"id": int, "reply": str, "failed?": bool}, 202: {"id": int}}, body=Message)
async def messages(request: web.Request) -> web.Response:
    """Run a turn and wait for its reply. Without a conversation, the message stands alone."""
    turns, body = request.app[WEB_TURNS], await read_json(request, Message)
    return await turns.reply_response(await turns.say(body.text, body.conversation or f"api-{uuid.uuid4().hex[:12]}"))


class Send(Body):
    to: AddressText = Field(examples=["web:default"])
    text: Annotated[str, matching(r"\S", "must be text, and not empty")]
    priority: int = Field(0, ge=-2, le=2)


@routes.post("/api/send")
@describe({202: {"id": int}}, body=Send)
async def send(request: web.Request) -> web.Response:
    """Queue a message, with no model."""
    body = await read_json(request, Send)
    message = Outbound(Address.parse(body.to), body.text, options={"priority": body.priority} if body.priority else {})
    request.app[CHANNELS].check_sendable(message)
    limit, key = request.app[CONFIG].current.gateway.max_backlog, uuid.uuid4().hex

    def add(queues: Queues) -> int | None:
        full = body.priority < 1 and outbox.backlog(queues.connection, body.to) >= limit
        return None if full else queues.send(message, key, OPERATOR)

    if not (row := await request.app[STORE].transact(add, locks=lock_names.sending(message.to))):
        raise Refusal(429, f"{limit} messages are still waiting for {body.to}", 5)
    return web.json_response({"id": row}, status=202)


@routes.get("/api/audit")
@describe({200: page(CALL)}, query=BY_ID.query(listings.CALL_FILTERS))
async def audit_log(request: web.Request) -> web.Response:
    """Tool calls, newest first."""
    return await listed(request, BY_ID, listings.calls, *only(request, listings.CALL_FILTERS))
