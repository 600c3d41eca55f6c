import socket

import pytest

from channels import contract
from channels.errors import Moved, Permanent, RetryAfter, Transient, Uncertain
from messages.address import Address
from messages.inbound import Attachment, Inbound, Sender
from messages.outbound import Media, Outbound
from tests.fakes import Upload
from tests.fakes.telegram import GROUP, TOKEN

DIRECT, TOPIC = Address("telegram", "5"), Address("telegram", str(GROUP), "7")


async def send(channel, text="hi", to=DIRECT, **more):
    parts = channel.split(Outbound(to, text, **more))
    return [await channel.send(contract.Part("k", part, b"data" if part.media else b"")) for part in parts]


def question(to):
    return Inbound("1000", to, Sender("5"), "?", 0, direct=to == DIRECT)


async def test_its_abilities(channel):
    for name in ("Types", "Drafts", "Downloads", "OpensDirect", "KnowsGroups", "ServesHttp", "Checks"):
        assert isinstance(channel, getattr(contract, name))
    assert channel.is_group(TOPIC) and not channel.is_group(await channel.direct("5"))


async def test_a_reply_goes_to_its_topic_even_if_the_question_is_gone(channel, telegram):
    await channel.typing(TOPIC)
    ids = await send(channel, "**a** < b", TOPIC, reply_to="1234")
    [post] = telegram.posts
    assert ([post.id], post.thread, post.text) == (ids, "7", "a < b")
    assert post.raw["reply_parameters"] == {"message_id": 1234, "allow_sending_without_reply": True}
    assert telegram.asked("sendChatAction")[0]["message_thread_id"] == 7


async def test_general_is_no_topic_and_a_name_is_none_either(channel, telegram):
    await send(channel, to=Address("telegram", str(GROUP), "1"))
    assert telegram.posts[0].thread is None
    with pytest.raises(Permanent, match="a topic is a number"):
        await send(channel, to=Address("telegram", str(GROUP), "news"))


@pytest.mark.parametrize(
    ("status", "description", "parameters", "failure", "said"),
    [
        (429, "Too Many Requests", {"retry_after": 7}, RetryAfter, "waiting 7 s"),
        (429, "Too Many Requests", {"retry_after": 0}, Transient, "answered 429"),
        (400, "Bad Request: upgraded", {"migrate_to_chat_id": -1002}, Moved, "telegram:-1002"),
        (403, "Forbidden: bot was blocked by the user", {}, Permanent, "blocked"),
        (400, "Bad Request: chat not found", {}, Permanent, "not found. Use the id"),
        (413, "Request Entity Too Large", {}, Permanent, "too large"),
        (502, "Bad Gateway", {}, Transient, "502"),
        (504, "Gateway Timeout", {}, Uncertain, "504"),
    ],
)
async def test_failures(channel, telegram, status, description, parameters, failure, said):
    telegram.refuse_next("sendMessage", status, description, **parameters)
    with pytest.raises(failure, match=said):
        await send(channel)
    assert telegram.calls == ["sendmessage"]


@pytest.mark.parametrize(("status", "failure"), [(200, Uncertain), (413, Permanent), (503, Transient)])
async def test_an_answer_that_is_not_telegrams_goes_by_its_status(channel, telegram, status, failure):
    telegram.answer_next_with_a_page("sendMessage", status)
    with pytest.raises(failure):
        await send(channel)


async def test_a_lost_answer_is_uncertain_unless_it_was_an_edit(channel, telegram):
    telegram.lose_next_answer("sendMessage")
    with pytest.raises(Uncertain):
        await send(channel)
    [post] = telegram.posts
    telegram.lose_next_answer("editMessageText")
    with pytest.raises(Transient):
        await send(channel, "new", replaces=post.id)


async def test_a_failure_to_connect_can_be_tried_again(make):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Transient, match="cannot reach") as raised:
            await send(make(api_url=f"http://127.0.0.1:{closed.getsockname()[1]}"))
    assert TOKEN not in str(raised.value)


async def test_refused_markup_goes_as_plain_text(channel, telegram):
    telegram.refuse_next("sendMessage", 400, "Bad Request: can't parse entities")
    await send(channel, "**a** < [log](https://e.com/1)")
    assert [post.text for post in telegram.posts] == ["a < log (https://e.com/1)"]


async def test_a_direct_draft_leaves_no_message(channel, telegram):
    assert await channel.draft(question(DIRECT), "**so** far", "") == ""
    assert (telegram.previews, telegram.posts) == (["so far"], [])


@pytest.mark.parametrize("to", [TOPIC, DIRECT])
async def test_an_edited_draft_ends_as_one_message(channel, telegram, to):
    telegram.refuse_next("sendMessageDraft", 404, "Not Found")
    shown = await channel.draft(question(to), "so", "")
    assert await channel.draft(question(to), "so far", shown) == shown
    assert await send(channel, "so far", to, replaces=shown) == [shown]  # not modified
    assert [(post.text, post.edits) for post in telegram.posts] == [("so far", 1)]


async def test_an_answer_whose_draft_is_gone_is_sent_anew(channel, telegram):
    shown = await channel.draft(question(TOPIC), "so", "")
    await channel.discard(TOPIC, shown)
    assert not telegram.posts
    assert await send(channel, "all", TOPIC, replaces=shown) == [telegram.posts[0].id]


@pytest.mark.parametrize(
    ("media", "method"),
    [
        (Media("1", "a.m4a", "audio/mp4", voice=True, seconds=2.2), "sendvoice"),
        (Media("1", "a.mp3", "audio/mpeg"), "sendaudio"),
        (Media("1", "a.png", "image/png"), "sendphoto"),
        (Media("1", "ნოტი 1.svg", "image/svg+xml"), "senddocument"),
    ],
)
async def test_files_go_as_what_they_are(channel, telegram, media, method):
    await send(channel, "**look**", TOPIC, media=(media,))
    [post] = telegram.posts
    assert (telegram.calls, post.text, post.thread) == ([method], "look", "7")
    assert (post.files[0].name, post.files[0].data) == (media.name, b"data")


async def test_a_refused_photo_goes_as_a_document(channel, telegram):
    telegram.refuse_next("sendPhoto", 400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
    await send(channel, "", media=(Media("1", "tall.png", "image/png"),))
    assert telegram.calls == ["sendphoto", "senddocument"] and len(telegram.posts) == 1


async def test_a_file_that_is_too_big_names_the_limit(channel, telegram):
    big = telegram.say("", file=Upload("big", bytes(21 << 20))).event["message"]["document"]["file_id"]
    telegram.refuse_next("getFile", 400, "Bad Request: file is too big")
    for attachment in (Attachment("f", "refused"), Attachment(big, "big")):
        with pytest.raises(Permanent, match="20 MB"):
            await channel.download(attachment)


async def test_a_file_that_telegram_could_not_fetch_yet_may_be_asked_for_again(channel, telegram):
    telegram.refuse_next("getFile", 400, "Bad Request: wrong file_id or the file is temporarily unavailable")
    with pytest.raises(Transient):
        await channel.download(Attachment("f", "voice.ogg"))
