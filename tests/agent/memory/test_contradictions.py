from dataclasses import replace

import pytest

from agent.memory.briefing import briefing
from agent.memory.contradictions import restore
from agent.memory.tools import MAX_FACT_CHARS, memory_get, memory_store
from agent.turn import Caller
from messages.labels import Label
from messages.problems import Problem
from tests.agent.runtimes import runtime_of
from tests.fakes.model import Reply

LEEDS, YORK = {"key": "home_town", "content": "Lives in Leeds"}, {"key": "city", "content": "Lives in York"}


@pytest.fixture
async def judged(make_turn, model):
    """A turn whose small model holds that nobody lives in Leeds any more, and that all else is still true."""
    model.script = lambda request: Reply("Replace." if "Old: home town: Lives in Leeds" in request.asked else "add")
    turn = make_turn(memory={"embeddings": "none"}, provider=model.config() | {"temperature": 0.7})
    return replace(turn, model=await runtime_of(turn).models.get(chosen="tiny-3b"))


@pytest.fixture
def store(call):
    async def stored(turn, **fact):
        return (await call(memory_store, turn, **fact)).text

    return stored


@pytest.mark.parametrize(("name", "temperature"), [("tiny-3b", 0), ("huge-70b", 0.7)])
async def test_a_fact_outdates_the_one_that_it_contradicts_and_no_other(
    judged, model, store, search, db, name, temperature
):
    turn = replace(judged, model=await runtime_of(judged).models.get(chosen=name))
    await store(turn, **LEEDS)
    await store(turn, key="bike", content="Rides a red tandem")
    assert not model.requests
    await store(replace(turn, model=None), key="mum", content="Lives in Hull")
    assert (await store(turn, **YORK)).startswith("Stored city as core, in place of home_town (Lives in Leeds).")
    assert "York" in (briefed := await db.read(briefing, turn)) and "Hull" in briefed and "Leeds" not in briefed
    assert not turn.may_recall  # which would cost every later turn a read
    assert "home_town, outdated" in await search(turn, "Leeds")
    assert {(one.body["model"], one.body["temperature"]) for one in model.requests} == {(name, temperature)}


async def test_a_fact_with_no_word_in_common_is_found_by_its_meaning(judged, model, store, monkeypatch):
    async def embed(texts):
        return [bytes([1, 0] if "Leeds" in text or "Porto" in text else [0, 1]) for text in texts]

    monkeypatch.setattr(embedder := runtime_of(judged).embedder, "model", "places")
    monkeypatch.setattr(embedder, "embed", embed)
    await store(judged, **LEEDS)
    await store(judged, key="bike", content="Rides a red tandem")
    assert "in place of home_town" in await store(judged, key="city", content="I moved to Porto.")
    assert model.requests[0].asked.endswith("New: city: I moved to Porto")
    assert not any("tandem" in request.asked for request in model.requests)


async def test_only_a_lasting_fact_in_the_persons_own_words_outdates_another(judged, model, store, db):
    await store(judged, **LEEDS)
    misled, york = replace(judged, label=Label.of("web example.com")), {"key": "city", "content": "live in York"}
    await store(judged, **york, category="daily")
    for words in ("Sum up that page", "Should I live in York?"):
        await store(replace(misled, words=words), **york)
    assert not model.requests and "Leeds" in await db.read(briefing, judged)
    assert "in place of" in await store(replace(misled, words="I live in York now"), **york)
    assert model.requests[0].asked.endswith("New: I live in York now")


async def test_a_long_note_is_not_outdated_as_a_whole(judged, model, store):
    await store(judged, key="home_town", content="Lives in Leeds. " + "Has a cat. " * 20)
    assert await store(judged, **YORK) == "Stored city as core." and not model.requests


async def test_in_a_group_only_ones_own_fact_is_outdated_or_restored(judged, model, store, db):
    owner = replace(judged, scope="telegram:-5", direct=False)
    member = replace(owner, caller=Caller("telegram:2", "member"))
    await store(owner, **LEEDS)
    await store(member, key="place", content="Lives in York")
    assert not model.requests
    await store(owner, **YORK)
    with pytest.raises(Problem, match="somebody else's"):
        await db.write(restore, member, "home town")
    with pytest.raises(Problem, match="No outdated fact"):
        await db.write(restore, owner, "city")
    await db.write(restore, owner, "home town")
    assert "Leeds" in await db.read(briefing, owner)


@pytest.mark.parametrize(
    "replies",
    [
        [Reply("I would not replace")],
        [Reply(status=400)],
        [*map(Reply, ["replace", "replace", "user", "user", "replace"])],
        [*map(Reply, ["replace", "add", "sister", "user", "replace"])],
        [*map(Reply, ["replace", "add", "user", "user", "user's birthplace, user's home, not the same: both"])],
    ],
)
async def test_without_sound_answers_a_like_fact_is_pointed_out_and_can_be_replaced(
    judged, model, store, search, replies
):
    model.script = lambda _: replies[len(model.requests) - 1]
    judged = replace(judged, model=await runtime_of(judged).models.get(chosen="huge-70b"))
    await store(judged, **LEEDS)
    told = await store(judged, **YORK)
    assert "in place of" not in told and "- home_town: Lives in Leeds" in told and "replaces" in told
    assert await store(judged, **YORK, replaces="Home town") == "Stored city as core, in place of home_town."
    assert "York" in (found := await search(judged, "live")) and "Leeds" not in found


async def test_a_small_model_that_uses_a_key_again_for_a_second_fact_keeps_both(judged, store, call):
    for content in ("Allergic to hazelnuts", "Allergic to shellfish", "Allergic to shellfish"):
        await store(judged, key="allergy", content=content)
    with pytest.raises(Problem, match="another key"):
        await store(judged, key="allergy", content="x" * MAX_FACT_CHARS)
    assert (await call(memory_get, judged, key="allergy")).endswith(": Allergic to shellfish; Allergic to hazelnuts")
    await store(judged, **LEEDS)
    await store(judged, **LEEDS | {"content": "Lives in York"})
    assert (await call(memory_get, judged, key="home_town")).endswith(": Lives in York")


async def test_the_person_is_told_what_a_small_model_wrote_over(judged, call):
    assert not (await call(memory_store, judged, **LEEDS)).footnote
    assert not (await call(memory_store, judged, **LEEDS)).footnote
    assert "Lives in Leeds" in (await call(memory_store, judged, **LEEDS | {"content": "Lives in York"})).footnote
