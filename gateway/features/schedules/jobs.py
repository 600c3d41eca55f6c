"""What a person can do with their jobs, and the limits on that."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from sqlalchemy import Connection

from agent.gate import policy, refusal, tool_limit
from agent.prompt import stamp
from agent.sending import effect_of_sending
from agent.timing import DAY, following
from agent.tool import Effect
from agent.toolbox import Toolset
from agent.turn import Turn
from gateway.features.schedules import approved_files, clock, plans
from gateway.features.schedules.naming import as_said, jobs_named
from gateway.unattended.origin import own
from messages.address import OPERATOR
from messages.problems import Problem
from messages.text import shorten
from storage import jobs
from storage.jobs import Job, Spec, Task, Timing
from storage.queues import Queues

T = TypeVar("T")
CHANGED = "jobs"
"""The topic on the bus that wakes the scheduler."""
MAX_JOBS = 100
MIN_GAP_SECONDS, MIN_MEMBER_PROMPT_GAP = 60, 900
MAX_SECONDS_AHEAD = 10 * 366 * DAY


def tools_needed(turn: Turn, commands: bool, destinations: Sequence[str]) -> list[str]:
    """The tools that a job would use without asking. Making the job must pass their rules."""
    senders = (turn.settings.tool_for(to) or "message_send" for to in destinations)
    return [*["shell"] * commands, *dict.fromkeys(senders)]


def elsewhere(turn: Turn, destinations: Sequence[str]) -> list[str]:
    """The destinations that are neither the caller's own nor approved for this turn beforehand."""
    return [to for to in destinations if effect_of_sending(to, turn) is Effect.SENDS and to not in turn.caller.granted]


def first_time(timing: Timing, now: float, min_gap: float = MIN_GAP_SECONDS) -> float:
    if (first := following(timing, now)) is None:
        raise Problem(
            f'That time is in the past: it is now {stamp(now, timing.zone)}. Give a later one, such as "tomorrow 9:00".'
        )
    if max(first - now, timing.every) > MAX_SECONDS_AHEAD:
        raise Problem("That is more than 10 years away. Check the year.")
    times = [first]
    while len(times) < 62 and (later := following(timing, times[-1])):
        times.append(later)
    if any(later - earlier < min_gap for earlier, later in pairwise(times)):
        raise Problem(f"That is too often. This job's runs must be at least {min_gap / 60:g} min apart.")
    return first


def visible(connection: Connection, turn: Turn, *, ended: bool = False) -> list[Job]:
    found = jobs.newest(connection, None, 2 * MAX_JOBS, ended=ended, **own(turn))
    if turn.caller.owner and turn.direct and turn.caller.person != OPERATOR:
        found += [job for job in jobs.newest(connection, None, 2 * MAX_JOBS, person=OPERATOR) if job.configured]
    return found


def find(connection: Connection, turn: Turn, job_id: int | str) -> Job:
    """Find one of the caller's jobs, by its number or by words from its text."""
    if not (number := re.fullmatch(r"(?:job|plan)?[\s#_]*(\d{1,9})", str(job_id).strip().lower())):
        return _named(connection, turn, str(job_id))
    if job := jobs.get(connection, int(number[1])):
        theirs = all(getattr(job, column) == value for column, value in own(turn).items())
        if theirs or (job.configured and turn.caller.owner and turn.direct):
            return job
    raise Problem(f"You have no job {job_id} here. cron_list shows your jobs.")


def _named(connection: Connection, turn: Turn, words: str) -> Job:
    theirs = visible(connection, turn)
    found = jobs_named(words, theirs) or jobs_named(as_said(words, turn.words), theirs)
    if len(found) != 1:
        # An error carries no label, so it quotes only what the person wrote themselves, and only to them.
        lines = [
            f"{job.id}: {shorten(job.spec.description or job.spec.tasks[0].text, 60)}"
            for job in (found or theirs)[:10]
            if turn.direct and not turn.outside_in(job.spec.origin.label)
        ]
        which = "Several jobs match" if found else "No job matches"
        advice = "Give the number of the one that is meant:" if lines else "cron_list shows the jobs."
        raise Problem("\n".join([f"{which} {words!r}, so nothing was changed. {advice}", *lines]))
    return found[0]


async def add(turn: Turn, spec: Spec, *, at_once: bool = False) -> Job:
    files = await approved_files.current_digests(turn.settings, spec.tasks)

    def store(queues: Queues) -> Job:
        connection = queues.connection
        if not jobs.by_key(connection, turn.call):
            _require_room(connection, turn)
            next_at = spec.timing.start if at_once else _first_time_for(turn, spec)
            if (added := jobs.add(connection, turn.call, turn.caller.person, turn.scope, spec, next_at)) and files:
                jobs.approve_files(connection, added, files)
        job = jobs.by_key(connection, turn.call)
        assert job
        return job

    return await _transact(turn, store)


async def change(
    turn: Turn, tools: Toolset, job_id: int, paused: bool | None, gated: Sequence[str], **changes: Any
) -> Job:
    """`changes` are fields of the job's spec. `gated` names the tools whose rules this call has passed."""
    files = await approved_files.current_digests(turn.settings, changes.get("tasks", ()))

    def store(queues: Queues) -> Job:
        connection = queues.connection
        job = _changeable(connection, turn, job_id)
        spec, state, next_at = replace(job.spec, **changes), job.state, job.next_at
        if job.spec.is_plan and "tasks" in changes:
            raise Problem("A plan's tasks cannot be changed. Cancel it and add a new one.")
        if job.state == "ended":
            if "timing" not in changes:
                raise Problem(f"Job {job.id} has ended. Give it a new time to start it again.")
            _require_room(connection, turn)
            state = "active"
        if changes.keys() - {"description"}:
            _require_permitted(turn, tools, spec, gated)
        if changes:
            spec = _limited_to(turn, spec)
        if paused is not None:
            state = "paused" if paused else "active"
        # A reminder that came due while paused is still sent. A recurring job skips the runs that it missed.
        recurs = spec.timing.cron or spec.timing.every
        if "timing" in changes or (recurs and ("tasks" in changes or (job.state, state) == ("paused", "active"))):
            next_at = _first_time_for(turn, spec)
        jobs.change(connection, job.id, spec, state=state, next_at=next_at, note="", failures=0)
        jobs.approve_files(connection, job.id, files)
        return find(connection, turn, job.id)

    return await _transact(turn, store)


async def remove(turn: Turn, job_id: int) -> None:
    def store(queues: Queues) -> list[str]:
        return end(queues.connection, _changeable(queues.connection, turn, job_id))

    for conversation in await _transact(turn, store):
        if conversation != turn.conversation:  # a job that removes itself may still finish its answer
            await turn.services.gateway.stop(conversation)


async def run_now(turn: Turn, tools: Toolset, job_id: int) -> None:
    def start(queues: Queues) -> None:
        job, now = find(queues.connection, turn, job_id), clock.now()
        require_runnable(job)
        _require_permitted(turn, tools, job.spec, approved=tools_needed(turn, True, job.spec.deliver_to))
        plans.begin(queues, job._replace(spec=_limited_to(turn, job.spec)), now, now)

    await _transact(turn, start)


def end(connection: Connection, job: Job) -> list[str]:
    """Remove a job. Returns the conversations of its running tasks, for the caller to stop."""
    jobs.change(connection, job.id, state="ended", note="removed", next_at=clock.now())
    return [plans.conversation_of(job.id, task.id) for task in job.spec.tasks if job.running]


def require_runnable(job: Job) -> None:
    if job.running:
        raise Problem(f"Job {job.id} is running already.")
    if job.note == "removed":
        raise Problem(f"Job {job.id} was removed. Add it again.")


def require_unconfigured(job: Job) -> Job:
    if job.configured:
        raise Problem(f"Job {job.id} is [jobs.{job.key.removeprefix(jobs.CONFIGURED)}] in the config. Change it there.")
    return job


async def _transact(turn: Turn, operation: Callable[[Queues], T]) -> T:
    result = await turn.services.gateway.transact(operation)
    turn.services.gateway.publish(CHANGED)
    return result


def _changeable(connection: Connection, turn: Turn, job_id: int) -> Job:
    return require_unconfigured(find(connection, turn, job_id))


def _first_time_for(turn: Turn, spec: Spec) -> float:
    costly = turn.caller.role == "member" and _does(spec.tasks, "prompt")
    return first_time(spec.timing, clock.now(), MIN_MEMBER_PROMPT_GAP if costly else MIN_GAP_SECONDS)


def _require_room(connection: Connection, turn: Turn) -> None:
    if jobs.count(connection, turn.caller.person) >= MAX_JOBS:
        raise Problem(f"A person can have {MAX_JOBS} jobs at most. Remove one first.")


def _require_permitted(turn: Turn, tools: Toolset, spec: Spec, approved: Sequence[str]) -> None:
    """Check the job's stored command and destinations, since the gate sees only the call's arguments."""
    for name in tools_needed(turn, _does(spec.tasks, "command"), spec.deliver_to):
        tool = tools[name]
        if why := refusal(tool, turn):
            raise Problem(f"This job needs {name}, and {why}.")
        supervised = policy(tool, turn.settings, tool.supervised is True) == "supervised"
        if name not in approved and supervised:
            again = "command" if name == "shell" else "deliver_to"
            how = "Cancel the plan and add it again" if spec.is_plan else f"Give its `{again}` again with the change"
            raise Problem(f"Changing this job needs a new approval. {how}.")


def _limited_to(turn: Turn, spec: Spec) -> Spec:
    """Limit a job to the tools of every turn that has changed it, and add this turn's label."""
    tools = spec.origin.tools
    if (limit := tool_limit(turn)) is not None:
        tools = tuple(name for name in limit if tools is None or name in tools)
    label, links = spec.origin.label | turn.label, tuple(dict.fromkeys(spec.origin.links + turn.links))
    return replace(spec, origin=replace(spec.origin, tools=tools, label=label, links=links))


def _does(tasks: Sequence[Task], kind: str) -> bool:
    return any(task.kind == kind for task in tasks)
