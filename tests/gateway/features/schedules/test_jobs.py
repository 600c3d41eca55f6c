"""When a job runs, and what it posts."""

import json
import os
import subprocess
import sys
from datetime import date

import pytest

from gateway.features.schedules import jobs as rules
from gateway.features.schedules import scheduler
from messages.address import Address
from tests.fakes import Reply, marker, until


async def test_a_members_reminder_arrives_once_where_it_was_made_with_no_model(start, use, chat, model, clock):
    bot = await start(chat)
    call = ("schedule", {"when": "in 20 minutes", "message": f"**{(word := marker())}**"})
    [said] = await use(chat, call, user=2, group=True, thread=7, mention=True)
    answer, calls = chat.posts[-1], len(model.requests)
    await clock.go(bot, 1199)
    assert "2031-03-05 12:20 UTC" in said and not chat.saying(word)
    await clock.go(bot, 1)
    await clock.go(bot, 86400)
    [post] = chat.saying(word)
    assert (post.chat, post.thread, len(model.requests)) == (answer.chat, answer.thread, calls)
    assert "Late" not in post.text


async def test_the_scheduler_wakes_by_itself(start, use, telegram):
    await start(telegram)
    await use(telegram, ("schedule", {"when": "in 1 second", "message": (word := marker())}))
    await telegram.reply(word)


async def test_a_job_runs_in_the_configs_zone_or_the_persons_own(start, use, telegram, clock):
    bot = await start(telegram, agent={"timezone": "Asia/Tokyo"})
    _, listed = await use(telegram, ("cron_add", {"expression": "0 9 * * *", "message": "ohayo"}), ("cron_list", {}))
    assert "2031-03-06 09:00 Asia/Tokyo" in listed
    telegram.say("/timezone istanbul", user=2)
    await telegram.reply("/Istanbul")
    await use(telegram, ("schedule", {"when": "tomorrow 9:00", "message": "gunaydin"}), user=2)
    await clock.go(bot, "2031-03-06 00:00Z")
    assert telegram.saying("ohayo") and not telegram.saying("gunaydin")
    await clock.go(bot, "2031-03-06 06:00Z")
    assert telegram.saying("gunaydin")


async def test_a_new_time_zone_moves_times_of_day_and_names_what_stays(start, use, telegram):
    await start(telegram)
    year = date.today().year + 2
    whens = (
        "every day at 9:00",
        f"{year}-03-04 17:30",
        "in 2 hours",
        f"{year}-03-04T12:00Z",
        "every day at 9 Asia/Tokyo",
    )
    await use(telegram, *(("schedule", {"when": when, "message": "pills"}) for when in whens), user=2)
    await use(telegram, ("schedule", {"when": "every day at 9:00", "message": "not theirs"}))
    telegram.say("/timezone GMT+3", user=2)
    answer = (await telegram.reply("UTC+3")).text
    assert "UTC+3: jobs 1, 2." in answer and "as before: jobs 3, 4, 5." in answer
    [listed], [others] = await use(telegram, ("cron_list", {}), user=2), await use(telegram, ("cron_list", {}))
    assert all(one in listed for one in ("09:00 UTC+3;", "03-04 17:30 UTC+3;", "03-04 12:00 UTC;", "09:00 Asia/Tokyo;"))
    assert "09:00 UTC;" in others


@pytest.mark.parametrize(("host", "zone"), [("America/Los_Angeles", "America/Los_Angeles"), ("<+03>-3", "Etc/GMT-3")])
def test_the_default_time_zone_is_the_hosts(host, zone):
    code = "from messages.zones import host_zone; print(host_zone())"
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"TZ": host}, text=True).strip() == zone
    )


@pytest.mark.parametrize(
    ("eve", "expected"),
    [("2031-03-29 12:00Z", ["03-30 01:00", "03-31 00:30"]), ("2031-10-25 12:00Z", ["10-26 00:30", "10-27 01:30"])],
)
async def test_a_nightly_job_runs_once_a_night_through_a_clock_change(start, use, telegram, clock, eve, expected):
    clock.set(eve)
    bot = await start(telegram)
    await use(telegram, ("cron_add", {"expression": "30 2 * * *", "message": "backup", "timezone": "berlin"}))
    seen = []
    for night in expected:
        for time in ("00:00", "00:30", "01:00", "01:30", "02:00", "02:30"):
            await clock.go(bot, f"2031-{night[:5]} {time}Z")
            seen += [f"{night[:5]} {time}"] * (len(telegram.saying("backup")) - len(seen))
    assert seen == expected


async def test_a_week_of_downtime_is_one_late_run(start, use, telegram, clock):
    bot = await start(telegram)
    await use(telegram, ("schedule", {"when": "every day at 8", "message": "pills"}))
    await bot.stop()
    clock.set("2031-03-13 11:00Z")
    await bot.start()
    await clock.go(bot, 0)
    [late] = telegram.saying("pills")
    assert "Late" in late.text and "2031-03-06 08:00" in late.text
    await clock.go(bot, "2031-03-14 08:00Z")
    assert [post.text for post in telegram.saying("pills")[1:]] == ["pills"]


async def test_a_job_never_overlaps_itself_and_removing_it_stops_it(start, use, telegram, model, clock, runs):
    bot = await start(telegram)
    await use(telegram, ("cron_add", {"expression": "* * * * *", "prompt": "slow work"}))
    model.script = lambda _: Reply("too late", delay=100)
    for _ in range(3):
        clock.now += 60
        await scheduler.start_due(bot.core)
    await until(lambda: "slow work" in model.requests[-1].asked, "the run")
    again, _, listed = await use(telegram, ("cron_run", {"id": 1}), ("cron_remove", {"id": "1"}), ("cron_list", {}))
    await clock.go(bot, 600)
    assert "running already" in again and listed == "No jobs."
    assert [run.state for run in await runs(bot)] == ["stopped"]


async def test_a_prompt_does_not_schedule_a_copy_and_the_chat_knows_what_it_posted(start, use, telegram, model, clock):
    bot = await start(telegram)
    again = ("schedule", {"when": "in 1 minute", "prompt": "remind me in 1 minute to stretch"})
    await use(telegram, again)
    model.uses(again, ("message_send", {"text": "Stretch!"}), then="Want the details?")
    await clock.go(bot, 60)
    assert "schedule" not in model.requests[-1].tools and "not permitted" in model.requests[-1].results[0]
    await clock.go(bot, 600)
    assert len(telegram.saying("Want the details?")) == 1
    await use(telegram)
    assert "Want the details?" in model.requests[-1].everything and "Stretch!" in model.requests[-1].everything


@pytest.mark.parametrize("answer", ["NO_REPLY", "`NO_REPLY`.", r"Nothing to report: **NO\_REPLY**", ""])
async def test_a_prompt_may_stay_silent(start, use, telegram, model, clock, runs, answer):
    bot = await start(telegram)
    await use(telegram, ("schedule", {"when": "in 1 hour", "prompt": "say if anything is wrong"}))
    model.script, posts = lambda _: Reply(answer), len(telegram.posts)
    await clock.go(bot, 3600)
    assert len(telegram.posts) == posts and [run.state for run in await runs(bot)] == ["done"]


async def test_news_is_posted_without_the_word_for_silence(start, use, telegram, model, clock):
    bot = await start(telegram)
    await use(telegram, ("schedule", {"when": "in 1 hour", "prompt": "say if anything is wrong"}))
    sends, posts = Reply(calls=[("message_send", {"text": "NO_REPLY"})]), len(telegram.posts)
    model.script = lambda request: Reply("The disk is full.\n\nNO_REPLY") if request.results else sends
    await clock.go(bot, 3600)
    assert [post.text for post in telegram.posts[posts:]] == ["The disk is full."]


async def test_a_failing_one_off_is_retried_a_few_times_and_then_ends(start, use, telegram, model, clock, runs):
    bot = await start(telegram)
    await use(telegram, ("schedule", {"when": "in 1 minute", "prompt": "write a haiku"}))
    model.script, began = lambda _: Reply(status=400), clock.now
    for seconds in (60, 59, 1, 300, 900, 86400):
        await clock.go(bot, seconds)
    assert [run.started_at - began for run in await runs(bot)] == [60, 120, 420, 1320]
    [notice] = telegram.saying("Job 1 failed")
    [report] = await use(telegram, ("cron_runs", {"id": 1}))
    assert "haiku" in notice.text and "ended; failed" in report and "model" in report


async def test_a_recurring_job_tells_only_its_first_failure(start, use, telegram, model, clock, runs):
    bot = await start(telegram)
    await use(telegram, ("schedule", {"when": "every hour", "prompt": "check"}))
    model.script = lambda _: Reply(status=400)
    for _ in range(3):
        await clock.go(bot, 3600)
    assert len(await runs(bot)) == 3 and len(telegram.saying("Job 1 failed")) == 1


async def test_cron_changes_pauses_and_runs_a_job(start, use, telegram, clock):
    bot = await start(telegram)
    results = await use(
        telegram,
        ("cron", {"action": "add", "expression": "0 9 * * *", "message": "first"}),
        ("cron_update", {"id": 1, "expression": "0 10 * * *", "message": "second", "paused": True}),
        ("cron", {"action": "remove"}),
    )
    await clock.go(bot, 3 * 86400)
    assert "paused" in results[1] and "needs `id`" in results[2] and not telegram.saying("second")
    resumed, _ = await use(telegram, ("cron", {"action": "resume", "id": 1}), ("cron", {"action": "run", "id": 1}))
    await clock.go(bot, 0)
    assert "2031-03-09 10:00" in resumed and len(telegram.saying("second")) == 1
    await clock.go(bot, "2031-03-09 10:00Z")
    [report] = await use(telegram, ("cron", {"action": "runs"}))
    assert len(telegram.saying("second")) == report.count("second") == 2 and not telegram.saying("first")


async def test_limits_and_bad_input_are_refused_with_the_reason(start, use, telegram, clock, monkeypatch):
    monkeypatch.setattr(rules, "MAX_JOBS", 1)
    await start(telegram)
    calls = {
        "past": {"when": "yesterday 9:00", "message": "x"},
        "exactly one": {"when": "in 1 hour", "message": "x", "prompt": "y"},
        "15 min": {"when": "every 5 minutes", "prompt": "x"},
        "Scheduled": {"when": "every minute", "message": "x"},
        "1 jobs at most": {"when": "in 1 hour", "message": "x"},
    }
    results = await use(telegram, *(("schedule", call) for call in calls.values()), user=2)
    assert [reason for reason, result in zip(calls, results, strict=True) if reason not in result] == []


async def test_a_job_follows_its_chat_when_that_moves(start, use, telegram, clock):
    bot = await start(telegram)
    await use(telegram, ("schedule", {"when": "in 1 hour", "message": "standup"}), group=True, mention=True)
    await bot.channels["telegram"].moved(Address("telegram", telegram.posts[-1].chat), Address("telegram", "-100777"))
    await clock.go(bot, 3600)
    assert [post.chat for post in telegram.saying("standup")] == ["-100777"]


async def test_schedule_is_small_in_the_first_request(start, use, telegram, model):
    await start(telegram)
    await use(telegram)
    [listed] = [one for one in model.requests[0].body["tools"] if one["function"]["name"] == "schedule"]
    assert len(json.dumps(listed)) < 500


async def test_a_recurring_job_neither_repeats_nor_falls_silent_when_the_clock_goes_back(start, use, telegram, clock):
    bot = await start(telegram)
    await use(telegram, ("cron_add", {"expression": "0 13 * * *", "message": (word := marker())}))

    async def posts_after(*times):
        for time in times:
            clock.set(time)
            await bot.db.write(scheduler.bring_forward, await bot.db.write(scheduler.bring_forward, set()))
            await clock.go(bot, 0)
        return len(telegram.saying(word))

    assert await posts_after("2031-03-05 13:00Z", "2031-03-05 09:00Z", "2031-03-05 13:00Z") == 1
    assert await posts_after("2032-03-05 13:00Z") == 2  # once for a whole year
    assert await posts_after("2031-03-05 14:00Z", "2031-03-06 13:00Z") == 2
    assert await posts_after("2031-03-07 13:00Z") == 3
