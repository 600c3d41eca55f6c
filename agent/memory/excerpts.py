"""Lays out as many hits as fit in a given room, each under its source."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from agent.memory.facts import NEWEST_FIRST
from agent.memory.ranking import Ranked
from agent.memory.search import evenly
from agent.places import PLACE
from agent.turn import SHARED
from messages.text import shorten
from storage.passages import Hit

GAP = "\n…\n"
MIN_LINE_CHARS = 80  # in an overview, fewer lines are better than shorter ones
MAX_NAME_CHARS = 100
MAX_RIVALS = 5  # the best facts, among which a newer one may have overtaken the very best
RIVALS = f"[Facts, {NEWEST_FIRST}]"


class Excerpts(NamedTuple):
    text: str
    hits: list[Hit]  # those that are shown


def best(ranked: Ranked, room: int, zone: ZoneInfo) -> Excerpts:
    """The best hits that fit. The source with the best hit comes first, and its own hits are in their order.

    "Where do I live?" matches "Lives in Lisbon" better than the later "Moved to Porto", so the best facts stand
    together, newest first.
    """
    rivals = _rivals(ranked.hits)
    sources = _fitting(ranked, room - (len(RIVALS) + 1 if rivals else 0), zone)
    rivals = [fact for fact in rivals if [fact] in sources]
    parts = []
    for hits in sources:
        if len(rivals) < 2 or hits[0] not in rivals:
            parts += _parts(hits, ranked.pairs, zone)
        elif hits[0] == rivals[0]:
            newest = sorted(rivals, key=lambda fact: fact.at, reverse=True)
            parts.append("\n".join([RIVALS, *(part for fact in newest for part in _parts([fact], (), zone))]))
    return Excerpts("\n\n".join(parts), [hit for hits in sources for hit in hits])


def _rivals(hits: Sequence[Hit]) -> list[Hit]:
    """The best facts that have the label of the very best, since no other author or outside content may overrule it."""
    facts = [hit for hit in hits if hit.kind == "fact"]
    rivals = [fact for fact in facts if fact.label == facts[0].label][:MAX_RIVALS]
    return rivals if len(rivals) > 1 else []


def _fitting(ranked: Ranked, room: int, zone: ZoneInfo) -> list[list[Hit]]:
    """The best hits that fit, by source."""
    sources: dict[object, list[Hit]] = {}
    seen, shown = set(), dict[int, Hit]()
    before, after = {later: earlier for earlier, later in ranked.pairs}, dict(ranked.pairs)
    for hit in ranked.hits:
        if len(hit.text) > room:
            continue
        source = _source(hit, zone)
        if hit.kind == "document":
            joins = before.get(hit.id) in shown
            size = len(_marked(hit, hit.text)) if joins else _size_as_first(hit, zone, again=source in sources)
            if following := shown.get(after.get(hit.id, 0)):  # which no longer needs a heading
                size += len(_marked(following, following.text)) - _size_as_first(following, zone, again=True)
        else:
            size = len(_body(hit)) + len(GAP) if source in sources else _size_as_first(hit, zone)
        if size <= room and (source, hit.speaker, hit.text) not in seen:
            seen.add((source, hit.speaker, hit.text))
            shown[hit.id] = hit
            sources.setdefault(source, []).append(hit)
            room -= size
    return list(sources.values())


def overview(hits: Sequence[Hit], room: int, zone: ZoneInfo) -> Excerpts:
    """All of these hits, shortened alike until they fit. If that is not enough, a sample of what people wrote."""
    length = max((len(hit.text) for hit in hits), default=0)
    while hits:
        short = [hit._replace(text=shorten(hit.text, length)) for hit in hits]
        pairs = {(one.id, other.id) for one, other in pairwise(short)}
        sources = _fitting(Ranked(short, pairs), 1 << 30, zone)
        text = "\n\n".join(part for own in sources for part in _parts(own, pairs, zone))
        if len(text) <= room:
            return Excerpts(text, [hit for own in sources for hit in own])
        if length > MIN_LINE_CHARS:
            length = max(MIN_LINE_CHARS, length * 2 // 3)
        else:
            written = [hit for hit in hits if not _is_answer(hit)]
            hits = written if 0 < len(written) < len(hits) else evenly(hits, len(hits) * room // len(text))
    return Excerpts("", [])


def _size_as_first(hit: Hit, zone: ZoneInfo, *, again: bool = False) -> int:
    return len(_heading(hit, zone, again=again)) + len(_body(hit)) + 2 * len(GAP)


def _source(hit: Hit, zone: ZoneInfo) -> object:
    return hit.kind, hit.source, datetime.fromtimestamp(hit.at, zone).date()


def _parts(hits: list[Hit], pairs: Collection[tuple[int, int]], zone: ZoneInfo) -> list[str]:
    """One part for a day's chat, and one for each unbroken stretch of a document."""
    runs: list[list[Hit]] = []
    for hit in sorted(hits, key=lambda hit: (hit.message, hit.start)):
        if runs and (runs[-1][-1].id, hit.id) in pairs:
            runs[-1].append(hit)
        else:
            runs.append([hit])
    if hits[0].kind == "chat":
        return [f"{_heading(runs[0][0], zone)}\n{GAP.join(map(_joined, runs))}"]
    runs.sort(key=lambda run: min(map(hits.index, run)))
    return [f"{_heading(run[0], zone, again=run is not runs[0])}\n{_joined(run)}" for run in runs]


def _joined(run: list[Hit]) -> str:
    text = _body(run[0])
    for earlier, hit in pairwise(run):
        if hit.kind == "document":
            text += _marked(hit, hit.text)
        else:
            text += hit.text if hit.message == earlier.message else f"\n{_body(hit)}"
    return text.strip()


def _body(hit: Hit) -> str:
    if hit.kind == "chat":
        return f"{'You' if _is_answer(hit) else hit.speaker or 'They'}: {'…' * bool(hit.start)}{hit.text}"
    if hit.kind == "fact":
        return hit.text
    opening = PLACE.match(hit.text)  # the heading names it
    return _marked(hit, hit.text[opening.end() :].lstrip() if opening else hit.text)


def _marked(hit: Hit, text: str) -> str:
    """Name the file at each new page, sheet or slide, so that a citation can be copied from the nearest mark."""
    return PLACE.sub(lambda mark: f"[{_name(hit)}, {mark[1]}]", text)


def _heading(hit: Hit, zone: ZoneInfo, *, again: bool = False) -> str:
    """A document that is named `again` goes without its id and date, which would take a tenth of a result."""
    at = datetime.fromtimestamp(hit.at, zone)
    if hit.kind == "chat":
        return f"[Chat, {at:%a %Y-%m-%d %H:%M}]"
    if hit.kind == "fact":
        return f"[Fact {hit.source}, {hit.name}, {at:%Y-%m-%d}]"
    place = opening[1] if (opening := PLACE.match(hit.text)) else hit.place
    if again:
        return f"[{', '.join(filter(None, [_name(hit), place, f'start {hit.start}']))}]"
    about = [_name(hit), place, f"id {hit.source}", f"start {hit.start}", f"{at:%Y-%m-%d}"]
    return f"[{'Team document' if hit.scope == SHARED else 'Document'} {', '.join(filter(None, about))}]"


def _name(hit: Hit) -> str:
    return shorten(" ".join(hit.name.split()), MAX_NAME_CHARS)


def _is_answer(hit: Hit) -> bool:
    return hit.kind == "chat" and hit.name == "assistant"
