"""Counts what a turn spends. Under a budget, each call's likely cost is reserved (a "hold") before it is made."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from datetime import datetime
from operator import itemgetter
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from agent.models.contract import Completion, Model, Prompt, Stream, Usage
from agent.models.prices import dollars
from agent.models.tokens import estimate
from agent.services import Services
from agent.settings import Settings
from messages.problems import Problem
from messages.zones import zone_label
from storage import lock_names, usage
from storage.locking import Holding
from storage.usage import Amount, Spent

ANSWER_TOKENS = 25_000  # held for an answer and its thinking, unless provider.max_tokens is set
MIN_TOKENS_WHEN_BUSY = 4096  # an answer's limit shrinks to this for running calls, and then it waits
MIN_ANSWER_TOKENS = 100
HOLD_TIMEOUT = 120  # how long to wait for running calls to release their holds


class OverBudget(Problem):
    pass


def today(settings: Settings) -> str:
    return datetime.now(ZoneInfo(settings.agent.timezone)).date().isoformat()


def cost(spent: Iterable[Spent], settings: Settings) -> float:
    """Dollars at today's prices. The first call loads the price list, so make it off the event loop."""
    total = 0.0
    for one in spent:
        if price := settings.budget.prices.get(one.model):
            cached = one.cached_tokens * (price.input if price.cached is None else price.cached)
            fresh = (one.input_tokens - one.cached_tokens) * price.input
            total += (fresh + cached + one.output_tokens * price.output) / 1e6
        elif one.model:
            used = Usage(one.input_tokens, one.output_tokens, one.cached_tokens, one.cache_write_tokens)
            total += dollars(one.model, one.provider, used) or 0
    return total


def require_price(settings: Settings, model: str, kind: str) -> None:
    """Refuse a model with no known price, which a dollar budget would count as free. Blocks, as `cost` does."""
    budget = settings.budget
    if budget.daily_usd is not None and model not in budget.prices and dollars(model, kind, Usage()) is None:
        raise Problem(
            f"No price is known for the model {model}, so budget.daily_usd cannot count it. In the config, add "
            f'[budget.prices."{model}"] with input and output: dollars for a million tokens, or 0 if it is free.'
        )


class Meter:
    def __init__(self, services: Services, person: str, chat: str, turn: int = 0) -> None:
        self.db, self.settings, self.turn = services.db, services.settings, turn
        self.blank = Spent(today(self.settings), person, chat, "", "")
        self._ended: list[tuple[str, Spent]] = []

    async def complete(self, model: Model, prompt: Prompt, credits: float, stream: Stream | None = None) -> Completion:
        wanted = self.blank._replace(provider=model.kind, model=model.name, credits=credits)
        if (self.settings.budget.daily_tokens_per_person, self.settings.budget.daily_usd) != (None, None):
            answer = prompt.max_tokens or self.settings.provider.max_tokens or ANSWER_TOKENS
            wanted = wanted._replace(input_tokens=estimate([prompt.messages, prompt.tools]), output_tokens=answer)
        hold_id, spent = self._new_hold_id(), self.blank
        try:
            if hold_id and (affordable := await self._reserve(hold_id, wanted)):
                prompt = prompt._replace(max_tokens=affordable)
            try:
                done = await model.complete(prompt, stream)
            except asyncio.CancelledError:  # charge the input, or stopping a streamed answer near its end would be free
                spent = wanted._replace(input_tokens=estimate([prompt.messages, prompt.tools]), output_tokens=0)
                raise
            spent = wanted._replace(provider=done.provider, model=done.model, **done.usage._asdict())
            return done
        finally:
            self._ended.append((hold_id, spent))

    @asynccontextmanager
    async def charging(self, credits: float) -> AsyncIterator[None]:
        """Hold a tool's credits, and charge them only if it succeeds."""
        if not credits:
            yield
            return
        hold_id, spent, wanted = self._new_hold_id(), self.blank, self.blank._replace(credits=credits)
        try:
            if hold_id:
                await self._reserve(hold_id, wanted)
            yield
            spent = wanted
        finally:
            self._ended.append((hold_id, spent))

    def settlement(self) -> Callable[[Connection], None]:
        """A write that records the calls that have ended. It is added to a write that the turn makes anyway."""
        ended, self._ended = self._ended, []

        def settle(connection: Connection) -> None:
            for hold_id, spent in sorted(ended, key=itemgetter(1)):  # in one order, or two turns could deadlock
                if hold_id:
                    usage.release(connection, hold_id)
                if spent is not self.blank:
                    usage.add(connection, spent)

        return settle

    def release_earlier_holds(self, connection: Connection) -> None:
        """Release the holds that this turn left behind when its process ended."""
        if self._limited:
            usage.release_all(connection, f"{self.turn} ")

    @property
    def _limited(self) -> bool:
        budget = self.settings.budget
        return (budget.daily_tokens_per_person, budget.daily_credits_per_person, budget.daily_usd) != (None,) * 3

    def _new_hold_id(self) -> str:
        """Empty if there is no budget, and so nothing to hold."""
        return f"{self.turn} {secrets.token_hex(8)}" if self._limited else ""

    async def _reserve(self, hold_id: str, wanted: Spent) -> int:
        locks = [lock_names.allowance("budget", wanted.person)]
        if self.settings.budget.daily_usd is not None:
            locks.append(lock_names.BUDGET)
            await asyncio.to_thread(self._check_price, wanted)
        deadline = time.monotonic() + HOLD_TIMEOUT
        while True:
            if self._ended:  # a parallel call may have ended during the wait
                await self.db.write_with_retry(self.settlement())
            if (granted := await self.db.write_with_retry(Holding(self._hold, *locks), hold_id, wanted)) is not None:
                return granted
            if time.monotonic() > deadline:
                raise OverBudget("What is left of today's budget is held by other requests. Try again in a minute.")
            await asyncio.sleep(0.25)

    def _check_price(self, wanted: Spent) -> None:
        """Check the price, since a chat may have chosen its model before the budget was set.

        This also loads the price list.
        """
        if wanted.model:
            require_price(self.settings, wanted.model, wanted.provider)

    def _hold(self, connection: Connection, hold_id: str, wanted: Spent) -> int | None:
        """Store a hold and return how many tokens the answer may take, or None while running calls hold the rest."""
        priced = self.settings.budget.daily_usd is not None
        # Holds are read first, so that a call which is settled meanwhile is counted twice rather than not at all.
        held = usage.held(connection, wanted.person)
        own = usage.totals(connection, wanted.day, person=wanted.person)
        spent = Amount(
            sum(one.input_tokens + one.output_tokens for one in own),
            sum(one.credits for one in own),
            cost(usage.totals(connection, wanted.day), self.settings) if priced else 0,
        )
        while passed := self._passed(spent, self._amount(wanted)):
            if wanted.output_tokens <= MIN_ANSWER_TOKENS:
                zone = zone_label(self.settings.agent.timezone)
                raise OverBudget(f"{passed} is spent. It renews at midnight, {zone} time.")
            wanted = wanted._replace(output_tokens=max(wanted.output_tokens // 2, MIN_ANSWER_TOKENS))
        while self._passed(spent, held, need := self._amount(wanted)):
            if wanted.output_tokens <= MIN_TOKENS_WHEN_BUSY:
                return None
            wanted = wanted._replace(output_tokens=max(wanted.output_tokens // 2, MIN_TOKENS_WHEN_BUSY))
        usage.hold(connection, hold_id, wanted.person, need)
        return wanted.output_tokens

    def _amount(self, wanted: Spent) -> Amount:
        usd = 0 if self.settings.budget.daily_usd is None else cost([wanted], self.settings)
        return Amount(wanted.input_tokens + wanted.output_tokens, wanted.credits, usd)

    def _passed(self, *amounts: Amount) -> str | None:
        """The name of the budget that these amounts together would exceed, if any."""
        budget = self.settings.budget
        for name, limit, total in (
            ("Your daily token budget", budget.daily_tokens_per_person, sum(one.tokens for one in amounts)),
            ("Your daily credit budget", budget.daily_credits_per_person, sum(one.credits for one in amounts)),
            ("This bot's daily budget", budget.daily_usd, sum(one.usd for one in amounts)),
        ):
            if limit is not None and total > limit:
                return name
        return None
