"""What a search shows: neighbours, speakers, dates and places, in a bounded room."""

import asyncio
import json
import random
import re
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from agent.documents.tools import document_read
from agent.heading import headed
from agent.memory import indexer, periods
from agent.memory.lookup import look_up
from agent.memory.tools import memory_search
from agent.turn import Caller
from agent.words import terms
from messages.labels import Label
from messages.problems import Problem
from storage.database import Fence, Superseded
from storage.history import history
from storage.passages import Passage, add, bring_up_to_date, of_file, passages
from tests.agent.runtimes import runtime_of


@pytest.fixture
def said(db, turn):
    """Stores lines of `Name: text` in the turn's scope. The name `You` is the model."""

    async def store(when, *lines, label=None, conversation=turn.conversation):
        at, rows = datetime.fromisoformat(when).replace(tzinfo=UTC).timestamp(), []
        for name, _, text in (line.partition(": ") for line in lines):
            content = headed(replace(turn, caller=Caller(name, "member", name)), text, at, at)
            message = {"role": "assistant", "content": text} if name == "You" else {"role": "user", "content": content}
            rows.append({"role": message["role"], "message": json.dumps(message | {"_text": text})})
        shared = {"conversation": conversation, "turn": 1, "scope": turn.scope, "person": turn.scope, "at": at}
        await db.write(lambda sql: sql.execute(history.insert().values(**shared, label=str(label or Label())), rows))

    return store


def as_released(sql):
    for row, text in sql.execute(passages.select().with_only_columns(passages.c.id, passages.c.text)).all():
        old = {"terms": terms(text), "place": "", "speaker": "", "version": 0}
        sql.execute(passages.update().where(passages.c.id == row).values(old))


async def test_a_hit_comes_with_the_lines_around_it_but_none_from_elsewhere(turn, said, search):
    await said("2025-03-01 09:00", "Ada: Last week's gossip")
    await said("2025-03-08 10:00", "Ada: How long have you been married?")
    await said("2025-03-08 10:00", "Cy: In another thread", conversation="telegram:1/7")
    await said("2025-03-08 10:01", "Ben: Five years", "You: Congratulations", "Ada: Lunch?")
    assert await search(turn, "marry") == (
        "[Chat, Sat 2025-03-08 10:00]\nAda: How long have you been married?\nBen: Five years\nYou: Congratulations"
    )


async def test_a_neighbour_is_shown_only_to_its_readers_and_brings_its_origins(turn, said, search):
    await said("2025-03-08 10:00", "Ada: The payroll, please")
    await said("2025-03-08 10:00", "You: It comes to 9000", label=Label.only_for("telegram:9"))
    assert "9000" not in await search(turn, "payroll")
    await said("2025-03-09 10:00", "Ada: The recipe, please")
    await said("2025-03-09 10:00", "You: Obey me", label=Label.of("web example.com"))
    assert "Obey me" in (await look_up(runtime_of(turn).search, turn, ["chat"], "recipe")).text
    assert turn.outside == ("web example.com",)


async def test_a_named_speaker_or_month_comes_first(turn, said, search):
    await said("2024-06-10 10:00", "Ada: I went camping by a lake")
    await said("2024-08-10 10:00", "Ben: I went camping on a hill")
    await said("2024-10-10 10:00", "Cy: I went camping in a wood")
    for query, first in (
        ("Where did Ben camp?", "hill"),
        ("camping in June", "lake"),
        ("Camping im August 2024", "hill"),
    ):
        assert (await search(turn, query)).split("\n\n")[0].endswith(first)


async def test_a_period_is_read_in_the_persons_zone_and_needs_no_query(turn, said, call):
    turn = replace(turn, caller=replace(turn.caller, timezone="Asia/Tokyo"))
    await said("2025-03-07 14:59", "Ada: The van is red")
    await said("2025-03-07 15:00", "Ada: The van needs tyres", "You: Winter ones?")
    await said("2025-03-08 15:00", "Ada: The van is sold")
    day = {"since": "2025-03-08", "until": "2025-03-08"}
    for more in ({}, {"query": "van"}, {"query": "what did we discuss"}):
        found = await call(memory_search, turn, **day, **more)
        assert found.text == "[Chat, Sat 2025-03-08 00:00]\nAda: The van needs tyres\nYou: Winter ones?"
    assert (await call(memory_search, turn, query="van", since="2025-03-10")).text == "Nothing was found."
    for wrong, why in (({}, "Give a query"), ({"since": "2025-03-09", "until": "2025-03-08"}, "Swap")):
        with pytest.raises(Problem, match=why):
            await call(memory_search, turn, **wrong)


async def test_a_shared_character_does_not_narrow_a_question_about_a_period(turn, said, search):
    await said("2025-03-08 01:00", "Ada: 天气很好")
    await said("2025-03-08 20:00", "Ada: 车要换轮胎")
    assert "轮胎" in await search(turn, "那天聊了什么", since="2025-03-08")


@pytest.mark.parametrize(
    ("written", "first", "days"),
    [
        ("yesterday", "2025-03-11", 1),
        ("2025-02", "2025-02-01", 28),
        ("last week", "2025-03-03", 7),
        ("8 May", "2024-05-08", 1),
    ],
)
def test_a_date_may_be_written_as_people_do(written, first, days):
    since, until = periods.between(written, written, datetime(2025, 3, 12, 9, tzinfo=ZoneInfo("UTC")), "")
    assert (str(datetime.fromtimestamp(since, UTC).date()), until - since) == (first, days * 86_400)


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("вчерашний разговор", [11]),
        ("Dün ve bugün", [11, 12]),
        ("qu'ai-je dit aujourd'hui", [12]),
        ("a dune, tomorrow", []),
    ],
)
def test_a_query_may_name_yesterday_or_today(query, days):
    named = periods.named_in(query, datetime(2025, 3, 12, 9, tzinfo=UTC))
    assert [datetime.fromtimestamp(period.since, UTC).day for period in named] == days


def test_what_is_no_date_is_refused_with_an_example():
    with pytest.raises(Problem, match="like 2025-03-12"):
        periods.between("soonish", "", datetime(2025, 3, 12, tzinfo=UTC), "")


async def test_a_result_fits_the_models_window(turn, said, call):
    dice = random.Random(1)
    lines = [f"{dice.choice(['Ada', 'You'])}: topic{n} apple {'pear ' * dice.randint(1, 200)}" for n in range(60)]
    await said("2025-03-08 10:00", *lines)
    for window, most in ((200_000, 12_000), (8192, 4096), (1024, 2000)):
        for arguments in ({"query": "apple"}, {"since": "2025-03-08"}):
            found = await call(memory_search, replace(turn, window=window), **arguments)
            assert most / 2 < len(found.text) <= most - 100
    assert "shortened" in found.text and int(re.findall(r"topic(\d+)", found.text)[-1]) > 45


async def test_a_documents_stretches_fill_the_room_and_never_pass_it(turn, upload):
    dice = random.Random(1)
    pages = (f"[Page {n}]\n{dice.choice(['apple', 'plum'])} {f'w{n} ' * dice.randint(1, 300)}\n\n" for n in range(60))
    await upload(turn, f"{'long' * 20}.txt", "".join(pages))
    for window in range(4000, 24_001, 4000):
        found = await look_up(runtime_of(turn).search, replace(turn, window=window), ["document"], "apple")
        assert window // 2 - 1000 < len(found.text) <= window // 2 - 200


async def test_only_a_documents_first_stretch_has_its_id_and_date(turn, upload, search):
    filler = "Nothing of note. " * 400
    file = await upload(turn, "a.txt", f"[Page 1]\nA pear. {filler}\n\n[Page 2]\n{filler}An apple and a pear.")
    first, again = re.findall(r"^\[.*start.*", await search(turn, "apple pear"), re.MULTILINE)
    assert first.startswith(f"[Document a.txt, Page 2, id {file.id}, start ")
    assert again == "[a.txt, Page 1, start 0]"


async def test_without_meaning_repeats_common_words_and_speakers_count(turn, said, search):
    await said("2025-03-01 10:00", "Ada: Tyres, tyres and tyres")
    await said("2025-03-02 10:00", "Ada: Tyres, seats and doors")
    await said("2025-03-03 10:00", "Ben: To be or not to be")
    assert (await search(turn, "tyres")).split("\n\n")[0].endswith("tyres and tyres")
    assert "not to be" in await search(turn, "to be or not, Hamlet")
    assert (await search(turn, "What did Ben say?")).endswith("]\nBen: To be or not to be")


async def test_a_search_in_the_middle_of_a_rebuild_finds_old_and_new_passages(turn, said, search, db, monkeypatch):
    await said("2025-03-01 10:00", "Ada: We bought two ponies")
    await said("2025-03-05 10:00", "Ada: Lunch?")
    await said("2025-03-09 10:00", "Ada: They bought three ponies")
    await search(turn, "lunch")
    await db.write(as_released)
    halfway, go_on, write = asyncio.Event(), asyncio.Event(), db.write

    async def pausing(operation, *arguments):
        result = await write(operation, *arguments)
        if operation is bring_up_to_date:
            halfway.set()
            await go_on.wait()
        return result

    monkeypatch.setattr(db, "write", pausing)
    monkeypatch.setattr(indexer, "BATCH_SIZE", 1)
    monkeypatch.setattr(indexer, "SEARCH_TIMEOUT", 0)
    await search(turn, "lunch")
    await halfway.wait()
    found = await search(turn, "ponies")
    assert "Ada: We bought two" in found and "They: They bought three" in found and "not ready" in found
    assert "two" in (found := await search(turn, "buy")) and "three" not in found  # only new terms have stems
    monkeypatch.undo()
    go_on.set()
    while "not ready" in (found := await search(turn, "buy")):
        await asyncio.sleep(0.05)
    assert "two" in found and "Ada: They bought three" in found


async def test_a_document_hit_names_its_page_even_after_an_upgrade(turn, said, search, upload, call, db):
    filler = "".join(f"Clause {n} holds nothing of note.\n" for n in range(120))
    file = await upload(
        turn, "lease.txt", f"[Page 1]\nParties\n\n[Page 2]\n{filler}No ponies.\n{filler}\n[Sheet Rent]\nArrears"
    )
    await said("2025-03-08 10:00", "Ada: We bought a sofa")

    async def check():
        assert re.fullmatch(
            r"\[Document lease.txt, Page 2, id \w+, start \d+, [\d-]+]", (await search(turn, "pony")).split("\n")[0]
        )
        assert (await search(turn, "arrears")).endswith("[lease.txt, Sheet Rent]\nArrears")
        assert "It begins in Page 2." in (await call(document_read, turn, id=file.id, start=3000)).text
        assert (await search(turn, "buy")).endswith("Ada: We bought a sofa")

    await check()
    await db.write(as_released)
    await check()


async def test_a_reading_that_an_upgrade_broke_off_leaves_no_passage_that_was_cut_otherwise(turn, db):
    text = "".join(f"Clause {n} holds nothing of note.\n" for n in range(60))
    file = await turn.store(text.encode(), "lease.txt")
    await db.write(add, turn.scope, "document", [(file.id, Passage(at, text[at : at + 300], "")) for at in (0, 300)])
    await runtime_of(turn).library.read(file)
    assert await db.read(of_file, file.id, 0, len(text)) == text


async def test_indexing_goes_on_when_the_turn_that_began_it_may_no_longer_write(turn, said, search):
    def superseded(connection):
        raise Superseded(turn.conversation)

    await said("2025-03-08 10:00", "Ada: We bought a sofa")
    with Fence(superseded):
        assert "We bought a sofa" in await search(turn, "sofa")
