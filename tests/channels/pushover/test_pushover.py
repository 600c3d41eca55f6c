import asyncio
import base64
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.errors import Permanent, RetryAfter, Uncertain
from channels.pushover.parts import TEXT, split
from channels.testing import MemoryHost, deliver, running
from messages.address import Address
from messages.outbound import Media, Outbound

PHONE = Address("pushover")
HELLO, OUTAGE = Outbound(PHONE, "hello"), Outbound(PHONE, "db1 is down", options={"priority": 2})


@pytest.fixture
def platform(pushover):
    return pushover


async def test_it_is_connected_at_once(channel):
    async with running(channel, host := MemoryHost()):
        assert host.online


async def test_markdown_arrives_as_plain_text_with_its_options(pushover, channel):
    options = {"title": "db1", "priority": -1, "sound": "siren", "url": "https://example.com/a"}
    await deliver(channel, Outbound(Address("pushover", "tablet"), "**Disk** `full`", options=options))
    await deliver(channel, Outbound(PHONE, "**as is**", literal=True))
    first, second = pushover.messages
    assert first.items() >= (options | {"priority": "-1", "message": "Disk full", "device": "tablet"}).items()
    assert second["message"] == "**as is**" and "device" not in second


async def test_options_past_their_limits_still_let_the_alert_through(pushover, channel):
    url = "https://example.com/" + "a" * 600
    options = {"priority": 9, "retry": 1, "expire": 10**6, "title": "t" * 300, "url": url}
    await deliver(channel, Outbound(PHONE, "down", options=options))
    [push] = pushover.messages
    assert (push["priority"], push["retry"], push["expire"], push["message"]) == ("2", "30", "10800", f"down\n{url}")
    with pytest.raises(Permanent, match="retry must be a whole number"):
        await deliver(channel, Outbound(PHONE, "down", options={"priority": 2, "retry": "often"}))


async def test_a_long_emergency_repeats_only_its_first_push(pushover, channel):
    ids = await deliver(channel, Outbound(PHONE, "word " * 500, options={"priority": 2}))
    assert [push["priority"] for push in pushover.messages] == ["2", "1", "1"] and pushover.receipts == ids[:1]
    assert (pushover.messages[0]["retry"], pushover.messages[0]["expire"]) == ("60", "3600")


@given(st.text(st.sampled_from("ab 🚀\né"), max_size=40), st.integers(1, 200))
def test_no_push_is_too_long_and_no_letter_is_lost(text, times):
    pushes = split(Outbound(PHONE, text * times, literal=True))
    assert all(0 < len(push.text) <= TEXT for push in pushes)
    assert "".join("".join(push.text for push in pushes).split()) == "".join((text * times).split())


async def test_an_answer_to_a_receipt_stops_the_repeats(pushover, channel):
    [receipt], [request] = await deliver(channel, OUTAGE), await deliver(channel, HELLO)
    for answered in (request, "x" * 30, receipt):
        await deliver(channel, Outbound(PHONE, "resolved", reply_to=answered))
    assert pushover.cancelled == [receipt] and len(pushover.messages) == 5


async def test_a_picture_goes_with_the_text_and_another_file_is_refused_after_it(pushover, channel):
    media = (Media("1", "report.pdf", "application/pdf"), Media("2", "graph.png", "image/png"))
    with pytest.raises(Permanent, match="only pictures"):
        await deliver(channel, Outbound(PHONE, "Look", media=media), b"png")
    [push] = pushover.messages
    assert (push["message"], base64.b64decode(push["attachment_base64"])) == ("Look", b"png")


async def test_a_burst_uses_two_connections(pushover, channel):
    await asyncio.gather(*(deliver(channel, HELLO) for _ in range(20)))
    assert (len(pushover.messages), len(pushover.connections)) == (20, 2)


async def test_the_quota_is_followed_and_its_end_is_final(pushover, channel):
    pushover.quota, used = 2, [channel.quota_used]
    for _ in range(2):
        await deliver(channel, HELLO)
        used.append(channel.quota_used)
    assert used == [None, 0.5, 1]
    with pytest.raises(Permanent, match=r"quota is spent.*2027-01-01"):
        await deliver(channel, HELLO)


@pytest.mark.parametrize("status", [502, 302])
async def test_an_outage_is_waited_out_and_a_lost_answer_is_doubtful(pushover, channel, status):
    pushover.status = status
    with pytest.raises(RetryAfter) as failure:
        await deliver(channel, HELLO)
    pushover.status, pushover.loses_answers = 200, True
    with pytest.raises(Uncertain):
        await deliver(channel, HELLO)
    assert failure.value.seconds >= 5 and len(pushover.messages) == 1


async def test_no_connection_is_not_doubtful_and_is_waited_out_too(make):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RetryAfter, match=r"cannot reach.*waiting 5 s"):
            await deliver(make(api_url=f"http://127.0.0.1:{closed.getsockname()[1]}"), HELLO)


@pytest.mark.parametrize("key", ["token", "user_key"])
async def test_check_names_the_wrong_key_and_sends_nothing(pushover, make, key):
    [good], [bad] = await make().check(), await make(**{key: "w" * 30}).check()
    assert good.ok and not bad.ok and f"pushover.{key}" in bad.detail and not pushover.messages
