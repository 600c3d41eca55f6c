"""Cuts text into passages, and passages into the terms that keyword search compares."""

import math
import re
import unicodedata
from collections.abc import Iterator

from agent import stems

PASSAGE_CHARS = 700
DENSE_WEIGHT = 2.5  # a Chinese, Japanese or Korean character says as much as this many letters
MAX_TERMS = 24
MAX_WEIGHED_BREAKS = 6  # of a passage's paragraph breaks, the last ones
MAX_HEADING_CHARS = 80
_PARAGRAPH_BREAK = re.compile("\n\n+")
_SENTENCE_ENDS = (".", "?", "!", "。", "？", "！", "।")
_BREAKS = (("\n\n",), ("\n",), (". ", "? ", "! ", "。", "？", "！", "।"), (" ", "\t", "，", "、"))
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar and Khmer
_HAN = "\u3400-\u9fff\U00020000-\U000323af"
_CJK = f"{_HAN}\u3005\u3040-\u30ff\uac00-\ud7af"  # with kana and Hangul

# Patterns with such wide ranges take milliseconds to compile, so `re` compiles and caches them on first use.
# Where words have no spaces, or carry their particles.
_UNSPACED = f"[{_SOUTHEAST_ASIAN}{_CJK}]+"
_DENSE = f"[{_CJK}]"
# Not the particles, pronouns and the like of Chinese, in either way of writing it.
_TELLING_HAN = f"(?![的了是在有不和与與或我你您他她它们們这這那哪个個一也都就吗嗎呢吧什么麼怎])[{_HAN}]"
# A word's first four or five letters, or a pair of characters. Shorter words and hiragana are mostly grammar.
_LONG_WORD = f"(?<![^ {_SOUTHEAST_ASIAN}{_CJK}])[^ {_SOUTHEAST_ASIAN}{_CJK}]{{4,5}}"
_TELLING_PAIR = f"(?=([{_SOUTHEAST_ASIAN}{_HAN}\u30a0-\u30ff\uac00-\ud7af]{{2}}))"
# In these scripts a printed line may end in the middle of a word.
_WRAP = f"(?<=[{_SOUTHEAST_ASIAN}{_CJK}]) *\n *(?=[{_SOUTHEAST_ASIAN}{_CJK}])"
_UNDECOMPOSED = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe", "ـ": ""})


class _Folding(dict[int, str]):
    """A table for `str.translate` that drops case and accents, and makes a space of whatever is no part of a word."""

    def __missing__(self, code: int) -> str:
        if len(self) > 50_000:
            self.clear()
        parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        self[code] = unicodedata.normalize("NFC", "".join(map(_plain, parts))).translate(_UNDECOMPOSED)
        return self[code]


def _plain(character: str) -> str:
    if unicodedata.combining(character) or character in "\u00ad\ufe0f":
        return ""
    if character.isdecimal():
        return str(int(character))
    return character if unicodedata.category(character)[0] in "LMN" else " "


_FOLDING = _Folding()


def cut(text: str) -> list[tuple[int, str, str]]:
    """Cut a text into passages of (start, text, terms). Joined, they are the whole text."""
    return [(start, piece, index_terms(piece)) for start, piece in _pieces(text)]


def terms(text: str) -> str:
    """A text's search terms. In scripts without spaces, each character and each pair of characters is a term."""
    plain = folded(re.sub(_WRAP, "", text))
    return " ".join(re.sub(_UNSPACED, lambda run: f" {' '.join([*run[0], *_pairs(run[0])])} ", plain).split())


def index_terms(text: str) -> str:
    """What the keyword index holds of a text: each of its terms and stems, once."""
    stemmed = (_tagged(*stem) for stem in stems.stems_of_text(stems.words_in(text)))
    return " ".join(dict.fromkeys([*terms(text).split(), *stemmed]))


def query_terms(query: str) -> list[str]:
    return _distinct_terms(query)[:MAX_TERMS]


def query_forms(query: str, *, or_common: bool = True) -> list[tuple[str, ...]]:
    """For each telling word of a query, the index terms that stand for it: first the word itself, then its stems.

    With `or_common`, a query that has only common words is searched for those.
    """
    words = stems.words_in(query)
    written, common = {folded(word): word for word in words}, stems.common_words(words)
    every = _distinct_terms(query)
    telling = [term for term in every if written.get(term) not in common] or (every if or_common else [])
    return [
        (term, *(_tagged(*stem) for stem in (stems.stems_of_word(written[term]) if term in written else ())))
        for term in telling[:MAX_TERMS]
    ]


def characters_of(term: str) -> list[str]:
    """The Chinese characters of a term that may be telling words by themselves."""
    return re.findall(_TELLING_HAN, term)


def tag_of(stem: str) -> str:
    """What all stems of this one's language begin with."""
    return stem[: stem.index("·") + 1]


def fact_key(typed: str) -> str:
    """One spelling for "Home address", "home-address" and "home_address"."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", typed).strip().replace("İ", "i").casefold())


def folded(text: str) -> str:
    """Without letter case and accents, and with a space for whatever is no part of a word."""
    return unicodedata.normalize("NFC", text).translate(_FOLDING)


def _distinct_terms(query: str) -> list[str]:
    spaced = re.sub(_UNSPACED, lambda run: f" {' '.join(_pairs(run[0]) or run[0])} ", folded(query))
    return list(dict.fromkeys(spaced.split()))


def _tagged(language: str, stem: str) -> str:
    # Both indexes take the dot for a letter, and no word holds one.
    return f"{language[:3]}·{folded(stem).replace(' ', '')}"


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        ahead = text[start : start + PASSAGE_CHARS]
        size = int(PASSAGE_CHARS * len(ahead) / _in_letters(ahead))
        end = start + size
        if end < len(text):
            end = _change_of_subject(text, start, size) or _last_break(text, start + size // 2, end)
        yield start, text[start:end]
        start = end


def _in_letters(text: str) -> float:
    return len(text) + (DENSE_WEIGHT - 1) * len(re.findall(_DENSE, text))


def _change_of_subject(text: str, start: int, size: int) -> int | None:
    """The paragraph break whose two sides share the fewest words.

    A passage's vector is mostly of its beginning, so a subject that starts near its end is hard to find.
    """

    def shared(at: int) -> float:
        before, after = _subject(text[max(at - size // 2, 0) : at]), _subject(text[at : at + size // 2])
        return len(before & after) / math.sqrt(len(before) * len(after) or 1)

    found = _PARAGRAPH_BREAK.finditer(text, start + size // 4, start + size)
    breaks = [one.end() for one in found if not _introduces(text[start : one.start()].rpartition("\n\n")[2].strip())]
    return min(reversed(breaks[-MAX_WEIGHED_BREAKS:]), key=shared, default=None)


def _subject(text: str) -> set[str]:
    plain = folded(text)
    return {*re.findall(_LONG_WORD, plain), *re.findall(_TELLING_PAIR, plain)}


def _introduces(paragraph: str) -> bool:
    """Whether it belongs to what follows, as a heading or the line before a list does."""
    is_heading = _in_letters(paragraph) < MAX_HEADING_CHARS and not paragraph.endswith(_SENTENCE_ENDS)
    return is_heading or paragraph.endswith((":", "："))


def _last_break(text: str, start: int, end: int) -> int:
    for marks in _BREAKS:
        if ends := [at + len(mark) for mark in marks if (at := text.rfind(mark, start, end)) >= 0]:
            return max(ends)
    return end
