"""A stranger's direct message gets a code, which an owner can approve."""

import re
import secrets
import time

from sqlalchemy import Connection

from gateway.config.settings import Config
from messages.address import Address
from messages.inbound import Inbound, Sender
from messages.outbound import Outbound
from messages.text import escape_markdown, shorten, storable
from storage import accounts, approvals, chats, lock_names
from storage.approvals import Approval
from storage.locking import require
from storage.queues import Queues

ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # without characters that look alike
NAMELESS = "Somebody"
MAX_WAITING = 200
VALID_SECONDS = 24 * 3600


def new_code() -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(8))


def add_request(connection: Connection, chat: Address, stranger: Sender) -> Approval | None:
    """Store a stranger's request to be let in, at most once an hour."""
    person, now, code = f"{chat.channel}:{stranger.id}", time.time(), new_code()
    if approvals.asked_to_pair(connection, person, now - 3600):
        return None
    if len(approvals.pending(connection, kind="pairing")) >= MAX_WAITING:
        return None
    require(lock_names.PAIRING)
    name = escape_markdown(" ".join(storable(shorten(stranger.name, 60)).split())) or NAMELESS
    question = f"{name} (`{person}`) asks to use this bot. Their code is `{code}`."
    request = Approval(code, f"pairing {code}", "pairing", question, now, now + VALID_SECONDS, person, True, str(chat))
    approvals.add(connection, request)
    return request


def greet(queues: Queues, config: Config, message: Inbound) -> Approval | None:
    """Give a stranger a pairing code. Nothing that they wrote is stored."""
    if not (request := add_request(queues.connection, message.address, message.sender)):
        return None
    text = (
        f"Your pairing code is `{request.id}`. This bot is private: an owner can let you in with\n"
        f"`dovecote pair approve {request.id}`\nYour id is `{message.person}`."
    )
    if config.capabilities_of(message.address.channel).greets_strangers:
        queues.send(Outbound(message.address, text), request.key, message.person, reply=True)
    if message.linkable:
        chats.heard(queues.connection, message, "")
    return request


def name_in(request: Approval) -> str:
    """The stranger's name, which until they are admitted is stored only in the question."""
    escaped = request.question.partition(" (`")[0]  # escaped with character references, or backslashes in older rows
    name = re.sub(r"&#(\d+);|\\(.)", lambda found: found[2] or chr(int(found[1])), escaped)
    return "" if name == NAMELESS else name


def welcome(queues: Queues, request: Approval) -> None:
    accounts.change(queues.connection, request.person, paired=True, name=name_in(request))
    greeting = Outbound(Address.parse(request.conversation), "You are in. Send your message again, and I will answer.")
    queues.send(greeting, f"{request.key} welcome", request.person, reply=True)
