"""Runs a program under the launcher, which limits it and cleans up after it."""

import asyncio
import marshal
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from messages.problems import Problem
from messages.secrets import redact
from messages.text import storable

EXIT_STOPPED = 124
"""The code of a command that passed a limit, as `timeout` has it."""
_LAUNCHER = str(Path(__file__).with_name("launcher.py"))
_GRACE_SECONDS = 15


class Finished(NamedTuple):
    code: int
    output: str  # standard output and error together, after a line for each limit that was met


@dataclass(eq=False)
class Launch:
    """What `launcher.Plan` is filled from."""

    argv: list[str]
    environment: dict[str, str]
    folder: str
    seconds: float
    limits: dict[str, int] = field(default_factory=dict)
    ruleset: int | None = None
    writable: list[str] = field(default_factory=list)
    stdin: int | None = None
    cleanup: list[str] = field(default_factory=list)


async def launch(plan: Launch) -> Finished:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", "-S", _LAUNCHER),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        env={},
        pass_fds=[one for one in (plan.ruleset, plan.stdin) if one is not None],
        start_new_session=True,
    )
    assert process.stdin and process.stdout and process.stderr
    process.stdin.write(marshal.dumps(vars(plan)))
    ending = asyncio.gather(process.stdout.read(), process.stderr.read(), process.wait())
    try:
        await asyncio.wait([ending], timeout=plan.seconds + _GRACE_SECONDS)
    finally:
        process.stdin.close()
        if not ending.done():
            await asyncio.wait([ending], timeout=_GRACE_SECONDS)
        if not ending.done():
            with suppress(ProcessLookupError):
                process.kill()
    if not ending.done():
        raise Problem("The command could not be stopped, and may still be running.")
    output, notes, code = ending.result()
    return Finished(code, redact(storable((notes + output).decode(errors="replace"))))
