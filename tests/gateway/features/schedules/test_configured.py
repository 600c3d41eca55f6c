"""The jobs that the config file names."""

import pytest

from gateway.catalog import load_config
from gateway.features.schedules import jobs as rules
from messages.problems import Problem
from tests.fakes import Reply
from tests.gateway.features.schedules.helpers import questions, stored


async def test_config_jobs_catch_up_and_follow_a_reload(start, use, telegram, model, clock):
    briefing = {"when": "every weekday at 8", "prompt": "brief me", "deliver_to": ["telegram:1"]}
    bot = await start(telegram, jobs={"briefing": briefing})
    await stored(bot, bool)
    listed, removed = await use(telegram, ("cron_list", {}), ("cron_remove", {"id": 1}))
    assert "2031-03-06 08:00" in listed and "[jobs.briefing]" in removed
    await bot.stop()
    model.script = lambda _: Reply("Good morning")
    clock.set("2031-03-07 09:00Z")
    await bot.start()
    await clock.go(bot, 0)
    assert [(post.chat, "Late" in post.text) for post in telegram.saying("Good morning")] == [("1", True)]

    await bot.reload(jobs={"briefing": {"enabled": False}, "tea": briefing | {"prompt": "", "message": "Tea time"}})
    bot.store.bus.publish(rules.CHANGED)
    await stored(bot, lambda found: [job.spec.description for job in found] == ["tea"])
    await clock.go(bot, "2031-03-10 08:00Z")
    assert len(telegram.saying("Good morning")) == len(telegram.saying("Tea time")) == 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"when": "tomorrow 9:00"}, "must recur"),
        ({"when": "every 5 seconds"}, "too often"),
        ({"when": "", "expression": "0 25 * * *"}, "hour"),
        ({"expression": "0 8 * * *"}, "either"),
        ({"prompt": "too"}, "exactly one"),
        ({"deliver_to": ["slack:C0OPS"]}, "active channel"),
        ({"deliver_to": ["telegram:"]}, "name a chat"),
        ({"agent": "nobody"}, "nobody"),
        ({"tools": ["shel"]}, "Did you mean shell"),
    ],
)
async def test_a_mistake_in_a_config_job_is_named(make, telegram, change, reason):
    bot = make(telegram, jobs={"tea": {"when": "every day at 16:00", "message": "x", "deliver_to": ["web:a"]} | change})
    with pytest.raises(Problem, match=f"jobs.tea.*{reason}"):
        load_config(bot.file)


async def test_a_config_job_asks_an_owner_and_not_the_chat_that_it_reports_to(start, telegram, model, clock):
    model.uses(("shell", {"command": "true"}), then="done")
    job = {"when": "every day at 8", "prompt": "check", "deliver_to": [f"telegram:{telegram.dm(2)}"]}
    bot = await start(telegram, jobs={"check": job})
    await stored(bot, bool)
    await clock.go(bot, 86400)
    assert [post.chat for post in questions(telegram)] == [telegram.dm(1)]
