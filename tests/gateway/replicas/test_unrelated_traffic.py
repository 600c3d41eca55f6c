"""No kind of traffic takes the whole database, or waits for a write of another conversation."""

import time

import pytest

from agent.memory.tools import store_fact
from gateway.ops import upkeep
from messages.address import Address
from messages.inbound import Inbound, Sender
from messages.labels import Label
from messages.outbound import Outbound
from storage import approvals, audit, database, events, history, inbox, jobs, lock_names, outbox, subagents, usage
from storage.facts import Fact
from storage.locking import Holding
from tests.fakes import Reply, Upload, marker, until
from tests.locks import held_open, two_databases

pytestmark = pytest.mark.server

SECRET = "hook-secret-0123456789abcdef"
BUSY = "telegram:999"  # a person, their chat and their scope


def one_of_each_kind(connection):
    entry = inbox.Entry("busy", "chat", BUSY, Inbound("1", Address.parse(BUSY), Sender("999"), "hi", 0))
    theirs, now = {"person": BUSY, "conversation": BUSY}, time.time()
    turn = inbox.add(connection, entry)
    outbox.add(connection, Outbound(entry.message.address, "hi"), "busy")
    history.append(connection, BUSY, turn, BUSY, BUSY, [{"role": "user", "content": "hi"}])
    store_fact(connection, Fact(BUSY, BUSY, BUSY, "town", "Lives in Leeds", "core"))
    audit.record(connection, **theirs, call="busy", tool="schedule", arguments="{}", decision="allow", outcome="ok")
    usage.add(connection, usage.Spent("2031-03-05", BUSY, BUSY, "openai", "scripted", 1))
    approvals.add(connection, approvals.Approval("busy", "busy", "call", "May I?", now, now + 600, **theirs))
    jobs.count(connection, BUSY)
    jobs.add(connection, "busy", BUSY, BUSY, jobs.Spec(jobs.Timing("UTC"), (jobs.Task("message", "hi"),), entry), now)
    subagents.add(connection, **theirs, key="busy", scope=BUSY, waiter=0, agent="", task="", tools=None, label=Label())
    events.relay(connection, event=0, hook="busy", address=BUSY, state="single", priority=0)


@pytest.fixture
async def bot(replica, telegram, pushover, tmp_path, monkeypatch):
    """A gateway beside an open write of another conversation. A write that would run alone fails the test."""

    def refuse_to_run_alone(connection, locks):
        if locks is None:
            alone.append(True)
            raise AssertionError("a write took the whole database")
        begin_writing(connection, locks)

    hook = {"secret": SECRET, "deliver_to": [f"telegram:{telegram.dm(1)}"]}
    made = await replica(
        telegram,
        channels={"webhook": {"thinking": hook, "urgent": hook | {"agent": False, "priority": 1}}},
        pushover=pushover.config(),
        agents={"helper": {}},
        budget={"daily_tokens_per_person": 10**7},
        security={"tool_policy": {"tools": {"pushover": "supervised"}}},
    ).start()
    alone, begin_writing = [], database.begin_writing
    busy = Holding(one_of_each_kind, lock_names.memory(BUSY), lock_names.hook("busy"))
    async with two_databases(tmp_path, made.settings["storage"]["url"]) as (other, _), held_open(other, busy):
        with monkeypatch.context() as patched:
            patched.setattr(database, "begin_writing", refuse_to_run_alone)
            yield made
    assert not alone


async def test_webhook_events_and_their_acknowledgement(bot, telegram):
    for name in ("thinking", "urgent"):
        headers, word = {"Authorization": f"Bearer {SECRET}"}, marker()
        assert (await bot.http("POST", f"/webhook/{name}", headers, json={"message": word}))[0] == 202
        post = await telegram.reply(word, 30)
    telegram.press(post, "Acknowledge")
    await until(lambda: not telegram.find(post.id).buttons, "the button to go", 30)


async def test_a_job_and_its_run(bot, telegram, use):
    await use(telegram, ("schedule", {"when": "in 1 second", "message": (word := marker())}))
    await telegram.reply(word, 30)
    await bot.settled()


async def test_an_approval_and_its_answer(bot, telegram, model, pushover):
    model.uses(("pushover", {"message": "deploy now"}), then=(done := marker()))
    telegram.say("deploy")
    [question] = await until(lambda: [post for post in telegram.posts if post.buttons], "a question", 30)
    telegram.press(question, "Approve")
    await telegram.reply(done, 30)
    assert len(pushover.messages) == 1


async def test_sub_agents(bot, telegram, model):
    def script(request):
        if "You are a sub-agent" in request.asked:
            return Reply("17 sheep")
        calls = [("delegate", {"agent": "helper", "task": "count"}), ("sessions_spawn", {"task": "count again"})]
        return Reply(calls=calls[len(request.results) :][:1]) if len(request.results) < 2 else Reply("started")

    model.script = script
    telegram.say("count the sheep")
    assert "has finished" in (await telegram.reply("17 sheep", 30)).text
    await bot.settled()


async def test_tools_files_and_indexing(bot, telegram, use):
    results = await use(
        telegram,
        ("memory_store", {"key": "pet", "content": "Has a tortoise"}),
        *[("file_write", {"path": "list.txt", "content": content}) for content in ("eggs", "milk")],
        ("message_send", {"text": "On my way"}),
    )
    results += await use(telegram, ("memory_forget", {"key": "pet"}))
    assert not [one for one in results if one.startswith("Error")]
    await use(telegram, file=Upload("lease.txt", b"The deposit is 900 pounds.", "text/plain"))
    assert "900 pounds" in (await use(telegram, ("memory_search", {"query": "deposit"})))[0]


async def test_commands_strangers_scripts_and_upkeep(bot, telegram):
    for command, answer in (("/timezone Europe/Paris", "For you it is"), ("/new", "afresh"), ("/stop", "running")):
        telegram.say(command)
        await telegram.reply(answer, 30)
        await bot.settled()
    telegram.say("let me in", user=77)
    await telegram.reply("asks to use this bot", 30)
    await bot.channels["telegram"].deleted(Address("telegram", telegram.dm(1)), ["1"])
    assert (await bot.http("POST", "/api/send", json={"to": "web:default", "text": "hi"}))[0] == 202
    assert (await bot.http("GET", "/metrics"))[0] == 200
    await bot.settled()
    await upkeep.expire(bot.store, time.time())
    assert not await bot.db.read(outbox.since, "web", 0, 1)
