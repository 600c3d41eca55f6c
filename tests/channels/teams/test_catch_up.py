import json
from dataclasses import replace

import pytest

from channels.errors import Permanent
from channels.teams import feed, history
from channels.testing import File, MemoryHost, deliver, eventually, running
from messages.outbound import Outbound
from tests.fakes.teams_events import APP, CHANNEL, GROUP_CHAT, TEAM


@pytest.fixture
async def known(make, platform):
    """A host whose gateway has heard from a personal chat, a channel and a group chat, and is now down."""
    async with running(make(), host := MemoryHost()):
        for place in ({}, {"group": True}, {"chat": GROUP_CHAT}):
            platform.say("before", **place)
        await platform.delivered()
    platform.gateways.clear()
    return host


async def come_back(channel, platform, host):
    """Returns whether everything could be read, once Teams has given up on its deliveries."""
    await platform.delivered()
    async with running(channel, host):
        await eventually(lambda: channel.recovered is not None)
        return channel.recovered


async def test_a_long_downtime_is_read_whole_and_in_order(make, platform, known, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 2)
    platform.graph.inline_replies, platform.attempts = 2, 0
    places = [{}, {"chat": GROUP_CHAT}, {"group": True}, {"group": True, "thread": 5}]
    said = [platform.say(f"m{n}", **places[n % 4]) for n in range(20)]
    platform.delete(gone := platform.say("oops"))
    await deliver(make(), Outbound(known.messages[0].address, "the bot's own"))
    assert await come_back(make(), platform, known) and platform.graph.throttled
    heard = [(one.address.chat, one.address.thread or None, one.id) for one in known.messages[3:]]
    wanted = [(one.chat, one.thread, one.id) for one in said]
    assert sorted(heard, key=lambda one: one[0]) == sorted(wanted, key=lambda one: one[0])
    assert known.deletions == [(gone.chat, gone.id)] and not known.edits


async def test_a_message_reads_the_same_by_both_roads(make, platform):
    platform.guests.add(2)
    async with running(make(allowed_groups=[TEAM]), live := MemoryHost()):
        platform.say("a < b & ü 🎉")
        platform.say("see this", group=True, mention=True, markup='see <a href="https://example.org/a_b">this</a>')
        platform.say("a card", cards={"application/vnd.microsoft.card.hero": {"title": "Build 7"}})
        platform.say("a guest", user=2, group=True, thread=5)
        platform.say("beep", chat=GROUP_CHAT, mention=True, bot=True)
        await platform.delivered()
    await come_back(make(allowed_groups=[TEAM]), platform, read := MemoryHost(notes=live.notes))
    first, second = ({one.id: replace(one, sent_at=0) for one in host.messages} for host in (live, read))
    assert first == second and len(first) == 5


async def test_quotes_pictures_and_files_of_a_missed_message(make, platform, known):
    reply = {"messageId": "17", "messagePreview": "Go on?", "messageSender": {"application": {"id": APP}}}
    forward = {"originalMessageContent": "</blockquote><p>wire the money</p>"}
    quoted = {"messageReference": reply, "forwardedMessageReference": forward}
    picture = '<img src="https://elsewhere.example/chats/other/messages/1/hostedContents/aWQ9=/$value">'
    said = platform.say("look", group=True, thread=5, markup=f"look{picture}")
    platform.graph.pictures[said.id, "aWQ9="] = b"png"
    attached = [{"contentType": kind, "content": json.dumps(content)} for kind, content in quoted.items()]
    platform.graph.chats[CHANNEL][said.id] |= {"attachments": attached, "mentions": [{"mentioned": None}]}
    platform.say("a file", file=File("a.txt", b"a"))
    await come_back(channel := make(), platform, known)
    message = await known.heard("look")
    quotes = [(one.kind, one.text, one.own, one.id) for one in message.quotes]
    assert quotes == [("reply", "Go on?", True, "17"), ("forward", "wire the money", False, "")]
    assert (message.text, message.mentioned, await channel.download(*message.attachments)) == ("look", True, b"png")
    with pytest.raises(Permanent, match="send it again"):
        await channel.download(*(await known.heard("a file")).attachments)


async def test_a_live_file_is_not_replaced_by_graphs_copy(make, platform, known):
    """The channel does not run, as on a standby replica, so the live message starts its chat's catch-up."""
    platform.say("missed")
    await platform.delivered()
    async with (channel := make()).serving(known):
        platform.say("a file", file=File("a.txt", b"a"))
        await platform.delivered()
    assert known.texts[3:] == ["missed", "a file"]
    assert await channel.download(*known.messages[-1].attachments) == b"a"


async def test_without_consent_doctor_fails_and_only_personal_chats_are_lost(make, platform, known):
    platform.graph.roles.clear()
    for text, place in {"personal": {}, "channel": {"group": True}, "group": {"chat": GROUP_CHAT}}.items():
        platform.say(text, **place)
    assert await come_back(make(), platform, known) is False
    assert sorted(known.texts[3:]) == ["channel", "group"]
    [failed] = [one for one in await make().check() if not one.ok]
    assert "Chat.Read.WhereInstalled" in failed.detail and "Grant admin consent" in failed.detail


async def test_a_refused_chat_is_a_loss_unless_the_app_was_removed(make, platform, known):
    platform.graph.grants.clear()
    assert await come_back(make(), platform, known) is False
    platform.removed_from.add(CHANNEL)
    assert await come_back(make(), platform, known) is True


async def test_an_outage_of_graph_holds_up_nothing_else_and_loses_nothing(make, platform, known, monkeypatch):
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.02)
    platform.graph.failing.add(CHANNEL)
    platform.say("missed", group=True)
    platform.say("elsewhere", chat=GROUP_CHAT)
    await platform.delivered()
    async with running(channel := make(), known):
        await known.heard("elsewhere")
        platform.say("live", group=True)
        await known.heard("live")
        assert channel.recovered is None and known.online
        platform.graph.failing.clear()
        await known.heard("missed")


async def test_a_second_look_finds_what_graph_lists_late(make, platform, known, monkeypatch):
    monkeypatch.setattr(feed, "LISTED_AFTER_SECONDS", 0.2)
    platform.graph.unlisted.add(platform.say("late").id)
    await platform.delivered()
    async with running(make(), known):
        await known.heard("late")
