"""Finds the passages that have a query's words, and weighs each word by how rare it is, as BM25 does."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from agent.words import query_forms, query_terms, tag_of, terms
from storage import keywords, passages
from storage.keyword_index import ALL_IDS, MAX_MATCHES, Phrase
from storage.keywords import PREFIX_LETTERS
from storage.passages import PassageKind

MAX_COUNTED = 10_000  # passages; counting more would take time, and hardly change a word's weight
PREFIX_SHARE = 0.6  # of a word's weight, for another that only begins alike, such as a compound
MAX_PREFIXES = 10  # the rarest words of a query, for which those others are sought
COMMON_SHARE = 0.5  # of its weight by rarity, for a word like "the". It never counts as much as a telling word
SPEAKER_WEIGHT = math.log(2)  # that of a word in every second line
MAX_READ = 400  # the best matches, in whose text the words are counted
K1, B = 1.2, 0.5  # as in BM25: how soon repeats stop counting, and how much a long passage loses
Forms = Sequence[str]
"""The index terms that stand for one word, as `agent.words.query_forms` gives them."""


class Shelf(NamedTuple):
    """The passages that a search looks at."""

    scopes: Sequence[str]
    kinds: Sequence[PassageKind]
    among: frozenset[int] | None = None  # only these

    def having(self, connection: Connection, *words: Sequence[Phrase]) -> Sequence[int]:
        return keywords.having(connection, self.scopes, self.kinds, words, self._ids())

    def having_each(self, connection: Connection, words: Sequence[Sequence[Phrase]]) -> list[Sequence[int]]:
        return keywords.having_each(connection, self.scopes, self.kinds, words, self._ids())

    def _ids(self) -> range:
        return range(min(self.among), max(self.among) + 1) if self.among else ALL_IDS


def keyword_scores(connection: Connection, shelf: Shelf, words: Sequence[Forms]) -> dict[int, float]:
    return _summed(_weights(connection, shelf, words))


def thorough_scores(connection: Connection, shelf: Shelf, query: str, speakers: Collection[str]) -> dict[int, float]:
    """For when keywords must do without meaning. Common words, speakers, repeats and a passage's length count too."""
    words = query_forms(query)
    telling, weights = [forms[0] for forms in words], _weights(connection, shelf, words)
    common = [term for term in query_terms(query) if term not in telling]
    most = max((weight for found in weights for weight in found.values()), default=math.inf)
    lesser = _weights(connection, shelf, [[term] for term in common])
    for name in speakers:
        said = passages.said_by(connection, shelf.scopes[0], name)
        lesser.append({one: SPEAKER_WEIGHT for one in said if shelf.among is None or one in shelf.among})
    weights += [{passage: COMMON_SHARE * min(weight, most) for passage, weight in one.items()} for one in lesser]
    rough = _summed(weights)
    hits = passages.hits(connection, heapq.nlargest(MAX_READ, rough, key=rough.__getitem__), shelf.scopes)
    lengths = {kind: [len(hit.text) for hit in hits if hit.kind == kind] for kind in {hit.kind for hit in hits}}
    usual = {kind: sum(each) / len(each) for kind, each in lengths.items()}
    scores = {}
    for hit in hits:
        text, length = f" {terms(hit.text)} ", 1 - B + B * len(hit.text) / usual[hit.kind]
        counts = (max(1, text.count(f" {word} "[: PREFIX_LETTERS + 1])) for word in (*telling, *common, *speakers))
        each = zip(weights, counts, strict=True)
        scores[hit.id] = sum(found.get(hit.id, 0) * count / (count + K1 * length) for found, count in each)
    return scores


def _weights(connection: Connection, shelf: Shelf, words: Sequence[Forms]) -> list[dict[int, float]]:
    """For each word, what it counts in each passage that has it."""
    total = passages.count(connection, shelf.scopes, shelf.kinds, MAX_COUNTED)
    # A word has a stem in each language, and looking one up takes time even if nothing is written in that language.
    tags = {tag_of(stem) for _, *stems in words for stem in stems}
    used = keywords.maybe_begun(connection, shelf.scopes, shelf.kinds, tags)
    phrases = [[Phrase(word), *(Phrase(stem) for stem in stems if tag_of(stem) in used)] for word, *stems in words]
    matches = shelf.having_each(connection, phrases)
    # Only a very common word's newest passages are known. If no word is rarer, those with all of them are sought too.
    crowded = len(words) > 1 and all(len(found) == MAX_MATCHES for found in matches)
    complete = shelf.having(connection, *phrases) if crowded else ()
    counts = {word: len(found) for (word, *_), found in zip(words, matches, strict=True) if len(found) < MAX_MATCHES}
    long = (word for word in counts if len(word) >= PREFIX_LETTERS - 1 and not any(map(str.isdigit, word)))
    rarest, each = heapq.nsmallest(MAX_PREFIXES, long, key=counts.__getitem__), []
    beginnings = [[Phrase(word[:PREFIX_LETTERS], prefix=True)] for word in rarest]
    similar = dict(zip(rarest, shelf.having_each(connection, beginnings), strict=True))
    for (word, *_), found in zip(words, matches, strict=True):
        weights = dict.fromkeys([*found, *complete], _rarity(len(found), total))
        if alike := similar.get(word):
            weights = dict.fromkeys(alike, PREFIX_SHARE * _rarity(max(len(alike), len(found)), total)) | weights
        each.append(weights if shelf.among is None else {one: weights[one] for one in weights if one in shelf.among})
    return each


def _summed(weights: Sequence[Mapping[int, float]]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for found in weights:
        for passage, weight in found.items():
            scores[passage] = scores.get(passage, 0) + weight
    return scores


def shared_words(connection: Connection, shelf: Shelf, words: Sequence[Forms], most: int) -> Counter[int]:
    """How many of the words each passage has. A word that is in more than `most` passages does not count."""
    matches = (shelf.having(connection, [Phrase(form) for form in forms]) for forms in words)
    return Counter(passage for found in matches if len(found) <= most for passage in found)


def _rarity(count: int, total: int) -> float:
    if count == MAX_MATCHES:  # there may be many more
        count = max(count, total // 2)
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
