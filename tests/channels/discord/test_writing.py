import asyncio
import socket
import time
from dataclasses import replace

import pytest

from channels.discord.invite import invite_link
from channels.errors import Permanent, RetryAfter, Transient, Uncertain
from channels.testing import deliver, parts
from messages.address import Address
from messages.outbound import Button, Media, Outbound
from messages.problems import Problem
from tests.fakes import until
from tests.fakes.discord_events import BOT, GROUP, TOKEN

HERE, POST = Address("discord", GROUP), "POST channels/N/messages"
NOTE = Media("1", "speech.opus", "audio/ogg", voice=True, seconds=2.5, waveform="AAEC")
ASKING = Outbound(HERE, "Run it?", buttons=(Button("Approve", "yes"), Button("Deny", "no")))


@pytest.mark.parametrize(
    ("status", "code", "kind", "words"),
    [
        (429, 0, RetryAfter, "0.01 s"),
        (502, 0, Uncertain, "502"),
        (503, 0, Transient, "503"),
        (401, 0, Permanent, "bot_token"),
        (403, 50013, Permanent, "Send Messages"),
        (404, 10003, Permanent, "id of a channel"),
        (400, 50008, Permanent, "not that of a forum"),
    ],
)
async def test_a_send_is_tried_once_and_its_failure_named(discord, channel, status, code, kind, words):
    discord.denied[POST] = (status, code)
    with pytest.raises(kind, match=words):
        await deliver(channel, Outbound(HERE, "hi"))
    assert discord.calls.count(POST) == 1 and not discord.posts


async def test_no_connection_is_not_doubtful(make):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Transient):
            await deliver(make(api_url=f"http://127.0.0.1:{closed.getsockname()[1]}"), Outbound(HERE, "hi"))


async def test_a_failed_login_is_tried_again_by_the_next_send(discord, channel):
    discord.denied["GET users/@me"] = (502, 0)
    with pytest.raises(Transient):
        await deliver(channel, Outbound(HERE, "hi"))
    assert await deliver(channel, Outbound(HERE, "hi")) == [discord.posts[0].id]


async def test_a_name_is_no_address(channel):
    with pytest.raises(Permanent, match="not a Discord id"):
        await deliver(channel, Outbound(Address("discord", "#general"), "hi"))


async def test_sends_and_edits_ping_nobody(discord, channel):
    [shown] = await deliver(channel, Outbound(HERE, "`@everyone`", reply_to="123"))
    assert discord.posts[0].raw["allowed_mentions"] == {"parse": []}
    await deliver(channel, Outbound(HERE, "`@here`", replaces=shown))
    assert discord.posts[0].edits == 1 and not discord.posts[0].pings_everyone


async def test_a_voice_note_is_a_real_one(discord, channel):
    await deliver(channel, Outbound(HERE, "Listen", media=(NOTE,)), b"OggS")
    note, words = discord.posts
    assert (note.files[0].voice, note.files[0].data, words.text) == (True, b"OggS", "Listen")
    assert note.raw["attachments"][0].items() >= {"duration_secs": 2.5, "waveform": "AAEC"}.items()


@pytest.mark.parametrize("code", [50173, 160002])
async def test_a_missing_permission_costs_only_the_trimming(discord, channel, code):
    discord.denied[POST] = (400, code)
    await deliver(channel, Outbound(HERE, media=(NOTE,), reply_to="123"), b"OggS")
    [post] = discord.posts
    assert (post.files[0].voice, post.files[0].data) == (False, b"OggS") and "message_reference" not in post.raw


async def test_the_stated_size_of_a_file_is_the_most_that_discord_takes(discord, channel):
    message, most = Outbound(HERE, media=(Media("1", "a.bin"),)), channel.capabilities.upload_bytes
    await deliver(channel, message, bytes(most))
    with pytest.raises(Permanent, match="larger than"):
        await deliver(channel, message, bytes(most + 1))


async def test_any_file_name_arrives(discord, channel):
    await deliver(channel, Outbound(HERE, media=(Media("1", 'ნოტი "a"\r\n.txt'),)), b"x")
    assert discord.posts[0].files[0].name == 'ნოტი "a"__.txt'


async def test_an_answer_whose_draft_was_deleted_is_sent_anew(discord, channel):
    [shown] = await deliver(channel, Outbound(HERE, "draft"))
    await channel.discard(HERE, shown)
    await channel.discard(HERE, shown)
    assert await deliver(channel, Outbound(HERE, "answer", replaces=shown)) != [shown]
    assert [post.text for post in discord.posts] == ["answer"]


async def test_a_lost_answer_is_settled_from_history_once_the_nonce_is_old(discord, channel):
    [part], long_ago = parts(channel, Outbound(HERE, "once")), time.time() - 3600
    discord.say("once", group=True)
    assert await channel.find(part, long_ago) is None
    discord.loses_answers = True
    with pytest.raises(Uncertain):
        await channel.send(part)
    assert await channel.find(part, long_ago) == discord.posts[0].id
    assert discord.calls.count(POST) == 1


async def test_the_same_words_in_an_earlier_part_do_not_pass_for_a_fresh_one(discord, channel):
    [first], since = parts(channel, Outbound(HERE, "ha")), time.time() - 1
    sent = await channel.send(first)
    assert await channel.find(first, since) == sent
    assert await channel.find(replace(first, key="b" * 24), since) != sent
    assert len(discord.posts) == 2


async def test_a_press_is_acknowledged_before_the_gateway_decides(discord, live, host):
    decided = asyncio.Event()

    async def press(press):
        await decided.wait()
        return f"{press.sender.name} said {press.value}"

    host.press = press
    await deliver(live, ASKING)
    discord.press(discord.posts[0], "Deny", user=2)
    await until(lambda: "POST interactions/N/N/callback" in discord.calls, "the acknowledgement")
    decided.set()
    await until(lambda: discord.private, "the answer")
    assert [post.text for post in discord.private.values()] == ["person_2 said no"] and len(discord.posts) == 1


async def test_a_press_counts_though_it_is_too_late_to_answer(discord, live, host):
    await deliver(live, ASKING)
    discord.denied["POST interactions/N/N/callback"] = (404, 10062)
    discord.press(discord.posts[0], "Approve")
    assert (await until(lambda: host.presses, "the press"))[0].value == "yes"


async def test_check_names_each_fix(discord, make):
    assert [one.ok for one in await make().check()] == [True, True, True]
    discord.app_flags = 0
    [intent] = [one for one in await make().check() if not one.ok]
    [token] = await make(bot_token="wrong.discord.token").check()
    assert "Message Content" in intent.detail and "bot_token" in token.detail and not token.ok


def test_the_invite_link_comes_from_the_token():
    link = invite_link(f" {TOKEN}\n")
    assert f"client_id={BOT['id']}&" in link and "applications.commands" in link and TOKEN not in link


@pytest.mark.parametrize("token", ["", "client-secret", "a.b.c", "é.b.c", "aGVsbG8.b.c"])
def test_what_is_no_token_gets_no_link(token):
    with pytest.raises(Problem, match="Reset Token"):
        invite_link(token)


async def test_a_link_is_not_previewed(discord, channel):
    await deliver(channel, Outbound(HERE, "https://example.com/?notes=1"))
    assert discord.posts[0].raw["flags"] == 1 << 2


async def test_a_call_cancelled_at_any_step_does_not_block_its_route(discord, channel):
    await channel.typing(HERE)
    for steps in range(1, 40):
        cancelled = asyncio.create_task(channel.typing(HERE))
        for _ in range(steps):
            await asyncio.sleep(0)
        cancelled.cancel()
        await asyncio.wait([cancelled])
        await channel.typing(HERE)
    assert discord.calls.count("POST channels/N/typing") >= 40
