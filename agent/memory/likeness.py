"""Finds the older facts that a new one may contradict."""

import math
from array import array
from operator import mul

from sqlalchemy import Connection

from agent.memory.embedder import Embedder
from agent.memory.facts import as_text, find, is_standing
from agent.memory.matching import Shelf, shared_words
from agent.turn import Turn
from agent.words import query_forms
from storage import facts, passages
from storage.facts import OUTDATED, Fact
from storage.skills import MAX_BRIEFED

MAX_ALIKE = 3
MAX_HOLDERS = 50  # a word that is in more facts says nothing of which are alike
MAX_RIVALS = 2
MAX_RIVAL_CHARS = 200  # a longer note says many things, and the rest still hold when one has changed
NEARER = 0.1  # than unrelated texts, in cosine


def alike(connection: Connection, turn: Turn, fact: Fact) -> list[Fact]:
    """The caller's own other facts that have all of this one's key, or half of its words."""
    shelf, ids = Shelf([turn.scope], ["fact"]), set[int]()
    for text, share in ((fact.key, 1), (fact.content, 0.5)):
        words = query_forms(text, or_common=False)
        counts = shared_words(connection, shelf, words, MAX_HOLDERS)
        ids |= {passage for passage, count in counts.items() if count >= share * len(words)}
    keys = [hit.source for hit in passages.hits(connection, sorted(ids, reverse=True), [turn.scope])]
    others = (find(connection, turn, key) for key in keys if key != fact.key)
    own = (one for one in others if one and one.person == turn.caller.person and not turn.outside_in(one.label))
    return [one for one in own if one.category != OUTDATED][:MAX_ALIKE]


async def rivals(turn: Turn, embedder: Embedder, key: str, news: str, worded_alike: list[Fact]) -> list[Fact]:
    """The caller's standing facts under other keys that are nearest to `news`: in meaning first, then in words.

    "I moved to Porto" has no word of "Lives in Lisbon".
    """
    newest = await turn.services.db.read(facts.newest, turn.scope, MAX_BRIEFED)
    older = [one for one in newest if one.key != key and _may_give_way(turn, one)]
    nearest = await _nearest(embedder, news, older) if older else []
    return list(dict.fromkeys([*nearest, *(one for one in worded_alike if _may_give_way(turn, one))]))[:MAX_RIVALS]


def _may_give_way(turn: Turn, fact: Fact) -> bool:
    return is_standing(fact) and fact.person == turn.caller.person and len(fact.content) <= MAX_RIVAL_CHARS


async def _nearest(embedder: Embedder, news: str, older: list[Fact]) -> list[Fact]:
    """They are embedded afresh, since the index lags a minute behind and may have a backlog."""
    if not (wanted := await embedder.of_query(news)):
        return []
    vectors = await embedder.embed([as_text(one) for one in older])
    cosines = {one: _cosine(wanted, vector) for one, vector in zip(older, vectors, strict=False)}
    near = (one for one in cosines if cosines[one] >= embedder.unrelated + NEARER)
    return sorted(near, key=cosines.__getitem__, reverse=True)


def _cosine(one: bytes, other: bytes) -> float:
    left, right = array("b", one), array("b", other)
    return float(sum(map(mul, left, right)) / (math.hypot(*left) * math.hypot(*right) or 1))
