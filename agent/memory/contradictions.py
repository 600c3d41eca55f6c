"""What becomes of older facts when a new one is stored. The model may be wrong, so its verdict deletes none."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from sqlalchemy import Connection

from agent import own_words
from agent.asking import Models
from agent.memory import comparing
from agent.memory.embedder import Embedder
from agent.memory.facts import as_text, find, is_standing, require_author, store_fact
from agent.memory.likeness import rivals
from agent.models.contract import ModelError
from agent.turn import Turn
from agent.words import fact_key
from messages.problems import Problem
from messages.text import shorten
from storage.facts import OUTDATED, Fact

log = logging.getLogger(__name__)

TIMEOUT = 120  # on one core, a local model takes a minute to read the questions' examples for the first time
MAX_MESSAGE_CHARS = 1400
JOINER = "; "


async def outdate_rivals(turn: Turn, models: Models, embedder: Embedder, new: Fact, alike: list[Fact]) -> list[Fact]:
    """Mark and return the caller's facts that `new` contradicts. In any doubt, a fact stays as it is."""
    untrue = []
    if turn.model and (news := _news(turn, new)):
        async with _in_time():
            for old in await rivals(turn, embedder, new.key, news, alike):
                if await comparing.replaces(turn, models, as_text(old), news):
                    untrue.append(old)
    return await turn.services.db.write(_outdate, turn, untrue) if untrue else []


async def added_to(turn: Turn, models: Models, new: Fact) -> Fact | None:
    """The fact under the same key, if `new` only adds to it. A small model gives a second allergy the first's key."""
    if not (turn.has_small_model and is_standing(new)):
        return None
    old = await turn.services.db.read(find, turn, new.key)
    if not (old and is_standing(old) and old.person == new.person) or old.content == new.content:
        return None
    if new.content in old.content.split(JOINER):
        return old
    async with _in_time():
        if not own_words.states(new.content, old.content):
            return old if await comparing.adds_to(turn, models, as_text(old), as_text(new)) else None
    return None


def joined(new: Fact, old: Fact) -> Fact:
    others = (part for part in old.content.split(JOINER) if part != new.content)
    return replace(new, content=JOINER.join([new.content, *others]))


def restore(connection: Connection, turn: Turn, name: str) -> Fact:
    fact = require_author(connection, turn, fact_key(name))
    if not (fact and fact.category == OUTDATED and turn.may_read(fact.label)):
        command = f"{turn.capabilities.command_prefix}memory"
        raise Problem(f"No outdated fact is called {shorten(name, 80)}. {command} shows the names.")
    store_fact(connection, replace(fact, category="core"))
    return fact


def _news(turn: Turn, new: Fact) -> str:
    """What older facts are compared with, or nothing if this fact may replace none unasked.

    Outside content may have chosen the fact's key and which words it quotes, so then only the person's message counts.
    """
    if not is_standing(new):
        return ""
    if not turn.outside:
        return as_text(new)
    said = own_words.without_questions(turn.words)
    return said if len(said) <= MAX_MESSAGE_CHARS and own_words.states(said, new.content) else ""


@asynccontextmanager
async def _in_time() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(TIMEOUT):
            yield
    except (ModelError, Problem, TimeoutError) as error:
        log.warning("The model did not compare a new fact with the older ones: %r", error)


def _outdate(connection: Connection, turn: Turn, untrue: list[Fact]) -> list[Fact]:
    """Another turn may have stored something else under a key while the model was asked."""
    same = [old for old in untrue if find(connection, turn, old.key) == old]
    for old in same:
        store_fact(connection, replace(old, category=OUTDATED))
    return same
