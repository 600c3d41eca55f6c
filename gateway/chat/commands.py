"""The commands in a chat. None needs a model, and each gets one short answer."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from agent.asking import provider_for
from agent.budget import cost, today
from agent.dialogue import State
from agent.documents.library import Library
from agent.turn import Turn
from gateway.chat import consent, linking, preferences
from gateway.chat.answer import reply
from gateway.chat.uploads import fetch_uploads
from gateway.inbound.command_text import command_in
from gateway.turns.context import TurnContext, TurnResult
from messages.address import OPERATOR
from messages.problems import Problem
from storage import facts, history, inbox, outbox, usage
from storage.files import StoredFile

# `/stop` drops its sender's waiting messages and unsent replies only if there are more than this many.
KEPT_MESSAGES = 5
KEPT_REPLIES = 20


class Command(NamedTuple):
    help: str  # empty for one that is not listed
    run: Callable[[TurnContext, str], Awaitable[str]]  # its docstring is the command's entry in the manual


def command_table(of_features: Mapping[str, Command]) -> dict[str, Command]:
    table: dict[str, Command] = {}
    show_help = partial(_help, table)
    table |= {"help": Command("What I can do", show_help), "start": Command("", show_help), **BUILT_IN, **of_features}
    return table


async def answer(commands: Mapping[str, Command], context: TurnContext) -> TurnResult:
    if "decision" in context.entry.data:
        return reply(context, await consent.bare_answer(context))
    name, words = command_in(context.entry.message, commands) or ("help", "")
    return reply(context, await commands[name].run(context, words))


async def _help(commands: Mapping[str, Command], context: TurnContext, _: str) -> str:
    """`/help` lists every command in one line each."""
    prefix = context.turn.capabilities.command_prefix
    lines = [f"- {prefix}{name}: {command.help}" for name, command in commands.items() if command.help]
    return "\n".join(["Write to me, or send a file or a voice note. I also know these commands:", "", *lines])


async def require_control(context: TurnContext) -> None:
    """In a group, refuse everybody but an owner and the person who was last answered."""
    turn = context.turn
    if not (turn.direct or turn.caller.owner):
        partner = await context.store.db.read(inbox.last_asker, str(turn.address), turn.id)
        if partner not in (None, context.entry.message.person):
            raise Problem("Only an owner, or the person I last answered, can do that here.")


async def _new(context: TurnContext, _: str) -> str:
    """`/new` starts a new conversation. Memory and documents stay. In a group it is for an owner, or the person who was
    last answered."""
    await require_control(context)
    dialogue, conversation = context.dialogue, context.turn.conversation
    await context.store.db.write(facts.end_conversation, conversation)
    after = await context.store.db.read(history.newest_id, conversation)
    message = context.entry.message
    dialogue.state = State(after, model=dialogue.state.model, answered=message.id, began_at=message.sent_at)
    return "We start afresh."


async def _stop(context: TurnContext, _: str) -> str:
    """`/stop` cancels the running turn at once, or else the turns that wait for an approval. In a group that is for an
    owner, or the person who was last answered. It also drops your own flood: see docs/operations.md#floods."""
    turn, dropped = context.turn, ""
    messages, replies = await context.store.db.write(_drop_flood, context)
    if counts := [f"{n:,} {what}" for n, what in ((messages, "waiting messages"), (replies, "unsent replies")) if n]:
        dropped = f"I dropped your {' and '.join(counts)}."
    try:
        await require_control(context)
    except Problem:
        if dropped:
            return dropped
        raise
    stopped = await context.store.stop_turns(str(turn.address), before=turn.id)
    return f"Stopped. {dropped}".strip() if stopped else dropped or "Nothing is running."


def _drop_flood(connection: Connection, context: TurnContext) -> tuple[int, int]:
    turn, sender = context.turn, context.entry.message.person
    if sender == OPERATOR:  # all API clients are this one person, so leave their other conversations alone
        return inbox.drop_backlog(connection, sender, turn.id, KEPT_MESSAGES, str(turn.address)), 0
    messages = inbox.drop_backlog(connection, sender, turn.id, KEPT_MESSAGES)
    return messages, outbox.drop_replies(connection, turn.caller.person, KEPT_REPLIES)


async def _status(context: TurnContext, _: str) -> str:
    """`/status` shows your id and role, and this chat's address and model. Owners also see the channels and the
    outbox."""
    turn, state = context.turn, context.dialogue.state
    provider = provider_for(turn.settings, turn.agent, state.model)
    summary = " and a summary" if state.summary else ""
    lines = [
        f"- You: `{turn.caller.person}`, {turn.caller.role}, time zone `{turn.caller.timezone}`",
        f"- This chat: `{turn.address}`, {len(context.dialogue.past)} messages{summary}",
        f"- Model: `{provider.name or provider.kind}`" + (f", agent `{turn.agent}`" if turn.agent else ""),
    ]
    if turn.caller.owner:
        status = await turn.services.gateway.status()
        lines += [f"- {name}: {channel['state']}" for name, channel in status["channels"].items()]
        lines.append(f"- Outbox: {', '.join(f'{n} {state}' for state, n in status['outbox'].items()) or 'empty'}")
    return "\n".join(lines)


async def _usage(context: TurnContext, _: str) -> str:
    """`/usage` shows the tokens, credits and dollars that you have spent, and the budget."""
    settings, caller, day = context.turn.settings, context.turn.caller, today(context.turn.settings)

    async def line(title: str, since: str, person: str | None) -> str:
        spent = await context.store.db.read(usage.totals, since, person=person)
        tokens, credits = sum(one.input_tokens + one.output_tokens for one in spent), sum(one.credits for one in spent)
        dollars = await asyncio.to_thread(cost, spent, settings)
        return f"- {title}: {tokens:,} tokens, {credits:g} credit{'s' * (credits != 1)}, ${dollars:.2f}"

    lines = [await line("You, today", day, caller.person), await line("You, this month", f"{day[:8]}01", caller.person)]
    if caller.owner:
        lines.append(await line("Everyone, today", day, None))
    budget = settings.budget
    limits = {
        "{:,} tokens": budget.daily_tokens_per_person,
        "{:g} credits": budget.daily_credits_per_person,
        "${:.2f} for everyone together": budget.daily_usd,
    }
    if named := [form.format(limit) for form, limit in limits.items() if limit is not None]:
        lines.append(f"- Daily budget: {', '.join(named)}")
    return "\n".join(lines)


async def _model(context: TurnContext, name: str) -> str:
    """`/model NAME` changes this chat's model, for owners. NAME is a fallback, another model of the same provider, or
    `default`. A name that the config lacks is tried first, and if it gives no answer the model stays as it was."""
    turn, state = context.turn, context.dialogue.state
    if not turn.caller.owner:
        raise Problem("Only an owner can see or change the model.")
    if name and not re.fullmatch(r"[\w.:/@-]{1,200}", name):
        raise Problem("That is not a model's name. Give one word, or `default`.")
    usual = provider_for(turn.settings, turn.agent)
    if name:
        chosen = "" if name.lower() == "default" else name
        takes_tools = not chosen or await context.runtime.models.try_out(turn.agent, chosen)
        state.model, remark = chosen, "" if takes_tools else " It takes no tools, so it can only talk."
        return f"This chat now uses `{chosen or usual.name or usual.kind}`.{remark}"
    known = ", ".join(f"`{one.name or one.kind}`" for one in (usual, *usual.fallbacks))
    how = f"To change it, add a name: {known}, another of the same provider, or `default`."
    return f"This chat uses `{state.model or usual.name or usual.kind}`. {how}"


async def _memory(context: TurnContext, words: str) -> str:
    """`/memory` lists facts and files, and `/memory 2` is the next page. `/memory delete NAME` deletes a fact by its
    key, or a file by its name or id; in a group, a member can delete only files that they sent. An owner publishes a
    file or a skill with `/memory share NAME`, or with a file attached. `/memory unshare NAME` moves it back to the
    direct chat of whoever sent it. `/memory restore NAME` brings back a fact that a newer one made outdated.
    See docs/memory.md."""
    from agent.memory.commands import memory_command

    return await _with_files(memory_command, context, words)


async def _skills(context: TurnContext, words: str) -> str:
    """`/skills` lists skills. `/skills add`, with a file attached, adds one and switches it on. `/skills on NAME` and
    `/skills off NAME` switch one for this person or group, and `/skills delete NAME` deletes one of their own. In a
    group, only an owner switches or deletes. See docs/skills.md."""
    from agent.memory.commands import skills_command

    return await _with_files(skills_command, context, words)


async def _with_files(
    run: Callable[[Turn, str, list[StoredFile], Library], Awaitable[str]], context: TurnContext, words: str
) -> str:
    uploads, notices = await fetch_uploads(context, context.entry.message)
    if notices:
        raise Problem("\n".join(notices))
    return await run(context.turn, words, [upload.file for upload in uploads], context.runtime.library)


BUILT_IN = {
    "new": Command("Start a new conversation", _new),
    "stop": Command("Stop what I am doing", _stop),
    "approve": Command("Say yes to the question with this code", consent.approve),
    "deny": Command("Say no to the question with this code", consent.deny),
    "allowed": Command("List or withdraw what is always allowed", consent.allowed),
    "status": Command("Your id, this chat and its model", _status),
    "usage": Command("Tokens, credits and dollars spent", _usage),
    "model": Command("Show or change this chat's model (owners)", _model),
    "memory": Command("See or delete what I know", _memory),
    "skills": Command("List skills, or switch one on or off", _skills),
    "voice": Command("Answer aloud too: on or off", preferences.voice),
    "language": Command("Set the language I speak and listen in", preferences.language),
    "timezone": Command("Set your time zone", preferences.timezone),
    "link": Command("Join your own accounts; never type a code from somebody else", linking.link),
}
