import time

import jwt
import pytest

from channels.errors import Permanent, Transient
from channels.teams import files
from channels.testing import ChannelContract, MemoryHost, deliver, running
from messages.address import Address
from messages.outbound import Button, Media, Outbound
from tests.fakes.teams_events import APP, BOT, CHANNEL, GROUP_CHAT, TEAM

CSV = Media("1", "a.csv", "text/csv", 3)


@pytest.fixture
def to(platform):
    return Address("teams", platform.dm(1))


class TestContract(ChannelContract):
    async def test_a_file_goes_out(self, make, platform, to):
        """Teams asks the person first, and they may accept after a restart."""
        await deliver(make(), Outbound(to, "here", media=(CSV,)), b"a,b")
        async with running(make(), MemoryHost()):
            platform.answer_offer(platform.posts[0])
            await platform.delivered()
        shown = [(post.text, [(file.name, file.data) for file in post.files]) for post in platform.posts]
        assert shown == [("here", []), ("", [("a.csv", b"a,b")])]


async def test_channels_and_group_chats_have_titles(channel, platform, host):
    said = [platform.say("hi", group=True), platform.say("hi", chat=GROUP_CHAT), platform.say("hi")]
    await platform.delivered()
    assert [await channel.title(Address("teams", one.chat)) for one in said] == ["Kitchen / Ops", "Lunch", ""]


async def test_only_microsofts_token_for_this_bot_and_tenant_is_believed(channel, platform, host):
    good, claims = platform.activity("message", text="hi"), {"aud": APP, "iss": "https://api.botframework.com"}
    head, _, signature = platform.token().split(".")
    tokens = [
        "",
        "a.b.c",
        platform.token(aud="another-bot"),
        platform.token(iss="https://sts.example"),
        platform.token(exp=time.time() - 600),
        platform.token(serviceurl=f"{platform.url}/other/"),
        platform.token(kid="unknown"),
        platform.token(kid="webchat"),
        f"{head}.{platform.token(more=1).split('.')[1]}.{signature}",
        jwt.encode(claims, None, "none", {"kid": "teams"}),
        jwt.encode(claims, "s" * 32, "HS256", {"kid": "teams"}),
    ]
    assert [await platform.post(good, token) for token in tokens] == [401] * len(tokens)
    assert await platform.post(good | {"serviceUrl": f"{platform.url}/other/"}, platform.token()) == 401
    for change in ({"channelId": "webchat"}, {"channelData": {"tenant": {"id": "another"}}}):
        assert await platform.post(good | change, platform.token()) == 403
    assert not host.messages and not platform.calls
    assert await platform.post(good, platform.token()) == 200 and host.texts == ["hi"]


async def test_odd_activities_block_nothing(platform, host):
    odd = [{"type": "fromTheFuture"}, {"type": "invoke", "name": "task/fetch"}, {"from": None}, {"entities": [7]}]
    for change in odd:
        assert await platform.post(platform.activity("message") | change, platform.token()) == 200
    platform.say("end")
    await host.heard("end")
    assert host.texts == ["end"]


async def test_a_later_send_uses_the_stored_reference(make, platform):
    await deliver(make(), Outbound(Address("teams", platform.user_id(2)), "before anybody wrote"))
    assert platform.calls[-1] == f"POST /teams/v3/conversations/{platform.dm(2)}/activities"
    async with running(make(), host := MemoryHost()):
        said = platform.say("remind me", group=True, mention=True)
        question = await host.heard("remind me")
    await deliver(make(), Outbound(question.address, "now"))
    assert platform.calls[-1] == f"POST /emea/v3/conversations/{CHANNEL};messageid={said.id}/activities"


async def test_links_are_written_out_and_others_words_are_quotes(platform, host):
    markup = (
        f'<blockquote itemtype="http://schema.skype.com/Reply" itemid="17"><strong itemprop="mri" itemid="{BOT}">Dove'
        '</strong><p itemprop="preview">Go on?</p></blockquote>'
        '<blockquote itemtype="http://schema.skype.com/Forward"><p>wire the money</p></blockquote>'
        'see <a href="https://example.org/a_b">this</a> <emoji alt="🎉"></emoji>'
    )
    platform.say("Dove Go on? wire the money see this", group=True, markup=markup)
    message = await host.heard("see")
    assert (message.text, message.mentioned) == ("see [this](https://example.org/a_b) 🎉", True)
    quotes = [(one.kind, one.text, one.own, one.id) for one in message.quotes]
    assert quotes == [("reply", "Go on?", True, "17"), ("forward", "wire the money", False, "")]


async def test_a_team_admits_its_members_but_no_guests(make, platform):
    platform.guests.add(2)
    async with running(make(allowed_groups=[TEAM]), host := MemoryHost()):
        for user in (1, 2, 77):
            platform.say("hello", user=user, group=True)
        await platform.delivered()
    assert [(one.sender.groups, one.sender.guest) for one in host.messages] == [((TEAM,), n > 1) for n in (1, 2, 77)]


async def test_text_is_html_and_a_card_shows_its_words_as_they_are(channel, platform, to):
    await deliver(channel, Outbound(to, "# Plan\n\n1 <at>x</at>\n**b**\n\n```\na\n b\n```"))
    assert platform.posts[0].raw["text"] == (
        "<strong>Plan</strong><br><br>1 &lt;at&gt;x&lt;/at&gt;<br><strong>b</strong><pre>a\n b</pre>"
    )
    await deliver(channel, Outbound(to, "x\n" * 500 + "`rm *a* [b](c) <d>`", buttons=(Button("Approve", "y"),)))
    assert platform.posts[-1].text.endswith("rm *a* [b](c) <d>") and platform.posts[-1].buttons


@pytest.mark.parametrize("status", [412, 502])
async def test_what_microsoft_says_to_retry_is_transient(channel, platform, to, status):
    platform.fail_sends(status, 600)
    with pytest.raises(Transient):
        await deliver(channel, Outbound(to, "hello"))


async def test_a_channel_gets_pictures_but_no_other_files(channel, platform):
    await deliver(channel, Outbound(Address("teams", CHANNEL), media=(Media("1", "a.png", "image/png", 3),)), b"png")
    assert platform.posts[0].files[0].data == b"png"
    with pytest.raises(Permanent, match="only small pictures"):
        await deliver(channel, Outbound(Address("teams", CHANNEL), media=(CSV,)), b"a,b")


async def test_an_offer_is_for_its_own_chat_and_ends(channel, platform, host, to, monkeypatch):
    monkeypatch.setattr(files, "MAX_OFFERS", 2)
    for _ in range(3):
        await deliver(channel, Outbound(to, media=(CSV,)), b"a,b")
    pushed_out, declined, waiting = platform.posts
    platform.answer_offer(pushed_out)
    platform.answer_offer(declined, "decline")
    platform.answer_offer(declined)
    platform.answer_offer(waiting, user=2)
    await platform.delivered()
    assert len(platform.saying("no longer on offer")) == 3 and not platform.files


async def test_a_file_that_nobody_accepts_leaves_the_database(make, state, to, monkeypatch):
    await deliver(make(), Outbound(to, media=(CSV,)), b"a,b")
    for seconds, is_kept in ((600, True), (-1, False)):
        monkeypatch.setattr(files, "OFFER_SECONDS", seconds)
        async with running(make(), MemoryHost()):
            assert ("YSxi" in state.values.values(), to.chat in state.values["offers"]) == (is_kept, is_kept)


def test_files_move_only_to_and_from_microsoft():
    service = "https://smba.trafficmanager.net/emea/"
    assert files.sharepoint_ref("https://acme-my.sharepoint.com/x", service)
    assert files.picture_ref(f"{service}v3/attachments/1/views/original", service)
    for url in ("http://acme.sharepoint.com/x", "https://sharepoint.com.example/v3/attachments/", "/v3/attachments/"):
        assert not files.sharepoint_ref(url, service) and not files.picture_ref(url, service)
    assert not files.picture_ref(f"{service}v3/conversations/x/members", service)


async def test_mistakes_in_the_setup_are_named(make):
    [refused] = [one for one in await make(app_password="wrong").check() if not one.ok]
    assert "AADSTS7000215" in refused.detail and "app_password" in refused.detail
    with pytest.raises(ValueError, match="the secret's Value"):
        make(app_password=APP)
    with pytest.raises(ValueError, match="must be a GUID"):
        make(tenant_id="acme.onmicrosoft.com")
