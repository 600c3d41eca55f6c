"""Everything a tool knows about who called it, and from where."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from agent.models.contract import Model
from agent.models.size import is_small
from agent.services import Services
from agent.settings import Settings
from messages.address import Address
from messages.capabilities import Capabilities
from messages.inbound import Inbound
from messages.labels import FILE, OWNERS, Label
from messages.outbound import Outbound
from storage.database import Write
from storage.files import StoredFile, mark_posted
from storage.overheard import chat_of

Role = Literal["owner", "member", "hook"]
SHARED = "shared"
"""The scope of what owners publish to everyone."""


@dataclass(frozen=True, slots=True)
class Caller:
    """The person, hook or job whose rights a turn has."""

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


@dataclass(slots=True, eq=False)
class Turn:
    """One answer in the making. Every tool is given it."""

    services: Services
    caller: Caller
    address: Address  # the chat that it answers
    conversation: str
    scope: str  # whose memory and files it uses: the person's in a direct chat, else the group's
    id: int = 0  # its inbox row
    direct: bool = True
    agent: str = ""  # a named agent, or the default one
    kind: str = "chat"  # what began it: a chat, a hook, a job or a sub-agent's run
    data: dict[str, Any] = field(default_factory=dict)  # what that kind keeps with it
    message: Inbound | None = None  # what began it; work that is queued on the caller's behalf copies its sender
    label: Label = field(default_factory=Label)  # of all that the model has seen, and so of all that it writes
    found: Label = field(default_factory=Label)  # the part of `label` that came with this message or this call
    retold: bool = False  # some of what was found was written by a model that had read outside content
    words: str = ""  # the person's own message, without quotes and files
    links: tuple[str, ...] = ()  # URLs in a message's or a call's text that a person or a result had named
    last_writes: list[Write] = field(default_factory=list)  # run last in the transaction that ends the turn
    model: Model | None = None  # the one that answers it, once the agent loop runs
    window: int = 0  # its model's, in tokens
    has_skills: bool = False
    may_recall: bool = False  # its scope holds something that is not in its prompt
    chat_settings: dict[str, str] = field(default_factory=dict)  # as in `storage.chat_settings`
    call: str = ""  # identifies the running tool call, and is the same after a restart
    sends: Iterator[int] = field(default_factory=itertools.count)

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def scopes(self) -> tuple[str, str]:
        """The scopes that the turn may read."""
        return self.scope, SHARED

    @property
    def chat(self) -> str:
        """The chat as a whole, even where its threads are chats of their own."""
        return chat_of(self.message) if self.message else self.address.room

    @property
    def capabilities(self) -> Capabilities:
        return self.services.gateway.capabilities.get(self.address.channel) or Capabilities()

    @property
    def has_small_model(self) -> bool:
        return self.model is not None and is_small(self.model)

    @property
    def ids(self) -> tuple[str, ...]:
        """The person, and the account under whose id they wrote before it was linked."""
        return (self.caller.person, self.message.person) if self.message else (self.caller.person,)

    @property
    def reader(self) -> tuple[str, ...]:
        """The names by which a label's readers may include this turn."""
        return (*self.ids, OWNERS) if self.caller.owner else self.ids

    @property
    def trusted(self) -> tuple[str, ...]:
        """The people whose words are not outside content to this turn."""
        return (*self.ids, *self.settings.owners)

    @property
    def outside(self) -> tuple[str, ...]:
        """The origins of the outside content that its model has seen."""
        return self.outside_in(self.label)

    def outside_in(self, label: Label) -> tuple[str, ...]:
        return label.outside(self.trusted)

    def may_read(self, label: Label) -> bool:
        return label.readable_by(self.reader)

    def absorb(self, label: Label) -> None:
        """Take on the label of stored content that the model is about to see."""
        if label.origins and (outside := self.outside_in(label)):
            self.retold |= bool(label.places)
            self._add(Label.of(*outside))
        if label.readers is not None:
            self.restrict(*label.readers)

    def read_from(self, origin: str) -> None:
        """Note that the model is about to see content straight from this place."""
        self._add(Label.of(origin))

    def restrict(self, *readers: str) -> None:
        """From now on, only the caller and `readers` may read what the turn finds or writes, unless it is posted."""
        if not self.direct:  # a direct chat has no other reader
            self._add(Label.only_for(self.caller.person, *readers))

    def _add(self, label: Label) -> None:
        self.label, self.found = self.label | label, self.found | label

    async def send(self, message: Outbound) -> str:
        """Put it in the outbox. Returns its key there."""
        if message.media and message.to == self.address and self.label.readers is not None:
            await self.services.db.write(mark_posted, [one.id for one in message.media])
        key = f"{self.call}:{next(self.sends)}"
        await self.services.gateway.send(message, key, self.caller.person)
        return key

    async def store(self, data: bytes, name: str, *, mime: str = "", document: bool = True) -> StoredFile:
        files, person = self.services.files, self.caller.person
        return await files.put(
            data, name, scope=self.scope, person=person, mime=mime, document=document, label=self.label
        )

    async def open_file(self, file_id: str) -> StoredFile | None:
        """A stored file that the caller may read. Its name and its content are outside content."""
        file = await self.services.files.find(file_id, self.scopes)
        if not (file and self.may_read(file.label)):
            return None
        self.read_from(FILE)
        self.absorb(file.label)
        return file
