"""Limits and clean-up, which hold whatever the backend."""

import asyncio
import logging
import os
import secrets
import shlex
import subprocess
import sys

import psutil
import pytest

from agent.workspace import launcher, processes
from agent.workspace.network import PROXY_VARIABLES
from agent.workspace.sandbox import INHERITED_VARIABLES
from agent.workspace.tools import shell
from messages.problems import Problem
from messages.secrets import conceal
from tests.agent.runtimes import runtime_of
from tests.fakes import until

PYTHON = shlex.quote(sys.executable)


@pytest.fixture(
    params=["none", *(pytest.param(n, marks=pytest.mark.server) for n in ("landlock", "firejail", "bubblewrap"))]
)
def limited(request, make_turn):
    sandbox = {"backend": request.param, "readable": [sys.prefix, sys.base_prefix]}
    return lambda **resources: make_turn(security={"sandbox": sandbox, "resources": resources})


@pytest.fixture
def call(call):
    async def text_of(*arguments, **named):
        return (await call(*arguments, **named)).text

    return text_of


def sleeper():
    """A command whose processes can be told from all others."""
    return f"sleep 100.{secrets.randbelow(10**9)}"


def running(command):
    return [one for one in psutil.process_iter(["cmdline"]) if one.info["cmdline"] == command.split()]


async def test_the_code_and_both_streams_come_back(limited, call):
    result = await call(
        shell, limited(), command="echo çay; echo oops >&2; printf '\\377\\0'; cat; yes | head -1; exit 3"
    )
    assert result == "Exit code 3.\nçay\noops\n\ufffd\ufffdy\n"


async def test_only_listed_variables_pass_and_secrets_are_removed(limited, monkeypatch):
    monkeypatch.setenv("DEPLOY_HINT", "marmalade")
    conceal("a-known-secret")
    sandbox = runtime_of(limited()).sandbox.runner
    names = {line.partition("=")[0] for line in (await sandbox.shell("env")).output.splitlines()}
    assert {"PATH", "HOME", "TMPDIR"} <= names <= {*INHERITED_VARIABLES, *PROXY_VARIABLES, "PWD", "SHLVL", "_"}
    assert await sandbox.shell("echo a-known-secret") == (0, "[secret]\n")


async def test_a_command_that_will_not_die_is_ended_with_all_its_processes(limited, call):
    sleep = sleeper()
    with pytest.raises(Problem, match="more than 1 seconds"):
        await call(shell, limited(max_seconds=1), command=f"trap '' TERM HUP; setsid {sleep} & ({sleep} &); {sleep}")
    assert not running(sleep)


async def test_a_daemon_neither_delays_nor_outlives_its_command(limited):
    sleep = sleeper()
    assert await runtime_of(limited()).sandbox.runner.shell(f"setsid {sleep} & sleep 0.1; echo done") == (0, "done\n")
    assert not running(sleep)


async def test_cancelling_ends_the_command(limited, call):
    sleep = sleeper()
    task = asyncio.create_task(call(shell, limited(), command=f"setsid {sleep} & {sleep}"))
    await until(lambda: len(running(sleep)) == 2, "both sleepers")
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert not running(sleep)


async def test_the_command_dies_with_the_gateway():
    sleep = sleeper()
    script = (
        "import asyncio, sys, agent.workspace.processes as p;"
        "asyncio.run(p.launch(p.Launch(['/bin/sh', '-c', sys.argv[1]], {}, '/', 100)))"
    )
    with subprocess.Popen([sys.executable, "-c", script, f"setsid {sleep} & {sleep}"]) as gateway:
        try:
            await until(lambda: len(running(sleep)) == 2, "both sleepers")
        finally:
            gateway.kill()
    await until(lambda: not running(sleep), "their end")


async def test_long_output_is_cut_and_endless_output_is_stopped(limited, call):
    turn = limited()
    code, output = await runtime_of(turn).sandbox.runner.shell("yes | head -c 3000000")
    assert (code, output) == (0, "[Only the first 1 MB of output was kept.]\n" + "y\n" * 500_000)
    with pytest.raises(Problem, match="more than 100 MB of output"):
        await call(shell, turn, command="yes")
    assert processes.EXIT_STOPPED == launcher.EXIT_STOPPED


async def test_memory_is_limited_for_each_process_and_for_all(limited, call):
    turn = limited(max_memory_mb=64)
    assert "MemoryError" in await call(shell, turn, command=f"{PYTHON} -c 'bytearray(100 << 20)'")
    hold = f"""{PYTHON} -c 'import time; kept = b"x" * (30 << 20); time.sleep(100)'"""
    with pytest.raises(Problem, match="more than 64 MB of memory"):
        await call(shell, turn, command=f"{hold} & {hold} & {hold}")


async def test_open_files_and_processes_are_limited(limited, call):
    turn = limited(max_open_files=40, max_processes=10)
    assert await call(shell, turn, command="ulimit -Hn") == "Exit code 0.\n40\n"
    with pytest.raises(Problem, match="more than 10 processes"):
        await call(shell, turn, command=f"for n in $(seq 12); do {sleeper()} & done; wait")


async def test_a_command_over_its_share_of_the_processor_is_paused_and_resumed(limited, call):
    spin = "import signal, sys; signal.signal(signal.SIGCONT, lambda *_: sys.exit(7)); all(1 for _ in iter(int, 1))"
    assert "Exit code 7" in await call(shell, limited(max_cpu_percent=5), command=f"{PYTHON} -c '{spin}'")


@pytest.mark.parametrize("command", ["a\0b", "x" * 100_001], ids=["nul", "long"])
async def test_what_is_not_a_command_is_refused(make_turn, call, command):
    with pytest.raises(Problem, match="100,000 bytes"):
        await call(shell, make_turn(security={"sandbox": {"backend": "none"}}), command=command)


async def test_where_no_sandbox_works_nothing_runs_and_the_fix_is_named(make_turn, without, call, caplog, monkeypatch):
    monkeypatch.setattr("agent.workspace.sandbox.PROBE_DELAY_SECONDS", 0)
    without("landlock", "firejail", "bubblewrap", "docker")
    turn = make_turn()
    runtime_of(turn).sandbox.start()
    with pytest.raises(Problem, match='Install bubblewrap, or set backend = "none"'):
        await call(shell, turn, command="touch made")
    assert not os.listdir(turn.settings.workspace)
    await until(
        lambda: any(one.levelno == logging.WARNING and "no sandbox" in one.message for one in caplog.records),
        "a warning",
    )


async def test_switching_the_sandbox_off_does_not_run_commands_unconfined(make_turn, call):
    with pytest.raises(Problem, match='backend = "none"'):
        await call(shell, make_turn(security={"sandbox": {"enabled": False}}), command="true")


async def test_a_named_backend_that_does_not_work_runs_nothing(make_turn, without, call):
    without("bubblewrap")
    turn = make_turn(security={"sandbox": {"backend": "bubblewrap"}})
    with pytest.raises(Problem, match="bubblewrap: not here"):
        await call(shell, turn, command="touch made")
    assert not os.listdir(turn.settings.workspace)


async def test_a_backend_that_confines_nothing_is_not_trusted(make_turn, docker_calls):
    docker_calls.with_name("firejail").write_text('#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"')
    docker_calls.with_name("firejail").chmod(0o755)
    turn = make_turn(security={"sandbox": {"backend": "firejail"}})
    confined, description = await runtime_of(turn).sandbox.runner.describe()
    assert not confined and "readable" in description


async def test_a_workspace_that_holds_the_config_runs_nothing(make_turn, tmp_path, call):
    with pytest.raises(Problem, match="must not reach"):
        await call(shell, make_turn(config_file=tmp_path / "workspace/config.toml"), command="true")
