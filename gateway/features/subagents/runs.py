"""Starting, steering and stopping sub-agents, and the limits on that."""

import time
from dataclasses import replace

from sqlalchemy import Connection

from agent.gate import tool_limit
from agent.turn import Turn
from gateway.unattended.origin import entry_from, is_scheduled, origin_of, own
from messages.problems import Problem
from storage import lock_names, subagents
from storage.locking import acquire
from storage.queues import Queues
from storage.subagents import Subagent

MAX_DEPTH, MAX_RUNNING, MAX_STEERING = 2, 8, 20


def find(connection: Connection, turn: Turn, run_id: int) -> Subagent:
    if not (run := subagents.get(connection, id=run_id, **own(turn))):
        raise Problem(f"You have no sub-agent {run_id} here. sessions_list shows yours.")
    return run


async def start(turn: Turn, task: str, agent: str, *, waits: bool) -> Subagent:
    """Start a sub-agent. If the same call is made again, it returns the existing run in its current state."""
    origin, depth = origin_of(turn), turn.data.get("depth", 0) + 1
    origin = replace(origin, agent=agent or turn.agent)

    def enter(queues: Queues) -> Subagent:
        connection, person = queues.connection, turn.caller.person
        if known := subagents.get(connection, key=turn.call):
            return known
        if agent and agent not in turn.settings.agents:
            raise Problem(f"There is no agent {agent!r}. Known: {', '.join(turn.settings.agents) or 'none'}.")
        if depth > MAX_DEPTH:
            raise Problem(f"Sub-agents go to a depth of {MAX_DEPTH} at most. Do this task yourself.")
        acquire(connection, lock_names.allowance("sub-agents", person))
        if len(subagents.newest(connection, None, MAX_RUNNING, person=person, state="running")) >= MAX_RUNNING:
            raise Problem(f"A person can have {MAX_RUNNING} sub-agents running at most. Wait for one, or stop one.")
        run = subagents.add(
            connection, key=turn.call, person=person, scope=turn.scope, conversation=turn.conversation,
            waiter=turn.id if waits else 0, agent=origin.agent, task=task, label=turn.label,
            tools=tool_limit(replace(turn, agent=origin.agent, caller=replace(turn.caller, tools=origin.tools))),
        )  # fmt: skip
        data = {"run": run.id, "depth": depth, "scheduled": is_scheduled(turn), "heard": 0}
        queues.enter(entry_from(origin, "subagent", run.own_conversation, run.own_conversation, task, **data))
        return run

    return await turn.services.gateway.transact(enter)


def steer(connection: Connection, turn: Turn, run_id: int, message: str) -> None:
    run, limit = find(connection, turn, run_id), tool_limit(turn)
    if run.state != "running":
        raise Problem(f"Sub-agent {run.id} is no longer running: it is {run.state}. Start a new one.")
    if limit is not None and (run.tools is None or not {*run.tools} <= {*limit}):
        raise Problem(f"Sub-agent {run.id} has tools that this turn has not, so this turn cannot steer it.")
    if len(run.steering) >= MAX_STEERING:
        raise Problem(f"A sub-agent takes {MAX_STEERING} messages at most. Stop it and start a new one.")
    subagents.change(connection, run.id, steering=[*run.steering, message], label=run.label | turn.label)


async def stop(turn: Turn, run_id: int) -> bool:
    """Stop a sub-agent and those that it started. Returns False if none was running."""

    def mark(connection: Connection) -> list[Subagent]:
        first = find(connection, turn, run_id)
        family = [first, *subagents.newest(connection, conversation=first.own_conversation, state="running")]
        running = [run for run in family if run.state == "running"]
        for run in running:
            subagents.change(connection, run.id, state="stopped", ended_at=time.time())
        return running

    stopped = await turn.services.db.write(mark)
    for run in stopped:
        await turn.services.gateway.stop(run.own_conversation)
    return bool(stopped)
