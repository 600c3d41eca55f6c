"""The life of a turn: claim it, run it, and store its end in one transaction."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from agent.calls import abandon
from agent.dialogue import Dialogue, State
from agent.fair_slots import current_person
from agent.models.contract import ModelError
from agent.runtime import Runtime
from agent.tool import Parked
from agent.turn import Caller, Turn
from gateway.approvals import questions as approvals
from gateway.core.logs import turn_id
from gateway.core.parts import Core
from gateway.core.roles import resolve_role
from gateway.outbound.sending import waiting_at
from gateway.turns.context import Failure, TurnContext, TurnHandler, TurnResult
from gateway.turns.runtimes import Runtimes
from messages.address import Address
from messages.outbound import Outbound
from messages.problems import Problem
from messages.secrets import redact
from storage import conversations, inbox, lock_names, model_failure, outbox
from storage.database import Early, Fence, Superseded, Unavailable, Write, together
from storage.locking import Holding
from storage.queues import Queues

log = logging.getLogger(__name__)
MAX_CRASHES = 3
MAX_SHARED_CRASHES = 8  # the limit if other turns were running too, since any may be the cause
RETRY_SECONDS = 3  # before a turn that hit a storage failure restarts and downloads its files again
MAX_UNSENT = 5  # a flooded chat's turns pause at this many, so that other replies there are not delayed
UNSENT_POLL_SECONDS = 0.1
MODEL_NOTE_SECONDS = 60  # how often a working model is recorded, in case another process noted a failure
STOPPED = Failure("stopped", "Stopped.")
REVOKED = Failure("revoked", "Its sender is no longer admitted.")
CRASHES = Failure("crashes", "I set this message aside: the gateway went down again and again while answering it.")
BUG = Failure("bug", "Something went wrong on my side, and the log has the details. Please try again.")


async def _refuse(context: TurnContext) -> TurnResult:
    log.warning("An inbox entry of the kind %r was dropped: no installed feature handles it", context.entry.kind)
    raise Problem("The feature that this work belongs to is not installed.")


async def _end_quietly(_: TurnContext, failure: Failure) -> TurnResult:
    return TurnResult(failure.notice)


UNHANDLED = TurnHandler(_refuse, _end_quietly)
"""For an entry that a feature stored before it was removed."""


class Claim(NamedTuple):
    context: TurnContext
    epoch: int
    crashes: str  # before this claim
    failure: Failure | None


class RetryAlone(Exception):
    """One more crash could fail this turn for good, so it must not run beside other suspects."""


class RepliesUnsent(Exception):
    """A flooded conversation must wait until its earlier replies have been sent."""


class TurnRunner:
    def __init__(self, core: Core, runtimes: Runtimes, handlers: Mapping[str, TurnHandler]) -> None:
        self._core, self._store, self._runtimes, self._handlers = core, core.store, runtimes, handlers
        self._running: dict[int, asyncio.Timeout] = {}
        self._process = secrets.token_hex(4)
        self._suspect_lock = asyncio.Lock()
        self._model_seen_at = -math.inf

    def cancel(self, turns: list[int]) -> None:
        for turn in turns:
            if scope := self._running.pop(turn, None):
                scope.reschedule(0)

    async def next_turn(self, conversation: str) -> bool | None:
        """Run a conversation's next turn. Returns whether another waits, or None if there was none to run."""
        try:
            return await self._take(conversation, alone=False)
        except RetryAlone:
            # Suspects run one at a time, so that an innocent message is not failed with the one that causes the
            # crashes.
            async with self._suspect_lock:
                return await self._take(conversation, alone=True)

    async def _take(self, conversation: str, alone: bool) -> bool | None:
        runtime = self._runtimes.current
        self._runtimes.running_turns[runtime] += 1
        lock = lock_names.conversation(conversation)
        try:
            try:
                # After a power cut, a turn whose claim was lost is claimed again.
                claim = await self._store.db.write_with_retry(Early(self._claim, lock), runtime, conversation, alone)
            except (RetryAlone, Superseded):
                raise
            except RepliesUnsent:
                await asyncio.sleep(UNSENT_POLL_SECONDS)
                return True
            except Exception:
                log.exception("A turn of %s could not be loaded", conversation)
                return await self._store.transact(partial(_set_aside, conversation, None), retry=True, locks=[lock])
            if not claim:
                return None
            turn = claim.context.turn
            turn_id.set(turn.id)
            current_person.set(turn.caller.person)
            waiting_at.set(turn.address if turn.kind in inbox.FROM_PEOPLE else None)
            with Fence(partial(conversations.check_epoch, conversation=conversation, epoch=claim.epoch), lock):
                return await self._run_to_end(claim)
        except Superseded:
            return True
        finally:
            self._runtimes.running_turns[runtime] -= 1

    def _claim(self, connection: Connection, runtime: Runtime, conversation: str, alone: bool) -> Claim | None:
        if not (queued := inbox.next_turn(connection, conversation)):
            return None
        if queued.in_flood and outbox.backlog(connection, conversation) >= MAX_UNSENT:
            raise RepliesUnsent
        crashes = len(queued.crashes.split())
        at_fault = crashes >= MAX_SHARED_CRASHES or (crashes >= MAX_CRASHES and inbox.crashed_alone(connection, queued))
        if crashes >= MAX_CRASHES - 1 and not (alone or at_fault or queued.stopped):
            raise RetryAlone
        entry, message, config = queued.entry, queued.entry.message, self._core.config.current
        account, role = resolve_role(connection, config, message)
        scope = account.person if message.direct else message.address.room
        if self._handlers.get(entry.kind, UNHANDLED).posts and (to := Address.parse(conversation)) != message.address:
            scope = conversations.scope_of(connection, to)
        epoch, state = conversations.claim(connection, conversation, scope)
        inbox.start(connection, queued, self._process)
        timezone = account.timezone or message.sender.timezone or config.agent.timezone
        caller = Caller(
            account.person,
            role or "member",
            message.sender.name,
            timezone,
            account.language,
            entry.tools,
            entry.granted,
        )
        turn = Turn(
            runtime.services, caller, message.address, conversation, scope, queued.id, message.direct,
            agent=entry.agent, kind=entry.kind, data=entry.data, message=message, label=entry.label, links=entry.links,
        )  # fmt: skip
        dialogue = Dialogue.load(connection, turn, State.parse(state), queued.journal)
        failure = STOPPED if queued.stopped else REVOKED if not role else CRASHES if at_fault else None
        context = TurnContext(
            self._core, runtime, entry, account, dialogue, queued.draft, queued.may_wait, queued.followed, crashes
        )
        return Claim(context, epoch, queued.crashes, failure)

    async def _run_to_end(self, claim: Claim) -> bool:
        context, began = claim.context, time.monotonic()
        try:
            more, how = await self._conclude(claim, claim.failure or await self._run(context))
            log.debug("Ended: %s", how)
            self._store.bus.publish(
                "turn", {"kind": context.entry.kind, "outcome": how, "seconds": time.monotonic() - began}
            )
            return more
        except Parked:
            return await self._park(context)
        except Unavailable:
            await self._store.db.write_with_retry(inbox.change, context.turn.id, crashes=claim.crashes)
            await asyncio.sleep(RETRY_SECONDS)
            return True
        except asyncio.CancelledError:
            with suppress(Unavailable, Superseded):  # a shutdown is not the message's fault
                await self._store.db.write(inbox.change, context.turn.id, crashes=claim.crashes)
            raise

    async def _run(self, context: TurnContext) -> TurnResult | Failure:
        try:
            async with asyncio.timeout(None) as self._running[context.turn.id]:
                return await self._handlers.get(context.entry.kind, UNHANDLED).run(context)
        except (Parked, Superseded, Unavailable):
            raise
        except ModelError as error:
            log.warning("The model failed: %s", error)
            return Failure("model", error.notice)
        except Problem as problem:
            return Failure("problem", redact(str(problem)))
        except Exception:
            if context.turn.id not in self._running:
                return STOPPED
            log.exception("A turn broke")
            return BUG
        finally:
            self._running.pop(context.turn.id, None)

    async def _conclude(self, claim: Claim, first: TurnResult | Failure) -> tuple[bool, str]:
        """End the turn, and return whether another waits and how this one ended.

        It always ends, since a turn left waiting would block its conversation.
        """
        context = claim.context
        for outcome in (first, BUG):
            try:
                if isinstance(outcome, TurnResult):
                    return await self._end(claim, outcome), "answered"
                result = await self._handlers.get(context.entry.kind, UNHANDLED).give_up(context, outcome)
                return await self._end(claim, result, outcome), outcome.cause
            except (Superseded, Unavailable):
                raise
            except Exception:
                log.exception("A turn could not be ended")
        set_aside = partial(_set_aside, context.turn.conversation, (context.turn.id, context.entry.kind))
        return await self._store.transact(set_aside, retry=True), BUG.cause

    async def _end(self, claim: Claim, result: TurnResult, failure: Failure | None = None) -> bool:
        turn, dialogue = claim.context.turn, claim.context.dialogue
        writes = [*(abandon(dialogue, failure.notice) if failure else ()), dialogue.closing()]
        writes += self._note_model(dialogue, failure)
        awaited_by = turn.caller.person if turn.kind in inbox.FROM_PEOPLE else ""

        def end(queues: Queues) -> bool:
            together(queues.connection, *writes)
            inbox.finish(queues.connection, turn.id, result.reply, failed=bool(failure), crashes=claim.crashes)
            if dialogue.journal.asked:
                approvals.expire_of_turn(turn.id, queues)
            for number, message in enumerate(result.messages):
                queues.send(message, f"turn {turn.id}.{number}", turn.caller.person, bool(awaited_by))
            if result.also:
                result.also(queues)
            conversations.release(queues.connection, turn.conversation, str(dialogue.state))
            together(queues.connection, *turn.last_writes)
            return inbox.has_waiting(queues.connection, turn.conversation)

        locks = _locks_to_end(dialogue, result)
        more = await self._store.transact(end, retry=True, sending=result.messages, awaited_by=awaited_by, locks=locks)
        self._store.bus.publish(f"done {turn.id}")
        return more

    def _note_model(self, dialogue: Dialogue, failure: Failure | None) -> list[Write]:
        """The write, if one is due, that keeps the stored state of the model true."""
        if failure and failure.cause == "model":
            self._model_seen_at = -math.inf
            return [partial(model_failure.put, notice=failure.notice)]
        if failure or not dialogue.journal.rounds or time.monotonic() - self._model_seen_at < MODEL_NOTE_SECONDS:
            return []
        self._model_seen_at = time.monotonic()
        return [model_failure.clear]

    async def _park(self, context: TurnContext) -> bool:
        turn = context.turn
        await self._store.db.write_with_retry(
            together,
            context.dialogue.saving(),
            partial(inbox.park, row=turn.id),
            partial(conversations.release, conversation=turn.conversation, state=str(context.dialogue.state)),
            *turn.last_writes,
        )
        return True


def _locks_to_end(dialogue: Dialogue, result: TurnResult) -> Iterator[str]:
    """What a turn's last write is known to need, besides the lock of its conversation."""
    yield lock_names.history(dialogue.turn.scope)
    for message in result.messages:
        yield from lock_names.sending(message.to)
    if isinstance(result.also, Holding):
        yield from result.also.locks


def _set_aside(conversation: str, row: tuple[int, str] | None, queues: Queues) -> bool:
    """Fail a turn without loading or running it. It is the conversation's next, unless `row` names one."""
    if row := row or inbox.head(queues.connection, conversation):
        turn, kind = row
        inbox.finish(queues.connection, turn, BUG.notice, failed=True)
        if kind == "chat":
            notice = Outbound(Address.parse(conversation), BUG.notice, options={"answers": turn})
            queues.send(notice, f"turn {turn}.0", reply=True)
    return bool(row)
