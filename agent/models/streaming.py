"""Posts one request to an OpenAI-style server, and reads its answer as it streams."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import aiohttp
import pydantic_core

from agent.models.answer import Answer, all_storable
from agent.models.client import OnProgress
from agent.models.contract import ToolList
from agent.models.failures import garbled, refusal, unreachable
from messages.network import read_up_to
from messages.quick_json import parse_json

MAX_BYTES = 64 << 20  # for a whole stream, where each token's event takes about 300 bytes
MAX_EVENT_BYTES = 8 << 20
BODY_END_SECONDS = 0.02
_CONNECT_ONLY = aiohttp.ClientTimeout(total=None, sock_connect=10)  # the caller limits the rest


async def post(
    http: aiohttp.ClientSession,
    url: str,
    headers: Mapping[str, str],
    body: dict[str, Any],
    answer: Answer,
    on_progress: OnProgress,
) -> None:
    """Post a request and fill `answer` from the response. Raises `ModelError`."""
    try:
        data = _as_json(body)
    except pydantic_core.PydanticSerializationError:  # a lone surrogate
        data = pydantic_core.to_json(all_storable(body))
    try:
        async with http.post(url, data=data, headers=headers, timeout=_CONNECT_ONLY, allow_redirects=False) as response:
            if response.status != 200:
                said, _ = await read_up_to(response, 1 << 16)
                raise refusal(response.status, said.decode(errors="replace"), response.headers)
            await _read(response, answer, on_progress)
    except aiohttp.ClientPayloadError as error:
        raise garbled("the connection broke during the answer") from error
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(error) from error


def _as_json(body: dict[str, Any]) -> bytes:
    if not isinstance(tools := body.get("tools"), ToolList):
        return pydantic_core.to_json(body)
    rest = pydantic_core.to_json({key: value for key, value in body.items() if key != "tools"})
    return b'%b,"tools":%b}' % (rest.removesuffix(b"}"), tools.json)


async def _read(response: aiohttp.ClientResponse, answer: Answer, on_progress: OnProgress) -> None:
    """Read events or one JSON document. The content type does not tell which: servers get it wrong."""
    pending, size, streamed, done = bytearray(), 0, False, False
    async for data in response.content.iter_any():
        pending += data
        size += len(data)
        if size > MAX_BYTES or len(pending) > MAX_EVENT_BYTES:
            raise garbled("the answer is too large", retry=False)
        streamed = streamed or bytes(pending.lstrip()[:1]) not in (b"{", b"")
        if streamed and b"\n" in data:
            lines, _, pending = pending.rpartition(b"\n")
            if done := _take_lines(lines, answer, on_progress):
                await _let_end(response)
                break
    if not streamed:
        answer.take(json.loads(pending.decode(errors="replace")))
        if not (answer.steps or answer.finish):
            raise garbled("the answer has no choices")
        on_progress("".join(answer.text))
    elif not (done or _take_lines(pending, answer, on_progress) or answer.finish):
        raise garbled(f"the stream ({response.content_type}) ended before the answer did")
    if answer.finish == "error":
        raise garbled("the answer ended in an error")


async def _let_end(response: aiohttp.ClientResponse) -> None:
    """Wait briefly for the body's end.

    Otherwise the connection is closed, and the next request needs a new handshake.
    """
    if not response.content.is_eof():
        with suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(BODY_END_SECONDS):
                await response.content.wait_eof()


def _take_lines(lines: bytearray, answer: Answer, on_progress: OnProgress) -> bool:
    """Feed event lines to `answer`. Returns whether the stream's end was among them."""
    steps, heard, done = answer.steps, len(answer.text), False
    for line in lines.decode(errors="replace").removeprefix("\ufeff").split("\n"):
        if line.startswith("data:") and (event := line[5:].strip()):
            if done := event == "[DONE]":
                break
            answer.take(parse_json(event))
            done = answer.complete
    if answer.steps > steps:
        on_progress("".join(answer.text[heard:]), thinking=answer.thinking, status=answer.status)
        answer.status = ""
    return done
