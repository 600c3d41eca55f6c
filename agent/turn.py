"""Everything a tool knows about who called it, and from where."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from agent.services import Services
from agent.settings import Settings
from messages.address import Address
from messages.capabilities import Capabilities
from messages.inbound import Inbound
from messages.outbound import Outbound
from storage import notes
from storage.files import StoredFile, retold_note

Role = Literal["owner", "member", "hook"]
SHARED = "shared"
"""The scope of what owners publish to everyone."""


@dataclass(frozen=True, slots=True)
class Caller:
    person: str  # linked accounts share one
    role: Role
    name: str = ""
    timezone: str = "UTC"
    language: str = ""
    tools: tuple[str, ...] | None = None  # a hook's list; for a person, a further limit on what their role permits
    granted: tuple[str, ...] = ()  # addresses that were approved beforehand, for a job or a hook

    @property
    def owner(self) -> bool:
        return self.role == "owner"


@dataclass(slots=True)
class Turn:
    services: Services
    caller: Caller
    address: Address  # the chat that it answers
    conversation: str
    scope: str  # whose memory and files it uses: the person in a direct chat, else the group chat
    id: int = 0  # its inbox row
    direct: bool = True
    agent: str = ""  # a named agent, or the default one
    kind: str = "chat"  # what began it: a chat, a hook, a job or a sub-agent's run
    data: dict[str, Any] = field(default_factory=dict)  # what that kind keeps with it
    message: Inbound | None = None  # what began it; work that is queued on the caller's behalf copies its sender
    tainted: bool = False  # outside content is in it
    has_skills: bool = False
    call: str = ""  # names the running tool call, the same after a restart
    sends: Iterator[int] = field(default_factory=itertools.count)

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def scopes(self) -> tuple[str, str]:
        """Where it may read."""
        return self.scope, SHARED

    @property
    def capabilities(self) -> Capabilities:
        return self.services.gateway.capabilities.get(self.address.channel) or Capabilities()

    async def send(self, message: Outbound) -> None:
        await self.services.gateway.send(message, f"{self.call}:{next(self.sends)}", self.caller.person)

    async def store(self, data: bytes, name: str, *, mime: str = "", document: bool = True) -> StoredFile:
        files, person = self.services.files, self.caller.person
        file = await files.put(data, name, scope=self.scope, person=person, mime=mime, document=document)
        if document and self.tainted:
            await self.services.db.write(notes.put, retold_note(file.id), "yes")
        return file

    async def retold(self, file_id: str) -> bool:
        """Whether a model made this document after it had read outside content."""
        return bool(await self.services.db.read(notes.get, retold_note(file_id)))
