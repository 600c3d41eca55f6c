import asyncio
import time

import pytest

from agent.budget import today
from gateway.catalog import load_config
from gateway.core import conditions
from gateway.core.opening import open_stores
from gateway.ops import trouble
from gateway.ops.clock_jumps import ALIVE
from storage import notes, usage
from tests.fakes import until
from tests.gateway.features.alerts.sender import hook, send


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(trouble, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(conditions, "LOW_DISK_BYTES", 1)


async def quiet(bot):
    await asyncio.gather(trouble.look(bot.core), trouble.look(bot.core))
    await bot.settled()


async def test_a_revoked_token_is_told_once_over_a_working_channel_and_so_is_its_recovery(make, telegram, discord):
    good = discord.config()["bot_token"]
    bot = await make(discord, telegram, channels={"discord": {"bot_token": "revoked-" + good}}).start(ready=False)
    notice = await telegram.reply("discord is down", 30)
    assert notice.chat == telegram.dm(1) and "bot_token" in notice.text and good not in notice.text
    await bot.stop()
    await bot.start(ready=False)
    await until(lambda: bot.channels["discord"].state == "failed" and bot.channels["telegram"].healthy, "both")
    await quiet(bot)
    assert len(telegram.posts) == 1

    await bot.reload(channels={"discord": {"bot_token": good}})
    await until(lambda: telegram.saying("connected again") + discord.saying("connected again"), "the recovery", 30)
    await bot.settled()
    await bot.reload(channels={"discord": {"bot_token": "revoked-" + good}})
    await until(lambda: bot.channels["discord"].state == "failed", "it to flap")
    await quiet(bot)
    assert len(telegram.posts + discord.posts) == 2


async def test_undelivered_alerts_are_told_once_and_a_failed_notice_never(start, telegram, pushover, monkeypatch):
    monkeypatch.setattr(trouble, "STUCK_SECONDS", 0)
    pushover.quota, owner = 0, f"telegram:{telegram.dm(1)}"
    settings = {"gateway": {"notify": [owner, "pushover:"]}, "pushover": pushover.config()}
    bot = await start(telegram, channels=hook(agent=False, deliver_to=["pushover:"]), **settings)
    for _ in range(3):
        await send(bot, "db1 is down")
    await telegram.reply("A message for pushover: was not delivered")
    await quiet(bot)
    pushover.quota = 100
    await send(bot, "db1 is down")
    await telegram.reply("no longer failing")
    await quiet(bot)
    assert len(telegram.saying("not delivered")) == len(telegram.saying("no longer failing")) == 1


async def test_a_notice_that_fails_is_not_reported(start, telegram, monkeypatch):
    bot = await start(telegram)
    telegram.refuse_next("sendMessage", 403, "Forbidden: bot was blocked by the user")
    monkeypatch.setattr(conditions, "LOW_DISK_BYTES", 1 << 60)
    for _ in range(2):
        await quiet(bot)
    assert len(telegram.asked("sendMessage")) == 1
    monkeypatch.setattr(conditions, "LOW_DISK_BYTES", 1)
    await telegram.reply("enough again")


async def test_80_percent_of_the_budget_and_of_the_quota_are_told(start, telegram, pushover):
    budget = {"daily_usd": 10, "prices": {"m": {"input": 1, "output": 1}, "scripted": {"input": 0, "output": 0}}}
    bot = await start(telegram, budget=budget, pushover=pushover.config())
    pushover.quota = 5
    for step in range(4):
        await quiet(bot)
        assert not telegram.posts, step
        await bot.db.write(usage.add, usage.Spent(today(bot.config), "p", "c", "", "m", 2_000_000))
        await bot.http("POST", "/api/send", json={"to": "pushover:", "text": "ring"})
    await telegram.reply("80% of today's budget")
    await telegram.reply("80% of this month's Pushover quota")


@pytest.mark.parametrize(("hours", "notices"), [(23, 0), (30, 1)])
async def test_downtime_longer_than_telegram_keeps_messages_is_told(make, telegram, hours, notices):
    bot = make(telegram)
    async with open_stores(load_config(bot.file)) as (db, _):
        await db.write(notes.put, ALIVE, str(time.time() - hours * 3600))
    await bot.start()
    if notices:
        await telegram.reply("down for 30 hours")
    await quiet(bot)
    await bot.restart()
    await quiet(bot)
    assert len(telegram.posts) == notices
