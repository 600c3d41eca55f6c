"""Who could have written a piece of content, and who may read it. The label travels with the content.

An origin is a kind, then perhaps a space and a name: `workspace`, `web example.com`, `person telegram:123`.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

WORKSPACE = "workspace"
COMMAND = "command"  # a command's output
FILE = "file"  # a stored file's text or name
PICTURE = "picture"
QUOTE = "quote"  # a forward, or a message that was replied to
OTHERS = "others"  # this chat's other people
UNKNOWN = "unknown"
OWNERS = "owners"
"""Stands for every owner among a label's readers."""

MAX_ORIGINS = 16
_PERSON = "person "
_IN_WORDS = {
    "web": "{}",
    "connection": "what {} returned",
    "tool": "what {} returned",
    "hook": "an event from the webhook {}",
    WORKSPACE: "the workspace",
    COMMAND: "a command's output",
    FILE: "a file",
    PICTURE: "a picture",
    QUOTE: "a forwarded or quoted message",
    OTHERS: "other people's messages",
    UNKNOWN: "content of unknown origin",
}


@dataclass(frozen=True, slots=True)
class Label:
    """The origins and readers of one piece of content. An empty label is trusted and open to its chat."""

    origins: tuple[str, ...] = ()
    readers: tuple[str, ...] | None = None  # people and OWNERS; None is everyone in the chat that holds the content

    @classmethod
    def of(cls, *origins: str) -> Self:
        return cls(_bounded(origins))

    @classmethod
    def by(cls, person: str) -> Self:
        return cls((_PERSON + person,))

    @classmethod
    def only_for(cls, *readers: str) -> Self:
        return cls(readers=tuple(sorted(set(readers))))

    def __or__(self, other: "Label") -> "Label":
        """The label of something made from both: all of their origins, and only the readers that they share."""
        if not other.origins and other.readers is None:
            return self
        if self.readers is None or other.readers is None:
            readers = other.readers if self.readers is None else self.readers
        else:
            readers = tuple(one for one in self.readers if one in other.readers)
        return Label(_bounded((*self.origins, *other.origins)), readers)

    @property
    def places(self) -> tuple[str, ...]:
        """The origins that are not people. These count as outside content for everybody."""
        return tuple(one for one in self.origins if not one.startswith(_PERSON))

    @property
    def posted(self) -> "Label":
        """The label after posting: everybody in the chat may read a post, whatever it was made from."""
        return self if self.readers is None else Label(self.origins)

    def outside(self, trusted: Collection[str]) -> tuple[str, ...]:
        """The origins that count as outside content: `places`, plus OTHERS if an author is not in `trusted`."""
        others = [one for one in self.origins if one.startswith(_PERSON) and one.removeprefix(_PERSON) not in trusted]
        return _bounded((*self.places, OTHERS)) if others else self.places

    def readable_by(self, reader: Collection[str]) -> bool:
        """Whether a person may read the content. `reader` holds their ids, plus OWNERS if they are an owner."""
        return self.readers is None or any(one in reader for one in self.readers)

    def __str__(self) -> str:
        return _written(self)

    @staticmethod
    def parse(text: str) -> "Label":
        return _parsed(text)


def joined(labels: Iterable[Label]) -> Label:
    whole = Label()
    for label in labels:
        whole |= label
    return whole


def in_words(origins: Iterable[str]) -> str:
    """List origins for a person, as in "example.com and a file".

    The result is plain text, and may hold names that outsiders chose.
    """
    kinds = (origin.partition(" ") for origin in origins)
    names = list(dict.fromkeys(_IN_WORDS.get(kind, _IN_WORDS[UNKNOWN]).format(name) for kind, _, name in kinds))
    *first, last = names if len(names) <= 3 else [*names[:3], "more"]
    return f"{', '.join(first)} and {last}" if first else last


def _bounded(origins: Iterable[str]) -> tuple[str, ...]:
    """Sort origins, so that equal labels serialise alike. UNKNOWN replaces those past MAX_ORIGINS."""
    kept = list(dict.fromkeys(origins))
    if len(kept) > MAX_ORIGINS:
        kept = [*[one for one in kept if one != UNKNOWN][-(MAX_ORIGINS - 1) :], UNKNOWN]
    return tuple(sorted(kept))


@lru_cache(1024)
def _written(label: Label) -> str:
    return json.dumps({"origins": label.origins} | ({} if label.readers is None else {"readers": label.readers}))


@lru_cache(1024)
def _parsed(text: str) -> Label:
    fields = json.loads(text)
    readers = fields.get("readers")
    return Label(tuple(fields.get("origins", ())), None if readers is None else tuple(readers))
