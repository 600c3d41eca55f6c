import asyncio
import io
from dataclasses import replace

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sqlalchemy import func, select

from agent.memory import embedder, indexer
from agent.memory.ranking import Clues, own_scores
from agent.memory.tools import memory_forget, memory_recall, memory_search, memory_store
from agent.words import PASSAGE_CHARS, cut, index_terms, query_forms, query_terms, terms
from storage import documents, history, keywords
from storage.files import files
from storage.passages import passages
from storage.schema import metadata
from storage.vectors import fingerprint, vectors
from tests.agent.runtimes import runtime_of
from tests.fakes.base import until
from tests.fakes.model import Reply

TOPICS = ({"car", "vehicle"}, {"dog", "pet"})


class Endpoint:
    """Embeddings with one dimension for each topic."""

    def __init__(self):
        self.texts, self.open = [], asyncio.Event()
        self.open.set()

    async def answer(self, request):
        await self.open.wait()
        texts = (await request.json())["input"]
        self.texts += texts
        made = [[float(bool(topic & set(text.split()))) for topic in TOPICS] for text in texts]
        return web.json_response({"data": [{"index": at, "embedding": one} for at, one in enumerate(made)][::-1]})


@pytest.fixture
async def endpoint():
    served, app = Endpoint(), web.Application()
    app.router.add_post("/embeddings", served.answer)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    served.table = {"embeddings": "openai", "api_url": f"http://127.0.0.1:{runner.addresses[0][1]}"}
    yield served
    served.open.set()
    await runner.cleanup()


async def say(db, scope, *messages):
    await db.write(history.append, scope, 1, scope, scope, messages)


async def until_ready(search, turn):
    while "not ready" in await search(turn, "anything"):
        await asyncio.sleep(0.05)


def each_owner_column():
    return [
        (table, table.c[name]) for table in metadata.sorted_tables for name in ("scope", "person") if name in table.c
    ]


@given(st.text(st.characters() | st.sampled_from(" \n."), max_size=60), st.integers(1, 60))
def test_passages_end_to_end_are_the_text(piece, times):
    found = cut(text := piece * times)
    assert "".join(one for _, one, _ in found) == text
    assert all(0 < len(one) <= PASSAGE_CHARS and text.startswith(one, start) for start, one, _ in found)


def test_a_chinese_passage_is_shorter_so_that_the_model_reads_all_of_it():
    assert {len(one) for _, one, _ in cut("押金在九十天之内退还" * 84)} == {280}
    assert {len(one) for _, one, _ in cut("Ten chars " * 140)} == {700}


@pytest.mark.parametrize(
    ("first", "lead_in", "second", "times"),
    [
        ("The landlord holds the deposit. ", "Gardening", "Water tomatoes every morning. ", 5),
        ("房东保管押金，退房之后归还。", "请注意以下几点：", "番茄每天早上都要浇水。", 5),
    ],
)
def test_a_passage_ends_where_the_subject_changes_and_not_after_a_heading(first, lead_in, second, times):
    one, other = f"{first * times}\n\n" * 2, f"{lead_in}\n\n" + f"{second * times}\n\n" * 3
    assert [text for _, text, _ in cut(one + other)] == [one, other]


@given(st.text())
def test_a_text_has_the_terms_of_a_query_for_it_and_they_hold_no_syntax(text):
    assert set(query_terms(text)) <= set(terms(text).split())
    assert all(set(forms) & set(index_terms(text).split()) for forms in query_forms(text))
    assert not set(index_terms(text) + "".join(sum(query_forms(text), ()))) & set("\"'\\*():^+-&|!")


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("明天去东京开会", "东京"),
        ("我的猫很可爱", "猫"),
        ("小猫叫咪咪", "我的猫呢"),
        ("\U00020bb7野家で昼食", "\U00020bb7田"),
        ("房东退还押\n金", "押金"),
        ("İSTANBUL ılık", "istanbul ILIK"),
        ("Muğla'daki depomuz", "depo"),
        ("Crème brûlée", "CREME"),
        ("Straße", "strasse"),
        ("ΟΔΌΣ", "οδος"),
        ("Ёлка", "елка"),
        ("ᲗᲑᲘᲚᲘᲡᲘ", "თბილისში"),
        ("مُحَمَّد", "محمد"),
        ("मेरी किताब", "किताब"),
        ("서울에서 만나요", "서울"),
        ("ไปกรุงเทพพรุ่งนี้", "กรุงเทพ"),
        ("She bought the ponies", "buy pony"),
        ("Die Häuser sind verkauft", "Haus"),
        ("J'ai vu les chevaux", "cheval"),
        ("Мы говорили о котах", "кот"),
        ("Bu evlerin çatısı yeni", "ev"),
        ("near or not", 'NEAR( "or* NOT:'),
    ],
)
async def test_keywords_match_in_any_script_case_and_accent(turn, call, search, stored, query):
    await call(memory_store, turn, key="x", content=stored)
    await call(memory_store, turn, key="y", content="decoy")
    found = await search(turn, query)
    assert stored in found and "decoy" not in found


async def test_a_chinese_word_counts_for_more_than_its_characters_and_a_particle_for_nothing(turn, call, search):
    for key, content in (("x", "押金三千"), ("y", "黄金和押韵"), ("z", "他的书")):
        await call(memory_store, turn, key=key, content=content)
    assert (await call(memory_recall, turn, query="我的押金", limit=1)).endswith("押金三千")
    assert "他的书" not in await search(turn, "我的押金")


async def test_a_long_query_still_finds_a_compound_of_its_rarest_word(turn, call, search):
    usual = " ".join(f"{letter * 5}ion" for letter in "abcdefghijkl")
    await call(memory_store, turn, key="x", content=usual)
    await call(memory_store, turn, key="y", content="Kautionskonto")
    assert "Kautionskonto" in await search(turn, f"{usual} Kaution")


async def test_a_document_hit_names_its_source_and_is_untrusted(turn, member, call, search, upload):
    file = await upload(turn, "rapor.txt", "Filler sentence. " * 3000 + "İstanbul deposu 4127 palet aldı.")
    found = await call(memory_search, turn, query="istanbul sentence", scope="documents")
    first = found.text.split("\n\n")[0]
    assert found.untrusted and "4127" in first and f"rapor.txt, id {file.id}" in first
    assert len(found.text) <= 12_000
    assert await search(turn, "istanbul", scope="chats") == await search(member, "istanbul") == "Nothing was found."
    assert await search(turn, "?!") == "Nothing was found."


async def test_past_chats_are_found_by_what_was_said_and_only_once(turn, member, search, db):
    await say(
        db,
        turn.scope,
        {"role": "user", "content": "[wrapped] quince jam", "_text": "quince jam"},
        {"role": "assistant", "content": None},
        {"role": "tool", "content": "quince from the web"},
    )
    assert (await search(turn, "quince")).endswith("]\nThey: quince jam")
    await say(db, turn.scope, {"role": "assistant", "content": [{"type": "text", "text": "quince tart"}]})
    assert (await search(turn, "quince", scope="chats")).count("quince") == 2
    assert "quince" not in await search(member, "quince")


async def test_meaning_finds_what_keywords_cannot_and_follows_changes(make_turn, endpoint, call, search):
    turn = make_turn(memory=endpoint.table)
    await call(memory_store, turn, key="a", content="a red car")
    await call(memory_store, turn, key="b", content="a brown dog")
    assert not endpoint.texts
    found = await search(turn, "vehicle")
    assert "red car" in found and "dog" not in found
    assert await search(replace(turn, scope="telegram:2"), "vehicle") == "Nothing was found."
    await call(memory_store, turn, key="c", content="a blue car")
    assert (await search(turn, "vehicle")).count(" car") == 2
    await call(memory_forget, turn, key="a")
    assert "red car" not in await search(turn, "vehicle")
    assert "blue car" in await search(make_turn(memory=endpoint.table | {"model": "another"}), "vehicle")
    assert endpoint.texts.count("c: a blue car") == 2


@pytest.mark.sqlite
async def test_cached_vectors_are_checked_only_after_one_was_moved_or_deleted(
    make_turn, endpoint, search, upload, db, monkeypatch
):
    turn, checked = make_turn(memory=endpoint.table), []
    other = replace(turn, scope="telegram:2")
    older, newer = await upload(other, "a.txt", "red car"), await upload(turn, "b.txt", "blue car")
    for one in (other, turn):
        await until_ready(search, one)
    monkeypatch.setattr("storage.vectors.fingerprint", lambda *asked: checked.append(asked) or fingerprint(*asked))
    await upload(turn, "c.txt", "green car")
    await until_ready(search, turn)
    assert (await search(turn, "vehicle")).count(" car") == 2 and not checked
    await db.write(documents.move, older.id, turn.scope)
    assert "red car" in await search(turn, "vehicle") and len(checked) == 1
    await db.write(lambda sql: sql.execute(files.delete().where(files.c.id == newer.id)))
    for _ in range(2):
        assert "blue car" not in await search(turn, "vehicle") and len(checked) == 2


async def test_among_many_passages_what_is_like_most_of_them_comes_last(make_turn, endpoint, search, db):
    turn = make_turn(memory=endpoint.table)
    await say(db, turn.scope, {"role": "user", "content": "one dog"})
    await say(db, turn.scope, *({"role": "user", "content": f"car {n}"} for n in range(60)))
    await until_ready(search, turn)
    found = await search(turn, "pet vehicle")
    assert "one dog" in found and "car 30" not in found


async def test_what_was_stored_is_embedded_after_a_quiet_while(make_turn, endpoint, upload, monkeypatch):
    monkeypatch.setattr(indexer, "INDEX_DELAY_SECONDS", 0.01)
    await upload(make_turn(memory=endpoint.table), "a.txt", "my dog")
    await until(lambda: endpoint.texts == ["my dog"], "the embedding")


async def test_a_slow_model_is_not_waited_for(make_turn, endpoint, call, search, monkeypatch):
    for module in (embedder, indexer):
        monkeypatch.setattr(module, "SEARCH_TIMEOUT", 0.05)
    endpoint.open.clear()
    turn = make_turn(memory=endpoint.table)
    await call(memory_store, turn, key="a", content="a red car")
    found = await search(turn, "red")
    assert "red car" in found and "not ready" in found


def test_a_few_embedded_passages_do_not_push_out_matches_that_wait_for_theirs():
    scores = own_scores(Clues({1: 4.0, 2: 2.0, 3: 1.0}, {3: 0.1, 4: 0.2}, (), (), (), unembedded=[1, 2]), [1, 2, 3, 4])
    assert sorted(scores, key=scores.get, reverse=True)[:2] == [1, 2]


def test_in_a_document_a_keyword_beats_a_middling_meaning():
    clues = Clues({1: 4.0, 2: 2.0}, {1: 0.4, 3: 0.2}, (), (), ())
    in_chat, in_document = own_scores(clues, [2, 3]), own_scores(clues, [2, 3], documents=[2, 3])
    assert in_chat[3] > in_chat[2] and in_document[2] > in_document[3]


async def test_without_its_model_keywords_work_and_the_log_says_why(make_turn, tmp_path, call, search, caplog):
    turn = make_turn(memory={"model": str(tmp_path)})
    await call(memory_store, turn, key="a", content="a red car")
    assert runtime_of(turn).embedder.worker.pid is None
    assert "red car" in await search(turn, "red")
    await until(lambda: "lacks config.json" in caplog.text, "the reason", timeout=60)


@pytest.mark.sqlite
async def test_linking_and_forgetting_a_person_reach_every_index(make_turn, endpoint, call, search, upload, db):
    turn = make_turn(memory=endpoint.table)
    other = replace(turn, scope="slack:U1", caller=replace(turn.caller, person="slack:U1"))
    await say(db, other.scope, {"role": "user", "content": "older chat"})
    for one, colour in ((other, "red"), (turn, "blue")):
        await call(memory_store, one, key="same", content=f"{colour} car")
        await upload(one, "a.txt", f"{colour} dog")
        await search(one, "pet", scope="documents")
    await say(db, other.scope, {"role": "user", "content": "unindexed chat"})
    await say(db, turn.scope, {"role": "user", "content": "newer chat"})
    await search(turn, "vehicle")

    def link(sql):
        for table, column in each_owner_column():
            sql.execute(table.update().where(column == other.scope).values({column: turn.scope}))

    await db.write(link)
    assert "red dog" in await search(turn, "pet") and "red car" in await search(turn, "red")
    assert (await search(turn, "chat")).count(" chat") == 3

    def forget(sql):
        for table, column in each_owner_column():
            sql.execute(table.delete().where(column == turn.scope))
        assert keywords.purge(sql) and not keywords.purge(sql, begun=True)
        index = b"".join(sql.exec_driver_sql("SELECT block FROM keywords_data").scalars())
        return b"blue" in index, [sql.scalar(select(func.count()).select_from(one)) for one in (passages, vectors)]

    assert await db.write(forget) == (False, [0, 0])


async def test_a_picture_is_described_once_when_its_person_searches(make_turn, model, search):
    model.script = lambda _: Reply("A lighthouse at dusk")
    turn = make_turn(memory={"embeddings": "none"}, provider=model.config())
    Image.new("RGB", (40, 30), "teal").save(picture := io.BytesIO(), "PNG")
    await turn.store(picture.getvalue(), "photo.png")
    await turn.store(b"not a picture", "broken.png")
    for _ in range(20):  # a search stops waiting for a description that is slow
        if "not ready" not in (found := await search(turn, "lighthouse")):
            break
        await asyncio.sleep(0.5)
    assert "photo.png" in found and "photo.png" in await search(turn, "dusk")
    assert len(model.requests) == 1 and "data:image/png" in model.requests[0].everything


@pytest.mark.model
@pytest.mark.timeout(900)
async def test_the_real_model_finds_a_fact_that_shares_no_word_with_the_question(make_turn, call, search):
    turn = make_turn()
    assert await runtime_of(turn).embedder.embed(["download it"])
    known = {
        "Which foods make me ill?": "I am allergic to peanuts",
        "რა მანქანა მყავს": "Drives a red Toyota Corolla",
        "what is my dog called": "Köpeğimin adı Karabaş",
        "meeting in Japan": "明天去东京开会",
    }
    for number, fact in enumerate(known.values()):
        await call(memory_store, turn, key=f"n{number}", content=fact)
    for question, fact in known.items():
        assert not set(query_terms(question)) & set(terms(fact).split())
        assert (await call(memory_recall, turn, query=question, limit=1)).endswith(fact)
    assert await search(turn, "quantum chromodynamics") == "Nothing was found."
