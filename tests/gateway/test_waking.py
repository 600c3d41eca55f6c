"""Whoever takes a write's work is woken ahead of it, and exactly once."""

import asyncio
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from sqlalchemy import event

from gateway.core import pacing
from gateway.ops import upkeep
from gateway.outbound import line
from messages.address import Address
from messages.inbound import Inbound, Sender
from messages.outbound import Outbound
from storage import inbox, outbox
from storage.database import Unavailable
from storage.write_ahead_log import WriteAheadLog
from tests.fakes import marker, until
from tests.fakes.model import echo

MAX_STATEMENTS = 22  # each costs about a fiftieth of a turn's CPU, so join a new query to one that is there


@pytest.mark.sqlite
async def test_two_commits_stand_between_a_message_and_its_reply(start, telegram, monkeypatch):
    async def send(part):
        counts.append(len(commits))
        return await usual(part)

    monkeypatch.setattr("gateway.app.BACKGROUND", ())
    bot = await start(telegram)
    channel, commits, counts = bot.channels["telegram"].channel, [], []
    usual = channel.send
    monkeypatch.setattr(channel, "send", send)
    await bot.db.write(lambda _: None)
    event.listen(bot.db.engine, "commit", commits.append)
    telegram.say(word := marker())
    await telegram.reply(word)
    assert counts == [2]


@pytest.mark.sqlite
async def test_the_model_is_asked_while_the_disk_works_but_the_platform_waits(start, telegram, model, monkeypatch):
    await start(telegram)
    disk = threading.Event()
    monkeypatch.setattr(WriteAheadLog, "sync", lambda _: disk.wait(30))
    telegram.say(word := marker())
    await until(lambda: model.requests, "the model's request")
    assert telegram.unconfirmed and not telegram.posts
    disk.set()
    await telegram.reply(word)
    await until(lambda: not telegram.unconfirmed, "the acknowledgement")


@pytest.mark.sqlite
async def test_a_plain_turn_stays_within_its_statements_and_needs_no_reader(start, telegram, monkeypatch):
    def trace(connection):
        connection.connection.dbapi_connection.set_trace_callback(statements.append)

    monkeypatch.setattr("gateway.app.BACKGROUND", ())
    bot, statements, reads = await start(telegram), [], []
    telegram.say(first := marker())
    await telegram.reply(first)
    await bot.settled()
    await bot.db.write(trace)
    statements.clear()
    event.listen(bot.db.engine, "checkout", lambda *_: reads.append(1))
    telegram.say(marker())
    await until(lambda: statements.count("COMMIT") >= 3 and len(telegram.posts) == 2, "the reply to be recorded")
    queries = [one for one in statements if not one.startswith(("PRAGMA synchronous", "BEGIN", "COMMIT"))]
    assert len(queries) <= MAX_STATEMENTS and not reads, "\n".join(one[:150] for one in queries)


@pytest.mark.sqlite
async def test_the_sweep_leaves_a_running_turn_alone_and_its_end_finds_what_came_unannounced(
    start, telegram, model, monkeypatch
):
    monkeypatch.setattr("gateway.app.BACKGROUND", ())
    bot, may_answer, chat = await start(telegram), asyncio.Event(), Address("telegram", telegram.dm(1))
    model.script = lambda request: replace(echo(request), when=may_answer.is_set)
    telegram.say(marker())
    await until(lambda: model.requests, "the turn to begin")
    message = Inbound("99", chat, Sender(telegram.user_id(1), "P1"), word := marker(), time.time(), direct=True)
    await bot.db.write(inbox.add, inbox.Entry("unannounced", "chat", str(chat), message))
    await upkeep.sweep(bot.store)
    assert not bot.store.inbox_consumer.was_woken(str(chat))
    may_answer.set()
    await telegram.reply(word)


async def test_a_reply_counts_once_against_its_chats_pace(start, telegram, monkeypatch):
    bot, taken = await start(telegram), []
    monkeypatch.setattr(bot.channels["telegram"].pacer, "count", taken.append)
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
    await bot.store.transact(queue, retry=True, sending=[message])
    await telegram.reply(word)


@pytest.mark.sqlite
async def test_replies_that_a_stalled_database_held_up_still_keep_the_pace(start, telegram, monkeypatch):
    async def send(part):
        sent.append(part)
        return "1"

    def count(to):
        counted.append(usual(to))

    def queue(queues):
        stall.wait(30)
        for number, message in enumerate(messages):
            queues.send(message, str(number), f"person {number}", reply=True)

    async def a_window_is_recorded():
        return sum((await bot.db.read(outbox.counts)).values()) <= 10

    bot, sent, stall = await start(telegram, channels={"telegram": {"pace": True}}), [], threading.Event()
    link, messages = bot.channels["telegram"], [Outbound(Address("telegram", str(n)), "hi") for n in range(1, 41)]
    clock, counted, usual = SimpleNamespace(now=0), [], link.pacer.count
    monkeypatch.setattr(link.pacer, "count", count)
    monkeypatch.setattr(link.channel, "send", send)
    for module in (pacing, line):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    writing = asyncio.create_task(bot.store.transact(queue, sending=messages))
    await until(lambda: counted, "the first to be counted")
    clock.now += 2  # the window in which they were counted passes
    stall.set()
    await writing
    await until(a_window_is_recorded, "a window's worth")  # by when all that were let go with them have been sent too
    assert len(sent) == 30
    clock.now += 2
    await until(lambda: len(sent) == 40, "the rest")
