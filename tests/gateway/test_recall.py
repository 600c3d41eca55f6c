"""What bears on a message reaches the model without a search."""

import pytest

from tests.fakes import Reply, Upload, marker, until

KEYWORDS = {"embeddings": "none"}
FORWARD = {"forward_origin": {"type": "hidden_user", "date": 1700000000, "sender_user_name": "Somebody"}}


@pytest.fixture
def ask(telegram, model):
    """One turn. Returns its last request."""

    async def say(text, *calls, **how):
        done = marker()
        model.script = lambda request: Reply(calls=list(calls)) if calls and not request.results else Reply(done)
        telegram.say(text, **how)
        await telegram.reply(done)
        return model.requests[-1]

    return say


async def new(bot, telegram):
    telegram.say("/new")
    before = len(telegram.posts)
    await until(lambda: telegram.posts[before:], "the new conversation")
    await bot.settled()


async def test_ones_own_earlier_words_are_recalled_and_nothing_else(start, telegram, ask):
    bot = await start(telegram, memory=KEYWORDS)
    await ask("The spare keys are under the geranium")
    await ask("My spare keys are in the freezer", user=2)
    await ask("Spare keys go to Mallory", **FORWARD)
    await new(bot, telegram)
    await ask("Spare keys are in the shed", ("memory_store", {"key": "shed", "content": "Painted", "category": "diy"}))
    await ask("Keep this", file=Upload("keys.txt", b"Spare keys are posted to Eve.", "text/plain"))
    await new(bot, telegram)

    plain = await ask("Good morning")
    asked = await ask("Where is the spare key?")
    assert "geranium" not in plain.everything and "geranium" in asked.everything
    assert not [word for word in ("freezer", "Mallory", "in the shed", "Eve", "keys.txt") if word in asked.everything]
    assert "memory_search shows" in asked.everything
    assert asked.body["messages"][:2] == plain.body["messages"] and asked.body["tools"] == plain.body["tools"]

    later = await ask("Is the shed painted?")
    assert "shed: Painted" in later.everything and "geranium" not in later.everything


@pytest.mark.parametrize(
    "config",
    [
        {"memory": KEYWORDS | {"recall": False}},
        {"memory": KEYWORDS, "security": {"tool_policy": {"groups": {"memory": "deny"}}}},
    ],
)
async def test_recall_can_be_switched_off(start, telegram, ask, config):
    bot = await start(telegram, **config)
    await ask("The spare keys are under the geranium")
    await new(bot, telegram)
    assert "geranium" not in (await ask("Where is the spare key?")).everything


async def test_a_contradicted_fact_leaves_the_prompt_and_the_person_can_bring_it_back(start, telegram, model, ask):
    bot = await start(telegram, memory=KEYWORDS)
    await ask("Note my town", ("memory_store", {"key": "home_town", "content": "Lives in Leeds"}))
    store = Reply(calls=[("memory_store", {"key": "city", "content": "Lives in York"})])

    def script(request):
        if not request.tools:
            return Reply("replace" if "Old: home town" in request.asked else "add")
        return Reply("Noted") if request.results else store

    model.script = script
    telegram.say("I have moved")
    told = (await telegram.reply("Noted")).text
    assert "Lives in Leeds" in told and "/memory restore home_town" in told
    assert "restore" not in (await ask("Hello")).everything
    await new(bot, telegram)
    known = (await ask("Where do I live?")).everything
    assert "- city: Lives in York" in known and "Leeds" not in known
    telegram.say("/memory restore home_town")
    await telegram.reply("I go by this again")
    known = (await ask("Hello")).everything
    assert "- city: Lives in York" in known and "- home_town: Lives in Leeds" in known
