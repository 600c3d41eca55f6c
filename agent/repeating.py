"""Notices when a model keeps making a call that has failed in the same way before."""

from collections import Counter
from itertools import groupby

from agent.dialogue import arguments_of
from agent.models.contract import Message

MAX_FAILURES = 3  # the second try may have met a passing fault
GIVE_UP = "\n\n[This call keeps failing, so make no more. Say what you could not do, why, and what you need to do it.]"


def is_stuck(messages: list[Message]) -> bool:
    """Whether each call of the last round has failed `MAX_FAILURES` times, with the same arguments and error.

    A call that succeeds or a new message may have removed the cause, so the count then starts again.
    """
    failures, last, calls = Counter[tuple[str, str, str]](), set(), {}
    for role, run in groupby(messages, key=lambda message: message["role"]):
        group = list(run)
        if role == "assistant":
            calls = {call["id"]: call for call in group[-1].get("tool_calls") or ()}
        elif role == "tool" and all("_failed" in one for one in group):
            pairs = ((calls[one["tool_call_id"]], one["content"].removesuffix(GIVE_UP)) for one in group)
            last = {(call["function"]["name"], arguments_of(call), error) for call, error in pairs}
            failures.update(last)
        else:
            failures, last = Counter(), set()
    return bool(last) and all(failures[one] >= MAX_FAILURES for one in last)
