import random

import pytest

from agent.memory.deleting import purge_index
from storage import facts, history, keywords, passages
from storage.facts import Fact
from storage.keyword_index import ALL_IDS, MAX_MATCHES, Phrase
from storage.passages import Passage


def store(connection, key, text, scope="ana"):
    fact = facts.put(connection, Fact(scope, scope, "chat", key, text, "core"))
    passages.add(connection, scope, "fact", [(fact, Passage(0, text, text))])


def index(connection):
    return b"".join(connection.exec_driver_sql("SELECT block FROM keywords_data").scalars())


@pytest.mark.sqlite
async def test_a_purge_in_many_steps_removes_the_deleted_words_and_no_others(db, monkeypatch):
    monkeypatch.setattr(keywords, "PURGE_PAGES", 2)
    dice = random.Random(1)
    await db.write(store, "secret", "zmarmalade")
    for n in range(30):
        await db.write(store, f"key{n}", " ".join(f"w{dice.getrandbits(40):x}" for _ in range(200)) + " yeast")
    await db.write(facts.forget, "ana", "secret")
    assert b"alade" in await db.read(index)

    await purge_index(db)
    assert b"alade" not in await db.read(index) and b"zmar" not in await db.read(index)
    assert len(await db.read(keywords.having, ["ana"], ["fact"], [[Phrase("yeast")]])) == 30


async def test_words_sought_together_are_found_as_each_is_alone(db):
    def fill(sql):
        store(sql, "first", "yeast rye früh", "ana")
        store(sql, "other", "yeast rye spelt", "ben")
        for scope, terms in (("ana", "flour"), ("ben", "flour yeast")):
            history.append(sql, scope, 1, scope, scope, [{"role": "user", "content": terms}])
            [(message, _)] = passages.unindexed_messages(sql, scope, 0, 1)
            passages.add(sql, scope, "chat", [(message, Passage(at, "", terms)) for at in range(MAX_MATCHES + 1)])
        store(sql, "last", "ryebread flour fact", "ana")

    await db.write(fill)
    [first] = await db.read(keywords.having, ["ana"], ["fact"], [[Phrase("früh")]])
    words = [[Phrase(term)] for term in ("yeast", "flour", "rye", "spelt", "oats", "rye")]
    words += [[Phrase("früh"), Phrase("ryebread")], [Phrase("fact", prefix=True)]]
    for scope, ids, counts in (
        ("ana", ALL_IDS, [1, MAX_MATCHES, 1, 0, 0, 1, 2, 1]),
        ("ana", range(first + 1, first + 9), [0, 7, 0, 0, 0, 0, 0, 0]),
        ("cy", ALL_IDS, [0] * 8),
    ):
        shelf = [scope], ["fact", "document", "chat"]
        together = await db.read(keywords.having_each, *shelf, words, ids)
        assert together == [await db.read(keywords.having, *shelf, [word], ids) for word in words]
        assert list(map(len, together)) == counts
