"""Finds the passages that have a query's words, and weighs each word by how rare it is, as BM25 does."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from agent.words import characters_of, query_forms, query_terms, tag_of, terms
from storage import keywords, passages
from storage.keyword_index import ALL_IDS, MAX_MATCHES, Phrase
from storage.keywords import PREFIX_LETTERS
from storage.passages import PassageKind

MAX_COUNTED = 10_000  # passages; counting more would take time, and hardly change a word's weight
PREFIX_SHARE = 0.6  # of a word's weight, for another that only begins alike, such as a compound
CHARACTER_SHARE = 0.3  # of its weight by rarity, for one character of a Chinese pair
MAX_PARTS = 10  # of a query's rarest words, this many beginnings and this many characters are sought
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

    def having_each(self, connection: Connection, words: Mapping[str, Sequence[Phrase]]) -> dict[str, Sequence[int]]:
        found = keywords.having_each(connection, self.scopes, self.kinds, [*words.values()], self._ids())
        return dict(zip(words, found, strict=True))

    def kept(self, weights: dict[int, float]) -> dict[int, float]:
        return weights if self.among is None else {one: weights[one] for one in weights if one in self.among}

    def _ids(self) -> range:
        return range(min(self.among), max(self.among) + 1) if self.among else ALL_IDS


class Matches(NamedTuple):
    scores: dict[int, float]
    by_word: bool  # whether more than single characters matched


class _Weights(NamedTuple):
    """What each term counts in each passage that has it."""

    words: dict[str, dict[int, float]]
    characters: dict[str, dict[int, float]]

    def of_terms(self) -> dict[str, dict[int, float]]:
        return self.words | self.characters


def keyword_scores(connection: Connection, shelf: Shelf, words: Sequence[Forms]) -> Matches:
    weights = _weights(connection, shelf, words)
    return Matches(_summed(weights.of_terms().values()), any(weights.words.values()))


def thorough_scores(connection: Connection, shelf: Shelf, query: str, speakers: Collection[str]) -> dict[int, float]:
    """For when keywords must do without meaning. Common words, speakers, repeats and a passage's length count too."""
    telling = _weights(connection, shelf, query_forms(query)).of_terms()
    common, weights = [term for term in query_terms(query) if term not in telling], [*telling.values()]
    most = max((weight for found in weights for weight in found.values()), default=math.inf)
    lesser = [*_weights(connection, shelf, [[term] for term in common]).words.values()]
    for name in speakers:
        said = passages.said_by(connection, shelf.scopes[0], name)
        lesser.append(shelf.kept(dict.fromkeys(said, SPEAKER_WEIGHT)))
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


def _weights(connection: Connection, shelf: Shelf, words: Sequence[Forms]) -> _Weights:
    total = passages.count(connection, shelf.scopes, shelf.kinds, MAX_COUNTED)
    # A word has a stem in each language, and looking one up takes time even if nothing is written in that language.
    tags = {tag_of(stem) for _, *stems in words for stem in stems}
    used = keywords.maybe_begun(connection, shelf.scopes, shelf.kinds, tags)
    phrases = {
        word: [Phrase(word), *(Phrase(stem) for stem in stems if tag_of(stem) in used)] for word, *stems in words
    }
    matches = shelf.having_each(connection, phrases)
    rarest = sorted((word for word in matches if len(matches[word]) < MAX_MATCHES), key=lambda word: len(matches[word]))
    # Only a very common word's newest passages are known. If no word is rarer, those with all of them are sought too.
    complete = shelf.having(connection, *phrases.values()) if len(words) > 1 and not rarest else ()
    similar, of_words = shelf.having_each(connection, _beginnings(rarest)), {}
    for word, found in matches.items():
        alike = similar.get(word, ())
        weights = dict.fromkeys(alike, PREFIX_SHARE * _rarity(max(len(alike), len(found)), total))
        of_words[word] = shelf.kept(weights | dict.fromkeys([*found, *complete], _rarity(len(found), total)))
    of_characters = {
        character: shelf.kept(dict.fromkeys(found, CHARACTER_SHARE * _rarity(len(found), total)))
        for character, found in shelf.having_each(connection, _characters(rarest, matches)).items()
    }
    return _Weights(of_words, of_characters)


def _beginnings(rarest: Sequence[str]) -> dict[str, list[Phrase]]:
    long = [word for word in rarest if len(word) >= PREFIX_LETTERS - 1 and not any(map(str.isdigit, word))]
    return {word: [Phrase(word[:PREFIX_LETTERS], prefix=True)] for word in long[:MAX_PARTS]}


def _characters(rarest: Sequence[str], sought: Collection[str]) -> dict[str, list[Phrase]]:
    """Many a Chinese word is one character. In a query it pairs up with its neighbours, and such pairs are rare."""
    characters = dict.fromkeys(one for pair in rarest for one in characters_of(pair) if one not in sought)
    return {character: [Phrase(character)] for character in list(characters)[:MAX_PARTS]}


def _summed(weights: Iterable[Mapping[int, float]]) -> dict[int, float]:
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
