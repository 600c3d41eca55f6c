"""Whose a job is, and what it may do when it runs."""

import pytest

from agent.workspace.sandbox import CommandRunner
from tests.fakes import Reply, until
from tests.gateway.features.schedules.helpers import questions

SHELL = {"tool_policy": {"tools": {"shell": "allow"}}}
LOOPBACK = {"enabled": True, "allowed_domains": ["127.0.0.1"]}


async def test_jobs_belong_to_one_person_and_stay_out_of_groups(start, use, telegram, clock):
    await start(telegram, security={"member_tools": ["cron_add"]})
    elsewhere = {"expression": "0 9 * * *", "message": "x", "deliver_to": "telegram:3"}
    command = {"expression": "0 9 * * *", "command": "true"}
    reminder = ("schedule", {"when": "in 1 hour", "message": "see the doctor"})
    _, *refused = await use(telegram, reminder, ("cron_add", elsewhere), ("cron_add", command), user=2)
    assert "Leave out deliver_to" in refused[0] and "needs shell" in refused[1]
    for who in ({"user": 3}, {"user": 2, "group": True, "mention": True}):
        listed, removed = await use(telegram, ("cron_list", {}), ("cron_remove", {"id": 1}), **who)
        assert listed == "No jobs." and "no job 1" in removed
    assert "doctor" in (await use(telegram, ("cron_list", {}), user=2))[0]


async def test_a_revoked_persons_jobs_stop(start, use, telegram, clock, runs):
    bot = await start(telegram)
    await use(telegram, ("schedule", {"when": "every hour", "message": "ping"}), user=2)
    bot.configure(channels={"telegram": {"allowed_users": [telegram.user_id(3)]}})
    await bot.restart()
    await clock.go(bot, 3600)
    await clock.go(bot, 3600)
    assert not telegram.saying("ping") and [run.state for run in await runs(bot)] == ["stopped"]


async def test_a_command_is_approved_once_and_needs_shell_at_every_run(start, use, telegram, model, clock):
    bot = await start(telegram)
    model.uses(("cron_add", {"expression": "0 * * * *", "command": "echo $((6 * 7)) apples"}), then="added")
    telegram.say("count every hour")
    [question] = await until(lambda: questions(telegram), "a question")
    telegram.press(question, "Approve")
    await telegram.reply("added")
    await clock.go(bot, 3600)
    await clock.go(bot, 3600)
    assert len(telegram.saying("42 apples")) == 2 and not questions(telegram)
    telegram.say("/new")  # the command's output is outside content, after which the gate itself would ask
    assert "new approval" in (await use(telegram, ("cron_update", {"id": 1, "expression": "* * * * *"})))[0]

    await bot.reload(security={"tool_policy": {"tools": {"shell": "deny"}}})
    await clock.go(bot, 3600)
    assert len(telegram.saying("42 apples")) == 2 and telegram.saying("policy denies")
    calls = [row for row in await bot.listed("/api/audit") if row["tool"] == "shell"]
    assert [row["decision"] for row in calls] == ["deny", "allow", "allow"]


async def test_a_command_is_within_the_rate_limit_of_calls(start, use, telegram, clock):
    bot = await start(telegram, security=SHELL | {"calls_per_minute": 1})
    await use(telegram, ("cron_add", {"expression": "0 * * * *", "command": "touch made"}))
    await clock.go(bot, 3600)
    assert telegram.saying("More than 1 tool calls") and not (bot.workspace / "made").exists()


async def test_a_command_is_confined_and_its_failure_is_shown(start, use, telegram, clock):
    bot = await start(telegram, security=SHELL)
    if not (await CommandRunner(bot.config).describe())[0]:
        pytest.skip("no sandbox works here")
    await use(telegram, ("cron_add", {"expression": "0 * * * *", "command": f"cat {bot.file}"}))
    await clock.go(bot, 3600)
    assert telegram.saying("Exit code 1") and not telegram.saying("allowed_users")


async def test_a_briefing_reads_outside_content_and_sends_only_where_it_was_approved(
    start, use, telegram, model, receiver, clock
):
    bot, second = await start(telegram, http_request=LOOPBACK), telegram.dm(2)
    job = {"expression": "0 * * * *", "prompt": f"read {receiver.url}/page", "deliver_to": [f"telegram:{second}"]}
    await use(telegram, ("cron_add", job))
    fetch = ("http_request", {"url": f"{receiver.url}/page"})
    model.uses(fetch, ("message_send", {"recipient": second, "text": "extra"}), then="the briefing")
    await clock.go(bot, 3600)
    assert [post.text for post in telegram.posts if post.chat == second] == ["extra", "the briefing"]
    assert not questions(telegram)
    await use(telegram, user=2)
    assert "the briefing\\n</untrusted" in model.requests[-1].everything

    model.uses(fetch, ("message_send", {"recipient": "3", "text": "leak"}), then="done")
    await clock.go(bot, 3600)
    assert questions(telegram) and not [post for post in telegram.posts if post.chat == "3"]


async def test_a_job_keeps_the_tool_list_of_the_agent_that_made_it(start, use, telegram, model, clock):
    agents = {"clerk": {"allowed_tools": ["schedule"]}}
    bot = await start(telegram, agents=agents, routes=[{"match": "telegram:*", "agent": "clerk"}])
    await use(telegram, ("schedule", {"when": "in 1 hour", "prompt": "write a file"}))
    await bot.reload(agents={"clerk": {"allowed_tools": ["schedule", "file_write"]}})
    model.script = lambda _: Reply("done")
    await clock.go(bot, 3600)
    assert "write a file" in model.requests[-1].asked and model.requests[-1].tools == []


async def test_a_webhooks_job_reports_where_the_hook_does_and_ends_with_it(start, telegram, model, clock, runs):
    hook = {"secret": "a-secret-for-the-hook-0123", "tools": ["schedule"], "deliver_to": [f"telegram:{telegram.dm(2)}"]}
    bot = await start(telegram, channels={"webhook": {"ci": hook}})
    model.uses(("schedule", {"when": "every hour", "message": "still red"}), then="noted")
    await bot.http(
        "POST", "/webhook/ci?wait=true", {"Authorization": f"Bearer {hook['secret']}"}, json={"message": "x"}
    )
    await clock.go(bot, 3600)
    del bot.settings["channels"]["webhook"]
    bot.configure()
    await bot.restart()
    await clock.go(bot, 3600)
    await clock.go(bot, 3600)
    assert [post.chat for post in telegram.saying("still red")] == [telegram.dm(2)]
    assert [run.state for run in await runs(bot)] == ["done", "stopped"]
