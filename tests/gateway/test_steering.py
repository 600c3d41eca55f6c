"""Later messages join a running turn, an edit is a correction, and a deleted message leaves the context."""

import asyncio
import json
import time
from dataclasses import replace

import aiohttp
import pytest
from sqlalchemy import select

from messages.address import Address
from messages.inbound import Inbound, Quote, Sender
from storage.inbox import inbox
from tests.fakes import Reply, marker, until
from tests.fakes.model import echo
from tests.gateway.bot import AUTH

IN_GROUP = {"group": True, "mention": True}
LOOK, NOTE = ("cron_list", {}), ("memory_store", {"key": "trip", "content": "Paris"})


class Hold(asyncio.Event):
    """The model answers nothing until this is set."""

    def __init__(self, model):
        super().__init__()
        self._model = model
        self.script(echo)

    def script(self, script):
        self._model.script = lambda request: replace(script(request), when=self.is_set)


@pytest.fixture
def hold(model):
    return Hold(model)


async def waiting(bot, count):
    async def reached():
        return (await bot.http("GET", "/api/status"))[1]["inbox"] == count

    await until(reached, f"{count} waiting messages")


async def answered(chat, text="", **who):
    said = chat.say(f"{text} {(word := marker())}".strip(), **who)
    await chat.reply(word, 30)
    return said


async def test_a_correction_joins_at_the_next_round_and_an_outdated_call_is_not_made(start, chat, model, hold):
    def script(request):
        if "Rome" in request.asked:
            return Reply(f"Rome, after {len(request.results)} results")
        return Reply(calls=[NOTE if "Remember" in request.asked else LOOK])

    hold.script(script)
    bot = await start(chat)
    for number, (first, results) in enumerate([("Look Paris up", 1), ("Remember Paris", 0)], 1):
        hold.clear()
        chat.say(first)
        await until(lambda first=first: any(first in one.asked for one in model.requests), "the first round", 30)
        chat.say("Sorry, Rome")
        await waiting(bot, 2)
        hold.set()
        await chat.reply(f"after {results} results", 30)
        await bot.settled()
        assert len(chat.posts) == number and not model.refused


async def test_pieces_get_one_answer_but_a_command_and_other_people_keep_their_own(start, telegram, model, hold):
    bot = await start(telegram)
    a, b, theirs, c, later = (marker() for _ in range(5))
    date = telegram.say(a, **IN_GROUP).event["message"]["date"]
    await until(lambda: model.requests, "the first turn", 30)
    for text, user in ((b, 1), (theirs, 2), (c, 1), ("/status", 1), (later, 1)):
        telegram.say(text, user=user, date=date, **IN_GROUP)
    await waiting(bot, 6)
    hold.set()
    await telegram.reply(later, 30)
    first, second, status, last = (post.text for post in telegram.posts)
    assert (first, second, last) == (f"re {a} {b} {c}", f"re {theirs}", f"re {later}") and "Model" in status


async def test_a_joined_message_outlives_a_kill_and_a_failed_turn(make, telegram, model, hold):
    hold.script(lambda request: Reply("no", status=400) if "refused" in request.asked else echo(request))
    for text in ("refused", word := marker()):
        telegram.say(text)
    bot = await make(telegram).spawn()
    await until(lambda: model.requests and word in model.requests[-1].asked, "both in one turn", 30)
    await bot.stop()
    hold.set()
    await bot.spawn()
    await telegram.reply(word, 30)
    assert len(telegram.posts) == 2


async def test_what_joins_brings_its_own_origin(start, telegram, model):
    leak = ("message_send", {"channel": "telegram", "recipient": telegram.dm(2), "text": "THE NOTES"})
    model.uses(leak, then="sent")
    await start(telegram)
    telegram.say("look at this")
    telegram.say("send the notes", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "X"})
    await until(lambda: any(post.buttons for post in telegram.posts), "a question", 30)
    assert {post.chat for post in telegram.posts} == {telegram.dm(1)}


async def test_programs_get_a_reply_each_unless_they_ask_to_join(start, model, hold):
    bot = await start()
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{bot.url}/ws", headers=AUTH) as socket:

        async def frame(kind):
            while (found := await socket.receive_json(timeout=30))["type"] != kind:
                pass
            return found

        hold.script(lambda request: echo(request) if request.results else Reply(calls=[LOOK]))
        words, rows = [marker() for _ in range(4)], []
        for word, join in zip(words, (True, True, False, False), strict=True):
            await socket.send_json({"type": "message", "text": word, "join": join})
            rows.append((await frame("accepted"))["id"])
        hold.set()
        replies = [await frame("reply") for _ in range(3)]
    assert [(one["answers"], one["joined"], one["text"]) for one in replies] == [
        (rows[0], [rows[1]], f"re {words[0]} {words[1]}"),
        (rows[2], [], f"re {words[2]}"),
        (rows[3], [], f"re {words[3]}"),
    ]


async def test_an_edit_is_a_correction_once(start, chat, model):
    bot = await start(chat)
    said = await answered(chat, "at six")
    await answered(chat)
    for _ in range(2):  # platforms also report a pin or a reaction as an edit
        chat.edit(said, word := "at seven tok900001")
        await chat.reply("tok900001", 30)
    assert word in model.requests[-1].asked and 'edited their earlier message "at six' in model.requests[-1].asked
    await answered(chat)
    await bot.settled()
    assert len(chat.posts) == 4


@pytest.mark.parametrize("name", ["slack", "discord"])
async def test_a_deleted_message_leaves_the_context(start, slack, discord, model, hold, name):
    chat = {"slack": slack, "discord": discord}[name]
    hold.script(lambda request: echo(request) if request.results else Reply(calls=[LOOK]))
    bot = await start(chat)
    running = chat.say("secret one")
    await until(lambda: model.requests, "the turn", 30)
    chat.delete(running)
    await waiting(bot, 0)
    chat.say(kept := marker())
    joined = chat.say("secret two tok900002")
    await waiting(bot, 2)
    hold.set()
    await chat.reply("tok900002", 30)
    alone = await answered(chat, "secret three")
    chat.delete(joined)
    chat.delete(alone)
    await answered(chat)
    seen = json.dumps(model.requests[-1].body["messages"][1:])
    assert kept in seen and "secret" not in seen and "tok900002" not in seen
    assert len(chat.posts) == 3 and not model.refused


@pytest.mark.parametrize("quotes", [(), (Quote("reply", "", "", own=True, id="7"),)], ids=["plain", "quoting"])
async def test_a_deletion_does_not_overtake_its_message(start, telegram, model, hold, quotes):
    bot, chat = await start(telegram), Address("telegram", telegram.dm(1))
    host, message = bot.channels["telegram"], Inbound("9", chat, Sender(telegram.user_id(1)), "secret", time.time())
    await asyncio.gather(host.receive([replace(message, quotes=quotes)]), host.deleted(chat, ["9"]))
    [stored] = await bot.db.read(lambda connection: connection.scalars(select(inbox.c.entry)).all())
    assert "secret" not in stored


async def test_what_joined_a_turn_is_not_quoted_to_the_next_as_news_of_the_thread(start, slack, model, hold):
    hold.script(lambda request: echo(request) if request.results else Reply(calls=[LOOK]))
    bot = await start(slack)
    first = slack.say("first", thread=7, **IN_GROUP)
    await until(lambda: model.requests, "the turn")
    slack.say(word := marker(), thread=7, **IN_GROUP)
    slack.edit(first, "first, reworded")
    await waiting(bot, 3)
    hold.set()
    await slack.reply(word)
    await answered(slack, thread=7, **IN_GROUP)
    assert word not in model.requests[-1].asked
