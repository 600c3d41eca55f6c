"""A row of the history that cannot be read costs only its own turn."""

import json

import pytest

from storage.history import history
from tests.fakes import marker


@pytest.fixture(params=['{"role": "us', "[]", "{}"], ids=["no JSON", "no object", "no message"])
def damage(request):
    async def write(bot, role):
        await bot.settled()
        first = await bot.db.read(lambda one: one.scalar(history.select().where(history.c.role == role).order_by("id")))
        await bot.db.write(
            lambda one: one.execute(history.update().where(history.c.id == first).values(message=request.param))
        )

    return write


@pytest.mark.parametrize("role", ["user", "tool"])
async def test_the_chat_goes_on_with_its_other_turns(start, use, telegram, model, damage, role):
    bot = await start(telegram)
    await use(telegram, ("memory_store", {"key": "pet", "content": "a cat"}))
    await use(telegram)
    await damage(bot, role)
    kept = telegram.posts[-1].text
    await use(telegram)
    prompt = model.requests[-1].body["messages"]
    assert kept in json.dumps(prompt) and not [one for one in prompt if one.get("tool_calls") or one["role"] == "tool"]


async def test_the_history_can_still_be_read_and_searched(start, use, telegram, damage):
    bot = await start(telegram)
    for text in ("the first", "the boiler is in the cellar"):
        telegram.say(f"{text} {(word := marker())}")
        await telegram.reply(word)
    await damage(bot, "user")
    assert sum("damaged" in one["text"] for one in await bot.listed("/api/history")) == 1
    assert len(await bot.listed("/api/conversations")) == 1
    telegram.say("/new")
    assert "cellar" in (await use(telegram, ("memory_search", {"query": "boiler"})))[0]
