"""Public keys, flags and tool arguments, each shown to have its effect in a running gateway."""

import time

import aiohttp
import pytest

from tests.fakes import Reply, Upload, marker, until
from tests.fakes.discord_events import STAFF_ROLE
from tests.gateway.bot import AUTH


async def test_without_mention_only_chatter_is_answered(start, chat):
    await start(chat, channels={chat.name: {"mention_only": False}})
    chat.say(word := marker(), user=2, group=True)
    await chat.reply(word)


async def test_a_slack_user_group_admits_its_members_alone(start, slack):
    slack.groups["S0STAFF"] = [slack.user_id(77)]
    await start(slack, channels={"slack": {"allowed_groups": ["S0STAFF"]}})
    slack.say(word := marker(), user=77)
    slack.say(marker(), user=78)
    await slack.reply(word)
    assert (await slack.reply("pairing code")).chat == slack.dm(78)


async def test_a_discord_role_admits_its_holders_alone(start, discord, model):
    bot = await start(discord, channels={"discord": {"allowed_groups": [STAFF_ROLE]}})
    for user, roles in ((78, []), (77, [STAFF_ROLE])):
        discord.say(
            word := marker(), user=user, group=True, mention=True, member=discord._member(user) | {"roles": roles}
        )
    await discord.reply(word)
    await bot.settled()
    assert len(model.requests) == 1


async def test_max_age_hours_says_when_a_message_is_old(start, telegram, model):
    model.uses(("memory_store", {"key": "tea", "content": "green"}), then="stored")
    await start(telegram, agent={"max_age_hours": 1})
    telegram.say("remember", date=int(time.time()) - 2 * 3600)
    assert (await telegram.reply("Allow memory_store")).buttons


async def test_an_upload_past_the_quota_gets_a_notice(start, telegram, model):
    await start(telegram, storage={"quota_mb": 0.001})
    telegram.say("", file=Upload("a.txt", b"word " * 1000, "text/plain"))
    await telegram.reply(" MB")
    assert not model.requests


@pytest.mark.parametrize("enabled", [False, True])
async def test_acl_enabled_takes_memory_recall_away(start, use, telegram, enabled):
    await start(telegram, memory={"acl_enabled": enabled})
    facts = [("memory_store", {"key": key, "content": "likes oolong"}) for key in ("ada", "bob")]
    *_, recalled = await use(telegram, *facts, ("memory_recall", {"query": "oolong", "limit": 1}))
    assert recalled.count("likes oolong") == (0 if enabled else 1)


async def test_document_list_narrows_by_type(start, use, telegram):
    await start(telegram)
    names = {"spreadsheet": "sums.xlsx", "presentation": "talk.pptx", "document": "note.docx", "text": "log.txt"}
    await use(telegram, *(("file_create", {"filename": name, "content": "a,b\n1,2"}) for name in names.values()))
    listings = await use(telegram, *(("document_list", {"type": kind}) for kind in names))
    assert [[name for name in names.values() if name in one] for one in listings] == [[one] for one in names.values()]


async def test_pushover_passes_each_argument_on(start, use, telegram, pushover):
    await start(telegram, pushover=pushover.config())
    push = {"message": "fire", "title": "db1", "priority": 2, "sound": "siren", "url": "https://example.com/a"}
    await use(telegram, ("pushover", push))
    [sent] = await until(lambda: pushover.messages, "the push")
    assert {name: str(sent[name]) for name in push} == push | {"priority": "2"} and sent["retry"] and sent["expire"]


async def test_message_send_takes_a_workspace_file_and_speaks(start, use, telegram, googlespeech):
    bot = await start(telegram, tts=googlespeech.config())
    (bot.workspace / "plan.txt").write_text("dig")
    to_another = {"channel": "telegram", "recipient": telegram.dm(2), "media_path": "plan.txt"}
    await use(telegram, ("message_send", to_another), ("message_send", {"text": "Hello", "voice": True}), timeout=60)
    await bot.settled()
    files = {post.chat: post.files[0] for post in telegram.posts if post.files}
    assert files[telegram.dm(2)].data == b"dig" and files[telegram.dm(1)].voice


async def test_send_speaks_with_voice(start, telegram, googlespeech):
    bot = await start(telegram, tts=googlespeech.config())
    assert await bot.cli("send", f"telegram:{telegram.dm(2)}", "Hello", "--voice") == (0, "Queued.\n")
    [post] = await until(lambda: telegram.posts, "the voice note")
    assert post.files[0].voice


async def test_cron_updates_pauses_lists_and_removes(start, use, telegram):
    bot = await start(telegram)
    *_, listed = await use(
        telegram,
        ("cron_add", {"expression": "0 9 1 1 *", "message": "first", "description": "new year"}),
        ("cron", {"action": "update", "id": 1, "message": "second"}),
        ("cron", {"action": "pause", "id": 1}),
        ("cron", {"action": "list"}),
    )
    [job] = (await bot.http("GET", "/api/jobs"))[1]["items"]
    assert (job["state"], job["tasks"][0]["text"]) == ("paused", "second") and "new year" in listed
    await use(telegram, ("cron", {"action": "remove", "id": 1}))
    assert (await bot.http("GET", "/api/jobs"))[1]["items"] == []


async def test_a_named_sub_agent_is_inspected_and_its_history_read(start, use, telegram, model):
    def script(request):
        if "You count." in request.everything:
            return Reply("17 sheep")
        return Reply("begun") if request.results else Reply(calls=[("sessions_spawn", {"task": "go", "agent": "shep"})])

    model.script = script
    bot = await start(telegram, agents={"shep": {"system_prompt": "You count."}})
    telegram.say("count")
    await telegram.reply("17 sheep")
    await bot.settled()
    reads = ("subagents", {"action": "inspect", "id": 1}), ("sessions_spawn", {"action": "history", "id": 1})
    assert ["17 sheep" in result for result in await use(telegram, *reads)] == [True, True]


async def test_proxy_config_gives_back_what_was_set(start, use, telegram, receiver):
    await start(telegram, security={"tool_policy": {"groups": {"admin": "allow"}}})
    await use(telegram, ("proxy_config", {"action": "set", "url": receiver.url, "no_proxy": "intranet.example"}))
    [shown] = await use(telegram, ("proxy_config", {"action": "get"}))
    assert receiver.url in shown and "intranet.example" in shown


async def test_a_full_destination_answers_429_with_retry_after(start, telegram):
    bot = await start(telegram, gateway={"max_backlog": 1})
    telegram.fail_sends(502, 600)
    message = {"to": f"telegram:{telegram.dm(2)}", "text": "hi"}
    async with aiohttp.ClientSession(bot.url, headers=AUTH) as session:
        answers = [await session.post("/api/send", json=message | {"priority": priority}) for priority in (0, 0, 1)]
    assert [answer.status for answer in answers] == [202, 429, 202] and int(answers[1].headers["Retry-After"]) > 0
    telegram.fail_sends(502, 0)
