"""Jobs and their runs. A plain job is a plan of one task."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from sqlalchemy import BigInteger, Column, Connection, Double, Index, Integer, Row, Select, Table, Text, func, select

from messages.address import Address
from messages.labels import Label
from storage import lock_names
from storage.inbox import Entry
from storage.locking import acquire, created, require
from storage.schema import RowId, as_json, delete_some, from_json, insert_new, metadata

jobs = Table(
    "jobs",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),  # the call that made it, or its name in the config
    Column("person", Text, nullable=False, index=True),
    Column("scope", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("spec", Text, nullable=False),  # JSON
    Column("state", Text, nullable=False, server_default="active"),  # or paused, ended
    Column("note", Text, nullable=False, server_default=""),  # why it is in that state
    Column("next_at", Double, nullable=False),
    Column("running", BigInteger, nullable=False, server_default="0"),  # the run that is under way
    Column("failures", Integer, nullable=False, server_default="0"),  # in a row
    Column("approved_files", Text, nullable=False, server_default="{}"),  # JSON
    Index(None, "state", "running", "next_at"),
    sqlite_autoincrement=True,
)
job_runs = Table(
    "job_runs",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("job", BigInteger, nullable=False),
    Column("person", Text, nullable=False, index=True),
    Column("scope", Text, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double, index=True),
    Column("state", Text, nullable=False, server_default="running"),  # or done, failed, stopped
    Column("steps", Text, nullable=False, server_default="{}"),  # JSON
    Index(None, "job", "id"),
    sqlite_autoincrement=True,
)
CONFIGURED = "config "
"""Starts the key of a job from the config file."""
ApprovedFiles = dict[str, dict[str, str]]
"""For each of a job's commands, the SHA-256 of each workspace file that it runs."""
RUNS_KEPT = 50
WAITING = (jobs.c.state == "active") & (jobs.c.running == 0)


@dataclass(frozen=True, slots=True)
class Timing:
    """When a job runs: once, at an interval, or by a cron expression."""

    zone: str
    cron: str = ""
    start: float = 0  # without `cron`, the first or only time
    every: float = 0  # seconds
    pinned: bool = False  # `start` was given as a moment, so it stays when the person changes their time zone


@dataclass(frozen=True, slots=True)
class Task:
    """One thing that a job does."""

    kind: Literal["message", "prompt", "command"]
    text: str
    id: str = ""  # only a plan's tasks have one
    after: tuple[str, ...] = ()
    condition: str = "success"


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """What a checklist's timing was made from."""

    every_minutes: int = 60
    from_hour: int = 8
    until_hour: int = 22


@dataclass(frozen=True, slots=True)
class Spec:
    """What a job does, when, and on whose behalf. It is stored as JSON."""

    timing: Timing
    tasks: tuple[Task, ...]
    origin: Entry  # runs have this entry's rights and limits
    description: str = ""
    deliver_to: tuple[str, ...] = ()  # instead of the chat that made it
    heartbeat: Heartbeat | None = None  # set if its one task is a checklist

    @property
    def is_plan(self) -> bool:
        return bool(self.tasks[0].id)


class Job(NamedTuple):
    id: int
    key: str
    person: str
    scope: str
    address: str
    spec: Spec
    state: str
    note: str
    next_at: float
    running: int
    failures: int
    approved_files: ApprovedFiles

    @property
    def configured(self) -> bool:
        return self.key.startswith(CONFIGURED)

    @property
    def origin(self) -> Entry:
        """The entry that made the job, with its chat's current address."""
        origin = self.spec.origin
        return replace(origin, message=replace(origin.message, address=Address.parse(self.address)))


@dataclass(frozen=True, slots=True)
class Step:
    """What became of one task in one run."""

    state: Literal["running", "done", "failed", "skipped", "stopped"]
    output: str = ""
    label: Label = field(default_factory=Label)  # of the output
    cause: str = ""  # of a failure


@dataclass(frozen=True, slots=True)
class Run:
    """One execution of a job, with the state of each of its tasks."""

    id: int
    job: int
    person: str
    scope: str
    due_at: float
    started_at: float
    ended_at: float | None = None
    state: str = "running"
    steps: dict[str, Step] = field(default_factory=dict)


Steps = dict[str, Step]
_add = insert_new(jobs, jobs.c.id)


def add(connection: Connection, key: str, person: str, scope: str, spec: Spec, next_at: float) -> int | None:
    """The new job's id, or None if its key was seen before."""
    row = {"key": key, "person": person, "scope": scope, "address": str(spec.origin.message.address)}
    added: int | None = connection.scalar(_add(connection), row | {"spec": as_json(Spec, spec), "next_at": next_at})
    if added:
        created(lock_names.job(added))
    return added


def change(connection: Connection, job: int, /, spec: Spec | None = None, **columns: Any) -> None:
    require(lock_names.job(job))
    columns |= {"spec": as_json(Spec, spec)} if spec else {}
    connection.execute(jobs.update().where(jobs.c.id == job), columns)


def required(some: list[Job]) -> list[Job]:
    """Lock these jobs at one go. Changing one after the other would start the write again for each."""
    require(*(lock_names.job(job.id) for job in some))
    return some


def get(connection: Connection, job: int) -> Job | None:
    return next(iter(_jobs(connection, select(jobs).where(jobs.c.id == job))), None)


def by_key(connection: Connection, key: str) -> Job | None:
    return next(iter(_jobs(connection, select(jobs).where(jobs.c.key == key))), None)


def configured(connection: Connection) -> list[Job]:
    return _jobs(connection, select(jobs).where(jobs.c.key.startswith(CONFIGURED)))


def with_commands(connection: Connection) -> list[Job]:
    likely = _jobs(connection, select(jobs).where(jobs.c.state != "ended", jobs.c.spec.contains('"command"')))
    return [job for job in likely if any(task.kind == "command" for task in job.spec.tasks)]


def approve_files(connection: Connection, job_id: int, files: ApprovedFiles) -> None:
    """Add to the approved files of the job's current commands."""
    if job := get(connection, job_id):
        known = job.approved_files
        commands = (task.text for task in job.spec.tasks if task.text in known or task.text in files)
        merged = {command: known.get(command, {}) | files.get(command, {}) for command in commands}
        change(connection, job_id, approved_files=json.dumps(merged))


def running_file(connection: Connection, path: str) -> list[int]:
    """The jobs that run this workspace file."""
    return [job.id for job in with_commands(connection) if any(path in one for one in job.approved_files.values())]


def approve_file(connection: Connection, path: str, digest: str, edit_of: str | None = None) -> None:
    """Approve a file's new content. An edit shows only a part, so it counts only where the rest was approved."""
    for job in with_commands(connection):
        approved = job.approved_files.items()
        if runs := [command for command, files in approved if path in files and edit_of in (None, files[path])]:
            approve_files(connection, job.id, {command: {path: digest} for command in runs})


def newest(
    connection: Connection, /, before: int | None = None, most: int = 100, *, ended: bool = False, **equal: str
) -> list[Job]:
    """List jobs, newest first. `equal` may filter by `person` or `scope`."""
    found = _page(jobs, before, most, equal)
    return _jobs(connection, found if ended else found.where(jobs.c.state != "ended"))


def count(connection: Connection, person: str) -> int:
    acquire(connection, lock_names.allowance("jobs", person))
    return connection.scalar(select(func.count()).where(jobs.c.person == person, jobs.c.state != "ended")) or 0


def soonest(connection: Connection, most: int) -> list[tuple[int, float]]:
    """The ids and times of the next jobs to run."""
    found = select(jobs.c.id, jobs.c.next_at).where(WAITING).order_by(jobs.c.next_at, jobs.c.id).limit(most)
    return [(row.id, row.next_at) for row in connection.execute(found)]


def due(connection: Connection, now: float, among: Sequence[int]) -> list[Job]:
    found = _jobs(connection, select(jobs).where(jobs.c.id.in_(among)).order_by(jobs.c.next_at, jobs.c.id))
    return [job for job in found if job.state == "active" and not job.running and job.next_at <= now]


def run_after(connection: Connection, moment: float) -> list[Job]:
    """The waiting jobs that have a run which ended after this moment."""
    ran = select(job_runs.c.job).where(job_runs.c.ended_at > moment)
    return _jobs(connection, select(jobs).where(WAITING, jobs.c.id.in_(ran)))


def add_run(connection: Connection, job: Job, due_at: float, now: float) -> Run:
    require(lock_names.job(job.id))
    row = {"job": job.id, "person": job.person, "scope": job.scope, "due_at": due_at, "started_at": now}
    run = connection.execute(job_runs.insert().returning(job_runs.c.id), row).scalar_one()
    change(connection, job.id, running=run)
    own = job_runs.c.job == job.id
    oldest_kept = select(job_runs.c.id).where(own).order_by(job_runs.c.id.desc()).offset(RUNS_KEPT - 1).limit(1)
    connection.execute(job_runs.delete().where(own, job_runs.c.id < oldest_kept.scalar_subquery()))
    return Run(run, job.id, job.person, job.scope, due_at, now)


def save_run(connection: Connection, run: Run) -> None:
    require(lock_names.job(run.job))
    columns = {"state": run.state, "ended_at": run.ended_at, "steps": as_json(Steps, run.steps)}
    connection.execute(job_runs.update().where(job_runs.c.id == run.id), columns)


def runs(connection: Connection, /, before: int | None = None, most: int = 100, **equal: str | int) -> list[Run]:
    """List runs, newest first. `equal` may filter by `id`, `job`, `person` or `scope`."""
    rows = connection.execute(_page(job_runs, before, most, equal))
    return [Run(**_parsed(row, "steps", Steps)) for row in rows]


def expire(connection: Connection, before: float) -> int:
    gone = delete_some(connection, job_runs, job_runs.c.ended_at < before)
    return gone + delete_some(connection, jobs, jobs.c.state == "ended", jobs.c.next_at < before)


def _page(table: Table, before: int | None, most: int, equal: dict[str, Any]) -> Select[Any]:
    found = select(table).filter_by(**equal).order_by(table.c.id.desc()).limit(most)
    return found.where(table.c.id < before) if before else found


def _jobs(connection: Connection, query: Select[Any]) -> list[Job]:
    return list(map(job_of, connection.execute(query)))


def job_of(row: Row[Any]) -> Job:
    return Job(**_parsed(row, "spec", Spec) | {"approved_files": json.loads(row.approved_files)})


def _parsed(row: Row[Any], column: str, kind: Any) -> dict[str, Any]:
    return row._asdict() | {column: from_json(kind, getattr(row, column))}
