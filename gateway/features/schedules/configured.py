"""Keeps the stored jobs in step with the config's [jobs.NAME] tables."""

from dataclasses import replace

from sqlalchemy import Connection

from gateway.config.jobs import HOME
from gateway.config.settings import Config
from gateway.features.schedules.arguments import only_task
from gateway.features.schedules.jobs import first_time
from messages.address import OPERATOR
from messages.inbound import Inbound, Sender
from messages.problems import Problem
from storage import jobs, lock_names
from storage.inbox import Entry
from storage.jobs import Spec, Timing
from storage.locking import acquire

ANCHOR = 946_857_600  # intervals count from this Monday, so that a restart does not move them
PAUSED_BY_OPERATOR = "the operator paused it"  # such a pause outlasts a reload and a restart


def spec_of(config: Config, name: str) -> Spec:
    """The spec of a configured job. Blocks, and raises `Problem`."""
    from gateway.features.schedules.when import read_when

    job = config.jobs[name]
    zone = job.timezone or config.agent.timezone
    if bool(job.when) == bool(job.expression):
        raise Problem('Give either when = "every weekday at 8" or expression = "0 8 * * 1-5".')
    timing = read_when(job.when or job.expression, zone, ANCHOR)
    if not (timing.cron or timing.every):
        raise Problem('A job in the config must recur, as in when = "every day at 8".')
    task = only_task(message=job.message, prompt=job.prompt, command=job.command)
    # It has the operator's rights, but not their private memory: what it writes may go to any chat.
    message = Inbound("", HOME, Sender(OPERATOR.partition(":")[2]), "", 0, direct=False, linkable=False)
    return Spec(timing, (task,), Entry("", "", "", message, agent=job.agent, tools=job.tools), name, job.deliver_to)


def specs_of(config: Config) -> dict[str, Spec]:
    return {jobs.CONFIGURED + name: spec_of(config, name) for name, job in config.jobs.items() if job.enabled}


def store(connection: Connection, wanted: dict[str, Spec], now: float) -> None:
    acquire(connection, lock_names.CONFIGURED_JOBS)
    known = {job.key: job for job in jobs.required(jobs.configured(connection))}
    for key, spec in wanted.items():
        if not (job := known.pop(key, None)):
            jobs.add(connection, key, OPERATOR, HOME.room, spec, first_time(spec.timing, now))
        elif job.note == PAUSED_BY_OPERATOR:
            jobs.change(connection, job.id, spec)
        elif job.state == "active" and _same_times(job.spec.timing, spec.timing):
            jobs.change(connection, job.id, spec)  # keep its due time, so that a missed run still happens
        else:
            jobs.change(connection, job.id, spec, state="active", note="", next_at=first_time(spec.timing, now))
    for job in known.values():
        if job.state != "ended":
            jobs.change(connection, job.id, state="ended", note="removed", next_at=now)


def _same_times(stored: Timing, wanted: Timing) -> bool:
    return replace(stored, pinned=wanted.pinned) == wanted  # `pinned` changes no time, and older data lacks it
