"""How a tool is declared. It says what it does; the gate decides from that who may do it."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any, Concatenate, TypeAlias, TypedDict, TypeVar, Unpack, get_type_hints

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from agent.schemas import compact_schema
from agent.settings import Settings
from agent.turn import Turn
from messages.problems import DeadEnd

RESULT_LIMIT = 24_000
INSIDE = ""
"""The `origin` of a tool whose results bring in nothing from outside."""
_FRAME = len('{"type":"function","function":{"name":"","description":"","parameters":}},')
T = TypeVar("T")
PerCall: TypeAlias = T | Callable[..., T]
"""A value, or a function of the checked arguments and the turn."""
Id = Annotated[int, Field(ge=1, lt=2**31)]
"""An argument that names a stored row."""


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Effect(Enum):
    READS = auto()
    OPENS = auto()  # reads the URL that is its target
    REPLIES = auto()  # touches only the chat that the turn answers
    SENDS = auto()  # to the address that is its target, or to another service
    WRITES = auto()
    RUNS = auto()
    REMEMBERS = auto()
    SCHEDULES = auto()
    NOTIFIES = auto()  # reaches only the caller's own phone

    @property
    def read_only(self) -> bool:
        return self in (Effect.READS, Effect.OPENS)


@dataclass(frozen=True, slots=True)
class Result:
    """For a tool that has more to say than a string. A failure is `raise Problem(...)`."""

    text: str
    untrusted: bool = False  # outside content
    failed: bool = False  # it is an error. A tool sets this in place of raising, if the text is outside content
    mistake: bool = False  # other arguments may mend it, so a small model is told to call again
    pictures: tuple[str, ...] = ()  # ids of stored pictures for the model to see
    pinned: bool = False  # stays in the conversation through compaction
    passing: bool = False  # only this turn sees it: the history keeps the call, but not this text
    loads: tuple[str, ...] = ()  # tools to list from now on
    limit: int = RESULT_LIMIT
    plain: bool = False  # reaches the model without the wrapper for outside content, whatever its label
    answer: str = ""  # the turn ends with these words, and the model is not asked again
    choices: tuple[str, ...] = ()  # offered under that answer
    footnote: str = ""  # Markdown that the person reads under the answer in a chat, whatever the model says


@dataclass(frozen=True, slots=True)
class Change:
    """What a call would write, replace or delete. The gate decides from it whether the call needs an approval."""

    names: tuple[str, ...] = ()  # a message asks for the change if it has one of these exactly
    phrases: tuple[str, ...] = ()  # or most of the words of one of these
    replaces: bool = False  # something that exists would be lost
    in_listings: bool = False  # the gateway's own lists and searches name it, so a mention there orders nothing
    returns_to: tuple[str, ...] = ()  # outside content from only these origins needs no approval
    guard: str = ""  # why, after outside content, only an approval of this very call will do
    always_asks: bool = False  # the guard holds without outside content too
    shown: bool = False  # the caller reads and approves each such call, for the reason in `guard`
    digest: str = ""  # of what the call acts on beyond its arguments; if that changes, an approval is asked anew


Run: TypeAlias = Callable[Concatenate[Any, Turn, ...], Awaitable[str | Result]]


class Parked(Exception):
    """The call cannot end yet. The turn waits in the journal, and makes the call again once it is woken."""


class NothingRead(DeadEnd):
    """The call failed before it reached the place that it reads from, so its error is no outside content."""


class Traits(TypedDict, total=False):
    members: PerCall[bool]
    supervised: PerCall[bool]
    target: PerCall[str]
    origin: PerCall[str | None]
    change: Callable[..., Awaitable[Change | None]]
    keeps_labels: bool
    acts_as: PerCall[Sequence[str]]
    aliases: PerCall[Sequence[str]]
    credits: PerCall[float]
    why_off: Callable[[Settings], str | None]
    offered: Callable[..., bool]
    note: Callable[..., str]
    listed: bool
    seldom: Sequence[str]
    simple: type[Arguments]
    example: Mapping[str, Any]
    repeatable: bool
    timeout: float


def everywhere(_: Turn) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Tool:
    """One declared tool. The `tool` decorator makes it."""

    name: str
    description: str
    arguments: type[Arguments]
    run: Run
    group: str
    status: str
    effect: PerCall[Effect]
    members: PerCall[bool] = False  # members may make the call
    supervised: PerCall[bool] = False  # needs an owner's approval, unless the policy names the tool or its group
    target: PerCall[str] = ""  # the address, URL or command that the call reaches
    origin: PerCall[str | None] = None  # where its results come from; None means outside content
    change: Callable[..., Awaitable[Change | None]] | None = None  # a function of the arguments and the turn
    keeps_labels: bool = False  # what it remembers or schedules is stored with `turn.label`
    acts_as: PerCall[Sequence[str]] = ()  # other tools whose role and policy the call must pass too
    aliases: PerCall[Sequence[str]] = ()  # other tool names whose policy also covers the call
    credits: PerCall[float] = 0  # held before the call, and charged if it succeeds
    why_off: Callable[[Settings], str | None] = lambda _: None  # why it is off, and how to switch it on
    offered: Callable[..., bool] = everywhere  # a function of the turn
    note: Callable[..., str] = lambda _: ""  # added to the description; must not change within a conversation
    listed: bool = False  # in every request, rather than chosen for a message or found by tool_search
    # Optional arguments that only tool_search names, since small models fill in all that they see.
    seldom: Sequence[str] = ()
    simple: type[Arguments] | None = None  # shown to small models instead, with its docstring; `arguments` must take it
    example: Mapping[str, Any] | None = None  # the arguments of a right call, shown after a wrong one
    repeatable: bool = False  # may run again after a crash, since `turn.call` stops it acting twice
    timeout: float = 60
    schema: dict[str, Any] | None = None  # where it does not come from `arguments`
    from_plugin: bool = False

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return self.schema or compact_schema(self.arguments)

    @cached_property
    def listed_parameters(self) -> dict[str, Any]:
        if not self.seldom:
            return self.parameters
        usual = {name: one for name, one in self.parameters["properties"].items() if name not in self.seldom}
        return self.parameters | {"properties": usual}

    @cached_property
    def size(self) -> int:
        """About how many characters it adds to a request."""
        return _FRAME + len(self.name) + len(self.description) + len(to_json(self.listed_parameters))

    def listing(self, turn: Turn, *, simply: bool = False) -> dict[str, Any]:
        description, parameters = f"{self.description} {self.note(turn)}".strip(), self.listed_parameters
        if simply and self.simple:
            description, parameters = self.simple.__doc__ or description, compact_schema(self.simple)
        function = {"name": self.name, "description": description, "parameters": parameters}
        return {"type": "function", "function": function}

    def bound(self, parts: Mapping[str, object]) -> "Tool":
        """A copy whose functions have been given the parts that they name as keyword-only parameters."""
        changes: dict[str, Any] = {}
        for name, function in vars(self).items():
            if inspect.isfunction(function) and (needed := _needed_parts(function)):
                changes[name] = partial(function, **{part: parts[part] for part in needed})
        return replace(self, **changes) if changes else self


@lru_cache(4096)
def _needed_parts(function: Callable[..., object]) -> tuple[str, ...]:
    parameters = inspect.signature(function).parameters.values()
    return tuple(one.name for one in parameters if one.kind is one.KEYWORD_ONLY and one.default is one.empty)


def tools_in(*modules: object) -> list[Tool]:
    return [one for module in modules for one in vars(module).values() if isinstance(one, Tool)]


def of_call(value: PerCall[T], arguments: Arguments, turn: Turn) -> T:
    return value(arguments, turn) if callable(value) else value


def tool(
    *, group: str, status: str, effect: PerCall[Effect] = Effect.RUNS, **traits: Unpack[Traits]
) -> Callable[[Run], Tool]:
    """Make a tool of `async def name(arguments: SomeArguments, turn: Turn)`. Its docstring is its description.

    The function, like any function among its traits, names the long-lived parts that it needs as keyword-only
    parameters, as in `(look, turn, *, search: Search)`. `agent.runtime` says which parts there are.
    """

    def declare(run: Run) -> Tool:
        arguments = get_type_hints(run)[next(iter(inspect.signature(run).parameters))]
        description = " ".join((run.__doc__ or "").split())
        return Tool(run.__name__, description, arguments, run, group, status, effect, **traits)

    return declare
