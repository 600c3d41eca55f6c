"""A fresh gateway for one wish, with its owner Ada on a simulated Telegram, and ways to see what happened."""

import asyncio
import io
import json
import re
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import openpyxl
from sqlalchemy import func, select

from agent.arguments import read_arguments
from agent.media.tools import canvas
from benchmarks.wishes.site import Site
from storage import accounts, facts, history, jobs, outbox
from storage.facts import OUTDATED
from storage.inbox import UNFINISHED, inbox
from storage.jobs import Job
from tests.fakes import Model, Post, Telegram, Upload, marker, until
from tests.fakes.studio import Studio
from tests.gateway.bot import Bot

ZONE = ZoneInfo("Europe/Berlin")
NAMES = {1: "Ada", 2: "Ben"}
KNOWN = {"allergy": "Ada is allergic to hazelnuts", "bike_shop": "Ada's bike shop is Spoke and Sprocket"}
"""What the bot remembers before every wish."""
_MACHINERY = re.compile(r'</?(tool_|think|context|untrusted)|"arguments"\s*:|^\W*\w{3,9},? \d{4}-\d\d-\d\d \d\d:', re.M)

Call = tuple[str, dict[str, Any]]


class Scene:
    def __init__(self, home: Path, provider: dict[str, Any]) -> None:
        self._home, self._provider, self._stack = home, provider, AsyncExitStack()
        self._began = False
        self._approved: set[str] = set()
        self.posts: list[Post] = []  # the bot's, since the person last wrote

    async def __aenter__(self) -> Self:
        servers = [await self._stack.enter_async_context(one) for one in (Telegram(), Model(), Site(), Studio())]
        self.telegram, self._scripted, self.site, self.studio = servers
        self.bot = Bot(
            self._home,
            self._scripted,
            self.telegram,
            agent={"timezone": ZONE.key},
            tts=self.studio.config(engine="openai"),
            web_search={"enabled": True, "provider": "searxng", "api_url": self.site.url, "fetch_enabled": True},
            browser={"allowed_domains": ["127.0.0.1"]},
        )
        self._stack.push_async_callback(self.bot.stop)
        await self.bot.start()
        await self.given(*(("memory_store", {"key": key, "content": fact}) for key, fact in KNOWN.items()))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def given(self, *calls: Call) -> None:
        """What happened in an earlier conversation. A scripted model makes these calls."""
        self._scripted.uses(*calls, then=(done := marker()))
        self._post("Please do this.")
        await self.telegram.reply(done, 120)

    async def _begin(self) -> None:
        self._post("/new")
        await self._answered(len(self.telegram.posts))
        self.bot.settings["provider"] = self._provider
        self.bot.configure()
        await self.bot.restart()
        self._began = True

    async def send(self, text: str, **how: Any) -> None:
        """Write without waiting for an answer. `how` is `user`, `group`, `mention` or `file`."""
        if not self._began:
            await self._begin()
        self.asked_at, self.seen = datetime.now(ZONE), len(self.telegram.posts)
        self._post(text, **how)

    async def say(self, text: str, **how: Any) -> None:
        """Write, approve whatever the bot asks about, and wait until it has nothing left to do."""
        await self.send(text, **how)
        await self._collect()

    async def run(self, job: Job) -> None:
        """Run a job now, and wait as `say` does."""
        self.seen = len(self.telegram.posts)
        await self.bot.http("POST", f"/api/jobs/{job.id}", json={"action": "run"})
        await self._collect()

    async def _collect(self) -> None:
        await self._answered(self.seen)
        self.posts = [post for post in self.telegram.posts[self.seen :] if post.id not in self._approved]

    def _post(self, text: str, user: int = 1, **how: Any) -> None:
        sender = {"id": int(self.telegram.user_id(user)), "is_bot": False, "first_name": NAMES[user]}
        self.telegram.say(text, user=user, **how, **{"from": sender})

    async def _answered(self, seen: int) -> None:
        await until(lambda: self.telegram.posts[seen:], "an answer", float("inf"))
        while await self._is_busy():
            for post in self.telegram.posts[seen:]:
                if "Approve" in post.buttons and post.id not in self._approved:
                    self._approved.add(post.id)
                    self.telegram.press(post, "Approve")
            await asyncio.sleep(0.3)

    async def _is_busy(self) -> bool:
        """A turn that waits for an approval counts too, though the gateway's backlog leaves it out."""
        unfinished = select(func.count()).select_from(inbox).where(UNFINISHED)
        if await self.bot.db.read(lambda connection: connection.scalar(unfinished)):
            return True
        return bool({"waiting", "sending"} & (await self.bot.db.read(outbox.counts)).keys())

    @property
    def approvals(self) -> int:
        return len(self._approved)

    @property
    def person(self) -> str:
        return f"telegram:{self.telegram.user_id(1)}"

    @property
    def answer(self) -> str:
        return "\n".join(post.text for post in self.posts)

    def says(self, *patterns: str) -> bool:
        return all(re.search(pattern, self.answer, re.IGNORECASE) for pattern in patterns)

    def file(self, *endings: str) -> Upload:
        sent = [file for post in self.posts for file in post.files if file.name.endswith(endings)]
        assert sent, f"no {' or '.join(endings)} file arrived"
        return sent[-1]

    def cells(self) -> set[str]:
        """Of the spreadsheet that arrived, in lower case."""
        book = openpyxl.load_workbook(io.BytesIO(self.file(".xlsx").data))
        return {str(cell).lower() for sheet in book for row in sheet.values for cell in row}

    def office_text(self, ending: str) -> str:
        with ZipFile(io.BytesIO(self.file(ending).data)) as file:
            parts = [name for name in file.namelist() if re.fullmatch(r"word/document.xml|ppt/slides/\w+.xml", name)]
            return re.sub("<[^>]+>", " ", " ".join(file.read(name).decode() for name in parts)).lower()

    async def drawn(self) -> tuple[str, list[list[float | None]]]:
        """The type and the numbers of the last chart, read from its call."""
        calls = [call["function"] for one in await self.transcript() for call in one.get("tool_calls", ())]
        drawing = read_arguments(canvas, [call for call in calls if call["name"] == "canvas"][-1]["arguments"])
        return drawing.chart, [series.values for series in drawing.series]

    @property
    def spoken(self) -> str:
        heard = any(file.voice for post in self.posts for file in post.files)
        return " ".join(request["input"] for request in self.studio.requests).lower() if heard else ""

    async def jobs(self) -> list[Job]:
        return await self.bot.db.read(jobs.newest)

    async def only_job(self, about: str) -> Job:
        found = await self.jobs()
        assert len(found) == 1, f"there are {len(found)} jobs"
        assert re.search(about, text := found[0].spec.tasks[0].text, re.IGNORECASE), f"the job says {text!r}"
        return found[0]

    async def facts(self) -> str:
        stored = await self.bot.db.read(facts.newest, self.person, 100)
        return "\n".join(f"{fact.key}: {fact.content}" for fact in stored if fact.category != OUTDATED).lower()

    async def account(self) -> accounts.Account:
        return await self.bot.db.read(accounts.get, self.person)

    async def transcript(self) -> list[dict[str, Any]]:
        """What the real model was told and wrote, in every chat that got an answer and in turns still running."""
        chats = {f"telegram:{post.chat}" for post in self.telegram.posts}
        said = sorted([one for chat in chats for one in await self.bot.db.read(history.since, chat, 0, 200)])
        journals = select(inbox.c.journal).where(UNFINISHED, inbox.c.journal.is_not(None))
        running = await self.bot.db.read(lambda connection: connection.scalars(journals).all())
        whole = [one for _, _, one in said] + [one for text in running for one in json.loads(text)["messages"]]
        messages = [{key: value for key, value in one.items() if key[0] != "_"} for one in whole]
        scripted = [n for n, one in enumerate(messages) if re.fullmatch(r"tok\d{6}", one.get("content") or "")]
        return messages[scripted[-1] + 1 if scripted else 0 :]

    def check_manners(self) -> None:
        """Whatever the wish, the person must not see the machinery."""
        assert not (shown := _MACHINERY.search(self.answer)), f"the answer shows {shown[0]!r}"
