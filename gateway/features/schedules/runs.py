"""What follows a task, in the same transaction: the next tasks, or the run's report and the job's next time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.prompt import stamp
from agent.timing import following
from gateway.core.departures import REVOKED
from gateway.features.schedules import clock, plans
from gateway.features.schedules.wording import title
from gateway.turns.context import TurnContext
from gateway.unattended import reports
from messages.labels import joined
from messages.text import code_block, cut_middle, escape_markdown, shorten
from storage import jobs, lock_names
from storage.jobs import Job, Run, Step, Task
from storage.locking import require
from storage.queues import Queues

LATE_SECONDS = 60
RETRY_SECONDS = (60, 300, 900)  # for a one-off prompt whose model could not be reached


def end_step(context: TurnContext, step: Step, places: Sequence[str], queues: Queues) -> None:
    connection, data, now = queues.connection, context.turn.data, clock.now()
    require(lock_names.job(data["job"]))
    job = jobs.get(connection, data["job"])
    if not job or job.running != data["run"]:  # the job was deleted with its person's data
        return
    [run] = jobs.runs(connection, id=job.running)
    run.steps[data["task"]] = step
    if not (job.note == "removed" or _any(run, "stopped")):
        plans.advance(queues, job, run)
    if not _any(run, "running"):
        state = "stopped" if _any(run, "stopped") else "failed" if _any(run, "failed") else "done"
        run = replace(run, state=state, ended_at=now)
        changes = _afterwards(job, run, step, now)
        jobs.change(connection, job.id, **changes)
        if text := _report(job, run, now, goes_on=changes.get("state", job.state) == "active"):
            label = joined([job.spec.origin.label, *(one.label for one in run.steps.values())])
            reports.post(queues, context, places, title(job), text, label)
    jobs.save_run(connection, run)


def _any(run: Run, state: str) -> bool:
    return any(step.state == state for step in run.steps.values())


def _afterwards(job: Job, run: Run, last: Step, now: float) -> dict[str, Any]:
    changes: dict[str, Any] = {"running": 0, "failures": job.failures + 1 if run.state == "failed" else 0}
    if job.state != "ended" and last.cause == "revoked":
        return changes | {"state": "paused", "note": REVOKED}
    if job.state == "ended" or job.next_at != run.due_at:  # it was run by hand, or has been given a new time
        return changes
    # The next time counts from now, so this one run stands for all that were missed.
    if next_at := following(job.spec.timing, max(now, run.due_at)):
        return changes | {"next_at": next_at}
    if last.cause == "model" and not job.spec.is_plan and job.failures < len(RETRY_SECONDS):
        return changes | {"next_at": now + RETRY_SECONDS[job.failures]}
    return changes | {"state": "ended", "note": run.state, "next_at": now}


def _report(job: Job, run: Run, now: float, goes_on: bool) -> str:
    spec, [task, *_] = job.spec, job.spec.tasks
    if run.state == "stopped" or (spec.heartbeat and _any(run, "skipped")):
        return ""
    name = title(job) + (f" ({escape_markdown(spec.description)})" if spec.description else "")
    if spec.is_plan:
        text = _plan_report(name, job, run)
    elif (step := run.steps[""]).state == "done" or step.cause == "exit":
        text = _shown(task, step)
        text = f"{name}:\n\n{text}" if text and task.kind == "command" else text
    else:
        # A retry is not reported, and of a recurring job's failures in a row only the first is.
        recurs = bool(spec.timing.cron or spec.timing.every)
        silent = goes_on and job.next_at == run.due_at and (job.failures or not recurs)
        text = "" if silent else f"{name} failed. {step.output}\n\n> {escape_markdown(_gist(task))}"
    began = now if task.kind == "message" else run.started_at
    if text and began - run.due_at > LATE_SECONDS and not spec.heartbeat:
        return f"_Late: this was due {escape_markdown(stamp(run.due_at, spec.timing.zone))}._\n\n{text}"
    return text


def _plan_report(name: str, job: Job, run: Run) -> str:
    """A plan's report. An output that later tasks have used is shortened."""
    used = {before for task in job.spec.tasks if _ran(run, task) for before in task.after}
    parts = [f"{name} has ended."]
    for task in job.spec.tasks:
        step = run.steps.get(task.id, Step("skipped"))
        step = replace(step, output=cut_middle(step.output, 500)) if task.id in used else step
        parts += [f"**{escape_markdown(task.id)}**: {step.state}", _shown(task, step)]
    return "\n\n".join(filter(None, parts))


def _ran(run: Run, task: Task) -> bool:
    return task.id in run.steps and run.steps[task.id].state == "done"


def _shown(task: Task, step: Step) -> str:
    return code_block(step.output) if task.kind == "command" and step.output else step.output


def _gist(task: Task) -> str:
    return shorten(" ".join(task.text.split()), 200)
