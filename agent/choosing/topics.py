"""Tells what a text is about by the cues in topics.toml, which takes microseconds and no model."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from agent.words import folded

SCANNED_CHARS = 300  # at each end of a long text, where people say what they want
# Beyond Latin, Greek and Cyrillic, many scripts join words or their particles together.
_JOINING = re.compile("[\u0530-\u1dff\u2e80-\ud7ff]+")


class Topic(NamedTuple):
    name: str
    tools: tuple[str, ...]
    about: str
    tip: str
    tip_with: Mapping[str, str]
    then: str
    leads: bool
    unless: str
    beside: str
    briefs: str
    cues: tuple[str, ...]
    hints: tuple[str, ...]
    searches: tuple[str, ...]


@cache
def topics() -> tuple[Topic, ...]:
    tables = tomllib.loads(files(__package__).joinpath("topics.toml").read_text("utf-8"))
    return tuple(
        Topic(
            name,
            tuple(table["tools"]),
            table.get("about", ""),
            table.get("tip", ""),
            table.get("tip_with", {}),
            table.get("then", ""),
            table.get("leads", False),
            table.get("unless", ""),
            table.get("beside", ""),
            table.get("briefs", ""),
            *(_needles(table.get(key, "")) for key in ("cues", "hints", "searches")),
        )
        for name, table in tables.items()
    )


def plain_words(text: str) -> str:
    """Normalise a text: no case, accents or punctuation, and one space on each side of every word."""
    ends = text if len(text) <= 2 * SCANNED_CHARS else f"{text[:SCANNED_CHARS]} {text[-SCANNED_CHARS:]}"
    apart = _JOINING.sub(r" \g<0> ", ends)  # so that the Latin word in 做个Excel表 stands alone
    return f" {' '.join(folded(apart).split())} "


def topics_in(words: str) -> list[Topic]:
    """The topics whose cues appear. Here and below, `words` comes from `plain_words`."""
    if not (cued := _found("cues", words)):
        return []
    return [one for one in topics() if {one.name, one.beside or one.name} <= cued and one.unless not in cued]


def asks_for_briefing(words: str) -> bool:
    return "briefings" in _found("cues", words)


def topics_hinted(words: str) -> list[Topic]:
    hinted = _found("hints", words)
    return [one for one in topics() if one.name in hinted] if hinted else []


def topics_searched(words: str) -> list[Topic]:
    searched = _found("cues", words) | _found("hints", words) | _found("searches", words)
    return [one for one in topics() if one.name in searched]


def _found(kind: str, words: str) -> set[str]:
    """The names of the topics that have a needle of this kind in the words."""
    index = _index(kind)
    return {name for key in index.keys() & _keys_in(words) for needle, name in index[key] if needle in words}


@lru_cache(1)  # a text is searched for one kind after another
def _keys_in(words: str) -> frozenset[str]:
    return frozenset(("", *words, *[" " + word[:length] for word in words.split() for length in (1, 2)]))


@cache
def _index(kind: str) -> dict[str, list[tuple[str, str]]]:
    """Each needle with its topic, by `_key`. There are a thousand, and every message is searched."""
    index: dict[str, list[tuple[str, str]]] = {}
    for topic in topics():
        for needle in getattr(topic, kind):
            index.setdefault(_key(needle), []).append((needle, topic.name))
    return index


def _key(needle: str) -> str:
    """What a text must have to hold the needle: its start as a word's start, or else its first letter beyond ASCII."""
    if needle.startswith(" "):
        return needle[:3].rstrip()
    return next((letter for letter in needle if not letter.isascii()), "")


def _needles(cues: str) -> tuple[str, ...]:
    return tuple(map(_needle, cues.split()))


def _needle(cue: str) -> str:
    anywhere = cue.startswith("*") or _JOINING.match(cue)
    return f"{'' if anywhere else ' '}{folded(cue.strip('*$'))}{' ' if cue.endswith('$') else ''}"
