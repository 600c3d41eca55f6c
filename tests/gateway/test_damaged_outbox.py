"""An outbox row that cannot be read fails alone."""

import aiohttp
import pytest

from messages.address import Address
from messages.outbound import Outbound
from storage import outbox
from tests.fakes import marker, until
from tests.gateway.bot import AUTH

LATER = {"not_before": 2e10}  # so that the row stays first in its address's line


@pytest.fixture(params=["{", "[]"], ids=["no JSON", "no message"])
def damage(request):
    def add(connection, to, **columns):
        row = outbox.add(connection, Outbound(Address.parse(to), "lost"), marker())
        outbox.change(connection, row, message=request.param, **columns)
        return row

    return add


async def test_other_web_chats_get_their_replies_and_catch_up(start, damage):
    bot = await start()
    await bot.db.write(damage, "web:ana", **LATER)
    await bot.send(Outbound(Address("web", "ben"), "for Ben"), "key")
    await until(lambda: was_tried(bot, "key"), "the send")
    assert (await bot.db.read(outbox.find, "key")).state == "sent"
    async with aiohttp.ClientSession(headers=AUTH) as session, session.ws_connect(f"{bot.url}/ws?after=0") as socket:
        frames = [await socket.receive_json(timeout=30) for _ in range(2)]
    assert [one["conversation"] for one in frames] == ["ana", "ben"] and frames[1]["text"] == "for Ben"
    assert "damaged" in frames[0]["text"] and "damaged" in (await bot.listed("/api/chats/ana"))[0]["text"]


async def was_tried(bot, key):
    return (await bot.db.read(outbox.find, key)).state not in ("waiting", "sending")


async def test_it_is_listed_and_can_be_dismissed(start, telegram, damage):
    bot, to = await start(telegram), f"telegram:{telegram.dm(1)}"
    row = await bot.db.write(damage, to, **LATER)
    await bot.send(Outbound(Address.parse(to), word := marker()), "key")
    behind, damaged = await bot.listed("/api/outbox")
    assert behind["behind"]["id"] == damaged["id"] == row and "damaged" in damaged["text"]
    assert "damaged" in (await bot.cli("outbox", "list"))[1]
    assert (await bot.http("POST", f"/api/outbox/{row}/dismiss"))[0] == 200
    await telegram.reply(word)


async def test_a_fact_can_still_be_deleted(start, use, telegram, damage):
    bot = await start(telegram)
    await use(telegram, ("memory_store", {"key": "health", "content": "I take marmalade pills"}))
    await bot.settled()
    await bot.db.write(damage, f"telegram:{telegram.dm(1)}", state="sent")
    await bot.db.write(outbox.change, 1, message='{"text": "marmalade')  # the answer of the turn that stored it
    [fact] = await bot.listed("/api/facts")
    assert (await bot.http("DELETE", f"/api/facts/{fact['id']}"))[0] == 200
    assert "marmalade" not in str(await bot.db.read(lambda one: one.execute(outbox.outbox.select()).all()))
