"""Facts and search."""

from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field
from sqlalchemy import Connection

from agent.asking import Models
from agent.memory import contradictions
from agent.memory.contradictions import added_to, joined, outdate_rivals
from agent.memory.embedder import Embedder
from agent.memory.facts import change_of, find, is_standing, new_fact, require_author, store_fact
from agent.memory.indexer import Indexer
from agent.memory.likeness import alike
from agent.memory.lookup import look_up
from agent.memory.search import Search
from agent.question import exact
from agent.tool import INSIDE, Arguments, Change, Effect, Result, tool
from agent.turn import Turn
from agent.words import fact_key
from messages.labels import Label
from messages.problems import Problem
from messages.text import shorten, storable
from storage import facts
from storage.facts import Fact
from storage.passages import PassageKind

MAX_FACT_CHARS = 1400
ONLY_BY_SEARCH = (
    " Only a search will find it, since it is not in the person's own words."
    " If their message states it, store it again with that part copied exactly."
)
IF_UNTRUE = "Only if the new fact makes one of them untrue, store it again with replaces set to that one's key."
KINDS: dict[str, tuple[PassageKind, ...]] = {
    "all": ("fact", "document", "chat"),
    "documents": ("document",),
    "chats": ("chat",),
}


class Key(Arguments):
    key: str = Field(min_length=1, max_length=100)


class Store(Key):
    content: str = Field(min_length=1, max_length=MAX_FACT_CHARS)
    category: str = Field("core", max_length=40, description="core lasts, daily lasts a day, conversation until /new")
    replaces: str = Field("", max_length=100, description="The key of an older fact that this one makes untrue")


class Recall(Arguments):
    query: str = Field(min_length=1, max_length=1000)
    limit: int = Field(5, ge=1, le=50)


class Look(Arguments):
    query: str = Field("", max_length=1000)
    since: str = Field("", max_length=50, description="YYYY-MM-DD")
    until: str = Field("", max_length=50)
    scope: Literal["all", "documents", "chats"] = "all"


def _fact(store: Store, turn: Turn) -> Fact:
    key, content = fact_key(storable(store.key)), storable(store.content).strip()
    return new_fact(turn, key, content, fact_key(store.category) or "core")


async def _change(store: Store, turn: Turn) -> Change | None:
    new, older = _fact(store, turn), fact_key(storable(store.replaces))
    changes = [change for one in {new.key, older} - {""} if (change := await change_of(turn, one, new))]
    # A message that names one of two facts does not ask for the loss of both.
    return Change(replaces=True) if len(changes) > 1 else next(iter(changes), None)


@tool(
    group="memory",
    status="Remembering…",
    effect=Effect.REMEMBERS,
    members=True,
    listed=True,
    seldom=["category", "replaces"],
    example={"key": "home_town", "content": "Lives in Leeds"},
    repeatable=True,
    origin=INSIDE,
    keeps_labels=True,
    change=_change,
    timeout=2 * contradictions.TIMEOUT + 60,
)
async def memory_store(store: Store, turn: Turn, *, indexer: Indexer, models: Models, embedder: Embedder) -> Result:
    """Remember a fact. To correct one, use its key again. No secrets."""
    from agent.memory.sensitive import sensitive

    fact = _fact(store, turn)
    if not fact.key or not fact.content:
        raise Problem("Nothing was stored: the key and the content each need some text.")
    if what := sensitive(store.key, fact.content):
        raise Problem(f"Not stored: this looks like {what}, which memory never keeps. Store the fact without it.")
    db, older = turn.services.db, fact_key(storable(store.replaces))
    before = await db.read(find, turn, fact.key) if turn.has_small_model else None
    beside = None if older else await added_to(turn, models, fact)
    kept, named = await db.write(_put, turn, fact, older, beside)
    indexer.later(turn.scope)
    like = [] if named else await db.read(alike, turn, fact)
    for one in like:
        turn.absorb(one.label)
    untrue = [] if named else await outdate_rivals(turn, models, embedder, fact, like)
    replaced = named or ", ".join(f"{one.key} ({shorten(one.content, 200)})" for one in untrue)
    told = f"Stored {fact.key} as {fact.category}{f', in place of {replaced}' if replaced else ''}."
    if kept != fact:
        told += f" What it held still counts: {kept.content}"
    if fact.category == "core" and not is_standing(fact):
        told += ONLY_BY_SEARCH
    listed = [f"- {one.key}: {shorten(one.content, 200)}" for one in like if one not in untrue]
    if listed and not turn.has_small_model:  # a small one is not trusted to choose what to delete
        told = "\n".join([f"{told} These older facts are still kept:", *listed, IF_UNTRUE])
    notes = [_how_to_restore(turn, one) for one in untrue]
    if before and is_standing(before) and before.content not in kept.content:  # it may have taken the wrong key
        notes.append(f"This replaces my note:{exact(before.content)}\nIf that is still true, tell me again.")
    return Result(told, footnote="\n\n".join(notes))


def _put(connection: Connection, turn: Turn, fact: Fact, older: str, beside: Fact | None) -> tuple[Fact, str]:
    """Store the fact, joined to `beside` if its key still holds that.

    Returns what was stored, and `older` if another fact had that key, which is now gone.
    """
    if (held := require_author(connection, turn, fact.key)) and held == beside:
        fact = joined(fact, held)
        if len(fact.content) > MAX_FACT_CHARS:
            raise Problem(f"Not stored: {fact.key} holds other facts and is full. Use another key.")
    replaces = bool(older) and older != fact.key and require_author(connection, turn, older)
    store_fact(connection, fact)
    return fact, older if replaces and facts.forget(connection, fact.scope, older) else ""


def _how_to_restore(turn: Turn, old: Fact) -> str:
    command = f"{turn.capabilities.command_prefix}memory restore {old.key}"
    return f"I no longer go by this note:{exact(old.content)}\nIf it is still true, send{exact(command)}"


@tool(group="memory", status="Recalling…", effect=Effect.READS, members=True, origin=INSIDE)
async def memory_get(wanted: Key, turn: Turn) -> str:
    """Get one remembered fact by its key."""
    if fact := await turn.services.db.read(find, turn, fact_key(wanted.key)):
        turn.absorb(fact.label | Label.by(fact.person))
        return f"{fact.key} ({fact.category}, {_day(fact.stored_at, turn)}): {fact.content}"
    return f"No fact has the key {wanted.key!r}. memory_search finds facts by their content."


@tool(
    group="memory",
    status="Forgetting…",
    effect=Effect.REMEMBERS,
    members=True,
    origin=INSIDE,
    keeps_labels=True,
    change=lambda wanted, turn: change_of(turn, fact_key(wanted.key)),
)
async def memory_forget(wanted: Key, turn: Turn) -> str:
    """Forget one remembered fact by its key."""
    from agent.memory.deleting import delete_fact

    if not (fact := await turn.services.db.read(require_author, turn, fact_key(wanted.key))):
        raise Problem(f"No fact has the key {wanted.key!r}. memory_search shows the keys.")
    turn.last_writes.append(await delete_fact(turn.services.db, fact, turn.id))
    return f"Forgot {wanted.key}."


@tool(
    group="memory",
    status="Searching memory…",
    effect=Effect.READS,
    members=True,
    why_off=lambda settings: "memory.acl_enabled is true" if settings.memory.acl_enabled else None,
    origin=INSIDE,
)
async def memory_recall(recall: Recall, turn: Turn, *, search: Search) -> str:
    """Find remembered facts, by keyword and by meaning."""
    return (await look_up(search, turn, ["fact"], recall.query, most=recall.limit)).text


@tool(
    group="memory",
    status="Searching memory…",
    effect=Effect.READS,
    members=True,
    listed=True,
    seldom=["scope"],
    example={"query": "lease deposit"},
    origin=INSIDE,
)
async def memory_search(look: Look, turn: Turn, *, search: Search) -> Result:
    """Search facts, documents and past chats, by words or dates. Name the file and page."""
    query, since, until = (storable(one).strip() for one in (look.query, look.since, look.until))
    if not (query or since or until):
        raise Problem("Give a query, or a date as since or until.")
    found = await look_up(search, turn, KINDS[look.scope], query, since, until)
    return Result(found.text, untrusted=any(hit.kind == "document" for hit in found.hits))


def _day(at: float, turn: Turn) -> str:
    return f"{datetime.fromtimestamp(at, ZoneInfo(turn.caller.timezone)):%Y-%m-%d}"
