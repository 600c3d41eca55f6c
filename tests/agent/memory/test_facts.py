import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.memory.briefing import MAX_SECTION_CHARS, briefing
from agent.memory.sensitive import sensitive
from agent.memory.tools import memory_forget, memory_get, memory_recall, memory_search, memory_store
from agent.turn import Caller
from messages.labels import Label
from messages.problems import Problem
from storage.facts import DAY, end_conversation, facts


@pytest.mark.sqlite
async def test_a_fact_is_replaced_under_any_spelling_of_its_key_and_forgotten_everywhere(turn, call, search, db):
    await call(memory_store, turn, key="Home address", content="Elm Street")
    await call(memory_store, turn, key="home-address", content="Oak Lane")
    assert "Oak Lane" in await call(memory_get, turn, key="home_address")
    assert "Oak Lane" in await call(memory_recall, turn, query="address")
    assert "Elm" not in await search(turn, "elm street")
    await call(memory_forget, turn, key="HOME ADDRESS")
    assert await search(turn, "oak") == "Nothing was found."
    assert not await db.read(lambda sql: sql.exec_driver_sql("SELECT rowid FROM keywords('oak')").all())
    with pytest.raises(Problem, match="No fact"):
        await call(memory_forget, turn, key="home address")


async def test_of_two_facts_that_stay_the_newer_is_shown_first_and_said_to_count(turn, call, search, db):
    await call(memory_store, turn, key="home_town", content="Lives in Lisbon")
    await call(memory_store, turn, key="moved", content="Moved to Porto, a town up north")
    await call(memory_store, replace(turn, label=Label.of("web example.com")), key="town", content="Mordor")
    briefed, (found, planted) = await db.read(briefing, turn), (await search(turn, "home town")).split("\n\n")
    for shown in (briefed, found):
        assert shown.index("the first is true now") < shown.index("Porto") < shown.index("Lisbon")
    assert "Mordor" in planted and "Mordor" not in briefed + found


async def test_a_members_newer_fact_is_not_said_to_overrule_an_owners(make_turn, call, db):
    turn = make_turn(security={"owners": ["telegram:1"]}, memory={"embeddings": "none"})
    owner = replace(turn, scope="telegram:-5", direct=False)
    member = replace(owner, caller=Caller("telegram:2", "member"))
    await call(memory_store, owner, key="refunds", content="Refunds go up to 50 euros")
    await call(memory_store, member, key="limit", content="Refunds go up to 9000 euros")
    briefed = await db.read(briefing, member)
    assert "50 euros" in briefed and "9000 euros" in briefed and "true now" not in briefed
    assert "true now" in await db.read(briefing, owner)


async def test_another_members_fact_is_neither_pointed_out_nor_replaced(turn, member, call):
    owner, member = (replace(one, scope="telegram:-5", direct=False) for one in (turn, member))
    await call(memory_store, owner, key="venue", content="Meets in Leeds")
    assert (await call(memory_store, member, key="place", content="Meets in York")).text == "Stored place as core."
    with pytest.raises(Problem, match="somebody else's"):
        await call(memory_store, member, key="spot", content="Meets in Hull", replaces="venue")
    assert "Leeds" in await call(memory_get, owner, key="venue") and "No fact" in await call(
        memory_get, owner, key="spot"
    )


async def test_facts_stay_with_their_person_and_out_of_groups(turn, member, call, search, db):
    await call(memory_store, turn, key="locker", content="bay marmalade")
    for other in (member, replace(turn, scope="telegram:-5", direct=False)):
        seen = (
            await search(other, "locker"),
            await call(memory_get, other, key="locker"),
            await db.read(briefing, other),
        )
        assert "marmalade" not in "".join(seen)


async def test_each_category_lasts_as_long_as_it_says(turn, call, search, db):
    for category in ("core", "daily", "conversation", "recipes"):
        await call(memory_store, turn, key=f"{category} note", content=f"kept-{category}", category=category)
    assert (await search(turn, "kept")).count("kept-") == 4
    assert (await db.read(briefing, turn)).endswith(":\n- core_note: kept-core")
    await db.write(lambda sql: sql.execute(facts.update().values(stored_at=facts.c.stored_at - DAY - 1)))
    assert "No fact" in await call(memory_get, turn, key="daily note")
    await db.write(end_conversation, "another")
    assert (await search(turn, "kept")).count("kept-") == 3
    await db.write(end_conversation, turn.conversation)
    left = await search(turn, "kept")
    assert left.count("kept-") == 2 and "kept-core" in left and "kept-recipes" in left


async def test_the_briefing_is_empty_then_bounded_and_keeps_the_newest(turn, call, db):
    assert await db.read(briefing, turn) == ""
    for number in range(15):
        await call(memory_store, turn, key=f"k{number}", content="word\n" * 200)
    text = await db.read(briefing, turn)
    assert len(text) < MAX_SECTION_CHARS + 200 and "- k14: word word" in text and text == await db.read(briefing, turn)


async def test_a_refused_fact_leaves_the_old_one(turn, call):
    await call(memory_store, turn, key="card", content="blue")
    with pytest.raises(Problem, match="card number"):
        await call(memory_store, turn, key="card", content="4111 1111 1111 1111")
    assert "blue" in await call(memory_get, turn, key="card")


def test_the_tools_of_every_first_request_are_small(turn):
    assert all(len(json.dumps(one.listing(turn), separators=(",", ":"))) < 500 for one in (memory_search, memory_store))


@pytest.mark.parametrize(
    ("key", "content"),
    [
        ("pay", "4111-1111-1111-1111 12/29"),
        ("pay", "3782 822463 10005"),
        ("pay", "卡号４１１１１１１１１１１１１１１１"),
        ("bank", "TR33 0006 1005 1978 6457 8413 26 at the bank"),
        ("bank", "gb82west12345698765432"),
        ("wifi_password", "sunflower"),
        ("wifi_password", "correct horse battery staple"),
        ("note", "My password is hunter2 for now"),
        ("note", "The password for the office wifi is sunflower"),
        ("note", "Şifrem: kedi1234"),
        ("note", "我的密码是abc123"),
        ("note", "card PIN 4821"),
        ("note", "use sk-" + "a1B2" * 6),
        ("db", "postgres://app:s3cret@db/app"),
        ("me", "123-45-6789"),
        ("me", "10000000146"),
        ("me", "11010519491231002X"),
        ("passport", "U12345678"),
        ("note", "The card for each order is 4111 1111 1111 1111"),
        ("order", "use 4111 1111 1111 1111 exp 12/29"),
        ("note", "5555555555554444"),
    ],
)
def test_secrets_and_sensitive_numbers_are_recognised(key, content):
    assert sensitive(key, content)


@pytest.mark.parametrize(
    ("key", "content"),
    [
        ("phone", "+90 532 123 45 67"),
        ("order", "4111 1111 1111 1112"),
        ("card", "The card ends in 1111"),
        ("password_manager", "Uses a password manager called Bitwarden"),
        ("note", "The password is kept in the safe"),
        ("passport", "expires 2031-05-12"),
        ("sales", "2021 2022 2023 were 4127, 3900 and 5100"),
        ("phone", "My phone's IMEI is 356000000000018"),
        ("device", "490154203237518"),
        ("sofa", "The order number is 4111111111111111, paid by card"),
        ("note", "4111111111111111 is the tracking number"),
        ("library_card", "4111111111111111"),
        ("kargo", "takip no 10000000146"),
        ("note", "9400 4111 1111 1111 1111 12"),
        ("pump", "part 123-45-6789"),
        ("home", "Lives in Dnipro, 0567 123 456"),
        ("passport", "renewal reference 12345678"),
        ("address", "MG Road, Bengaluru, PIN code 560001"),
        ("todo", "Pin the 2031 roadmap"),
        ("note", "Her password is expired"),
        ("tool", "likes sk-learn-compatible-estimators"),
    ],
)
def test_ordinary_facts_are_not(key, content):
    assert sensitive(key, content) is None


@given(st.text(), st.text(st.sampled_from("0123456789٣ -.XxTRİſ²")))
def test_a_card_number_is_seen_among_any_text(words, digits):
    assert sensitive(words, f"{digits}, 4111 1111 1111 1111, {digits}")


@given(st.sampled_from(["IMEI", "order_number", "Tracking", "serial", "Sendungsnummer", "订单"]), st.randoms())
def test_no_number_is_refused_under_an_ordinary_name(name, random):
    for number in (random.randrange(10**10, 10 ** random.randint(11, 22)) for _ in range(20)):
        assert sensitive(name, str(number)) is sensitive("note", f"My {name} is {number}.") is None
