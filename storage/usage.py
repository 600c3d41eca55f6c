"""What has been spent each day, and what is held for calls that are under way."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import BigInteger, Column, Connection, Double, Table, Text, func, select

from storage.compiled import rows
from storage.schema import metadata, prebuilt

usage = Table(
    "usage",
    metadata,
    Column("day", Text, primary_key=True),
    Column("person", Text, primary_key=True),
    Column("chat", Text, primary_key=True),
    Column("provider", Text, primary_key=True),
    Column("model", Text, primary_key=True),  # empty for a tool's credits
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cached_tokens", BigInteger, nullable=False),
    Column("cache_write_tokens", BigInteger, nullable=False),
    Column("credits", Double, nullable=False),
)
holds = Table(
    "holds",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person", Text, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("credits", Double, nullable=False),
    Column("usd", Double, nullable=False),
    Column("until", Double, nullable=False),  # a hold whose process died expires by itself
)
KEYS = ("day", "person", "chat", "provider", "model")
SUMS = ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens", "credits")
HOLD_SECONDS = 900


class Spent(NamedTuple):
    day: str
    person: str
    chat: str
    provider: str
    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    credits: float = 0


class Amount(NamedTuple):
    tokens: int = 0
    credits: float = 0
    usd: float = 0


_add = prebuilt(
    usage,
    lambda insert: insert.on_conflict_do_update(
        index_elements=KEYS, set_={one: usage.c[one] + insert.excluded[one] for one in SUMS}
    ),
)


def add(connection: Connection, spent: Spent) -> None:
    rows(connection, _add(connection), spent._asdict())


def totals(connection: Connection, since: str, by: Sequence[str] = (), person: str | None = None) -> list[Spent]:
    """Sums from a day on, for each model and each value of the keys in `by`."""
    kept = [usage.c[key] for key in KEYS if key in (*by, "provider", "model")]
    summed = select(*kept, *(func.sum(usage.c[one]).label(one) for one in SUMS)).where(usage.c.day >= since)
    found = connection.execute((summed.where(usage.c.person == person) if person else summed).group_by(*kept))
    return [
        Spent._make([*(row.get(key, "") for key in KEYS), *(int(row[one]) for one in SUMS[:-1]), row["credits"]])
        for row in found.mappings()
    ]


def held(connection: Connection, person: str) -> Amount:
    """What running calls hold: this person's tokens and credits, and everybody's dollars."""
    connection.execute(holds.delete().where(holds.c.until < time.time()))
    found = connection.execute(select(holds)).all()
    own = [row for row in found if row.person == person]
    return Amount(sum(row.tokens for row in own), sum(row.credits for row in own), sum(row.usd for row in found))


def hold(connection: Connection, hold_id: str, person: str, amount: Amount) -> None:
    row = {"tokens": amount.tokens, "credits": amount.credits, "usd": amount.usd, "until": time.time() + HOLD_SECONDS}
    connection.execute(holds.insert(), row | {"id": hold_id, "person": person})


def release_all(connection: Connection, prefix: str) -> None:
    connection.execute(holds.delete().where(holds.c.id.startswith(prefix)))


def release(connection: Connection, hold_id: str) -> None:
    connection.execute(holds.delete().where(holds.c.id == hold_id))
