"""What particular vendors refuse. Each server here refuses it too, in the vendor's words."""

import json
import re

import pytest

from agent.models.contract import ModelError, Overflow, Prompt
from agent.models.settings import ProviderSettings
from messages.secrets import redact
from tests.agent.models.test_native import (
    CLAUDE,
    GEMINI,
    TEXT,
    THINKING,
    claude_calls,
    claude_events,
    gemini,
    named,
)
from tests.agent.models.wire import HELLO, TOOLS, after, calls_of, delta, fails, piece, raw, says, streams

ASK = Prompt([{"role": "system", "content": "Be brief."}, *HELLO.messages], TOOLS)
NEW_CLAUDE = {"kind": "anthropic", "model": "claude-sonnet-5-5"}


def refusing(fault, answer, status=400):
    """Answers, unless `fault` finds something to say against the request's body."""

    async def serve(request):
        said = fault(await request.json())
        return await (fails(status, said) if said else answer)(request)

    return serve


async def test_claude_takes_thinking_after_the_prefix_has_changed(wired, wire):
    def fault(body):
        dropping = body.get("thinking", {}).get("block_binding") == {"prefix_mismatch_behavior": "drop_block"}
        if dropping and "thinking-binding-controls" not in wire.headers[-1].get("anthropic-beta", ""):
            return "thinking.block_binding: Extra inputs are not permitted"
        stale = "signed" in str(body["messages"]) and body.get("system") != wire.bodies[0].get("system")
        return stale and not dropping and "The block is bound to a different conversation."

    client = wired(refusing(fault, claude_calls()), **NEW_CLAUDE)
    await client.complete(after(await client.complete(ASK), HELLO))
    assert len(wire.bodies) == 2 and "signed" in str(wire.bodies[1])


async def test_claudes_silent_thinking_is_held_only_to_the_whole_time_limit(wired):
    opened = list(claude_events(THINKING))[:2]
    client = wired(raw(*opened, forever=named("ping"), apart=1), idle_timeout_secs=60, timeout_secs=90, **NEW_CLAUDE)
    with pytest.raises(ModelError, match="within timeout_secs"):
        await client.complete(HELLO)


def test_a_model_gets_longer_to_begin_than_to_go_on_and_a_local_one_longer_still():
    hosted, local = ProviderSettings(kind="openai"), ProviderSettings()
    assert hosted.idle_limit(writing=False) > hosted.idle_limit(writing=True)
    assert local.idle_limit(writing=False) == local.time_limit > 2 * local.window / 10


@pytest.mark.parametrize("table", [CLAUDE, {"kind": "openrouter", "model": "anthropic/claude-sonnet-4.6"}])
async def test_claude_calls_a_tool_whose_argument_names_it_would_refuse(wired, wire, table):
    def fault(body):
        [tool] = body["tools"]
        schema = tool.get("input_schema") or tool["function"]["parameters"]
        assert set(schema["required"]) <= set(schema["properties"])
        names = [*schema["properties"], *schema["properties"]["page"]["properties"]]
        return not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in names) and "Property keys should match"

    page = {"type": "object", "properties": {"ids[]": {"type": "array"}}}
    schema = {"type": "object", "properties": {"$filter": {}, "filter": {}, "page": page}, "required": ["$filter"]}
    prompt = HELLO._replace(tools=[{"type": "function", "function": {"name": "weather", "parameters": schema}}])
    written = '{"filter_2": "$a", "filter": "b", "page": {"ids": [1]}}'
    answer = claude_calls(written) if table is CLAUDE else streams(piece("weather", written, id="x"))
    client = wired(refusing(fault, answer), **table)
    first = await client.complete(prompt)
    assert json.loads(calls_of(first)[0][1]) == {"$filter": "$a", "filter": "b", "page": {"ids[]": [1]}}
    await client.complete(after(first)._replace(tools=prompt.tools))
    assert "$filter" not in str(wire.bodies[1])


@pytest.mark.parametrize(("name", "marks"), [("anthropic/claude-sonnet-4.6", [0, 3]), ("openai/gpt-5.4-mini", [])])
async def test_openrouter_is_told_what_claude_should_cache(wired, wire, name, marks):
    client = wired(streams(piece("weather", "{}", id="x")), kind="openrouter", model=name)
    await client.complete(prompt := after(await client.complete(ASK), ASK))
    assert [place for place, one in enumerate(wire.bodies[1]["messages"]) if "cache_control" in str(one)] == marks
    assert "cache_control" not in str(prompt.messages)


@pytest.mark.parametrize("balance", [30_104, 12])
async def test_a_small_balance_buys_a_shorter_answer(wired, wire, balance):
    def fault(body):
        limit = body.get("max_tokens", 65_536)
        return limit > balance and f"You requested up to {limit} tokens, but can only afford {balance}."

    client = wired(refusing(fault, says("hi"), 402), kind="openrouter")
    if balance > 100:
        assert (await client.complete(HELLO)).message["content"] == "hi"
    else:
        with pytest.raises(ModelError) as caught:
            await client.complete(HELLO)
        assert "billing" in caught.value.notice


async def test_a_request_above_a_minutes_allowance_is_an_overflow(wired, wire):
    with pytest.raises(Overflow):
        await wired(fails(429, "Request too large for main on tokens per min (TPM): Limit 30000")).complete(HELLO)
    assert len(wire.bodies) == 1


async def test_deepseek_takes_over_a_round_that_another_model_began(wired, wire):
    def fault(body):
        lacking = any(one["role"] == "assistant" and not one.get("reasoning_content") for one in body["messages"])
        return lacking and "The `reasoning_content` in the thinking mode must be passed back to the API."

    prompt = after(await wired(streams(piece("weather", "{}", id="x"))).complete(ASK), ASK)
    client = wired(refusing(fault, says("hi")))
    for _ in range(2):
        await client.complete(prompt)
    assert len(wire.bodies) == 4


async def test_the_reasoning_field_goes_back_to_a_server_that_takes_it(wired, wire):
    thought = streams(delta(reasoning="let "), delta(reasoning="me"), piece("weather", "{}", id="x"))
    prompt = after(await wired(thought).complete(ASK), ASK)
    await wired(fails(400, "property 'reasoning' is unsupported"), says("hi")).complete(prompt)
    assert [body["messages"][2].get("reasoning") for body in wire.bodies[1:]] == ["let me", None]


@pytest.mark.parametrize(
    ("table", "answer", "path"),
    [
        ({}, says("hi"), "/v1/chat/completions"),
        (CLAUDE, raw(*claude_events(TEXT)), "/v1/messages"),
        (GEMINI, gemini({"text": "hi"}), "/v1beta/models/gemini-3.5-flash:streamGenerateContent"),
    ],
)
async def test_an_address_keeps_its_query(wired, wire, table, answer, path):
    async def serve(request):
        right = (request.path, request.query.get("api-version")) == (path, "2030-01-01")
        return await (answer if right else fails(404))(request)

    await wired(serve, base_url=f"{wire.url}/v1/?api-version=2030-01-01&key=in-the-query", **table).complete(HELLO)
    assert redact("2030-01-01 in-the-query") == "2030-01-01 [secret]"


async def test_azure_answers_through_its_sdk(wire, opened, monkeypatch):
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "mine"}
    choice = {"index": 0, "delta": {"role": "assistant", "content": "hi"}, "finish_reason": "stop"}
    wire.answers = [raw(f"data: {json.dumps(head | {'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())]
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", wire.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "key-for-azure")
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    assert (await opened(kind="azure", model="mine").complete(ASK)).message["content"] == "hi"
    assert wire.headers[0]["api-key"] == "key-for-azure"
