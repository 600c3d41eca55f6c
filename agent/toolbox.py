"""The tools of a config, and of one turn: which are permitted, and which of those the model is shown."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from agent.gate import refusal, ruled_out, tool_limit
from agent.models.contract import ToolList
from agent.tool import Tool, everywhere
from agent.turn import Role, Turn

K = TypeVar("K")
V = TypeVar("V")
MAX_LISTED = 128  # providers refuse more
TOOL_SHARE = 1.6  # characters of tools per token of the window, which is two fifths of it
SEARCH = "tool_search"
MAX_KEPT = 32  # selections of a config, and listings of a selection


class Discovery(Protocol):
    """A source of tools that are known only while the gateway runs, such as those of MCP servers."""

    async def ready(self) -> None:
        """Wait, for a bounded time, until the sources that are still starting have listed their tools."""

    def tools(self, turn: Turn) -> list[Tool]:
        """The tools that this turn may use. Does no I/O."""


class Selection:
    """The tools that a turn is permitted. Turns that are permitted the same share one, so it never changes."""

    def __init__(self, permitted: list[Tool], on_demand: bool) -> None:
        self.permitted = permitted
        if on_demand:
            unlisted = [one for one in permitted if not one.listed]
        else:
            unlisted = [one for one in permitted if one.name != SEARCH][MAX_LISTED - 1 :]
        self.unlisted = {one.name: one for one in unlisted}  # listed only once they have been loaded
        self.unlisted_names = frozenset(self.unlisted)
        self.from_plugins = tuple(one.name for one in permitted if one.from_plugin)
        always_listed = [one for one in permitted if one.name not in self.unlisted and (unlisted or one.name != SEARCH)]
        self.always_listed_size = sum(one.size for one in always_listed)
        self._always_listed = always_listed
        self._listed: dict[tuple[tuple[str, ...], int], list[Tool]] = {}
        self._listings: dict[tuple[object, ...], ToolList] = {}

    def listing(self, turn: Turn, loaded: Sequence[str], window: int, *, simply: bool) -> ToolList:
        """The tools of a request to a model whose `window` has that many tokens."""
        if (wanted := (tuple(loaded), window)) not in self._listed:
            _keep(self._listed, wanted, _listed(self._always_listed, self.unlisted, loaded, window))
        tools = self._listed[wanted]
        if (key := (wanted, simply, *[one.note(turn) for one in tools])) not in self._listings:
            _keep(self._listings, key, ToolList(one.listing(turn, simply=simply) for one in tools))
        return self._listings[key]


def _listed(first: list[Tool], unlisted: Mapping[str, Tool], loaded: Sequence[str], window: int) -> list[Tool]:
    """Loaded tools come last and in the order of loading, which keeps the most of a cached prompt.

    Where they would crowd the window, those that were wanted longest ago are left out.
    """
    room, kept = window * TOOL_SHARE - sum(one.size for one in first), set[str]()
    for name in dict.fromkeys(reversed(loaded)):
        tool = unlisted.get(name)
        if tool and (tool.size <= room or not kept) and len(kept) < MAX_LISTED // 2:
            kept.add(name)
            room -= tool.size
    found = [unlisted[name] for name in dict.fromkeys(loaded) if name in kept]
    if (spare := len(first) + len(found) - MAX_LISTED) > 0:
        first = sorted(first, key=lambda one: not one.listed)[:-spare]
    return first + found


class Toolset(dict[str, Tool]):
    """The declared tools by name, bound to one config's parts. A tool gets this set itself as the part `tools`."""

    def __init__(self, declared: Mapping[str, Tool], parts: Mapping[str, object], discovery: Discovery) -> None:
        parts = {**parts, "tools": self}
        super().__init__({name: tool.bound(parts) for name, tool in declared.items()})
        self.discovery = discovery
        self._conditional: dict[tuple[Role, tuple[str, ...] | None], list[Tool]] = {}
        self._selections: dict[tuple[object, ...], Selection] = {}

    def select(self, turn: Turn, discovered: Sequence[Tool]) -> Selection:
        """The tools that this turn is permitted.

        A kept selection is keyed by all that `refusal` depends on: the role, the shortlist, and what each tool's
        `offered` says of this turn. `_conditional` has the tools whose `offered` must be asked.
        """
        if (kind := (turn.caller.role, limit := tool_limit(turn))) not in self._conditional:
            allowed = (one for one in self.values() if not ruled_out(one, turn))
            _keep(self._conditional, kind, [one for one in allowed if one.offered is not everywhere])
        on_demand = turn.settings.agent.tools == "on_demand" and limit is None
        if (key := (kind, *[one.offered(turn) for one in self._conditional[kind]])) not in self._selections:
            _keep(self._selections, key, Selection([one for one in self.values() if not refusal(one, turn)], on_demand))
        if more := [one for one in discovered if not refusal(one, turn)]:  # these come and go, so nothing is kept
            return Selection(self._selections[key].permitted + more, on_demand)
        return self._selections[key]


def _keep(cache: dict[K, V], key: K, value: V) -> None:
    if len(cache) >= MAX_KEPT:
        del cache[next(iter(cache))]
    cache[key] = value


class Toolbox:
    def __init__(self, turn: Turn, tools: Toolset) -> None:
        self.turn, self._tools = turn, tools
        self.discovered = {one.name: one for one in tools.discovery.tools(turn)}
        self.selection = tools.select(turn, list(self.discovered.values()))
        self.permitted, self.unlisted = self.selection.permitted, self.selection.unlisted

    def find(self, name: str) -> Tool | None:
        return self._tools.get(name) or self.discovered.get(name)

    def meant(self, name: str) -> Tool | None:
        """Find a tool, also by an unambiguous misspelling such as `functions.schedule`, `Schedule` or `web_search`."""
        if tool := self.find(name):
            return tool
        alike = [one for one in (*self._tools.values(), *self.discovered.values()) if _bare(one.name) == _bare(name)]
        return alike[0] if len(alike) == 1 else None

    def listing(self, loaded: Sequence[str], window: int, *, simply: bool) -> ToolList:
        return self.selection.listing(self.turn, loaded, window, simply=simply)


def _bare(name: str) -> str:
    return re.sub(r"^functions?\.|^tools?\.|[\W_]|tool$", "", name.lower())
