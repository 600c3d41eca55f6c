"""Decides which messages start a turn, and stores those in the same transaction."""

from collections.abc import Container, Iterator, Mapping, Sequence

from channels.settings import ChatSettings
from gateway.approvals import pairing, typed
from gateway.config.settings import Config
from gateway.core.roles import former_id, resolve_role
from gateway.inbound import ignored
from gateway.inbound.backlog import BacklogLimit
from gateway.inbound.channel_store import message_key
from gateway.inbound.command_text import command_in
from gateway.inbound.edits import correction
from gateway.inbound.extensions import Shorthand
from gateway.inbound.overhearing import overhear
from messages.address import Address
from messages.inbound import Inbound
from messages.outbound import Outbound
from storage import chats, inbox, lock_names, notes, overheard, renaming
from storage.approvals import Approval
from storage.inbox import Entry
from storage.queues import Queues

FOLLOW_UP_SECONDS = 24 * 3600
UNSTORABLE = "I could not store your message, and the log has the details. Please send it again."


def admit_all(
    config: Config,
    commands: Container[str],
    messages: Sequence[Inbound],
    queues: Queues,
    shorthands: Sequence[Shorthand] = (),
) -> list[Approval]:
    """Store the messages that are for the bot, and greet strangers. Returns the new pairing requests."""
    requests, limit = [], BacklogLimit(queues, config)
    for message in messages:
        if message.sender.bot:
            _overhear_bot(queues, config, message)
            continue
        entry = entry_for(message, config, commands)
        account, role = resolve_role(queues.connection, config, message)
        if message.edited_at:
            if role and (corrected := correction(queues.connection, entry)):
                limit.enter(corrected)
            continue
        if role and message.unreadable:
            _tell_of_unreadable(queues, config, message)
            continue
        answer = typed.as_answer(queues.connection, entry, account.person, role == "owner") if role else None
        if role and not answer:
            answer = next(filter(None, (read(queues.connection, config, entry) for read in shorthands)), None)
        if role and (
            answer
            or (entry.kind == "command" and _has_our_prefix(config, message))
            or _is_for_the_bot(queues, config, message)
        ):
            if limit.enter(answer or entry) and message.linkable:
                chats.heard(queues.connection, message, message.person)
        elif not role and message.direct and (request := pairing.greet(queues, config, message)):
            requests.append(request)
        else:
            _pass_over(queues, config, message, admitted=bool(role))
    limit.tell_of_refusals()
    return requests


def _pass_over(queues: Queues, config: Config, message: Inbound, admitted: bool) -> None:
    if message.mentioned and not (admitted or message.direct):
        ignored.record(queues.connection, config, message)
    if message.linkable:
        chats.overheard(queues.connection, message)
        if admitted:
            overhear(queues.connection, config, message)


def _overhear_bot(queues: Queues, config: Config, message: Inbound) -> None:
    if not message.direct and resolve_role(queues.connection, config, message)[1]:
        overhear(queues.connection, config, message)  # such as a build's result, which people ask about


def _tell_of_unreadable(queues: Queues, config: Config, message: Inbound) -> None:
    if _is_for_the_bot(queues, config, message):
        notice = Outbound(message.address, message.unreadable, reply_to=message.id if message.linkable else "")
        queues.send(notice, f"unreadable {message_key(message)}", message.person, reply=True)


def refuse_unstorable(config: Config, message: Inbound, queues: Queues) -> None:
    """Tell the sender that their message could not be stored, although the database works."""
    if message.direct or (
        resolve_role(queues.connection, config, message)[1] and _is_for_the_bot(queues, config, message)
    ):
        queues.send(Outbound(message.address, UNSTORABLE), f"unstorable {message_key(message)}", reply=True)


def by_chat(messages: Sequence[Inbound]) -> list[list[Inbound]]:
    """The messages of each chat, with its threads, in their order."""
    found: dict[str, list[Inbound]] = {}
    for message in messages:
        found.setdefault(overheard.chat_of(message), []).append(message)
    return list(found.values())


def locks_of(messages: Sequence[Inbound]) -> Iterator[str]:
    """What `admit_all` starts with. Where a thread is a chat of its own, a deletion names only that one."""
    for one in messages:
        yield lock_names.conversation(str(one.address))
        yield from map(lock_names.arrivals, (overheard.chat_of(one), one.address.room))
        yield lock_names.allowance("backlog", one.person)


def likely_entries(config: Config, commands: Container[str], messages: Sequence[Inbound]) -> list[Entry]:
    """A guess at what `admit_all` will store, made without the database."""
    return [entry_for(message, config, commands) for message in messages if message.direct or message.mentioned]


def entry_for(message: Inbound, config: Config, commands: Container[str]) -> Entry:
    key, conversation = message_key(message), str(message.address)
    agent = config.agent_for(message.address, message.parent)
    if not (command := command_in(message, commands)):
        return Entry(key, "chat", conversation, message, agent=agent)
    if command[0] == "stop":
        return Entry(key, "command", inbox.stop_line(conversation), message, urgent=True)
    return Entry(key, "command", conversation, message, agent=agent)


def _has_our_prefix(config: Config, command: Inbound) -> bool:
    """Whether a command has this channel's prefix. Where that is a slash, `!stop` in a group is for another bot."""
    prefix = command.text.strip()[0]
    return prefix == "/" or prefix == config.capabilities_of(command.address.channel).command_prefix


def _is_for_the_bot(queues: Queues, config: Config, message: Inbound) -> bool:
    rules = config.channels.get(message.address.channel)
    if not (message.text.strip() or message.attachments or message.quotes or message.mentioned or message.unreadable):
        return False
    if message.direct or message.mentioned or (isinstance(rules, ChatSettings) and not rules.mention_only):
        return True
    partner, since, bundle = chats.partner(queues.connection, message.address)
    if partner != message.person or message.sent_at < since:  # older messages may be delivered again
        return False
    follows_up = message.threaded and not message.names_others and message.sent_at - since < FOLLOW_UP_SECONDS
    return follows_up or message.continues(bundle, since)


def follow_move(old: Address, new: Address, queues: Queues) -> None:
    notes.put(queues.connection, former_id(new.room), old.chat)
    if overheard.is_off(queues.connection, old.room):
        overheard.switch_off(queues.connection, new.room)
    renaming.move_chat(queues.connection, old.room, new.room)
    queues.addresses.append(new.room)
    queues.conversations.append((new.room, new.room, False))


def retract(keys: Mapping[str, str], queues: Queues) -> list[int]:
    """`keys` has each deleted message's key by its id. Returns the turns that are left with nothing to answer."""
    from storage.retracting import Retraction

    retraction = Retraction(queues.connection)
    for message_id, key in keys.items():
        retraction.retract(key, message_id)
    queues.conversations += [(one, one, False) for one in retraction.conversations]
    return retraction.stopped
