"""Kills, shutdowns and failing storage."""

import asyncio
import signal
import time

import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from agent.calls import UNKNOWN
from gateway.inbound.admission import entry_for
from messages.address import Address
from messages.inbound import Inbound, Sender
from storage import conversations, inbox, jobs
from storage.database import Unavailable
from tests.fakes import Reply, marker, until
from tests.fakes.anything import serving
from tests.fakes.model import echo


async def test_after_a_kill_no_call_is_repeated_and_the_one_cut_off_is_reported(make, telegram, model, pushover):
    async def never(request):
        reached.append(request)
        await asyncio.Event().wait()

    reached = []
    async with serving(never) as url:
        model.uses(("pushover", {"message": "once"}), ("tts", {"text": "hi"}), then=(done := marker()))
        bot = await make(telegram, pushover=pushover.config(), tts={"api_url": url}).spawn()
        telegram.say("go")
        await until(lambda: reached and pushover.messages, "the second call", 60)
        await bot.restart()
        await telegram.reply(done, 30)
    assert model.requests[-1].results == ["Delivered to pushover:.", UNKNOWN]
    assert (len(pushover.messages), len(reached), len(model.requests)) == (1, 1, 3)


async def test_a_message_is_set_aside_after_three_kills_and_its_chat_goes_on(make, telegram, model):
    model.script = lambda request: Reply("never", delay=600) if "poison" in request.asked else echo(request)
    bot = await make(telegram).spawn()
    telegram.say("poison")
    telegram.say(word := marker())
    for kills in range(1, 4):
        await until(lambda kills=kills: len(model.requests) == kills, "the turn", 30)
        await bot.restart()
    await telegram.reply(word, 30)
    assert "aside" in telegram.posts[0].text and len(model.requests) == 4


@pytest.mark.parametrize("others", ["aaaa bbbb cccc", "aaaa bbbb"], ids=["never alone", "alone once"])
async def test_turns_that_only_ran_at_the_time_are_not_set_aside(start, telegram, model, others):
    def crashed_together(queues):
        for user, crashes in ((2, "aaaa bbbb cccc"), (3, others)):
            message = Inbound(
                "1", Address("telegram", telegram.dm(user)), Sender(telegram.user_id(user)), marker(), time.time()
            )
            inbox.change(queues.connection, queues.enter(entry_for(message, bot.config, ())), crashes=crashes)

    bot = await start(telegram)
    await bot.store.transact(crashed_together)
    await bot.settled()
    assert [post.text[:6] for post in telegram.posts] == ["re tok"] * 2


@pytest.mark.sqlite
async def test_sigterm_finishes_the_turn_and_a_second_process_is_refused(make, telegram, model):
    model.script = lambda request: Reply(echo(request).text, when=lambda: "Finishing" in bot.log.read_text())
    bot = await make(telegram, log_level="debug").spawn()
    code, said = await bot.cli("run")
    assert code == 1 and "already running" in said and "Traceback" not in said
    telegram.say(word := marker())
    await until(lambda: model.requests, "the turn")
    bot.process.send_signal(signal.SIGTERM)
    assert await asyncio.to_thread(bot.process.wait, 40) == 0 and len(telegram.saying(word)) == 1
    for secret in (telegram.config()["bot_token"], model.config()["api_key"], bot.settings["gateway"]["token"]):
        assert secret not in bot.log.read_text()


async def test_messages_from_the_downtime_are_answered_once(start, chat):
    bot = await start(chat)
    chat.say(word := marker())
    await chat.reply(word)
    await bot.stop()
    chat.say(missed := marker())
    await bot.start()
    await chat.reply(missed)
    await bot.settled()
    assert len(chat.posts) == 2


@pytest.fixture
def disk():
    """Makes every commit of an engine fail as on a full disk, while `disk.full` is set."""

    def commit(connection):
        if watch.full:
            connection.connection.rollback()
            raise OperationalError("COMMIT", None, OSError("database or disk is full"))

    def watch(engine):
        event.listen(engine, "commit", commit)

    watch.full = False
    return watch


async def test_a_full_disk_acknowledges_nothing_and_is_recovered_from(start, telegram, model, disk):
    def script(request):
        disk.full = len(model.requests) == 1  # with one turn under way
        return echo(request)

    model.script = script
    bot = await start(telegram)
    disk(bot.db.engine)
    telegram.say(first := marker())
    await until(lambda: bot.db.trouble, "the failure")
    telegram.say(second := marker())
    await until(lambda: not bot.channels["telegram"].healthy, "the refused update")
    assert telegram.unconfirmed == 1 and not telegram.posts
    assert (await bot.http("GET", "/readyz"))[0] == 503
    assert (await bot.http("POST", "/api/messages", json={"text": "hi"}))[0] == 503
    disk.full = False
    await telegram.reply(second, 30)
    await bot.ready()
    assert [post.text for post in telegram.posts] == [f"re {first}", f"re {second}"] and len(model.requests) == 2


async def test_a_reminder_that_meets_a_full_disk_is_set_once_there_is_room(start, use, telegram, monkeypatch):
    failures, add = [Unavailable("database or disk is full")], jobs.add

    def add_later(*arguments):
        if failures:
            raise failures.pop()
        return add(*arguments)

    monkeypatch.setattr(jobs, "add", add_later)
    bot = await start(telegram)
    [result] = await use(telegram, ("schedule", {"when": "in 2 hours", "message": "stretch"}))
    assert result.startswith("Scheduled") and not failures and len(await bot.db.read(jobs.newest)) == 1


async def test_no_first_draft_is_posted_while_its_id_cannot_be_stored(start, slack, model, disk):
    bot = await start(slack, channels={"slack": {"stream": True}})
    disk(bot.db.engine)

    def script(request):
        disk.full, bot.db.trouble = True, "database or disk is full"
        return Reply(f"{'word ' * 40}{done}", spread=1, ends_when=lambda: not streamed.set())

    model.script, done, streamed = script, marker(), asyncio.Event()
    slack.say("hi")
    await streamed.wait()
    assert not slack.posts
    disk.full = False
    await slack.reply(done)


async def test_a_turn_that_was_taken_over_writes_nothing(start, telegram, model):
    taken_over = asyncio.Event()
    stale = Reply("stale", when=taken_over.is_set)
    model.script = lambda request: stale if len(model.requests) == 1 else Reply("fresh")
    bot = await start(telegram)
    telegram.say("hi")
    await until(lambda: model.requests, "the turn")
    chat = f"telegram:{telegram.dm(1)}"
    await bot.db.write(conversations.claim, chat, chat)  # as another replica would
    taken_over.set()
    await telegram.reply("fresh")
    await bot.stop()
    assert [post.text for post in telegram.posts] == ["fresh"]


async def test_a_caller_whose_message_was_taken_is_not_told_otherwise(start, monkeypatch):
    def outcome(connection, row):
        monkeypatch.undo()
        raise OperationalError("SELECT", None, OSError("the server is away"))

    bot = await start()
    monkeypatch.setattr(inbox, "outcome", outcome)
    status, body = await bot.http("POST", "/api/messages", json={"text": (word := marker())})
    assert (status, body.get("reply")) == (200, f"re {word}")


@pytest.mark.sqlite
async def test_a_locked_database_is_waited_for_once_by_a_whole_group(start, monkeypatch):
    def lock(connection, locks):
        tries.append(connection)
        raise OperationalError("BEGIN", None, OSError("database is locked"))

    db, tries = (await start()).db, []
    monkeypatch.setattr("storage.database.begin_writing", lock)
    outcomes = await asyncio.gather(*(db.write(inbox.backlog) for _ in range(200)), return_exceptions=True)
    monkeypatch.undo()
    assert all(isinstance(one, Unavailable) for one in outcomes) and len(tries) < 200


async def test_a_draft_that_hangs_does_not_hold_up_a_shutdown(start, telegram, model, monkeypatch):
    async def hang(*_):
        reached.append(True)
        await asyncio.Event().wait()

    model.script, reached = lambda request: Reply("word " * 600, spread=600), []
    bot = await start(telegram, channels={"telegram": {"stream": True}})
    monkeypatch.setattr(bot.channels["telegram"].channel, "draft", hang)
    telegram.say("story")
    await until(lambda: reached, "a draft", 30)
    finished, _ = await asyncio.wait([asyncio.create_task(bot.stop(patience=0.1))], timeout=30)
    assert finished


async def test_a_platform_that_is_away_at_start_is_not_ready_and_returns_unaided(make, telegram):
    async def reconnecting():
        return await bot.why_not_ready() == "telegram is reconnecting"

    for _ in range(2):
        telegram.refuse_next("getMe", 502, "Bad Gateway")
    bot = await make(telegram).start(ready=False)
    await until(reconnecting, "the first failure")
    telegram.say(word := marker())
    await telegram.reply(word, 30)
    assert (await bot.http("GET", "/readyz"))[0] == 200
