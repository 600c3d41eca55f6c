"""Reads what was said while the gateway was not listening."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from functools import partial
from typing import Any

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from channels.errors import RetryAfter, Transient
from channels.slack.api import BAD_TOKEN, Api, Json, Refused, pages

log = logging.getLogger(__name__)

TRIES = 5


async def joined_chats(api: Api) -> list[str]:
    """Direct chats first. It includes those in which somebody first wrote during the downtime."""
    kinds = {"types": "im,mpim,private_channel,public_channel", "exclude_archived": True}
    chats = [one["id"] async for page in _pages(api, "users.conversations", **kinds) for one in page["channels"]]
    return sorted(chats, key=lambda chat: not chat.startswith("D"))


async def said_since(api: Api, chat: str, since: float, known_threads: Iterable[str]) -> list[Json]:
    """The chat's messages and thread replies, oldest first."""
    rows: list[Json] = []
    # No `oldest`: the older messages that fill the page tell which of their threads have new replies.
    async for page in _pages(api, "conversations.history", channel=chat):
        rows += page["messages"]
        if rows and float(rows[-1]["ts"]) <= since:
            break
    latest = {row["ts"]: float(row["latest_reply"]) for row in rows if "latest_reply" in row}
    for thread in {*known_threads, *latest}:
        if thread not in latest or latest[thread] > since:
            async for page in _pages(api, "conversations.replies", channel=chat, ts=thread, oldest=f"{since:.6f}"):
                rows += page["messages"]
    missed = {row["ts"]: row for row in rows if float(row["ts"]) > since}
    return [missed[ts] for ts in sorted(missed, key=float)]


async def _pages(api: Api, method: str, **arguments: Any) -> AsyncIterator[AsyncSlackResponse]:
    """What the bot may not read ends the listing, so that one closed chat holds up no other."""
    try:
        async for page in pages(partial(_patiently, api), method, **arguments):
            yield page
    except Refused as refusal:
        if refusal.code in BAD_TOKEN:
            raise
        if refusal.code != "thread_not_found":
            log.warning("Cannot catch up on %s: %s", arguments.get("channel", "new chats"), refusal)


async def _patiently(api: Api, method: str, **arguments: Any) -> AsyncSlackResponse:
    for tried in range(TRIES - 1):
        try:
            return await api.call(method, **arguments)
        except Transient as error:
            await asyncio.sleep(error.seconds if isinstance(error, RetryAfter) else 0.25 * 2**tried)
    return await api.call(method, **arguments)
