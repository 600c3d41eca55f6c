"""Asks people to approve, and acts on their answers, wherever those come from."""

import logging
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from agent.approval import Question
from agent.turn import Turn
from channels.contract import OpensDirect
from channels.errors import ChannelError
from gateway.approvals import pairing, posting
from gateway.config.jobs import HOME
from gateway.config.live import LiveConfig
from gateway.core.channels import Channels
from gateway.core.frames import approval_frame
from gateway.core.roles import resolve_role
from gateway.core.store import Store
from messages.address import Address
from messages.inbound import Press
from messages.outbound import Outbound
from messages.problems import Problem
from storage import approvals, grants, history, lock_names
from storage.approvals import Approval
from storage.locking import acquire
from storage.queues import Queues

log = logging.getLogger(__name__)
VALID_SECONDS = 24 * 3600
MAX_PAIRING_QUESTIONS = 10  # past this many waiting, strangers no longer ring an owner's phone
OWNERS_DECISIONS = ("always", "approve_turn")


class Approvals:
    def __init__(self, store: Store, channels: Channels, config: LiveConfig) -> None:
        self._store, self._channels, self._config = store, channels, config

    async def ask_about_call(self, turn: Turn, question: Question) -> Approval:
        if known := await self._store.db.read(approvals.by_key, question.key):
            return known
        now, caller = time.time(), turn.caller
        place, notice = await self._where_to_ask(turn, question)
        # Only an owner may press `Always allow`, and no owner reads a member's direct chat.
        offers = question.grant and (caller.owner or question.for_owner or not turn.direct)
        approval = Approval(
            secrets.token_hex(12), question.key, "call", question.text, now, now + VALID_SECONDS,
            caller.person, question.for_owner, turn.conversation, turn.id,
            offer=str(question.grant) if offers else "", label=question.label,
        )  # fmt: skip

        def ask(queues: Queues) -> None:
            if approvals.add(queues.connection, approval):
                self._post(approval, place, queues)
                if notice:
                    queues.send(Outbound(turn.address, notice), question.key, caller.person, reply=True)

        await self._store.transact(ask)
        self._store.bus.publish("web", approval_frame(approval))
        return approval

    async def _where_to_ask(self, turn: Turn, question: Question) -> tuple[Address | None, str]:
        """Pick the chat for a question. If it is not the turn's own chat, also return a notice for that one."""
        caller, near = turn.caller, turn.address.channel
        # Webhooks and configured jobs post in chats where nobody asked for anything, so an owner is asked directly.
        if caller.role == "hook" or (turn.message and turn.message.address == HOME and not turn.direct):
            return next(iter(await self.owners_chats(near)), None), ""
        private = not turn.direct and question.label.readers is not None  # it may repeat what members must not read
        can_answer = caller.owner or not question.for_owner
        if private and can_answer and turn.message and (own := await self._direct_chats([turn.message.person], near)):
            return own[0], "That needs your approval. I have asked in your direct chat."
        if not (private or can_answer or turn.direct):
            can_answer = await self._store.db.read(history.has_spoken, turn.scope, self._config.current.owners)
        if can_answer and not private and self._channels.get(near) and not turn.capabilities.push:
            return turn.address, ""
        return next(iter(await self.owners_chats(near)), None), "That needs an owner's approval. I have asked."

    async def ask_owner(self, question: str, key: str) -> bool | None:
        """Ask an owner once, and return the answer or None while it is pending.

        An expired question is not asked again until its row is deleted.
        """
        if known := await self._store.db.read(approvals.by_key, key):
            return None if known.decision == "pending" else known.approved
        now = time.time()
        approval = Approval(secrets.token_hex(12), key, "request", question, now, now + VALID_SECONDS)
        if await self._store.db.write(approvals.add, approval):
            await self.ask_an_owner(approval)
        return None

    async def ask_an_owner(self, approval: Approval, near: str = "") -> None:
        self._store.bus.publish("web", approval_frame(approval))
        if approval.kind == "pairing":
            log.info("%s asks to pair. To let them in: dovecote pair approve %s", approval.person, approval.id)
            if len(await self._store.db.read(approvals.pending, kind="pairing")) > MAX_PAIRING_QUESTIONS:
                return
        await self._store.transact(partial(self._post, approval, next(iter(await self.owners_chats(near)), None)))

    def _post(self, approval: Approval, place: Address | None, queues: Queues) -> None:
        if place:
            posting.post(approval, place, self._config.current.capabilities_of(place.channel), queues)

    async def owners_chats(self, near: str = "") -> list[Address]:
        """The owners' direct chats: those on working channels first, and among them those on the channel `near`."""
        return await self._direct_chats(self._config.current.security.owners, near)

    async def _direct_chats(self, accounts: Iterable[str], near: str) -> list[Address]:
        found: list[tuple[bool, bool, bool, int, Address]] = []
        for account in accounts:
            name, _, user = account.partition(":")
            runner = self._channels.get(name)
            if runner and isinstance(runner.channel, OpensDirect):
                try:
                    # a plug-in may not know the name that it is configured under
                    chat = replace(await runner.channel.direct(user), channel=name)
                    found.append((runner.channel.capabilities.push, not runner.healthy, name != near, len(found), chat))
                except ChannelError as error:
                    log.warning("The direct chat of %s could not be opened: %s", account, error)
        return [address for *_, address in sorted(found)]

    async def pressed(self, press: Press) -> str:
        decision, _, approval_id = press.value.partition(":")
        account, role = await self._store.db.read(resolve_role, self._config.current, press)
        if not role or press.sender.bot:
            raise Problem("This bot is private.")
        await self.answer(approval_id, decision, account.person, press.sender.name, owner=role == "owner")
        return f"{posting.VERDICTS[decision]}."

    async def answer(self, approval_id: str, decision: str, person: str, name: str = "", *, owner: bool) -> None:
        """Decide a question. Raises `Problem` if the answer does not count."""
        approval = checked(await self._store.db.read(approvals.get, approval_id), decision, person, owner)
        await settle(self._store, approval, decision, person, name)


def may_decide(approval: Approval, person: str, owner: bool) -> bool:
    return owner or (not approval.for_owner and approval.person == person)


def checked(approval: Approval | None, decision: str, person: str, owner: bool) -> Approval:
    """Return the question if this person may give it this answer now. Otherwise raise `Problem`."""
    if not approval or decision not in ("approve", "deny", *OWNERS_DECISIONS):
        raise Problem("There is no such question.")
    if not may_decide(approval, person, owner) or (decision in OWNERS_DECISIONS and not owner):
        raise Problem("Only an owner can do that.")
    if decision == "always" and not approval.grant:
        raise Problem("That cannot be allowed for good. Approve or deny it this once.")
    if approval.expires_at <= time.time():
        raise Problem("That question has expired.")
    return approval


async def settle(store: Store, approval: Approval, decision: str, by: str, name: str, typed_in: str = "") -> None:
    locks = [lock_names.conversation(one) for one in (approval.conversation, approval.asked_in) if one]
    if not await store.transact(partial(decide, approval, decision, by, name=name, typed_in=typed_in), locks=locks):
        raise Problem("That was already decided.")


def decide(approval: Approval, decision: str, by: str, queues: Queues, name: str = "", typed_in: str = "") -> bool:
    """Store a decision and act on it.

    Returns False if the question was already decided. `typed_in` is the chat where the answer was typed, which gets a
    reply of its own.
    """
    acquire(queues.connection, lock_names.conversation(approval.conversation))
    if not approvals.decide(queues.connection, approval.id, decision, by):
        return False
    queues.decided.append(decided := approval._replace(decision=decision, decided_by=by))
    posting.close(decided, name, typed_in, queues)
    if decision == "always" and approval.grant:
        grants.add(queues.connection, approval.person, approval.grant, by)
    if approval.turn:
        queues.resume(approval.conversation, approval.turn)
    if approval.kind == "pairing" and decided.approved:
        pairing.welcome(queues, approval)
    return True


async def expire_overdue(store: Store) -> None:
    await store.transact_each(_expire, await store.db.read(approvals.pending, due=time.time()))


def expire_of_turn(turn: int, queues: Queues) -> None:
    _expire(approvals.pending(queues.connection, turn=turn), queues)


def _expire(some: Sequence[Approval], queues: Queues) -> None:
    for approval in some:
        decide(approval, "expired", "", queues)
