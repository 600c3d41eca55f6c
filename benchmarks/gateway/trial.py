"""One gateway process between a simulated platform and an instant model, and what can be seen of it from outside."""

import asyncio
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil
import tomlkit

from tests.fakes import Discord, Model, Platform, Slack, Telegram, marker
from tests.fakes.base import MARKER
from tests.ports import free_port
from tests.processes import COMMAND

PLATFORMS: dict[str, type[Platform]] = {"telegram": Telegram, "slack": Slack, "discord": Discord}
ANSWER_TIMEOUT = 120  # seconds for any one answer
GRACE = 10  # seconds for the turns that are under way when a load ends
HOOK_SECRET = "the-benchmark-hook-secret"


class Chats:
    """People on a chat platform."""

    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        self._awaited: dict[str, asyncio.Event] = {}
        platform.on_text = self._read

    async def is_open(self) -> bool:
        return self.platform.connected

    async def ask(self, person: int) -> None:
        answered = self._awaited[word := marker()] = asyncio.Event()
        self.platform.say(f"hello {word}", user=person)
        await answered.wait()

    def _read(self, text: str) -> None:
        for word in self._awaited.keys() & MARKER.findall(text):
            self._awaited.pop(word).set()


class Callers:
    """Programs that post to a webhook and wait for the model's answer."""

    def __init__(self, session: aiohttp.ClientSession) -> None:
        self.session, self.port = session, free_port()

    async def is_open(self) -> bool:
        with suppress(aiohttp.ClientConnectionError):
            async with self.session.get(f"http://127.0.0.1:{self.port}/readyz") as response:
                return response.ok
        return False

    async def ask(self, person: int) -> None:
        url, word = f"http://127.0.0.1:{self.port}/webhook/events?wait=true", marker()
        async with self.session.post(url, json={"from": person, "text": f"hello {word}"}) as response:
            if word not in (answer := await response.text()):
                raise RuntimeError(f"the webhook answered {response.status}: {answer}")


class World(NamedTuple):
    home: Path
    model: Model
    people: Chats | Callers
    defaults: bool  # whether a gateway keeps its own waits and limits, which otherwise hide what a turn costs it


class Program(NamedTuple):
    command: list[str]
    environment: dict[str, str]


Contender = Callable[[World], Program]  # writes its config under the world's home


def dovecote(world: World, **more: object) -> Program:
    """The code of this checkout, with only the settings that reach the simulators, and `more`."""
    home, people = world.home, world.people
    if isinstance(people, Chats):
        table = people.platform.config() | {"allowed_users": ["*"]} | ({} if world.defaults else {"pace": False})
        port, channels = free_port(), {people.platform.name: table}
    else:
        port, channels = people.port, {"webhook": {"events": {"secret": HOOK_SECRET}}}
    settings = {"data_dir": str(home / "data"), "gateway": {"port": port}, "provider": world.model.config()}
    (file := home / "config.toml").write_text(tomlkit.dumps(settings | {"channels": channels} | more))
    return Program([*COMMAND, "run", "--config", str(file)], {"PYTHONPATH": str(Path(__file__).parents[2])})


@asynccontextmanager
async def new_world(platform: str, defaults: bool = False) -> AsyncIterator[World]:
    with tempfile.TemporaryDirectory(prefix="benchmark-", ignore_cleanup_errors=True) as home:
        async with Model() as model:
            model.keep = False
            if platform == "webhook":
                async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {HOOK_SECRET}"}) as session:
                    yield World(Path(home), model, Callers(session), defaults)
            else:
                async with PLATFORMS[platform]() as server:
                    yield World(Path(home), model, Chats(server), defaults)


class Load(NamedTuple):
    delays: list[float]
    seconds: float
    cpu_seconds: float
    unanswered: int

    @property
    def rate(self) -> float:
        return len(self.delays) / self.seconds

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu_seconds / len(self.delays)


class Trial:
    def __init__(self, world: World, pid: int) -> None:
        self.world, self._root = world, psutil.Process(pid)
        self.start_seconds = 0.0

    def cpu_seconds(self) -> float:
        return self._total(lambda process: sum(process.cpu_times()[:4]))

    def memory_mb(self) -> float:
        return self._total(lambda process: process.memory_info().rss) / 2**20

    async def turn(self, person: int) -> float:
        began = time.perf_counter()
        async with asyncio.timeout(ANSWER_TIMEOUT):
            await self.world.people.ask(person)
        return time.perf_counter() - began

    async def load(self, people: range, turns: int, seconds: float = 45, pause: float = 0) -> Load:
        """Each person writes again once answered. After `seconds` no turn begins, but those under way are counted.

        The clock stops at the last answer, so waiting for one that never comes is not held against a gateway.
        """
        delays: list[float] = []
        cpu, began = self.cpu_seconds(), time.perf_counter()
        ended = began

        async def talk(person: int) -> None:
            nonlocal ended
            for _ in range(turns):
                if time.perf_counter() - began < seconds:
                    delays.append(await self.turn(person))
                    ended = time.perf_counter()
                    await asyncio.sleep(pause)

        talks = [asyncio.create_task(talk(person)) for person in people]
        done, stuck = await asyncio.wait(talks, timeout=seconds + GRACE)
        for task in stuck:
            task.cancel()
        await asyncio.gather(*done)
        if not delays:
            raise RuntimeError("it answered nothing")
        return Load(delays, ended - began, self.cpu_seconds() - cpu, len(stuck))

    def _total(self, figure: Callable[[psutil.Process], float]) -> float:
        total = figure(self._root)
        for child in self._root.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += figure(child)
        return total


@asynccontextmanager
async def running(contender: Contender, world: World) -> AsyncIterator[Trial]:
    """From its first answer on."""
    program, began = contender(world), time.perf_counter()
    if isinstance(world.people, Chats):
        world.people.platform.connected = False
    with _process(program, world.home) as process:
        async with asyncio.timeout(ANSWER_TIMEOUT):
            while not await world.people.is_open():
                if process.poll() is not None:
                    raise RuntimeError(f"it ended with status {process.returncode}")
                await asyncio.sleep(0.01)
        trial = Trial(world, process.pid)
        await trial.turn(1)
        trial.start_seconds = time.perf_counter() - began
        yield trial


@contextmanager
def _process(program: Program, home: Path) -> Iterator[subprocess.Popen[bytes]]:
    # Nothing is inherited: no key or proxy, and no setting that keeps Python from caching bytecode.
    environment = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"} | program.environment
    with (log := home / "output.txt").open("wb") as output:
        process = subprocess.Popen(
            program.command, cwd=home, env=environment, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=output, stderr=output,
        )  # fmt: skip
    try:
        yield process
    except Exception as error:
        error.add_note(f"The end of the gateway's log:\n{log.read_text(errors='replace')[-2000:]}")
        raise
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
