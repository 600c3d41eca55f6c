"""Finds the words of a deleted text where they were repeated, whatever the case, punctuation or markup around them."""

import re
from collections.abc import Iterator

GONE = "[deleted]"
RUN_LETTERS = 16

# In scripts written without spaces, each character counts as a word of three letters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"&#?\w{{2,6}};|(?P<word>(?P<unspaced>[{_UNSPACED}])|[^\W_{_UNSPACED}]+)"  # skips HTML's escapes
Run = tuple[str, ...]


class Phrases:
    """A set of phrases to erase.

    A match is `run_words` words in a row with at least RUN_LETTERS letters, or a whole line with at least
    `line_letters`. Anything shorter is too likely to be chance.
    """

    def __init__(self, run_words: int = 3, line_letters: int = 8) -> None:
        self._run_words, self._line_letters = run_words, line_letters
        self._runs: set[Run] = set()
        self._lengths: dict[str, set[int]] = {}  # for each first word, the lengths of its runs

    def __bool__(self) -> bool:
        return bool(self._runs)

    def add(self, text: str) -> None:
        for line in text.splitlines():
            for run in _runs(_words(line), self._run_words, self._line_letters):
                self._runs.add(run)
                self._lengths.setdefault(run[0], set()).add(len(run))

    def found_in(self, text: str) -> bool:
        return self.removed_from(text) != text

    def removed_from(self, text: str) -> str:
        found = _words(text) if self._runs else []
        words = [word[0].casefold() for word in found]
        spans: list[list[int]] = []
        for start, first in enumerate(words):
            for length in self._lengths.get(first, ()):
                if (end := start + length) <= len(words) and tuple(words[start:end]) in self._runs:
                    if spans and start <= spans[-1][1]:
                        spans[-1][1] = max(spans[-1][1], end)
                    else:
                        spans.append([start, end])
        kept, at = [], 0
        for start, end in spans:
            kept.append(text[at : found[start].start()])
            at = found[end - 1].end()
        return GONE.join([*kept, text[at:]])


def _words(text: str) -> list[re.Match[str]]:
    return [found for found in re.finditer(_WORD, text) if found["word"]]


def _runs(found: list[re.Match[str]], run_words: int, line_letters: int) -> Iterator[Run]:
    """The shortest runs that count as a repetition: those that begin at each word, and those that end there."""
    words = tuple(word[0].casefold() for word in found)
    letters = [3 if word["unspaced"] else len(word[0]) for word in found]
    if words and sum(letters) >= line_letters and (len(words) < run_words or sum(letters) < RUN_LETTERS):
        yield words
    yield from (words[start:end] for start, end in _spans(letters, run_words))
    yield from (words[len(words) - end : len(words) - start] for start, end in _spans(letters[::-1], run_words))


def _spans(letters: list[int], run_words: int) -> Iterator[tuple[int, int]]:
    for start in range(len(letters)):
        for end in range(start + run_words, min(len(letters), start + RUN_LETTERS) + 1):
            if sum(letters[start:end]) >= RUN_LETTERS:
                yield start, end
                break
