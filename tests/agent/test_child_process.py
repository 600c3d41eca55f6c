import asyncio
import os
import subprocess
import sys

import psutil
import pytest

from agent.child_process import ChildProcess, run_once
from messages.problems import Problem
from tests.fakes import until


def python(code, **limits):
    return run_once("builtins:exec", code, {}, feature="The job", **limits)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def spinning(file):
    """Starts a child of its own, tells both ids, and then holds the GIL for ever."""
    return (
        "import itertools, os, subprocess; child = subprocess.Popen(['sleep', '100']);"
        f"open({str(file)!r}, 'w').write(f'{{os.getpid()}} {{child.pid}}'); sum(itertools.repeat(0))"
    )


async def told(file):
    return [int(pid) for pid in await until(lambda: file.exists() and file.read_text().split(), "the process ids")]


async def test_a_large_result_comes_back_and_printing_does_no_harm():
    assert await run_once("builtins:bytes", b"ab" * 2_000_000, feature="Copying") == b"ab" * 2_000_000
    assert await python("print('noise', flush=True)") is None


async def test_the_child_has_no_secret_and_a_low_priority(monkeypatch):
    monkeypatch.undo()  # the other tests' children keep their parent's priority
    monkeypatch.setenv("OPENAI_API_KEY", "marmalade")
    assert await run_once("os:getenv", "OPENAI_API_KEY", feature="Looking") is None
    assert await run_once("os:nice", 0, feature="Looking") == min(os.nice(0) + 10, 19)


@pytest.mark.parametrize(
    ("code", "limits", "message"),
    [
        ("from messages.problems import Problem; raise Problem('Not a PDF.')", {}, "^Not a PDF.$"),
        ("import not_installed", {"extra": "voice"}, "The job needs the 'voice' extra"),
        ("1 / 0", {}, "The job failed: ZeroDivisionError"),
        ("import os; os.abort()", {}, "The job crashed"),
        ("bytearray(300 << 20)", {"memory_mb": 128}, "more than 128 MB"),
        ("import time; time.sleep(100)", {"timeout": 0.3}, "more than 0.3 seconds"),
    ],
)
async def test_each_failure_is_a_problem(code, limits, message):
    with pytest.raises(Problem, match=message):
        await python(code, **limits)


async def test_cancelling_ends_the_child_and_its_children(tmp_path):
    task = asyncio.create_task(python(spinning(tmp_path / "pids")))
    pids = await told(tmp_path / "pids")
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    await until(lambda: all(map(gone, pids)), "their end")


async def test_the_child_dies_with_the_gateway(tmp_path):
    script = "import asyncio, sys, agent.child_process as child\n"
    script += "asyncio.run(child.run_once('builtins:exec', sys.argv[1], feature=''))"
    with subprocess.Popen([sys.executable, "-c", script, spinning(tmp_path / "pids")]) as gateway:
        try:
            pids = await told(tmp_path / "pids")
        finally:
            gateway.kill()
    await until(lambda: all(map(gone, pids)), "their end")


async def test_a_worker_stays_warm_and_recovers_from_a_crash():
    worker = ChildProcess(feature="The model")
    [first] = set(await asyncio.gather(*(worker.call("os:getpid") for _ in range(3))))
    with pytest.raises(Problem, match="crashed"):
        await worker.call("os:abort")
    second = await worker.call("os:getpid")
    await worker.close()
    assert second != first and gone(second)


async def test_an_idle_worker_ends_and_starts_again():
    worker = ChildProcess(feature="The model", idle=0.05)
    first = await worker.call("os:getpid")
    await until(lambda: gone(first), "its end")
    assert await worker.call("os:getpid") != first
    await worker.close()
