"""Runs one round's tool calls through the gate, and records each outcome in the journal and the audit log."""

import asyncio
import itertools
import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from agent.approval import Approver, Rejected, permit, verdict_on
from agent.arguments import is_copied, read_arguments, restated
from agent.choosing.search import no_such_tool
from agent.dialogue import Dialogue, arguments_of
from agent.evidence import named_urls
from agent.gate import refusal, restrict_result
from agent.pieces import label_of
from agent.results import add_result
from agent.tool import Arguments, Effect, NothingRead, Parked, Result, Tool, of_call
from agent.toolbox import SEARCH, Toolbox, Toolset
from agent.turn import Turn
from agent.untrusted import host_of, urls_in
from messages.labels import Label
from messages.problems import DeadEnd, Problem
from messages.secrets import redact
from messages.text import cut_middle, shorten, storable
from storage import audit, lock_names
from storage.database import Superseded, Write
from storage.locking import Holding

log = logging.getLogger(__name__)
MAX_PARALLEL_CALLS = 8
MAX_LINKS = 60  # URLs passed on with one job's or sub-agent's task
UNKNOWN = "The gateway restarted while this call ran, so its outcome is unknown. Check before you make it again."


@dataclass(slots=True, eq=False)
class Call:
    """One tool call of a round, filled in as it is checked and run."""

    id: str  # as the model gave it
    name: str
    raw: str  # the arguments, which may not be JSON
    turn: Turn
    tool: Tool | None = None
    arguments: Arguments | None = None
    effect: Effect = Effect.READS
    problem: Problem | None = None  # why it cannot be made
    decision: str = "deny"
    origin: str = ""  # where it reads from, set once it starts

    def audit(self, outcome: str) -> Write:
        arguments = json.dumps(text := shorten(redact(self.raw), 20_000))
        with suppress(ValueError, RecursionError):
            arguments = json.dumps(json.loads(text), allow_nan=False)
        row = {"call": self.turn.call, "person": self.turn.caller.person, "conversation": self.turn.conversation}
        row |= {"tool": shorten(redact(storable(self.name)), 200), "arguments": arguments, "decision": self.decision}
        return lambda connection: audit.record(connection, **row, outcome=shorten(redact(storable(outcome)), 300))


def open_calls(dialogue: Dialogue) -> list[Call]:
    turn, journal = dialogue.turn, dialogue.journal
    return [
        Call(
            call["id"],
            call["function"]["name"],
            arguments_of(call),
            replace(turn, call=f"call {turn.id}.{journal.rounds}.{place}", sends=itertools.count()),
        )
        for place, call in journal.open_calls()
    ]


async def await_discovery(dialogue: Dialogue, tools: Toolset) -> None:
    """Wait for MCP servers that are still connecting, but only if a call may need one of their tools."""
    names = {call["function"]["name"] for _, call in dialogue.journal.open_calls()}
    if SEARCH in names or names - tools.keys():
        await tools.discovery.ready()


async def make_open_calls(
    dialogue: Dialogue, toolbox: Toolbox, approver: Approver, show: Callable[[str], None]
) -> None:
    _restate_open_calls(dialogue, toolbox)
    calls = [_checked(call, dialogue, toolbox) for call in open_calls(dialogue)]
    while calls:
        reads = list(itertools.takewhile(lambda call: call.effect.read_only, calls[:MAX_PARALLEL_CALLS]))
        batch, calls = reads or calls[:1], calls[len(reads) or 1 :]
        outcomes = await asyncio.gather(
            *(_make(call, dialogue, toolbox, approver, show) for call in batch), return_exceptions=True
        )
        ended = [(call, one) for call, one in zip(batch, outcomes, strict=True) if not isinstance(one, BaseException)]
        for call, (result, _) in ended:
            await add_result(dialogue, call.turn, call.id, call.name, result, call.origin)
        dialogue.journal.started = ""
        if ended:
            await dialogue.save(*(call.audit(outcome) for call, (_, outcome) in ended))
        for outcome in outcomes:
            if isinstance(outcome, BaseException):
                raise outcome


def abandon(dialogue: Dialogue, why: str) -> list[Write]:
    """Close a turn that will get no answer, so that providers still accept its history. Returns the audit's writes."""
    messages, calls = dialogue.journal.messages, open_calls(dialogue)
    for call in calls:  # the gate never judged these, so only the caller may read them
        call.turn.restrict()
        dialogue.add({"role": "tool", "tool_call_id": call.id, "content": "Error: cancelled."}, call.turn.label)
    if messages:
        # The model may have refused the message itself, so only a shortened copy stays in the history.
        first = messages[0]
        messages[0] = {"role": "user", "content": cut_middle(first["content"], 2000), "_text": first.get("_text", "")}
        messages[0]["_label"] = str(label_of(first))
        dialogue.add(
            {"role": "assistant", "content": f"(No answer: {why})", "_silent": True}, dialogue.turn.label.posted
        )
    return [call.audit("cancelled") for call in calls]


def _restate_open_calls(dialogue: Dialogue, toolbox: Toolbox) -> None:
    """Rewrite sloppy calls as they were meant, so that the history and the audit log hold the call that is made."""
    for _, call in dialogue.journal.open_calls():
        if tool := toolbox.meant(call["function"]["name"]):
            call["function"]["name"], written = tool.name, arguments_of(call)
            if (meant := restated(tool, written)) != written:
                call["function"]["arguments"] = redact(storable(meant))


def _checked(call: Call, dialogue: Dialogue, toolbox: Toolbox) -> Call:
    if not (tool := toolbox.find(call.name)):
        return replace(call, problem=Problem(no_such_tool(call.name, toolbox)))
    if why := refusal(tool, call.turn):
        return replace(call, problem=DeadEnd(f"{tool.name} is not permitted: {why}."))
    try:
        _refuse_a_copy(tool, call, dialogue)
        arguments = read_arguments(tool, call.raw)
        return replace(call, tool=tool, arguments=arguments, effect=of_call(tool.effect, arguments, call.turn))
    except Problem as problem:
        return replace(call, problem=problem)


def _refuse_a_copy(tool: Tool, call: Call, dialogue: Dialogue) -> None:
    """A small model may answer an error with its example. Those values can be right, so a second try goes through."""
    results = [one["content"] for one in dialogue.journal.messages if one["role"] == "tool"]
    if results and call.turn.has_small_model and is_copied(tool, call.raw, results[-1]):
        raise Problem(f"That was only the example. Call {tool.name} again now, with the values that the person gave.")


async def _make(
    call: Call, dialogue: Dialogue, toolbox: Toolbox, approver: Approver, show: Callable[[str], None]
) -> tuple[Result, str]:
    """Make one call.

    Returns the result for the model and the outcome for the audit log. Only `Parked` and storage failures are raised.
    """
    tool, arguments, journal = call.tool, call.arguments, dialogue.journal
    turn = call.turn
    turn.caller = dialogue.turn.caller
    turn.label, turn.found, turn.retold, turn.words = dialogue.turn.label, Label(), False, journal.words
    try:
        if known := toolbox.find(call.name):
            restrict_result(known, arguments, turn)
        if tool is None or arguments is None:
            assert call.problem
            raise call.problem
        if journal.started == turn.call and not tool.repeatable:
            return Result(UNKNOWN), "unknown"
        verdict = await verdict_on(tool, arguments, turn, dialogue, toolbox.find)
        call.decision = await permit(verdict, tool, arguments, turn, dialogue, approver)
        await begin(call, dialogue)
        show(tool.status)
        turn.links = tuple(sorted(named_urls(dialogue, _urls_given(arguments)))) if tool.keeps_labels else ()
        call.origin, echoes = _origin(tool, arguments, turn), bool(turn.outside)
        if call.origin:  # set before it runs, so that any files it stores get the origin too
            turn.read_from(call.origin)
        async with dialogue.meter.charging(of_call(tool.credits, arguments, turn)):
            result = await _run(tool, arguments, turn)
    except Problem as problem:
        if isinstance(problem, Rejected):
            call.decision = "rejected"
        if isinstance(problem, NothingRead):
            call.origin, turn.found = "", replace(turn.found, origins=())
            turn.label = replace(turn.label, origins=dialogue.turn.label.origins)
        turn.retold = True  # an error may repeat the call's arguments in another form
        mistake = not isinstance(problem, DeadEnd)
        return Result(f"Error: {problem}", plain=True, failed=True, mistake=mistake), f"error: {problem}"
    dialogue.turn.caller = turn.caller  # a new time zone or language holds for the rest of the turn
    declared = of_call(tool.origin, arguments, turn)
    # A result that was not read from outside may only repeat the call's arguments in another form.
    turn.retold |= echoes and not (declared or result.untrusted)
    result = replace(result, plain=declared is None and not result.untrusted)
    journal.tools = list(dict.fromkeys([*journal.tools, tool.name]))
    journal.replied |= call.effect is Effect.REPLIES
    return result, f"error: {result.text}" if result.failed else "ok"


def _origin(tool: Tool, arguments: Arguments, turn: Turn) -> str:
    if (declared := of_call(tool.origin, arguments, turn)) is not None:
        return declared
    host = host_of(of_call(tool.target, arguments, turn))
    return f"web {host}" if host else f"tool {tool.name}"


def _urls_given(arguments: Arguments) -> list[str]:
    return sorted(urls_in(arguments.model_dump_json().replace("\\n", " ")))[:MAX_LINKS]


async def begin(call: Call, dialogue: Dialogue) -> None:
    """Record the call's start in the journal and the audit log, unless its person is over the rate limit."""
    turn, most = call.turn, call.turn.settings.security.calls_per_minute
    if not call.effect.read_only:
        dialogue.journal.started = turn.call
    save, record = dialogue.saving(), call.audit("started")

    def write(connection: Connection) -> bool:
        save(connection)
        if within := audit.calls_since(connection, turn.caller.person, time.time() - 60) < most:
            record(connection)
        return within

    counted = Holding(write, lock_names.allowance("calls", turn.caller.person))
    if not await turn.services.db.write_with_retry(counted):
        call.decision = "deny"
        raise DeadEnd(f"More than {most} tool calls were made in a minute. Wait, then try again.")


async def _run(tool: Tool, arguments: Arguments, turn: Turn) -> Result:
    try:
        async with asyncio.timeout(tool.timeout):
            result = await tool.run(arguments, turn)
    except (Problem, Parked, Superseded):
        raise
    except TimeoutError:
        raise DeadEnd(f"{tool.name} timed out.") from None
    except Exception as error:
        log.exception("The tool %s failed", tool.name)
        raise Problem(f"{tool.name} failed: {type(error).__name__}: {shorten(str(error), 300)}") from error
    return Result(result) if isinstance(result, str) else result
