"""Against a server that behaves as OpenAI does for the models that take tools only at /v1/responses."""

import json

import pytest
from aiohttp import web

from agent.models.contract import ModelError, Overflow, Usage
from tests.agent.models.wire import HELLO, LOOK, TOOLS, Heard, after, calls_of, event, fails, raw, says

ADVICE = (
    "Function tools with reasoning_effort are not supported for main in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)
ASK = LOOK._replace(tools=TOOLS, max_tokens=900)
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "weather", "arguments": '{"city":"Oslo"}'}
TEXT = {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "One moment."}]}
USAGE = {"input_tokens": 90, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 64}}


def events(*items, status="completed", error=None):
    for item in items:
        yield event({"type": "response.output_item.added", "item": {"type": item["type"]}})
        for part in item.get("content", ()):
            yield event({"type": "response.output_text.delta", "delta": part["text"]})
        yield event({"type": "response.output_item.done", "item": item})
    yield event({"type": f"response.{status}", "response": {"status": status, "usage": USAGE, "error": error}})


def openai(answer, *, may_skip_reasoning=False):
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

    async def serve(request):
        body = await request.json()
        if request.path.endswith("/chat/completions"):
            allowed = "tools" not in body or (may_skip_reasoning and body.get("reasoning_effort") == "none")
            return await (says("hi") if allowed else fails(400, ADVICE))(request)
        if unknown := body.keys() - ResponseCreateParamsStreaming.__annotations__.keys():
            return await fails(400, f"Unknown parameter: {unknown}")(request)
        if not all("name" in tool for tool in body.get("tools", ())):
            return await fails(400, "Missing required parameter: 'tools[0].name'")(request)
        return await answer(request)

    return serve


async def test_a_tool_round_moves_to_the_other_route_and_stays_there(wired, wire):
    client = wired(openai(raw(*events(REASONING, TEXT, CALL))))
    first = await client.complete(ASK, heard := Heard())
    assert (heard.pieces, first.usage) == (["One moment."], Usage(90, 7, 64))
    assert calls_of(first) == [("weather", '{"city":"Oslo"}')] and client.uses_tools
    await client.complete(after(first, ASK))
    _, asked, again = wire.bodies
    assert (asked["store"], asked["max_output_tokens"], asked["tools"][0]["strict"]) == (False, 900, False)
    assert [part["type"] for part in asked["input"][0]["content"]] == ["input_text", "input_image"]
    assert again["input"][1:] == [
        REASONING,
        {"role": "assistant", "content": "One moment.", "phase": "commentary"},
        {key: value for key, value in CALL.items() if key != "id"},
        {"type": "function_call_output", "call_id": "call_1", "output": "sunny"},
    ]


async def test_a_proxy_without_that_route_is_asked_not_to_reason(wired, wire):
    client = wired(openai(fails(404, "Not Found"), may_skip_reasoning=True))
    for prompt in (ASK, ASK, HELLO):
        await client.complete(prompt)
    assert [body.get("reasoning_effort") for body in wire.bodies] == [None, None, None, "none", "none", None]
    assert client.uses_tools


async def test_reasoning_that_another_account_sealed_is_left_out(wired, wire):
    async def answer(request):
        stale = "sealed" in await request.text()
        return await (fails(400, "invalid_encrypted_content") if stale else raw(*events(REASONING, CALL)))(request)

    client = wired(openai(answer))
    assert calls_of(await client.complete(after(await client.complete(ASK), ASK)))


async def test_the_ways_in_which_a_response_ends(wired):
    assert (await wired(openai(raw(*events(TEXT, status="incomplete")))).complete(ASK)).cut_short
    with pytest.raises(Overflow):
        await wired(openai(raw(*events(status="failed", error={"code": "context_length_exceeded"})))).complete(ASK)
    with pytest.raises(ModelError, match="ended before"):
        await wired(openai(raw(*list(events(CALL))[:-1])), retries=0).complete(ASK)


async def test_an_unstreamed_response(wired):
    async def whole(_):
        return web.Response(text=json.dumps({"status": "completed", "output": [REASONING, TEXT, CALL], "usage": USAGE}))

    completion = await wired(openai(whole)).complete(ASK)
    assert (completion.message["content"], len(calls_of(completion))) == ("One moment.", 1)


async def test_silent_reasoning_is_held_only_to_the_whole_time_limit(wired):
    silent = raw(next(events(REASONING)), forever=b": ping\n\n", apart=1)
    client = wired(openai(silent), idle_timeout_secs=60, timeout_secs=90)
    with pytest.raises(ModelError, match="within timeout_secs"):
        await client.complete(ASK)
