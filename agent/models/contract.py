"""What the loop asks of a model.

Messages are Chat Completions dicts, whatever the provider. Keys that start with an underscore are Dovecote's own
notes, and are removed before a `Prompt` is made. Pictures are `image_url` parts with a data address.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from pydantic_core import to_json

Message = dict[str, Any]
Status = Callable[[str], None]
"""Shows whoever waits a line on what is taking so long."""


class ToolList(list[dict[str, Any]]):
    """Tools that many requests list alike, so that they are serialised once. It must not be changed."""

    @cached_property
    def json(self) -> bytes:
        return to_json(self)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(tool["function"]["name"] for tool in self)


class Prompt(NamedTuple):
    messages: list[Message]
    tools: Sequence[dict[str, Any]] = ()  # as Chat Completions lists them
    may_call: bool = True  # if False, the tools stay listed for the prompt cache but may not be called
    max_tokens: int | None = None
    unlisted_tools: Collection[str] = ()  # names that may be called although they are not among `tools`
    temperature: float | None = None  # in place of the configured one

    @property
    def tool_names(self) -> frozenset[str]:
        listed = self.tools if isinstance(self.tools, ToolList) else ToolList(self.tools)
        return listed.names.union(self.unlisted_tools)


class Usage(NamedTuple):
    input_tokens: int = 0  # the cached ones included
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0  # also part of the input; some providers charge more for them


class Completion(NamedTuple):
    """`message` is ready to store and send back: its text is storable and free of markup, and each call has an id."""

    message: Message
    usage: Usage  # estimated where the provider gave none
    model: str  # the one that answered
    provider: str  # its kind
    cut_short: bool = False  # by the output limit or a content filter
    refused_pictures: bool = False  # the provider refused a picture, so the request was repeated without any


class Stream(Protocol):
    """Receives an answer as it is written."""

    def add(self, text: str) -> None: ...

    def restart(self) -> None:
        """Discard the text added so far, because a retry or a fallback starts again."""

    def status(self, text: str) -> None:
        """Show what is taking so long, until the next text arrives."""


class ModelError(Exception):
    """`str()` is for the log. `notice` is for the chat, and holds nothing that the provider wrote."""

    def __init__(self, detail: str, notice: str = "The model did not answer. Please try again in a moment.") -> None:
        super().__init__(detail)
        self.notice = notice


class Overflow(ModelError):
    """The prompt does not fit the window."""


class Model(Protocol):
    name: str
    kind: str
    context_window: int
    uses_tools: bool  # known once `prepare` has returned

    async def prepare(self, status: Status | None = None) -> None:
        """Download, load or import whatever the first answer needs. Instant from then on."""

    async def complete(self, prompt: Prompt, stream: Stream | None = None) -> Completion: ...

    async def close(self) -> None: ...
