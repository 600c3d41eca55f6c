"""Extracts the text of stored files once, and keeps it as searchable passages."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from sqlalchemy.exc import IntegrityError

from agent import skills as skill_form
from agent.asking import Models
from agent.child_process import run_once
from agent.documents.kinds import kind_of, size_of
from agent.documents.pictures import can_describe, describe
from agent.documents.unreadable import MAX_TEXT_CHARS
from agent.places import placed
from agent.services import Service, Services
from agent.words import cut
from messages.problems import Problem
from storage import documents, passages, skills
from storage.documents import Reading
from storage.files import StoredFile

MAX_FILE_BYTES = 100 << 20
PARSE_SECONDS = 80  # beyond the time for OCR
MEMORY_MB = 1536
BATCH_SIZE = 10  # passages per write, kept small since other chats' writes wait behind it


class Library(Service):
    def __init__(self, services: Services, models: Models, on_change: Callable[[str], None]) -> None:
        """`on_change` is told each scope that has something new to index."""
        super().__init__(services)
        self._models, self.on_change = models, on_change
        self._busy: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def read(self, file: StoredFile) -> str:
        """A file's whole text. Raises `Problem` if it has none; the file is kept."""
        text, _ = await self.page(file, 0, MAX_TEXT_CHARS)
        return text

    async def page(self, file: StoredFile, start: int, size: int) -> tuple[str, int]:
        """Part of a file's text, and the length of the whole."""
        if not file.document and file.mime.startswith("text/"):  # a tool's long result, which is never searched
            text = (await self._content(file)).decode(errors="replace")
            return text[start : start + size], len(text)
        if not file.document:
            raise Problem(f"{file.name} is not a document, and has no text to read.")
        length = await self.index(file)
        return await self.services.db.read(passages.of_file, file.id, start, start + size), length

    async def index(self, file: StoredFile) -> int:
        """Make a file searchable, unless it already is. Returns the length of its text."""
        db = self.services.db
        async with self._busy.setdefault(file.id, asyncio.Lock()):
            if (done := await db.read(documents.reading, file.id)) and not done.problem:
                return done.length
            try:
                length = await self._keep(file, await self._passages(file))
            except Problem as problem:
                with suppress(IntegrityError):
                    await db.write(documents.finish, file.id, Reading(0, str(problem)))
                raise
            except IntegrityError:
                raise Problem(f"{file.name} was deleted while it was being read.") from None
        self.on_change(file.scope)
        return length

    async def _keep(self, file: StoredFile, found: list[tuple[int, str, str]]) -> int:
        db, made = self.services.db, await asyncio.to_thread(placed, found)
        stale = await db.read(passages.cut_otherwise, file.id, made)
        for at in range(0, len(stale), BATCH_SIZE):
            await db.write(passages.remove, stale[at : at + BATCH_SIZE])
        for at in range(0, len(found), BATCH_SIZE):
            batch = [(file.id, one) for one in made[at : at + BATCH_SIZE]]
            began = time.monotonic()
            await db.write(passages.add, file.scope, "document", batch)
            if at >= 5 * BATCH_SIZE:  # pause, so that a long file takes only a third of the writer's time
                await asyncio.sleep(min(2 * (time.monotonic() - began), 0.03))
        if skill_form.is_skill(file.name):
            with suppress(Problem):  # a bad skill stays an ordinary document; /skills add says what it lacks
                skill = await asyncio.to_thread(skill_form.parse, file, "".join(text for _, text, _ in found))
                await db.write(skills.add, skill)
        length = found[-1][0] + len(found[-1][1])
        await db.write(documents.finish, file.id, Reading(length))
        return length

    async def _passages(self, file: StoredFile) -> list[tuple[int, str, str]]:
        from agent.documents import extract

        data = await self._content(file)
        if kind_of(file) == "image" and can_describe(self._models, file):
            return cut(await describe(self._models, file, data))
        if extract.is_simple(data, file.name):
            return await asyncio.to_thread(extract.passages_of, data, file.name)
        found: list[tuple[int, str, str]] = await run_once(
            "agent.documents.extract:passages_of",
            *(data, file.name),
            feature=f"Reading {file.name}",
            extra="documents",
            timeout=extract.MAX_OCR_SECONDS + PARSE_SECONDS,
            memory_mb=MEMORY_MB,
        )
        return found

    async def _content(self, file: StoredFile) -> bytes:
        if file.size > MAX_FILE_BYTES:
            raise Problem(
                f"{file.name} is oversized: {size_of(file)}, of at most {MAX_FILE_BYTES >> 20}. Send it in parts."
            )
        try:
            return await self.services.files.read(file.id)
        except FileNotFoundError:
            raise Problem(f"The content of {file.name} is gone. Send it again.") from None
