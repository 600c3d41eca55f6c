"""Whoever takes a write's work is woken ahead of it, and exactly once."""

import pytest
from sqlalchemy import event

from gateway import upkeep
from messages.address import Address
from messages.outbound import Outbound
from storage.database import Unavailable
from tests.fakes import marker


@pytest.mark.sqlite
async def test_two_commits_stand_between_a_message_and_its_reply(start, telegram, monkeypatch):
    async def send(part):
        counts.append(len(commits))
        return await usual(part)

    monkeypatch.setattr("gateway.app.BACKGROUND", ())
    bot = await start(telegram)
    channel, commits, counts = bot.app.links["telegram"].channel, [], []
    usual = channel.send
    monkeypatch.setattr(channel, "send", send)
    await bot.app.db.write(lambda _: None)
    event.listen(bot.app.db.engine, "commit", commits.append)
    telegram.say(word := marker())
    await telegram.reply(word)
    assert counts == [2]


async def test_a_reply_counts_once_against_its_chats_pace(start, telegram, monkeypatch):
    async def take(to):
        taken.append(to)
        return 0

    bot, taken = await start(telegram), []
    monkeypatch.setattr(bot.app.links["telegram"].pacer, "take", take)
    telegram.say(word := marker())
    await telegram.reply(word)
    await bot.settled()
    assert len(taken) == 1


async def test_a_write_that_had_to_wait_wakes_its_taker_again(start, telegram, monkeypatch):
    def queue(queues):
        tries.append(1)
        if len(tries) < 4:
            raise Unavailable
        queues.send(message, "late")

    monkeypatch.setattr(upkeep, "SWEEP_SECONDS", 600)
    bot, tries = await start(telegram), []
    message = Outbound(Address("telegram", telegram.dm(1)), word := marker())
    await bot.app.transact(queue, persist=True, sending=[message])
    await telegram.reply(word)
