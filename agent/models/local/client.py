"""The gateway's side of the embedded model.

Downloading, converting and running all happen in a child process, so none can block, crash or outlive the gateway.
"""

import asyncio
import contextlib
import json
import logging
import sys

import aiohttp

from agent.models.client import OnProgress
from agent.models.completions import ChatCompletions
from agent.models.contract import Completion, Prompt, Status
from agent.models.settings import ModelSettings
from agent.models.transcript import without_calls
from messages.problems import Problem
from messages.secrets import conceal

log = logging.getLogger(__name__)

MAX_TOKENS = 1024  # a small model can ramble until its window is full
TEMPERATURE = 0.3  # at llama.cpp's default of 0.8, a small model writes malformed calls
START_TIMEOUT = 6 * 3600  # long enough to download 6 GB on a slow line


class ModelProcess:
    """One loaded model, started again if it dies. It ends by itself when its standard input closes."""

    def __init__(self, model: str, window: int) -> None:
        self.users: set[LocalModel] = set()
        self._arguments = (model, str(window))
        self._process: asyncio.subprocess.Process | None = None
        self._report: dict[str, str] | None = None
        self._starting = asyncio.Lock()
        self._doing = "Starting the model"
        self._waiting: list[Status] = []

    async def ready(self, status: Status | None = None) -> dict[str, str]:
        """The model's `name`, `url`, `key` and chat `template`. A cancelled wait leaves the download running."""
        if self._report and self._process and self._process.returncode is None:
            return self._report
        if status is None:
            return await self._started()
        self._waiting.append(status)
        try:
            status(self._doing)
            return await self._started()
        finally:
            self._waiting.remove(status)

    async def _started(self) -> dict[str, str]:
        async with self._starting:
            if self._process is None or self._process.returncode is not None:
                self._report = None
                self._process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "agent.models.local.server", *self._arguments),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    start_new_session=True,  # Ctrl-C is for the gateway, which still has turns to finish
                    limit=1 << 20,
                )
            if self._report is None:
                self._report = await self._last_report(self._process)
            return self._report

    def _announce(self, doing: str) -> None:
        if doing != self._doing:
            self._doing = doing
            log.info("%s", doing)
            for status in self._waiting:
                status(doing)

    async def _last_report(self, process: asyncio.subprocess.Process) -> dict[str, str]:
        assert process.stdout
        try:
            async with asyncio.timeout(START_TIMEOUT):
                report: dict[str, str]
                while "doing" in (report := json.loads(await process.stdout.readline() or b"{}")):
                    self._announce(report["doing"])
        except TimeoutError:
            report = {"problem": "The embedded model's download took too long. Check the network, and start again."}
        if "url" not in report:
            await self.stop()
            raise Problem(report.get("problem") or "The embedded model stopped while loading. Check the free memory.")
        conceal(report["key"])
        if report["notice"]:
            log.warning("%s", report["notice"])
        return report

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()


_children: dict[tuple[str, int], ModelProcess] = {}


class LocalModel:
    def __init__(self, settings: ModelSettings, http: aiohttp.ClientSession) -> None:
        self.name, self.uses_tools = settings.model or "the embedded model", False
        self._settings, self._http = settings, http
        self._key = (settings.model, settings.window)
        self._connected: tuple[dict[str, str], ChatCompletions] | None = None

    async def _client(self, status: Status | None = None) -> ChatCompletions:
        child = _children.get(self._key) or _children.setdefault(self._key, ModelProcess(*self._key))
        child.users.add(self)
        report = await child.ready(status)
        if self._connected is None or self._connected[0] is not report:
            self.name, self.uses_tools = report["name"], "tools" in report["template"]
            table = {"base_url": f"{report['url']}/v1", "api_key": report["key"], "model": self.name}
            options = {"max_tokens": MAX_TOKENS, "temperature": TEMPERATURE}
            options |= self._settings.model_dump(include=set(options), exclude_none=True)
            client = ChatCompletions(ModelSettings.model_validate(table | options), self._http, llama_cpp=True)
            self._connected = report, client
        return self._connected[1]

    async def prepare(self, status: Status | None = None) -> None:
        await self._client(status)

    async def request(self, prompt: Prompt, on_progress: OnProgress) -> Completion:
        client = await self._client()
        if not self.uses_tools:
            prompt = prompt._replace(messages=without_calls(prompt.messages), tools=[])
        completion = await client.request(prompt, on_progress)
        return completion._replace(provider="local")

    async def close(self) -> None:
        if child := _children.get(self._key):
            child.users.discard(self)
            if not child.users:
                await _children.pop(self._key).stop()
