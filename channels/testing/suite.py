"""The behaviour that the gateway counts on, as a pytest suite for any chat channel."""

import contextlib
import re
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pytest
import pytest_asyncio

from channels.contract import (
    Channel,
    Checks,
    Downloads,
    Drafts,
    FindsSent,
    KeepsState,
    KnowsAccount,
    LooksUp,
    OpensDirect,
    Reacts,
)
from channels.errors import Permanent, RetryAfter, Transient, Uncertain
from channels.testing.host import MemoryHost, MemoryState, deliver, eventually, parts, running
from messages.address import Address
from messages.outbound import Button, Media, Outbound


class Platform(Protocol):
    """A stand-in for the service. People are small integers.

    The tests that need one of these are skipped without it: `redeliver(said)`, `press(post, label, user=)`,
    `fail_sends(status, seconds)`, `drop_connection()`,
    `edit(said, text)`, `delete(said)`, `reactions` (a list of message ids with their emoji),
    `add_person(user, name)` (to its directory) and `mentioned(post)` (the ids that it pings).
    """

    name: str

    @property
    def posts(self) -> Sequence[Any]:
        """The bot's messages as a reader sees them now, each with `id`, `chat`, `text` and, if it has any, `files`."""

    def config(self) -> dict[str, Any]: ...

    def user_id(self, user: int) -> str: ...

    def dm(self, user: int) -> str: ...

    def say(self, text: str, *, user: int = 1, **more: Any) -> Any:
        """A direct message, unless `group=True`. Also `mention=True`, `bot=True` and `file=File(…)`."""


@dataclass
class File:
    name: str
    data: bytes
    mime: str = "text/plain"
    voice: bool = False


def _require(thing: object, ability: type | str) -> Any:
    if not (hasattr(thing, ability) if isinstance(ability, str) else isinstance(thing, ability)):
        pytest.skip(f"{type(thing).__name__} has no {getattr(ability, '__name__', ability)}")
    return thing


@pytest.mark.asyncio
class ChannelContract:
    has_groups = True

    @pytest_asyncio.fixture
    async def channel(self, channel_type: type[Channel], platform: Platform) -> AsyncIterator[Channel]:
        async with contextlib.AsyncExitStack() as stack:
            channel = channel_type(
                channel_type.Settings.model_validate(platform.config() | {"channel_name": platform.name})
            )
            if isinstance(channel, KeepsState):
                channel.use_state(MemoryState())
            stack.push_async_callback(channel.close)
            yield channel

    @pytest_asyncio.fixture
    async def host(self, channel: Channel) -> AsyncIterator[MemoryHost]:
        async with running(channel, host := MemoryHost()):
            yield host

    @pytest.fixture
    def to(self, platform: Platform) -> Address:
        return Address(platform.name, platform.dm(1))

    async def test_a_direct_message_is_answered_in_its_chat(
        self, channel: Channel, platform: Platform, host: MemoryHost
    ) -> None:
        platform.say("a < b & ü 🎉", user=2)
        message = await host.heard("a <")
        assert (message.text, message.person) == ("a < b & ü 🎉", f"{platform.name}:{platform.user_id(2)}")
        assert message.direct and not message.sender.bot and abs(message.sent_at - time.time()) < 120
        assert message.address.well_formed
        ids = await deliver(channel, Outbound(message.address, "hello"))
        assert [(post.id, post.chat, post.text) for post in platform.posts] == [(*ids, platform.dm(2), "hello")]
        platform.say("again", user=2)
        await host.heard("again")
        assert len([one for one in host.messages if not one.sender.bot]) == 2  # it does not hear itself as a person

    async def test_group_messages_carry_honest_flags(self, platform: Platform, host: MemoryHost) -> None:
        if not self.has_groups:
            pytest.skip("the platform has no groups")
        platform.say("chatter", group=True)
        platform.say("beep", user=2, group=True, mention=True, bot=True)
        platform.say("question", group=True, mention=True)
        question, chatter = await host.heard("question"), await host.heard("chatter")
        assert (question.text, question.mentioned, question.direct) == ("question", True, False)
        assert not chatter.mentioned and all(one.sender.bot for one in host.messages if one.text == "beep")

    async def test_what_people_say_to_each_other_is_handed_over(self, platform: Platform, host: MemoryHost) -> None:
        if not self.has_groups:
            pytest.skip("the platform has no groups")
        platform.say("we ship on Thursday", user=2, group=True)
        platform.say("question", group=True, mention=True)
        remark, question = await host.heard("Thursday"), await host.heard("question")
        assert (remark.address.room, remark.threaded) == (question.address.room, question.threaded)
        assert remark.sender.id == platform.user_id(2) and remark.sent_at <= question.sent_at

    async def test_an_edit_comes_as_its_message_with_new_words(self, platform: Platform, host: MemoryHost) -> None:
        edit = _require(platform, "edit").edit
        said = platform.say("at six")
        first = await host.heard("at six")
        edit(said, "at seven")
        [edited] = await eventually(lambda: host.edits)
        assert (edited.id, edited.address, edited.person) == (first.id, first.address, first.person)
        assert edited.text == "at seven" and edited.edited_at >= int(first.sent_at) and not first.edited_at

    async def test_an_edit_during_downtime_is_not_lost(self, channel: Channel, platform: Platform) -> None:
        edit = _require(platform, "edit").edit
        async with running(channel, host := MemoryHost()):
            said = platform.say("at six")
            await host.heard("at six")
        edit(said, "at seven")
        async with running(channel, host):
            assert (await eventually(lambda: host.edits))[0].text == "at seven"

    async def test_a_deletion_names_its_message(self, platform: Platform, host: MemoryHost) -> None:
        delete = _require(platform, "delete").delete
        said = platform.say("oops")
        message = await host.heard("oops")
        delete(said)
        assert await eventually(lambda: host.deletions) == [(message.address.chat, message.id)]

    async def test_order_is_kept(self, platform: Platform, host: MemoryHost) -> None:
        for text in (texts := [f"m{n}" for n in range(20)]):
            platform.say(text)
        await eventually(lambda: len(host.messages) >= len(texts))
        assert host.texts == texts

    async def test_a_redelivery_keeps_its_id(self, platform: Platform, host: MemoryHost) -> None:
        _require(platform, "redeliver").redeliver(platform.say("once"))
        platform.say("end")
        await host.heard("end")
        assert host.texts == ["once", "end"]

    async def test_what_could_not_be_stored_comes_again_in_order(self, platform: Platform, host: MemoryHost) -> None:
        platform.say("first")
        await host.heard("first")
        host.failures = 1
        platform.say("second")
        platform.say("third")
        await eventually(lambda: len(host.messages) >= 3)
        assert host.texts == ["first", "second", "third"]

    async def test_what_was_said_during_downtime_comes_first(self, channel: Channel, platform: Platform) -> None:
        async with running(channel, host := MemoryHost()):
            platform.say("before")
            await host.heard("before")
        platform.say("during")
        async with running(channel, host):
            platform.say("after")
            await host.heard("after")
        assert host.texts == ["before", "during", "after"]

    async def test_a_dropped_connection_returns(self, platform: Platform, host: MemoryHost) -> None:
        await _require(platform, "drop_connection").drop_connection()
        platform.say("back")
        await host.heard("back")
        await eventually(lambda: host.online)

    async def test_long_text_arrives_whole(self, channel: Channel, platform: Platform, to: Address) -> None:
        words = [f"word{n:04d}" for n in range(1500)]
        await deliver(channel, Outbound(to, "**" + " 🚀<& ".join(words)))
        assert re.findall(r"word\d{4}", " ".join(post.text for post in platform.posts)) == words

    async def test_the_first_part_replies_and_the_last_has_the_buttons(self, channel: Channel, to: Address) -> None:
        buttons = (Button("Approve", "yes"),) if channel.capabilities.buttons else ()
        split = channel.split(Outbound(to, "word " * 5000, buttons=buttons, reply_to="7", replaces="8"))
        assert [(one.reply_to, one.replaces) for one in split] == [("7", "8")] + [("", "")] * (len(split) - 1)
        assert [one.buttons for one in split] == [()] * (len(split) - 1) + [buttons]

    async def test_failures_are_named(self, channel: Channel, platform: Platform, to: Address) -> None:
        _require(platform, "fail_sends").fail_sends(503, 600)
        with pytest.raises((Transient, Uncertain)):
            await deliver(channel, Outbound(to, "hello"))
        _require(platform, "fail_sends").fail_sends(429, 600)
        with pytest.raises(RetryAfter) as raised:
            await deliver(channel, Outbound(to, "hello"))
        assert raised.value.seconds > 400 and not platform.posts

    async def test_a_press_comes_back(
        self, channel: Channel, platform: Platform, host: MemoryHost, to: Address
    ) -> None:
        if not channel.capabilities.buttons:
            pytest.skip("the channel has no buttons")
        await deliver(channel, Outbound(to, "Go on?", buttons=(Button("Approve", "y" * 64), Button("Deny", "no"))))
        _require(platform, "press").press(platform.posts[0], "Approve", user=1)
        [press] = await eventually(lambda: host.presses)
        assert (press.value, press.sender.id, press.address) == ("y" * 64, platform.user_id(1), to)

    async def test_a_file_goes_out(self, channel: Channel, platform: Platform, to: Address) -> None:
        if not channel.capabilities.upload_bytes:
            pytest.skip("the channel takes no files")
        await deliver(channel, Outbound(to, "here", media=(Media("1", "a.csv", "text/csv", 3),)), b"a,b")
        assert [(file.name, file.data) for post in platform.posts for file in post.files] == [("a.csv", b"a,b")]
        assert "here" in [post.text for post in platform.posts]

    async def test_a_file_comes_in(self, channel: Channel, platform: Platform, host: MemoryHost) -> None:
        downloads = _require(channel, Downloads)
        platform.say("look", file=File("ნოტი.txt", b"content"))
        [attachment] = (await host.heard("look")).attachments
        assert (attachment.name, await downloads.download(attachment)) == ("ნოტი.txt", b"content")

    async def test_drafts_end_as_one_message_or_none(
        self, channel: Channel, platform: Platform, host: MemoryHost
    ) -> None:
        drafts = _require(channel, Drafts)
        platform.say("story", **({"group": True, "mention": True} if self.has_groups else {}))
        question = await host.heard("story")
        shown = await drafts.draft(question, "Once **upon", "")
        shown = await drafts.draft(question, "Once upon a time " * 2000, shown)
        await deliver(channel, Outbound(question.address, "The end", replaces=shown))
        if shown := await drafts.draft(question, "Never mind", ""):
            await drafts.discard(question.address, shown)
        assert [post.text for post in platform.posts] == ["The end"]

    async def test_a_doubtful_send_is_never_repeated(self, channel: Channel, platform: Platform, to: Address) -> None:
        finds, since = _require(channel, FindsSent), time.time()
        [sent], [unsent] = parts(channel, Outbound(to, "one")), parts(channel, Outbound(to, "two"))
        message_id = await channel.send(sent)
        assert await finds.find(unsent, since) is None
        assert (await finds.find(sent, since) or await channel.send(sent)) == message_id
        assert len(platform.posts) == 1

    async def test_a_reaction_is_shown_once_and_an_unknown_one_is_refused(
        self, channel: Channel, platform: Platform, host: MemoryHost
    ) -> None:
        reacts, service = _require(channel, Reacts), _require(platform, "reactions")
        platform.say("done")
        message = await host.heard("done")
        await reacts.react(message, "👍")
        await reacts.react(message, "👍")
        with pytest.raises(Permanent, match="👍"):
            await reacts.react(message, ":no_such_emoji:")
        assert service.reactions == [(message.id, "👍")]

    async def test_a_mention_pings_that_person_alone(self, channel: Channel, platform: Platform, to: Address) -> None:
        mentioned, named, other = _require(platform, "mentioned").mentioned, platform.user_id(2), platform.user_id(3)
        harmless = f"`[Cy]({platform.name}:{other})` [Cy](elsewhere:{other}) [all]({platform.name}:everyone) @everyone"
        await deliver(channel, Outbound(to, f"**Hi [Ben]({platform.name}:{named})** {harmless}"))
        await deliver(channel, Outbound(to, " ".join(f"[P]({platform.name}:{platform.user_id(n)})" for n in range(40))))
        assert mentioned(platform.posts[0]) == [named] and len(mentioned(platform.posts[1])) == 10

    async def test_people_are_found_by_name(self, channel: Channel, platform: Platform, host: MemoryHost) -> None:
        looks_up = _require(channel, LooksUp)
        for user, name in enumerate(("Zoë Kim", "Zoë Park", "Zoltan"), 2):
            _require(platform, "add_person").add_person(user, name)
        platform.say("who", **({"group": True, "mention": True} if self.has_groups else {}))
        asker = await host.heard("who")
        for name, users in {"zoë": [2, 3], "@Zoë Park": [3], "Zo": [], "#Zoltan": []}.items():
            found = await looks_up.look_up(name, asker)
            assert [one.address for one in found] == [Address(platform.name, platform.user_id(n)) for n in users]

    async def test_a_direct_chat_is_opened(self, channel: Channel, platform: Platform) -> None:
        assert await _require(channel, OpensDirect).direct(platform.user_id(3)) == Address(
            platform.name, platform.dm(3)
        )

    async def test_the_account_is_known_without_running_and_stays_the_same(self, channel: Channel) -> None:
        account = await _require(channel, KnowsAccount).account()
        async with running(channel, MemoryHost()):
            assert account and await _require(channel, KnowsAccount).account() == account

    async def test_a_sound_setup_passes_its_check(self, channel: Channel, platform: Platform) -> None:
        findings = await _require(channel, Checks).check()
        assert findings and not [finding for finding in findings if not finding.ok] and not platform.posts
