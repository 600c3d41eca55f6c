"""Whose a fact is, and who may read, replace or delete it."""

from sqlalchemy import Connection

from agent import own_words
from agent.tool import Change
from agent.turn import Turn
from agent.words import index_terms
from messages.labels import Label
from messages.problems import Problem
from storage import facts, passages
from storage.facts import Fact
from storage.passages import Passage

NEWEST_FIRST = "newest first. Where two disagree, the first is true now"


def new_fact(turn: Turn, key: str, content: str, category: str) -> Fact:
    """Make a fact. If the person's own message states it, it has no label; otherwise it gets the turn's."""
    stated = own_words.states(turn.words, content) and all(
        own_words.is_mere_key(turn.words, name) for name in (key, category)
    )
    own = stated or not (turn.outside or turn.label.readers)
    return Fact(
        turn.scope, turn.caller.person, turn.conversation, key, content, category, label=Label() if own else turn.label
    )


def as_text(fact: Fact) -> str:
    return f"{fact.key.replace('_', ' ')}: {fact.content}"


def is_standing(fact: Fact) -> bool:
    """Whether it is of the kind that every prompt lists."""
    return fact.category == "core" and fact.label == Label()


def store_fact(connection: Connection, fact: Fact) -> None:
    text = as_text(fact)
    passages.add(connection, fact.scope, "fact", [(facts.put(connection, fact), Passage(0, text, index_terms(text)))])


def find(connection: Connection, turn: Turn, key: str) -> Fact | None:
    return next((fact for fact in facts.newest(connection, turn.scope, 1, key=key) if turn.may_read(fact.label)), None)


def require_author(connection: Connection, turn: Turn, key: str) -> Fact | None:
    """The fact with this key, if there is one. Raises `Problem` unless the caller may replace or delete it."""
    for fact in facts.newest(connection, turn.scope, 1, key=key):
        if not (turn.caller.owner or fact.person == turn.caller.person):
            raise Problem(f"The fact {key} is somebody else's. Only its author or an owner can replace or delete it.")
        return fact
    return None


async def change_of(turn: Turn, key: str, new: Fact | None = None) -> Change | None:
    """What a person would lose if the fact were replaced with `new`, or deleted. None if nothing."""
    old = await turn.services.db.read(require_author, turn, key)
    if not old or (new and _is_as_good(new, old)):
        return None
    # A model may update its own notes on outside content. Deleting one also erases history, so that always counts.
    if new and old.label.places and old.person == turn.caller.person:
        return None
    name = key.replace("_", " ")
    return Change((key, name), (name, old.content), replaces=True, in_listings=True)


def _is_as_good(new: Fact, old: Fact) -> bool:
    """The same words are lost all the same if they now lapse, or leave the prompt."""
    return new.content == old.content and (is_standing(new) or (new.category == old.category and not is_standing(old)))
