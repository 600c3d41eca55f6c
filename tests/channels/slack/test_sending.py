import logging
import time
from dataclasses import replace

import pytest

from channels.errors import Permanent, RetryAfter, Transient, Uncertain
from channels.slack.channel import Slack
from channels.testing import deliver, parts
from messages.address import Address
from messages.outbound import Button, Media, Outbound
from tests.fakes import Receiver, Upload
from tests.fakes.slack import GROUP

CHAT, THREAD = Address("slack", GROUP), Address("slack", GROUP, "1700000000.000007")
FILE = (Media("1", "a.csv", "text/csv", 3),)


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        ("not_in_channel", Permanent, "/invite"),
        ("missing_scope", Permanent, "reinstall"),
        ("internal_error", Uncertain, "internal_error"),
        ("service_unavailable", Transient, "service_unavailable"),
        ("update_failed", Transient, "update_failed"),
        ("external_channel_migrating", Transient, "migrating"),
        (200, Uncertain, "unreadable"),
        (502, Uncertain, "502"),
        (503, Transient, "503"),
        (429, RetryAfter, "waiting 0 s"),
    ],
)
async def test_each_failure_is_named_after_one_try(slack, channel, answer, kind, words):
    slack.errors["chat.postMessage"] = [answer]
    with pytest.raises(kind, match=words):
        await deliver(channel, Outbound(CHAT, "hi"))
    assert slack.calls == ["chat.postMessage"]


async def test_a_failure_to_connect_is_not_in_doubt(make):
    async with Receiver() as closed:
        pass
    with pytest.raises(Transient):
        await deliver(make(api_url=closed.url), Outbound(CHAT, "hi"))


@pytest.mark.parametrize(
    ("message", "method"),
    [
        (Outbound(CHAT, "hi"), "chat.postMessage"),
        (Outbound(THREAD, "hi"), "chat.postMessage"),
        (Outbound(CHAT, "hi", reply_to=THREAD.thread), "chat.postMessage"),
        (Outbound(Address("slack", "U00000001"), "hi"), "chat.postMessage"),
        (Outbound(THREAD, "hi", replaces="1.1"), "chat.postMessage"),
        (Outbound(THREAD, media=FILE), "files.completeUploadExternal"),
    ],
)
async def test_a_send_whose_answer_was_lost_is_found_after_a_restart_too(slack, make, channel, message, method):
    [part], since = parts(channel, message, b"a,b"), time.time()
    slack.page_size = 1
    slack.lost_answers.add(method)
    with pytest.raises(Uncertain):
        await channel.send(part)
    slack.say("later", group=True)
    found = await channel.find(part, since)
    assert found and await make().find(part, since) == found
    assert [post.thread for post in slack.posts] == [message.to.thread or message.reply_to or None]


async def test_an_earlier_file_of_the_same_name_is_not_mistaken_for_this_one(slack, make, channel):
    await deliver(channel, message := Outbound(CHAT, media=FILE), b"a,b")
    [part], since = parts(channel, message, b"a,b"), time.time()
    slack.errors["files.completeUploadExternal"] = [502]
    with pytest.raises(Uncertain):
        await channel.send(part)
    assert await channel.find(part, since - 60) is None and await make().find(part, since) is None


async def test_an_edit_removes_the_buttons_and_is_found(slack, channel):
    since = time.time()
    [asked] = await deliver(channel, Outbound(CHAT, "ok?", buttons=(Button("Approve", "a"),)))
    [part] = parts(channel, Outbound(CHAT, "Approved", replaces=asked))
    assert await channel.send(part) == asked == await channel.find(part, since)
    assert [(post.text, post.buttons) for post in slack.posts] == [("Approved", {})]
    await channel.discard(CHAT, asked)
    await channel.discard(CHAT, asked)
    assert not slack.posts


async def test_a_draft_whose_answer_was_lost_still_ends_as_one_message(slack, channel, host):
    slack.say("story")
    question = await host.heard("story")
    slack.lost_answers.add("chat.postMessage")
    shown = await channel.draft(question, "Once", "")
    await deliver(channel, Outbound(question.address, "The end", replaces=shown))
    assert [post.text for post in slack.posts] == ["The end"]


async def test_an_answer_to_a_deleted_question_arrives_in_the_chat(slack, channel):
    slack.deleted.add(THREAD.thread)
    [part], since = parts(channel, Outbound(THREAD, "**done** [log](https://example.com/a_b_c?x_y=1)")), time.time()
    assert await channel.send(part) == await channel.find(part, since)
    assert [(post.thread, post.text) for post in slack.posts] == [
        (None, "*done* <https://example.com/a_b_c?x_y=1|log>")
    ]


@pytest.mark.parametrize(
    ("method", "code", "message"),
    [
        ("chat.postMessage", "restricted_action_non_threadable_channel", Outbound(THREAD, "hi")),
        ("chat.update", "block_mismatch", Outbound(CHAT, "hi", replaces="1.1")),
    ],
)
async def test_a_refused_thread_or_edit_does_not_cost_the_answer(slack, channel, method, code, message):
    slack.errors[method] = [code]
    await deliver(channel, message)
    assert [(post.thread, post.text) for post in slack.posts] == [(None, "hi")]


async def test_a_proxy_is_not_used_for_loopback_and_debug_logs_hold_no_text(slack, make, receiver, monkeypatch, caplog):
    monkeypatch.setenv("https_proxy", receiver.url)
    monkeypatch.setenv("HTTPS_PROXY", receiver.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    caplog.set_level(logging.DEBUG)
    await deliver(make(), Outbound(CHAT, "private words"))
    assert slack.saying("private words") and "private" not in caplog.text and "xoxb" not in caplog.text


@pytest.fixture
async def picture(slack, host):
    slack.say("look", file=Upload("a.png", b"x" * (2 << 20), "image/png"))
    return (await host.heard("look")).attachments[0]


async def test_a_sign_in_page_is_not_a_file(slack, channel, picture, caplog):
    slack.sign_in_page = True
    with pytest.raises(Permanent):
        await channel.download(picture)
    assert "bot_token" in caplog.text and "files:read" in caplog.text


async def test_a_download_stops_at_the_limit(channel, picture, monkeypatch):
    monkeypatch.setattr(Slack, "capabilities", replace(Slack.capabilities, download_bytes=1 << 20))
    with pytest.raises(Permanent, match="1 MB"):
        await channel.download(picture)


async def test_the_token_goes_to_slack_alone(channel, picture, receiver):
    with pytest.raises(Permanent, match="outside Slack"):
        await channel.download(replace(picture, ref=f"{receiver.url}/a.png"))


async def test_a_web_page_and_a_file_known_by_id_alone_are_downloaded(slack, channel, host):
    slack.say("page", file=Upload("a.html", b"<p>", "text/html"))
    [page] = (await host.heard("page")).attachments
    assert await channel.download(page) == await channel.download(replace(page, ref=page.ref.split("/")[-1])) == b"<p>"
