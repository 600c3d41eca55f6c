"""Carries out one task of a job: a message, a prompt or a command."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from agent.approval import Rejected
from agent.budget import OverBudget
from agent.calls import Call, begin
from agent.gate import refusal
from agent.loop import EMPTY
from agent.models.contract import ModelError
from agent.silence import SILENCE, without_silence
from agent.tool import Effect
from agent.untrusted import wrap
from gateway.config.jobs import HOME
from gateway.features.schedules import approved_files, heartbeat, runs
from gateway.features.schedules.jobs import tools_needed
from gateway.features.schedules.plans import variable_of
from gateway.turns.context import Failure, TurnContext, TurnResult
from gateway.unattended import reports
from gateway.unattended.answers import final_answer, limit_rights
from messages.address import Address
from messages.labels import COMMAND
from messages.problems import Problem
from messages.text import cut_middle
from storage import lock_names
from storage.jobs import Step, Steps
from storage.locking import Holding
from storage.queues import Queues
from storage.schema import from_json

MAX_ANSWER_CHARS, MAX_OUTPUT_CHARS = 24_000, 7_000
AS_JOB = (
    "[This job was scheduled earlier and is due now. Do it now: if it asks for a reminder, give the reminder. "
    f"Your answer is posted in the chat, so do not also send it. With nothing to report, answer only {SILENCE}.]"
)
AS_TASK = "[This is one task of a plan. Do it now. Your answer is its output, which later tasks get.]"
UNKNOWN = "The gateway restarted while the command ran, so its outcome is unknown. It was not run again."


async def carry_out(context: TurnContext) -> TurnResult:
    if revoked := await limit_rights(context):
        return await give_up(context, revoked)
    turn, journal = context.turn, context.dialogue.journal
    if turn.address == HOME and turn.data["deliver_to"]:  # so that files and questions go there too
        turn.address = next((to for to in map(Address.parse, turn.data["deliver_to"]) if to.chat), HOME)
    if turn.data["does"] == "message":
        step = Step("done", context.entry.message.text)
    elif turn.data.get("heartbeat") and turn.data["does"] == "prompt":
        step = await _heartbeat(context)
    else:
        step = await (_command(context) if turn.data["does"] == "command" else _prompt(context))
    step, sent = replace(step, label=turn.label), _sent_here(context)
    # The run keeps the output, and the chat what was posted. The job's own conversation stays empty.
    journal.messages, journal.loaded = [], []

    def store(queues: Queues) -> None:
        if sent:
            reports.enter(queues, context, [str(turn.address)], "A job", sent, step.label, sent=True)
        runs.end_step(context, step, _places(context), queues)

    return TurnResult(step.output, also=Holding(store, lock_names.job(turn.data["job"])))


async def give_up(context: TurnContext, failure: Failure) -> TurnResult:
    journal = context.dialogue.journal
    if not journal.open_calls():  # open calls are kept, so that they reach the audit log
        journal.messages, journal.loaded = [], []
    # A retry would repeat what its tools have done.
    cause = "after calls" if failure.cause == "model" and journal.tools else failure.cause
    step = Step("stopped" if cause in ("stopped", "revoked") else "failed", failure.notice, context.turn.label, cause)
    return TurnResult(failure.notice, also=partial(runs.end_step, context, step, _places(context)))


def _places(context: TurnContext) -> list[str]:
    """Where to report. A destination is used only while the job's creator may still send there."""
    turn = context.turn
    wanted = () if turn.caller.role == "member" or context.entry.message.address == HOME else turn.data["deliver_to"]
    permitted = [to for to in wanted if not refusal(context.runtime.tools[tools_needed(turn, False, [to])[0]], turn)]
    return permitted or list(reports.home_of(context))


async def _prompt(context: TurnContext) -> Step:
    def notes() -> str:
        parts = [AS_TASK if context.turn.data["task"] else AS_JOB]
        for name, step in _before(context).items():
            context.turn.absorb(step.label)
            output = wrap(step.output, f"task {name}") if step.label.places else step.output
            parts.append(f"[Task {name}: {step.state}. Its output:]\n{output}")
        return "\n\n".join(parts)

    return await _answer(context, notes)


async def _heartbeat(context: TurnContext) -> Step:
    if heartbeat.is_too_late(context.turn) and not context.dialogue.journal.messages:
        return Step("skipped")
    told = await heartbeat.told_lately(context.turn)
    try:
        step = await _answer(context, partial(heartbeat.notes, context.turn, told))
    except OverBudget as over:  # not worth a message, and the first look of the next day goes on
        return Step("skipped", str(over))
    return Step("done") if step.output in (one.output for one in told) else step


async def _answer(context: TurnContext, notes: Callable[[], str]) -> Step:
    try:
        answer = await final_answer(context, notes)
    except ModelError as error:
        if error.notice != EMPTY:
            raise
        answer = ""
    return Step("done", cut_middle(without_silence(answer), MAX_ANSWER_CHARS))


async def _command(context: TurnContext) -> Step:
    """Run a job's command. It was approved when the job was made, but `shell` must still be permitted."""
    turn, dialogue, command = context.turn, context.dialogue, context.entry.message.text
    call = Call("", "shell", json.dumps({"command": command}), replace(turn, call=f"call {turn.id}"))
    if dialogue.journal.started:
        await dialogue.save(call.audit("unknown"))
        raise Problem(UNKNOWN)
    if why := refusal(context.runtime.tools["shell"], turn):
        await dialogue.save(call.audit(f"error: {why}"))
        raise Problem(f"The command was not run: it needs shell, and {why}.")
    try:
        call.decision = await approved_files.permit_run(context, command)
    except Rejected as rejected:
        call.decision = "rejected"
        await dialogue.save(call.audit(f"error: {rejected}"))
        raise Problem("The command was not run: a file that it runs has changed, and that was not approved.") from None
    turn.read_from(COMMAND)
    for step in _before(context).values():
        turn.absorb(step.label)
    call.effect, outcome = Effect.RUNS, "cancelled"
    try:
        await begin(call, dialogue)
        variables = {variable_of(name): step.output for name, step in _before(context).items()}
        async with approved_files.approving_own_writes(context):
            code, output = await context.runtime.sandbox.shell(command, variables)
        outcome = f"error: exit code {code}" if code else "ok"
    except Problem as problem:
        outcome = f"error: {problem}"
        raise
    finally:
        await context.store.db.write(call.audit(outcome))
    output = cut_middle(output.rstrip(), MAX_OUTPUT_CHARS)
    return Step("failed", f"Exit code {code}.\n{output}".strip(), cause="exit") if code else Step("done", output)


def _before(context: TurnContext) -> dict[str, Step]:
    return from_json(Steps, json.dumps(context.turn.data["before"]))


def _sent_here(context: TurnContext) -> str:
    """The text that the model posted with a tool, rather than as its answer."""
    journal, texts = context.dialogue.journal, []
    for call in (call["function"] for one in journal.messages for call in one.get("tool_calls") or ()):
        if journal.replied and call["name"] == "message_send":
            with suppress(ValueError, Problem):
                send = (
                    context.runtime.tools["message_send"].arguments.model_validate_json(call["arguments"]).model_dump()
                )
                texts += [] if send["channel"] or send["recipient"] else [without_silence(send["text"])]
    return "\n\n".join(filter(None, texts))
