import asyncio
import socket
import time
from email.utils import formatdate

import pytest

from agent.models.contract import ModelError, Overflow
from agent.models.failures import refusal
from agent.models.picture_text import PLACEHOLDER
from tests.agent.models.wire import HELLO, LOOK, PICTURE, Heard, delta, event, fails, raw, says
from tests.clocks import skip
from tests.fakes import until


def asked(wire):
    return [body["model"] for body in wire.bodies]


@pytest.mark.parametrize(
    "trouble",
    [
        *map(fails, (408, 409, 429, 500, 503)),
        fails(400, headers={"x-should-retry": "true"}),
        raw(b"<html>Sign in</html>"),
        raw(b"data: [1]\n\n"),
        raw(b"{}"),
        raw(),
    ],
)
async def test_passing_trouble_is_retried(wired, trouble):
    assert (await wired(trouble, trouble, says("hi")).complete(HELLO)).message["content"] == "hi"


@pytest.mark.parametrize("ending", [b"", event({"error": {"message": "overloaded"}}), b'data: {"choi'])
async def test_a_broken_stream_is_voided_and_asked_again(wired, ending):
    heard = Heard()
    await wired(raw(delta(content="half"), ending), says("whole")).complete(HELLO, heard)
    assert (heard.pieces, heard.restarts) == (["whole"], 1)


@pytest.mark.parametrize(
    ("answer", "word", "requests"),
    [
        (fails(401, "their-words"), "api_key", 1),
        (fails(400, "their-words: API key not valid"), "api_key", 1),
        (fails(404, "their-words"), "provider.model", 1),
        (fails(307, "their-words", {"Location": "/elsewhere"}), "base_url", 1),
        (fails(429, "their-words insufficient_quota"), "billing", 1),
        (fails(429, "their-words project_spend_limit_exceeded"), "billing", 1),
        (fails(429, "their-words credit_balance_exhausted"), "billing", 1),
        (fails(400, "their-words: You have reached your specified API usage limits."), "billing", 1),
        (fails(403, "their-words: Country, region, or territory not supported"), "region", 1),
        (fails(429, "their-words", {"Retry-After": "3600"}), "rate limit", 1),
        (fails(503, "their-words", {"x-should-retry": "false"}), "trouble", 1),
        (fails(500, "their-words"), "trouble", 5),
    ],
)
async def test_the_notice_says_what_to_check(wired, wire, answer, word, requests):
    with pytest.raises(ModelError, match="their-words") as caught:
        await wired(answer).complete(HELLO)
    assert word in caught.value.notice and "their-words" not in caught.value.notice
    assert len(wire.bodies) == requests


async def test_a_server_that_is_down(opened):
    with socket.socket() as unused, pytest.raises(ModelError) as caught:
        unused.bind(("127.0.0.1", 0))
        await opened(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}", model="m").complete(HELLO)
    assert "could not reach" in caught.value.notice


async def test_a_key_that_the_provider_quotes_stays_out_of_the_error(wired):
    with pytest.raises(ModelError, match=r"bad key \[secret\]"):
        await wired(fails(401, "bad key sk-quoted-back-1234"), api_key="sk-quoted-back-1234").complete(HELLO)


def test_the_three_spellings_of_a_wait():
    assert refusal(429, "", {"Retry-After-Ms": "1500", "Retry-After": "9"}).wait == 1.5
    assert refusal(429, "", {"Retry-After": "9"}).wait == 9
    assert refusal(429, "", {"Retry-After": formatdate(time.time() + 1e6)}).wait == pytest.approx(1e6, rel=0.01)
    assert refusal(429, "", {"Retry-After": "soon"}).wait == 0


async def test_nothing_is_asked_during_a_wait(wired, wire):
    async def second_try(request):
        times.append(loop.time())
        return await says("hi")(request)

    def a_second_passes():
        skip(not times)
        return asking.done()

    loop, times = asyncio.get_running_loop(), []
    began, client = loop.time(), wired(fails(429, headers={"Retry-After": "50"}), second_try)
    asking = asyncio.create_task(client.complete(HELLO))
    await until(lambda: wire.bodies, "the first try")
    await until(a_second_passes, "the answer")
    assert (await asking).message["content"] == "hi" and times[0] - began >= 50


async def test_a_fallback_is_asked_rather_than_waiting(wired, wire):
    client = wired(fails(429, headers={"Retry-After": "50"}), says("hi"), spare=True)
    assert [(await client.complete(HELLO)).model for _ in range(2)] == ["spare", "main"]


@pytest.mark.parametrize(
    "answer",
    [
        fails(400, "This model's maximum context length is 8192 tokens"),
        fails(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        fails(400, "The input token count (9) exceeds the maximum"),
        fails(500, "the request exceeds the available context size"),
        fails(400, "Range of input length should be [1, 129024]"),
        fails(400, "Your request exceeded model token limit: 262144"),
        fails(400, "prompt token count of 12000 exceeds the limit of 8000"),
        fails(400, "Input length 9000 exceeds the maximum allowed input length of 8000 tokens"),
        fails(400, "Prompt exceeds max length"),
        fails(400, "Prompt too long"),
        fails(413),
        raw(event({"error": {"code": "context_length_exceeded"}})),
    ],
)
async def test_an_overflow_is_raised_at_once(wired, wire, answer):
    with pytest.raises(Overflow):
        await wired(answer, spare=True).complete(HELLO)
    assert asked(wire) == ["main"]


@pytest.mark.parametrize("ping", [b": ping\n\n", delta(role="assistant", content=""), event({"type": "ping"})])
async def test_pings_do_not_keep_a_stream_alive(wired, ping):
    with pytest.raises(ModelError, match="idle_timeout_secs"):
        await wired(raw(forever=ping, apart=1), idle_timeout_secs=30).complete(HELLO)


async def test_endless_thinking_meets_the_deadline(wired):
    with pytest.raises(ModelError, match="within timeout_secs"):
        await wired(raw(forever=delta(reasoning_content="hm"), apart=1), timeout_secs=30).complete(HELLO)


async def test_a_model_that_hung_is_asked_last_for_a_while(wired, wire):
    async def by_name(request):
        main = (await request.json())["model"] == "main"
        return await (raw(forever=b": ping\n\n", apart=1) if main else says("hi"))(request)

    client = wired(by_name, spare=True, idle_timeout_secs=30)
    assert [(await client.complete(HELLO)).model for _ in range(2)] == ["spare", "spare"]
    assert asked(wire).count("main") == 1


async def test_an_allowance_that_overfills_the_window_is_no_overflow(wired, wire):
    said = "maximum context length is 6048 tokens. However, you requested 6616 (568 in the messages, 6048 in the rest)"
    await wired(fails(400, said), says("hi")).complete(HELLO._replace(max_tokens=6048))
    assert [body.get("max_tokens") for body in wire.bodies] == [6048, None]


async def test_an_allowance_above_what_the_model_can_write(wired, wire):
    client = wired(fails(400, "max_tokens is too large: 90000."), says("hi"))
    for _ in range(2):
        await client.complete(HELLO._replace(max_tokens=90_000))
    await client.complete(HELLO._replace(max_tokens=50))
    await wired(says("hi"), max_tokens=20).complete(HELLO._replace(max_tokens=50))
    assert [body.get("max_tokens") for body in wire.bodies] == [90_000, None, None, 50, 20]


async def test_a_text_only_fallback_gets_a_placeholder(wired, wire):
    completion = await wired(fails(401), says("hi"), spare={"vision": False}).complete(LOOK)
    assert PICTURE in wire.bodies[0]["messages"][0]["content"] and not completion.refused_pictures
    assert wire.bodies[1]["messages"][0]["content"] == f"look\n{PLACEHOLDER}"


@pytest.mark.parametrize(
    ("answer", "learned", "refused"),
    [
        (fails(400, "Invalid content type. image_url is only supported by certain models."), True, False),
        (fails(404, "No endpoints found that support image input"), True, False),
        (fails(500, "image input is not supported - hint: you may need to provide the mmproj"), True, False),
        (fails(400, "unknown variant `image_url`, expected `text`"), True, False),
        (fails(400, "messages[0].content must be a string"), True, False),
        (fails(400, "You uploaded an unsupported image."), False, True),
        (fails(400, "image exceeds 5 MB maximum"), False, True),
        (fails(413), False, True),
        (fails(400, "Bad request"), False, False),
    ],
)
async def test_a_refusal_of_pictures(wired, wire, answer, learned, refused):
    client = wired(answer, says("hi"))
    assert (await client.complete(LOOK)).refused_pictures == refused
    await client.complete(LOOK)
    assert [PLACEHOLDER in str(body) for body in wire.bodies] == [False, True, learned]


async def test_an_outage_costs_no_picture(wired, wire):
    completion = await wired(fails(503, "image service is busy"), says("hi")).complete(LOOK)
    assert PLACEHOLDER not in str(wire.bodies) and not completion.refused_pictures
