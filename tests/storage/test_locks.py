"""Which writes run side by side on PostgreSQL. `one` and `other` stand for two replicas."""

import asyncio
import threading
from contextlib import suppress

import pytest

from messages.address import Address
from messages.inbound import Inbound, Sender
from messages.outbound import Outbound
from storage import history, inbox, notes, outbox
from storage.database import POSTGRES_WRITERS, Fence, Superseded
from storage.locking import Alone, Holding, acquire, require, require_all
from storage.postgres import leases
from tests.fakes import until
from tests.locks import held_open, two_databases, waits_for_a_lock

pytestmark = pytest.mark.server


@pytest.fixture
async def replicas(tmp_path, postgres):
    async with two_databases(tmp_path, postgres.new_database()) as both:
        yield both


def append(connection, letter):
    notes.put(connection, "word", (notes.get(connection, "word") or "") + letter)


async def test_a_write_holds_up_only_those_that_share_a_lock_with_it(replicas):
    one, other = replicas
    async with held_open(one, Holding(append, "a"), "1"):
        there = other.write(Holding(append, "b", "a"), "2")
        await waits_for_a_lock(one)
        for db in replicas:
            await db.write(Holding(notes.put, "c"), "c", "done")
        assert not there.done()
    await there
    assert await one.read(notes.get, "word") == "12"


async def test_writes_that_share_a_lock_keep_their_order_and_none_overtakes_one_that_runs_alone(replicas):
    db, _ = replicas
    async with held_open(db, Holding(append, "a"), "1"):
        writes = [db.write(Holding(append, "a", "b"), "2"), db.write(Holding(append, "b"), "3")]
        await db.write(Holding(notes.put, "c"), "c", "done")
        writes += [db.write(Alone(append), "4"), db.write(Holding(append, "d"), "5")]
        await asyncio.sleep(0)
    await asyncio.gather(*writes)
    assert await db.read(notes.get, "word") == "12345"


def append_alone(connection, letter):
    append(connection, letter)
    require_all()


@pytest.mark.parametrize(
    ("first", "second"), [(Alone(append), append), (append, Alone(append)), (append_alone, append)]
)
async def test_a_write_that_runs_alone_waits_for_any_other_and_any_other_for_it(replicas, first, second):
    one, other = replicas
    async with held_open(one, first, "1"):
        there = other.write(second, "2")
        await waits_for_a_lock(one)
    await there
    assert await one.read(notes.get, "word") == "12"


CHAT = Address("web", "1")


@pytest.mark.parametrize(
    "add",
    [
        lambda sql: inbox.add(sql, inbox.Entry("key", "chat", "web:1", Inbound("1", CHAT, Sender("ada"), "hi", 0))),
        lambda sql: outbox.add(sql, Outbound(CHAT, "hi"), "key"),
        lambda sql: history.append(sql, str(CHAT), 1, "scope", "ada", [{"role": "user", "content": "hi"}]),
    ],
    ids=["inbox", "outbox", "history"],
)
async def test_a_write_that_adds_to_a_busy_conversation_is_run_again_after_it(replicas, add):
    one, other = replicas
    async with held_open(one, Holding(notes.put, str(CHAT)), "busy", ""):
        there = other.write(lambda sql: (append(sql, "1"), add(sql)))
        await waits_for_a_lock(one)
        assert await one.read(notes.get, "word") is None
    await there
    assert await one.read(notes.get, "word") == "1"


async def test_what_was_read_before_a_lock_was_required_is_read_again(replicas):
    def append_late(connection):
        word = notes.get(connection, "word") or ""
        with suppress(Exception):  # as a channel may, around a value that it cannot read
            require("a")
        notes.put(connection, "word", word + "2")

    one, other = replicas
    async with held_open(one, Holding(append, "a"), "1"):
        there = other.write(append_late)
        await waits_for_a_lock(one)
    await there
    assert await one.read(notes.get, "word") == "12"


async def test_writes_that_start_again_keep_their_order_and_hold_up_no_thread(replicas):
    def append_under_a(connection, letter):
        require("a")
        append(connection, letter)

    db, _ = replicas
    letters = "0123456789"
    assert len(letters) > POSTGRES_WRITERS
    async with held_open(db, Holding(append, "a"), "-"):
        writes = [db.write(append_under_a, letter) for letter in letters]
        await db.write(notes.put, "c", "done")
        await until(
            lambda: sum("a" in write.locks for write in list(db._queue._waiting)) == len(letters), "their return"
        )
    await asyncio.gather(*writes)
    assert await db.read(notes.get, "word") == "-" + letters


@pytest.mark.parametrize("locked", [True, False], ids=["locks", "rows that no lock covers"])
async def test_two_writes_that_want_what_the_other_holds_both_commit(replicas, locked):
    def change(connection, first, second):
        for key in (first, second):
            if locked:
                acquire(connection, key)
            notes.put(connection, key, first)
            begun[first].set()
            assert begun[second].wait(30)

    (one, other), begun = replicas, {key: threading.Event() for key in "ab"}
    await asyncio.gather(one.write(change, "a", "b"), other.write(change, "b", "a"))
    assert await one.read(notes.get, "a") == await one.read(notes.get, "b")


async def test_a_fence_adds_its_lock(replicas):
    one, other = replicas
    async with held_open(one, Holding(append, "a"), "1"):
        with Fence(lambda _: None, "a"):
            there = other.write(Holding(append, "b"), "2")
        await waits_for_a_lock(one)
    await there


async def test_a_lease_is_renewed_but_not_taken_over_while_a_write_relies_on_it(replicas):
    def check(connection):
        leases.check(connection, "telegram", "one")

    one, other = replicas
    take = Holding(leases.take, leases.LOCK)
    await one.write(take, ["telegram"], "one", 60)
    async with held_open(one, Holding(check, "a")):
        assert await other.write(take, ["telegram"], "other", 60) == []
        assert await one.write(take, ["telegram"], "one", -1) == ["telegram"]
        takeover = other.write(take, ["telegram"], "other", 60)
        await waits_for_a_lock(one)
    assert await takeover == ["telegram"]
    with pytest.raises(Superseded):
        await one.write(Holding(check, "a"))
