import json

import pytest

from agent.models.contract import ModelError, Overflow, Prompt, Usage
from tests.agent.models.wire import HELLO, LOOK, TOOLS, Heard, after, calls_of, event, fails, raw, says

CLAUDE = {"kind": "anthropic", "model": "claude-sonnet-4-6"}
GEMINI = {"kind": "google", "model": "gemini-3.5-flash"}
ASK = Prompt([{"role": "system", "content": "Be brief."}, *LOOK.messages], TOOLS)


def named(kind, **fields):
    return f"event: {kind}\n".encode() + event({"type": kind} | fields)


def claude_events(*blocks, stop="end_turn"):
    usage = {"input_tokens": 5, "output_tokens": 1, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 15}
    head = {"id": "m", "type": "message", "role": "assistant", "model": CLAUDE["model"], "content": [], "usage": usage}
    yield named("message_start", message=head)
    for index, (block, *deltas) in enumerate(blocks):
        yield named("content_block_start", index=index, content_block=block)
        yield from (named("content_block_delta", index=index, delta=one) for one in deltas)
        yield named("content_block_stop", index=index)
    yield named("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 9})
    yield named("message_stop")


TEXT = ({"type": "text", "text": ""}, *({"type": "text_delta", "text": text} for text in ("One ", "moment.")))
THINKING = (
    {"type": "thinking", "thinking": "", "signature": ""},
    {"type": "thinking_delta", "thinking": "Hm."},
    {"type": "signature_delta", "signature": "signed"},
)


def claude_calls(arguments='{"city": "Oslo"}'):
    call = {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}
    use = (call, {"type": "input_json_delta", "partial_json": arguments})
    return raw(*claude_events(THINKING, TEXT, use, stop="tool_use"))


def gemini(*parts, finish="STOP"):
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": finish}
    usage = {"promptTokenCount": 20, "candidatesTokenCount": 4}
    return raw(event({"candidates": [candidate], "usageMetadata": usage, "modelVersion": GEMINI["model"]}))


async def test_anthropic_keeps_signed_thinking_caches_and_sees(wired, wire):
    client, heard = wired(claude_calls(), raw(*claude_events(TEXT)), api_key="key-for-anthropic", **CLAUDE), Heard()
    first = await client.complete(ASK, heard)
    assert (heard.pieces, first.usage) == (["One ", "moment."], Usage(100, 9, 80, 15))
    assert calls_of(first) == [("weather", '{"city": "Oslo"}')]
    await client.complete(after(first, ASK)._replace(may_call=False))
    body = wire.bodies[1]
    asked, answered, result = (message["content"] for message in body["messages"])
    assert answered[0] == {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    assert [block["type"] for block in answered] == ["thinking", "text", "tool_use"]
    assert (asked[1]["source"]["media_type"], result[0]["tool_use_id"]) == ("image/png", "toolu_1")
    assert body["tool_choice"] == {"type": "none"} and body["tools"][0]["name"] == "weather"
    assert body["system"][0]["cache_control"] and "cache_control" in json.dumps(body | {"system": 0, "tools": 0})
    assert "key-for-anthropic" in str(list(wire.headers[0].values()))


async def test_gemini_keeps_its_signature_and_sees(wired, wire):
    call = {"functionCall": {"name": "weather", "args": {"city": "Oslo"}}, "thoughtSignature": "c2lnbmVk"}
    client = wired(gemini(call), gemini({"text": "Sunny"}, finish="MAX_TOKENS"), **GEMINI)
    second = await client.complete(after(await client.complete(ASK), ASK))
    asked, answered, result = (content["parts"][-1] for content in wire.bodies[1]["contents"])
    assert (answered["thoughtSignature"], result["functionResponse"]["name"]) == ("c2lnbmVk", "weather")
    assert "inlineData" in asked and "Be brief." in str(wire.bodies[1]["systemInstruction"])
    assert (second.message["content"], second.cut_short, second.usage) == ("Sunny", True, Usage(20, 4))


async def test_one_providers_thinking_reaches_no_other(wired, wire):
    prompt = after(await wired(claude_calls(), **CLAUDE).complete(ASK), ASK)
    await wired(says("hi")).complete(prompt)
    await wired(gemini({"text": "hi"}), **GEMINI).complete(prompt)
    assert all("Oslo" in str(body) and "Hm." not in str(body) for body in wire.bodies[1:])


async def test_a_malformed_call_is_passed_on_and_sent_back_as_an_object(wired, wire):
    client = wired(claude_calls('{"city": "Os'), **CLAUDE)
    first = await client.complete(ASK)
    await client.complete(after(first, ASK))
    assert calls_of(first) == [("weather", '{"city": "Os')]
    assert wire.bodies[1]["messages"][1]["content"][-1]["input"] == {"invalid_json": '{"city": "Os'}


@pytest.mark.parametrize("table", [CLAUDE, GEMINI], ids=["anthropic", "google"])
async def test_errors_mean_the_same_and_only_the_chain_retries(wired, wire, table):
    client = wired(fails(401), fails(400, "prompt is too long"), fails(503), retries=1, **table)
    with pytest.raises(ModelError) as caught:
        await client.complete(HELLO)
    with pytest.raises(Overflow):
        await client.complete(HELLO)
    with pytest.raises(ModelError, match="503"):
        await client.complete(HELLO)
    assert "api_key" in caught.value.notice and len(wire.bodies) == 4


@pytest.mark.parametrize("ending", [b"", named("error", error={"type": "overloaded_error", "message": "Overloaded"})])
async def test_a_broken_stream_is_asked_again(wired, ending):
    events, heard = list(claude_events(TEXT)), Heard()
    await wired(raw(*events[:3], ending), raw(*events), **CLAUDE).complete(HELLO, heard)
    assert (heard.pieces, heard.restarts) == (["One ", "moment."], 1)


async def test_a_call_that_was_cut_off_is_not_made(wired):
    call = ({"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}},)
    client = wired(raw(*list(claude_events(call))[:2]), claude_calls(), **CLAUDE)
    assert calls_of(await client.complete(ASK)) == [("weather", '{"city": "Oslo"}')]


async def test_pings_do_not_keep_a_stream_alive(wired):
    client = wired(raw(next(claude_events()), forever=named("ping"), apart=1), idle_timeout_secs=30, **CLAUDE)
    with pytest.raises(ModelError, match="idle_timeout_secs"):
        await client.complete(HELLO)


@pytest.mark.parametrize("table", [CLAUDE, GEMINI, {}], ids=["anthropic", "google", "openai"])
async def test_the_environments_key_does_not_follow_another_address(wired, wire, monkeypatch, table):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "meant-for-the-vendor")
    with pytest.raises(ModelError):
        await wired(fails(401), **table).complete(HELLO)
    assert "meant-for-the-vendor" not in str(list(wire.headers[0].values()))


async def test_a_missing_key_is_named(opened):
    with pytest.raises(ModelError, match="ANTHROPIC_API_KEY"):
        await opened(kind="anthropic").prepare()
