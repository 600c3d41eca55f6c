import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.models import streaming
from agent.models.answer import Answer
from agent.models.chain import open_model
from agent.models.contract import ModelError, Prompt, Usage
from agent.models.settings import ProviderSettings
from agent.models.transcript import sendable_call
from messages.network import new_session, use_proxy
from tests.agent.models.wire import (
    HELLO,
    TOOLS,
    Heard,
    after,
    calls_of,
    delta,
    event,
    fails,
    piece,
    raw,
    says,
    streams,
)
from tests.fakes.model import API_KEY

WITH_TOOLS = HELLO._replace(tools=TOOLS)


async def test_a_streamed_tool_round(model, opened):
    model.uses(("weather", {"city": "Oslo"}), then="It is sunny in Oslo today.")
    client, heard = opened(**model.config()), Heard()
    first = await client.complete(WITH_TOOLS)
    assert calls_of(first) == [("weather", '{"city": "Oslo"}')]
    second = await client.complete(after(first), heard)
    assert second.message == {"role": "assistant", "content": "".join(heard.pieces)}
    assert (second.message["content"], second.usage.output_tokens) == ("It is sunny in Oslo today.", 10)
    assert model.requests[0].key == API_KEY
    await client.complete(WITH_TOOLS._replace(may_call=False))
    assert (model.requests[-1].tools, model.requests[-1].may_call) == (["weather"], False)


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("a", '{"n"', index=0, id="x"), piece("b", "{}", index=1, id="y"), piece(None, ":1}", index=0)],
        [piece("a", '{"n"', index=0, id="x"), piece(None, ":1}", index=0), piece("b", "{}", index=0, id="y")],
        [piece("a", '{"n"', id="x"), piece(None, ":1}"), piece("b", "", id="y")],
        [piece("a", '{"n":1}'), piece("b", "{}")],
        [piece("a", '{"n":1}', index=0, id="x"), piece("b", "{}", index=1, id="x")],
        [piece("a", '{"n"', index=0, id="x"), piece("a", ":1}", index=0, id="x"), piece("b", index=1, id="y")],
        [piece("a", '{"n"', index=0, id="x"), piece(None, ":1}", index=0, id="z"), piece("b", index=1, id="y")],
    ],
    ids=["interleaved", "both at 0", "no index", "no id", "one id", "name repeated", "an id a piece"],
)
async def test_two_calls_however_they_are_numbered(wired, pieces):
    completion = await wired(streams(*pieces)).complete(HELLO)
    assert calls_of(completion) == [("a", '{"n":1}'), ("b", "{}")]
    assert len({call["id"] for call in completion.message["tool_calls"]} - {""}) == 2


async def test_an_id_is_not_reused_in_the_next_round(wired):
    client = wired(streams(piece("a", index=0, id="call_0")))
    second = await client.complete(after(await client.complete(HELLO)))
    assert second.message["tool_calls"][0]["id"] != "call_0"


async def test_the_old_function_call(wired):
    pieces = delta(function_call={"name": "a", "arguments": "{"}), delta(function_call={"arguments": "}"})
    assert calls_of(await wired(streams(*pieces)).complete(HELLO)) == [("a", "{}")]


async def test_provider_fields_go_back_unchanged(wired, wire):
    signature = {"google": {"thought_signature": "c2ln"}}
    text = {"type": "reasoning.text", "index": 0}
    client = wired(
        streams(
            delta(reasoning_content="let ", reasoning_details=[text | {"text": "let "}]),
            delta(reasoning_content="me", reasoning_details=[text | {"text": "me"}, text | {"signature": "s"}]),
            delta(reasoning_details=[{"type": "reasoning.encrypted", "data": "e"}]),
            piece("a", "{}", id="x", extra_content=signature),
        )
    )
    await client.complete(after(await client.complete(HELLO)))
    sent = wire.bodies[1]["messages"][1]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == ("let me", signature)
    assert sent["reasoning_details"] == [
        text | {"text": "let me", "signature": "s"},
        {"type": "reasoning.encrypted", "data": "e"},
    ]


async def test_a_malformed_call_reaches_the_loop_but_not_the_provider(wired, wire):
    client = wired(streams(piece("no such.tool", '{"text": "cu', id="x")))
    first = await client.complete(HELLO)
    await client.complete(prompt := after(first))
    assert calls_of(first) == [("no such.tool", '{"text": "cu')] and prompt.messages[1] == first.message
    sent = wire.bodies[1]["messages"][1]["tool_calls"][0]["function"]
    assert (sent["name"], json.loads(sent["arguments"])) == ("no_such_tool", {"invalid_json": '{"text": "cu'})


@given(st.text() | st.sampled_from(["[]", "null", '{"a": NaN}', "[" * 100_000]))
def test_any_arguments_are_sent_as_an_object(arguments):
    sent = sendable_call({"function": {"name": "a", "arguments": arguments}})["function"]["arguments"]
    assert json.dumps(json.loads(sent), allow_nan=False).startswith("{")


@given(st.lists(st.lists(st.text(min_size=1), min_size=1, max_size=4), min_size=1, max_size=4), st.booleans())
def test_arguments_survive_any_fragmenting(calls, numbered):
    answer = Answer()
    for number, fragments in enumerate(calls):
        parts = [{"id": f"c{number}", "function": {"name": "a", "arguments": "."}}]
        for part in parts + [{"function": {"arguments": text.replace("\0", "")}} for text in fragments]:
            answer.take({"choices": [{"delta": {"tool_calls": [part | {"index": number * numbered}]}}]})
    joined = [call["function"]["arguments"] for call in answer.message(HELLO)["tool_calls"]]
    assert joined == ["." + "".join(fragments).replace("\0", "") for fragments in calls]


async def test_lone_surrogates_are_replaced_and_split_pairs_joined(wired, wire):
    pieces = delta(content="a\ud83d"), delta(content="\ude00 \ud83d!"), piece("a", '{"t": "\\ud83d"}', id="x")
    heard = Heard()
    prompt = Prompt([{"role": "user", "content": "b\ud83d"}])
    completion = await wired(streams(*pieces)).complete(prompt, heard)
    assert completion.message["content"] == "".join(heard.pieces) == "a😀 \ufffd!"
    assert json.loads(calls_of(completion)[0][1]) == {"t": "\ufffd"}
    assert wire.bodies[0]["messages"][0]["content"] == "b\ufffd"


async def test_events_cut_anywhere_with_comments_and_crlf(wired):
    data = ': hi\r\n\r\ndata:{"choices":[{"delta":{"content":"東\u2028京"},"finish_reason":"length"}]}'.encode()
    completion = await wired(raw(*(data[at : at + 2] for at in range(0, len(data), 2)))).complete(HELLO)
    assert (completion.message["content"], completion.cut_short) == ("東\u2028京", True)


async def test_a_byte_order_mark_costs_no_word(wired):
    completion = await wired(streams(b"\xef\xbb\xbf" + delta(content="one "), delta(content="two"))).complete(HELLO)
    assert completion.message["content"] == "one two"


async def test_usage_is_read_or_else_estimated(wired):
    usage = {"prompt_tokens": 90, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 64}}
    client = wired(streams(event({"choices": [], "usage": usage})), says("word " * 80))
    assert (await client.complete(HELLO)).usage == Usage(90, 7, 64)
    guessed = (await client.complete(HELLO)).usage
    assert guessed.input_tokens > 0 and 80 <= guessed.output_tokens < 130


async def test_a_server_that_does_not_stream(wired):
    calls = [{"function": {"name": "a", "arguments": {"n": n}}} for n in (1, 2)]
    body = json.dumps({"choices": [{"message": {"content": "hi", "tool_calls": calls}}]}, indent=1).encode()
    heard = Heard()
    completion = await wired(raw(b"\n", body[:30], body[30:])).complete(HELLO, heard)
    assert (heard.pieces, calls_of(completion)) == (["hi"], [("a", '{"n": 1}'), ("a", '{"n": 2}')])


@pytest.mark.parametrize(
    ("said", "gone"),
    [
        ("Unrecognized request argument supplied: stream_options", "stream_options"),
        ("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_tokens"),
        ("Unsupported value: 'temperature' does not support 0.2 with this model", "temperature"),
        ("gemma3:1b does not support tools", "tools"),
        ('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', "tools"),
        ("Your organization must be verified to stream this model", "stream"),
    ],
)
async def test_a_refused_option_is_left_out_from_then_on(wired, wire, said, gone):
    client = wired(fails(400, said), says("hi"), max_tokens=50, temperature=0.2)
    for _ in range(2):
        await client.complete(WITH_TOOLS)
    assert [gone in body for body in wire.bodies] == [True, False, False]
    assert wire.bodies[-1]["max_completion_tokens" if gone == "max_tokens" else "max_tokens"] == 50
    assert client.uses_tools == (gone != "tools")


async def test_a_connection_is_kept_when_the_body_ends_after_its_last_event(wired, monkeypatch):
    async def answer(request):
        connections.add(request.transport)
        return await says("hi")(request)

    monkeypatch.setattr(streaming, "BODY_END_SECONDS", 30)
    connections, client = set(), wired(answer)
    for _ in range(3):
        await client.complete(HELLO)
    assert len(connections) == 1


async def test_a_body_that_never_ends_does_not_hold_its_answer(wired):
    client = wired(raw(delta("stop", content="hi"), b"data: [DONE]\n\n", forever=b": ping\n\n"))
    assert (await client.complete(HELLO)).message["content"] == "hi"


async def test_a_filtered_answer_is_cut_short_and_cache_writes_are_counted(wired):
    usage = {"prompt_tokens": 9, "completion_tokens": 1, "prompt_tokens_details": {"cache_write_tokens": 7}}
    completion = await wired(raw(delta("content_filter", content="hi"), event({"usage": usage}))).complete(HELLO)
    assert (completion.cut_short, completion.usage) == (True, Usage(9, 1, 0, 7))


async def test_a_misread_refusal_is_not_remembered(wired, wire):
    missing = fails(400, "reasoning_content must be passed back")
    client = wired(missing, missing, says("hi"))
    prompt = Prompt([{"role": "assistant", "content": "a", "reasoning_content": "b"}, *HELLO.messages])
    with pytest.raises(ModelError):
        await client.complete(prompt)
    await client.complete(prompt)
    assert ["reasoning_content" in body["messages"][0] for body in wire.bodies] == [True, False, True]


async def test_an_endless_line_is_refused(wired, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_EVENT_BYTES", 10_000)
    with pytest.raises(ModelError, match="too large"):
        await wired(raw(b"data: ", forever=b"x" * 4000)).complete(HELLO)


async def test_a_model_on_loopback_is_reached_without_the_proxy(model, wire, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    wire.answers = [says("by proxy")]
    use_proxy(wire.url, "")
    async with new_session() as http:
        near = await open_model(ProviderSettings(**model.config()), http).complete(HELLO)
        far = await open_model(ProviderSettings(base_url="http://model.invalid", model="m"), http).complete(HELLO)
    assert (near.message["content"], far.message["content"]) == ("re nothing", "by proxy")
