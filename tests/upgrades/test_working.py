"""A gateway that starts on a release's data goes on where the release was killed, and uses all that it stored."""

import json

import httpx2
import pytest

from agent.connections.remote import sign_in
from agent.settings.connections import ServerSettings
from tests.fakes import Post
from tests.fakes.mcp_http import RemoteToolbox
from tests.upgrades.released import FORMATS, Released
from tests.upgrades.scenario import IN_GROUP, Helpers, Talk, fill_shared_folder, post_event, settings

pytestmark = pytest.mark.parametrize("version", FORMATS)


@pytest.fixture
def talk(model):
    return Talk(model)


@pytest.fixture
async def bot(make, talk, telegram, slack, discord, pushover, receiver):
    """With the release's config, and not yet started."""
    async with Helpers() as helpers, RemoteToolbox() as toolbox:
        bot = make(telegram, slack, discord, **settings(pushover, receiver, helpers, toolbox))
        fill_shared_folder(bot)
        yield bot
        await bot.stop(patience=0)


@pytest.fixture
def left(bot, pushover, receiver):
    def on(version, database):
        """What a release left, with its posts and pushes still on the platforms."""
        released = Released(version, database)
        released.dump = released.dump.replace(released.kept["urls"]["Receiver"], receiver.url)
        for platform in bot.platforms:
            platform.posts += [Post(**post) for post in released.posts[platform.name]]
        pushover.receipts += released.kept["receipts"]
        return released

    return on


@pytest.fixture
async def released(bot, left, version):
    url = bot.settings.get("storage", {}).get("url")
    (released := left(version, "postgres" if url else "sqlite")).place(bot.home / "data", url)
    await bot.start()
    return released


async def test_work_under_way_is_finished_once(released, bot, talk, telegram, slack, discord, pushover, receiver):
    questions = {one: one.saying("Ship")[0] for one in bot.platforms}
    telegram.press(telegram.saying("asks to use")[0], "Approve")
    telegram.press(questions[telegram], "Approve")
    slack.press(questions[slack], "Deny")
    discord.say("yes", **IN_GROUP)
    await post_event(bot, "alerts", message="Disk emptied", host="db1", over=True)
    await post_event(bot, "alerts", message="Disk full", host="db1")  # a repeat of what the release took
    expected = {
        telegram: ["You are in", "deploy telegram", "with delegate", "speech", "queued", "refused", "Sent while down"],
        slack: ["deploy slack", "Stand-up time", "the news", "pears", "plums", "figs", "Disk emptied"],
        discord: ["deploy discord", "Stretch", "slow count", "slow story", "Build 2"],
    }
    for platform, texts in expected.items():
        for text in texts:
            await platform.reply(text)
    await bot.settled()

    for platform, texts in expected.items():
        assert [text for text in texts if len(platform.saying(text)) != 1] == []
        assert platform.saying("Ship") == [questions[platform]] and not questions[platform].buttons
    assert not slack.saying("On hold") and not slack.saying("Disk full") and not discord.saying("Half an answer")
    assert [file.data for post in telegram.posts for file in post.files] == [b"All is well."]
    assert sorted(one["message"] for one in pushover.messages if "Ship" in one["message"]) == [
        "Ship discord",
        "Ship telegram",
    ]
    assert pushover.cancelled == released.kept["receipts"]
    assert {json.loads(body)["reply"] for _, body in receiver.received} == {
        "Done with callback.",
        "Done with slow ticket.",
    }
    assert "Goats too" in talk.request("slow count").asked and "figs" in talk.request("slow step").asked
    assert "Done with slow help." in talk.request("delegate").results[0]
    stored, cut_off = talk.request("speech").results
    assert "unknown" in cut_off and "unknown" not in stored
    unsent = {one["to"][-1]: one["state"] for one in await bot.listed("/api/outbox")}
    assert unsent == {"6": "failed", "7": "uncertain"}
    assert ["possible repeat" in post.text for post in telegram.saying("unanswered")] == [True]


async def check_what_was_stored(bot, talk, telegram, slack, discord):
    for platform in bot.platforms:
        direct = await talk.turn(platform, "direct")
        assert "Çay ☕, 100% 'hot' \\\\o/" in direct.everything and f"with {platform.name} chat." in direct.everything
        assert direct.body["model"] == ("large" if platform is slack else "scripted")
        thread = await talk.turn(platform, "thread again", user=3, thread=7, **IN_GROUP)
        assert f"Done with {platform.name} thread." in thread.everything
    pictured = await talk.turn(telegram, "again", user=3)
    assert "data:image/" in pictured.everything and "Done with before new." not in pictured.everything
    summarised = (await talk.turn(slack, "long again", user=3)).everything
    assert "marmalade" in summarised and "Stir the soup" in summarised
    await bot.http("POST", "/api/messages", json={"text": "[web again]", "conversation": "desk"})
    assert "Done with web chat." in talk.request("web again").everything
    await talk.turn(telegram, "paired", user=77)

    wanted = {
        "bicycle": "green bicycle", "velocipede": "green bicycle", "bee": "We keep bees", "apiary": "We keep bees",
        "pony": "lease.txt, Page 2", "horses": "No ponies", "leave": "25 days", "refunds": "five days",
    }  # fmt: skip
    searches = [("memory_search", {"query": query}) for query in wanted]
    skills = [("skill_read", {"name": name}) for name in ("jam", "soup")]
    linked = await talk.turn(slack, "linked", *searches, *skills, user=2)
    *found, jam, soup = linked.results
    assert [query for query, result in zip(wanted, found, strict=True) if wanted[query] not in result] == []
    assert "Stir the jam" in jam and "Stir" not in soup
    assert "green bicycle" in linked.body["messages"][0]["content"] and "Asia/Tokyo" in linked.asked


async def test_what_was_stored_is_used(released, bot, talk, telegram, slack, discord):
    await check_what_was_stored(bot, talk, telegram, slack, discord)
    url = released.kept["urls"]["RemoteToolbox"] + "/mcp"  # a sign-in is bound to its server's address
    nowhere = httpx2.MockTransport(lambda request: httpx2.Response(200, text=request.headers["Authorization"]))
    async with httpx2.AsyncClient(auth=sign_in(ServerSettings(url=url), bot.db), transport=nowhere) as client:
        assert (await client.post(url)).text == "Bearer simulated-access-token"


async def test_a_backup_is_restored(bot, left, version, talk, telegram, slack, discord, tmp_path):
    left(version, "sqlite").back_up(archive := tmp_path / "backup.zip")
    code, said = await bot.cli("restore", archive)
    assert code == 0, said
    await check_what_was_stored(await bot.start(), talk, telegram, slack, discord)
    await telegram.reply("Done with refused.")
