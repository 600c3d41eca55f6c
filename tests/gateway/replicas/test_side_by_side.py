"""A turn waits for no other conversation, and the limits that conversations share still hold."""

import asyncio
import re
import time
from types import SimpleNamespace

import pytest

from agent.budget import Meter, OverBudget
from gateway.catalog import load_config
from gateway.inbound import admission
from messages.address import Address
from messages.inbound import Inbound, Sender
from storage import audit, chats, inbox, usage
from storage.locking import Holding
from storage.queues import Queues
from tests.fakes import Reply, marker, until
from tests.locks import held_open, pausing, two_databases, waits_for_a_lock

pytestmark = pytest.mark.server


@pytest.fixture
async def databases(tmp_path, postgres):
    async with two_databases(tmp_path, postgres.new_database()) as both:
        yield both


def message(telegram, user, chat=None, text="hi"):
    address = Address("telegram", chat or telegram.dm(user))
    return Inbound("1", address, Sender(telegram.user_id(user)), text, time.time(), direct=not chat, mentioned=True)


async def test_a_whole_turn_runs_while_another_chat_of_its_batch_is_being_stored(replica, telegram, model, use):
    bot = await replica(telegram, budget={"daily_tokens_per_person": 10**6}).start()
    await use(telegram, ("cron_list", {}))  # by its end, the writes of the start are over
    batch = [message(telegram, 2, text=(slow := marker())), message(telegram, 3, text=(quick := marker()))]
    model.script = lambda request: Reply(request.asked) if request.results else Reply(calls=[("cron_list", {})])
    with pausing(chats, "heard", when=lambda heard, _: heard.text == slow) as paused:
        receiving = asyncio.create_task(bot.channels["telegram"].receive(batch))
        await paused()
        await telegram.reply(quick)
        await bot.settled()
        assert not receiving.done()
    await telegram.reply(slow)


@pytest.mark.parametrize(("second_chat", "most"), [("-1", 9), ("-2", 1)], ids=["a repeat", "past the backlog"])
async def test_of_two_messages_at_two_replicas_only_one_is_stored(databases, make, telegram, second_chat, most):
    def admit(db, chat):
        batch = [message(telegram, 2, chat)]
        return db.write(
            Holding(lambda sql: admission.admit_all(config, (), batch, Queues(sql)), *admission.locks_of(batch))
        )

    (one, other), config = databases, load_config(make(telegram, gateway={"max_backlog": most}).file)
    with pausing(chats, "heard") as paused:
        first = admit(one, "-1")
        await paused()
        second = admit(other, second_chat)
        await waits_for_a_lock(one)
    await asyncio.gather(first, second)
    assert await one.read(inbox.backlog) == 1


async def test_a_full_replica_leaves_waiting_conversations_to_the_others(replica, telegram, model):
    def jobs(connection):
        return connection.exec_driver_sql("SELECT count(*) FROM procrastinate_jobs WHERE status = 'todo'").scalar()

    async def two_wait():
        return await one.db.read(jobs) >= 2

    def script(_):
        first = not go_on.is_set()
        return Reply("Done", when=go_on.is_set if first else lambda: len(model.requests) > 2)

    model.script, go_on = script, asyncio.Event()
    one = await replica(telegram, gateway={"max_turns": 1}).start()
    await one.channels["telegram"].receive([message(telegram, 1)])
    await until(lambda: model.requests, "the first turn")
    await one.channels["telegram"].receive([message(telegram, 2), message(telegram, 3)])
    await until(two_wait, "both jobs")
    go_on.set()
    await until(lambda: len(model.requests) == 2, "the second turn, which waits for the third")
    await replica(telegram, gateway={"max_turns": 1}).start()
    await until(lambda: len(telegram.posts) == 3, "all answers")
    assert {post.text for post in telegram.posts} == {"Done"}


async def test_the_limit_on_calls_holds_across_conversations(replica, telegram, model):
    def script(request):
        if request.results:
            return Reply(request.results[0])
        return Reply(calls=[("cron_list", {})], when=lambda: len(model.requests) >= 2)

    model.script, settings = script, {"gateway": {"max_turns": 1}, "security": {"calls_per_minute": 1}}
    one, _ = [await replica(telegram, **settings).start() for _ in range(2)]
    with pausing(audit, "record") as paused:
        await one.channels["telegram"].receive([message(telegram, 1, "-1"), message(telegram, 1, "-2")])
        await paused()
        await waits_for_a_lock(one.db)
    await until(lambda: len(telegram.posts) == 2, "both answers")
    assert sorted("More than 1" in post.text for post in telegram.posts) == [False, True]


async def test_a_call_that_commits_after_a_later_one_is_counted_once(replica):
    async def counted():
        return re.findall(r'tool_calls_total{.*tool="(\w+)"} (\d+)', (await bot.http("GET", "/metrics"))[1])

    def record(connection, tool):
        call = dict.fromkeys(["call", "person", "conversation", "arguments", "outcome", "tool"], tool)
        audit.record(connection, **call, decision="allow")

    bot = await replica().start()
    async with held_open(bot.db, record, "early"):
        await bot.db.write(record, "late")
        assert await counted() == [("late", "1")]
    assert sorted(await counted()) == [("early", "1"), ("late", "1")]


@pytest.fixture
def meter(make, monkeypatch):
    """Makes meters under a budget of one credit, which give up at once where they would wait for a hold."""
    monkeypatch.setattr("agent.budget.HOLD_TIMEOUT", 0)
    config = load_config(make(budget={"daily_credits_per_person": 1}).file)
    return lambda db: Meter(SimpleNamespace(db=db, settings=config), "ada", "")


async def charge(meter):
    async with meter.charging(1):
        pass


async def test_two_replicas_cannot_both_hold_the_last_credit(databases, meter):
    one, other = databases
    with pausing(usage, "hold") as paused:
        first = asyncio.create_task(charge(meter(one)))
        await paused()
        second = asyncio.create_task(charge(meter(other)))
        await waits_for_a_lock(one)
    await first
    with pytest.raises(OverBudget):
        await second


@pytest.mark.parametrize("read", ["totals", "held"])
async def test_a_call_that_is_settled_while_the_budget_is_read_still_counts(databases, meter, read):
    one, other = databases
    await charge(first := meter(one))
    with pausing(usage, read) as paused:
        second = asyncio.create_task(charge(meter(other)))
        await paused()
        await one.write(first.settlement())
    with pytest.raises(OverBudget):
        await second
