"""Changes a person's time zone, and takes their reminders along."""

import asyncio
import time
from dataclasses import replace

from sqlalchemy import Connection

from agent.prompt import stamp
from agent.timing import by_the_clock, following, moved
from agent.turn import Turn
from messages.zones import read_zone, zone_label
from storage import accounts, jobs
from storage.accounts import Account
from storage.jobs import Job


async def change_zone(turn: Turn, typed: str) -> str:
    """Returns what to tell the person. Raises `Problem` for what is no time zone."""
    zone, now = await asyncio.to_thread(read_zone, typed), time.time()
    taken, left = await turn.services.db.write(_change, turn.caller.person, turn.caller.timezone, zone, now)
    turn.caller = replace(turn.caller, timezone=zone)
    said = [f"For you it is now `{stamp(now, zone)}`."]
    if taken:
        said.append(
            f"Your reminders and jobs moved with you, to the same time of day in {zone_label(zone)}: {_ids(taken)}."
        )
    if left:
        said.append(
            f"These did not move, and are due at the same moment as before: {_ids(left)}. Ask me to change a job."
        )
    return " ".join(said)


def _change(connection: Connection, person: str, old: str, new: str, now: float) -> tuple[list[Job], list[Job]]:
    accounts.prefer(connection, Account(person, person), timezone=new)
    taken, left = list[Job](), list[Job]()
    for job in reversed(jobs.required(jobs.newest(connection, None, 1000, person=person))):
        if not job.configured and job.spec.timing.zone != new:
            (taken if job.spec.timing.zone == old and _move(connection, job, new, now) else left).append(job)
    return taken, left


def _move(connection: Connection, job: Job, zone: str, now: float) -> bool:
    timing = job.spec.timing
    under_way = job.running or (job.state == "active" and job.next_at <= now)
    if not by_the_clock(timing) or (under_way and not (timing.cron or timing.every)):
        return False
    timing = moved(timing, zone)
    if (next_at := following(timing, now)) is None:  # that time has already passed in the new zone
        return False
    owed = under_way and not job.running
    jobs.change(connection, job.id, replace(job.spec, timing=timing), next_at=job.next_at if owed else next_at)
    return True


def _ids(some: list[Job]) -> str:
    return f"job{'s' * (len(some) > 1)} {', '.join(str(job.id) for job in some)}"
