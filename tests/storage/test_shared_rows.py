"""Rows that several conversations change lose no update on PostgreSQL. `one` and `other` stand for two replicas."""

import asyncio
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from messages.address import Address
from messages.inbound import Inbound, Sender
from messages.labels import Label
from messages.outbound import Outbound
from messages.problems import Problem
from storage import conversations, facts, files, inbox, jobs, outbox, subagents
from storage.engines import contents_of
from storage.locking import Holding
from storage.queues import Queues
from storage.verdicts import Verdict, close_question
from tests.locks import pausing, two_databases, waits_for_a_lock

pytestmark = pytest.mark.server

CHAT = Address("telegram", "1")
ENTRY = inbox.Entry("key", "chat", str(CHAT), Inbound("1", CHAT, Sender("1"), "hi", 0))


@pytest.fixture
async def replicas(tmp_path, postgres):
    async with two_databases(tmp_path, postgres.new_database()) as both:
        yield both


async def overlap(replicas, stop_after, first, second):
    """Start `second` while `first` is open, having called the function `stop_after`. Returns both outcomes."""
    one, other = replicas
    with pausing(*stop_after) as paused:
        writes = [asyncio.ensure_future(first(one))]
        await paused()
        writes.append(asyncio.ensure_future(second(other)))
        await waits_for_a_lock(one)
    return await asyncio.gather(*writes, return_exceptions=True)


async def test_a_fact_that_two_conversations_store_is_there_once(replicas):
    def store(town):
        return lambda db: db.write(facts.put, facts.Fact("ada", "ada", town, "town", town, "core"))

    await overlap(replicas, (facts, "count"), store("Leeds"), store("York"))
    assert [fact.content for fact in await replicas[0].read(facts.newest, "ada", 9)] == ["York"]


async def test_two_files_cannot_both_take_the_last_room(replicas, tmp_path):
    def put(db):
        store = files.FileStore(db, contents_of(db.engine, tmp_path), quota_mb=15 / 2**20)
        return store.put(bytes(10), "a.bin", scope="ada", person="ada")

    _, refusal = await overlap(replicas, (files, "_add"), put, put)
    assert isinstance(refusal, Problem)


async def test_both_changes_to_a_job_are_kept(replicas):
    def approve(path):
        return lambda db: db.write(jobs.approve_files, job, {"make": {path: "digest"}})

    spec = jobs.Spec(jobs.Timing("UTC"), (jobs.Task("command", "make"),), ENTRY)
    job = await replicas[0].write(jobs.add, "key", "ada", "ada", spec, 0)
    await overlap(replicas, (jobs, "change"), approve("a"), approve("b"))
    assert (await replicas[0].read(jobs.get, job)).approved_files["make"].keys() == {"a", "b"}


async def test_both_messages_to_a_sub_agent_are_kept(replicas):
    def steer(connection, text):
        subagents.change(connection, run.id, steering=[*subagents.get(connection, id=run.id).steering, text])

    names = dict.fromkeys(["key", "person", "scope", "conversation", "agent", "task"], "")
    run = await replicas[0].write(subagents.add, **names, waiter=0, tools=None, label=Label())
    await overlap(replicas, (subagents, "change"), lambda db: db.write(steer, "a"), lambda db: db.write(steer, "b"))
    assert (await replicas[0].read(subagents.get, id=run.id)).steering == ["a", "b"]


async def test_a_flood_of_replies_is_dropped_but_for_the_one_that_is_being_sent(replicas):
    for key in "abc":
        await replicas[0].write(outbox.add, Outbound(CHAT, key), key, "ada", reply=True)
    take = Holding(lambda connection: outbox.take(connection, str(CHAT), 1, 1), str(CHAT))
    _, dropped = await overlap(
        replicas, (outbox, "next_for"), lambda db: db.write(take), lambda db: db.write(outbox.drop_replies, "ada", 0)
    )
    assert dropped == 2 and (await replicas[0].read(outbox.find, "a")).state == "sending"


async def test_a_flood_of_messages_is_dropped_but_for_the_one_that_is_being_claimed(replicas):
    def claim(connection):
        inbox.start(connection, inbox.next_turn(connection, str(CHAT)), "process")

    for key in "abc":
        await replicas[0].write(inbox.add, replace(ENTRY, key=key))
    _, dropped = await overlap(
        replicas,
        (inbox, "next_turn"),
        lambda db: db.write(Holding(claim, str(CHAT))),
        lambda db: db.write(inbox.drop_backlog, ENTRY.message.person, 99, 0),
    )
    assert dropped == 2


async def test_a_question_that_is_answered_as_it_arrives_loses_its_buttons(replicas):
    def settle(connection):
        outbox.change(connection, row, state="sent", sent_id="7")

    def close(connection):
        close_question(Queues(connection), "question", Verdict("Approved", "Approved"))

    row = await replicas[0].write(outbox.add, Outbound(CHAT, "May I?"), "question")
    await overlap(
        replicas,
        (outbox, "change"),
        lambda db: db.write(Holding(settle, str(CHAT))),
        lambda db: db.write(close),
    )
    assert (await replicas[0].read(outbox.find, "question closed")).message.replaces == "7"


async def test_expiry_passes_over_a_conversation_that_is_being_claimed(replicas):
    one, other = replicas
    for name in ("claimed", "idle"):
        await one.write(conversations.claim, name, "ada")
    with pausing(conversations, "claim") as paused:
        claim = one.write(conversations.claim, "claimed", "ada")
        await paused()
        assert await other.write(conversations.expire, float("inf")) == 1
    await claim
    assert await one.read(lambda sql: sql.scalar(select(func.max(conversations.conversations.c.epoch)))) == 2
