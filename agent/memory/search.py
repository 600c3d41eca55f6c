"""Search by keyword, by meaning and by time, as one ranking."""

import asyncio
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from sqlalchemy import Connection

from agent.memory import speakers
from agent.memory.embedder import Embedder
from agent.memory.indexer import Indexer
from agent.memory.matching import Shelf, keyword_scores, thorough_scores
from agent.memory.ranking import MAX_CANDIDATES, Clues, Ranked, rank
from agent.services import Service, Services
from agent.words import query_forms
from messages.problems import require
from storage import passage_order, passages, vectors
from storage.passage_order import Period
from storage.passages import PassageKind

if TYPE_CHECKING:
    from agent.memory.nearest import Nearest

T = TypeVar("T")
MAX_TIMELY = 100
MAX_LISTED = 1000


class Question(NamedTuple):
    scopes: Sequence[str]
    kinds: Sequence[PassageKind]
    query: str
    reader: Collection[str] = ()  # by default, only what everybody in the scope may read is found
    period: Period | None = None  # nothing from outside it is found
    named: Sequence[Period] = ()  # what is from these is preferred


class Found(NamedTuple):
    ranked: Ranked
    by_keyword: bool  # whether any telling word matched
    complete: bool  # False while some content is not indexed, or the model is unavailable


class Search(Service):
    def __init__(self, services: Services, indexer: Indexer, embedder: Embedder) -> None:
        super().__init__(services)
        self._indexer, self._embedder = indexer, embedder
        self._nearest: Nearest | None = None

    async def find(self, question: Question) -> Found:
        db = self.services.db
        await self._indexer.index_chats(question.scopes[0])
        named = await db.read(_named, question)
        indexing = asyncio.ensure_future(self._shelf(question))

        async def by_keyword() -> tuple[Clues, bool]:
            shelf, _ = await indexing
            return await db.read(_clues, question, shelf, named.speakers)

        async def by_meaning() -> dict[int, float] | None:
            vector = await self._embedder.of_query(named.rest)
            shelf, _ = await indexing
            return await self._meanings(vector, shelf) if vector else None

        (clues, by_telling_word), meanings = await asyncio.gather(by_keyword(), by_meaning())
        shelf, indexed = indexing.result()
        clues = clues._replace(meanings=meanings or {})
        if meanings is None or not indexed:
            clues = await db.read(_making_up_for_meaning, clues, shelf, question.query, self._embedder.model)
        ranked = await db.read(rank, clues, shelf.scopes, question.reader, shelf.among)
        complete = indexed and (meanings is not None or not self._embedder.model)
        return Found(ranked, by_telling_word, complete)

    async def during(self, question: Question, period: Period) -> list[passages.Hit]:
        """How each message, fact and file of a period begins, oldest first. Of very many, it takes an even sample."""
        await self._indexer.index_chats(question.scopes[0])
        return await self.services.db.read(_beginnings, question, period)

    async def _shelf(self, question: Question) -> tuple[Shelf, bool]:
        """What there is to search, and whether all of it is indexed."""
        indexed, shelf = await self._indexer.catch_up(question.scopes), Shelf(question.scopes, question.kinds)
        if question.period:
            in_time = await self.services.db.read(passage_order.during, shelf.scopes, shelf.kinds, [question.period])
            shelf = shelf._replace(among=frozenset(in_time))
        return shelf, indexed

    async def _meanings(self, vector: bytes, shelf: Shelf) -> dict[int, float]:
        await require("agent.memory.nearest", extra="embeddings", feature="Search by meaning")
        from agent.memory.nearest import Nearest

        self._nearest = self._nearest or Nearest(self._embedder.unrelated)
        vector_sets = [(scope, kind, self._embedder.model) for scope in shelf.scopes for kind in shelf.kinds]
        return await self.services.db.read(self._nearest.find, vector_sets, vector, MAX_CANDIDATES, shelf.among)


def evenly(items: Sequence[T], most: int) -> Sequence[T]:
    """At most this many, from all along the sequence."""
    return items if len(items) <= most else [items[at * len(items) // most] for at in range(most)]


def _named(connection: Connection, question: Question) -> speakers.Named:
    known = passages.speakers(connection, question.scopes[0]) if "chat" in question.kinds else ()
    return speakers.named_in(question.query, known)


def _clues(connection: Connection, question: Question, shelf: Shelf, named: Collection[str]) -> tuple[Clues, bool]:
    """The clues but for meaning, and whether any telling word matched."""
    kinds = [kind for kind in shelf.kinds if kind != "document"]  # a date in a question to a document is in its text
    timely = passage_order.during(connection, shelf.scopes, kinds, question.named) if question.named else []
    matches = keyword_scores(connection, shelf, query_forms(question.query))
    return Clues(matches.scores, {}, named, question.named, evenly(timely, MAX_TIMELY)), matches.by_word


def _making_up_for_meaning(connection: Connection, clues: Clues, shelf: Shelf, query: str, model: str) -> Clues:
    scores = thorough_scores(connection, shelf, query, clues.speakers)
    return clues._replace(keywords=scores, unembedded=vectors.lacking(connection, [*scores], model) if model else ())


def _beginnings(connection: Connection, question: Question, period: Period) -> list[passages.Hit]:
    ids = passage_order.during(connection, question.scopes, question.kinds, [period], only_first=True)
    hits = passages.hits(connection, evenly(ids, MAX_LISTED), question.scopes)
    return sorted(
        (hit for hit in hits if hit.label.readable_by(question.reader)), key=lambda hit: (hit.at, hit.message)
    )
