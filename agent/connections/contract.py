"""What an MCP server, a mailbox and Composio have in common."""

import asyncio
import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

from agent.settings import Settings
from agent.settings.connections import Access
from agent.tool import Result
from agent.turn import Turn
from messages.labels import OWNERS
from messages.problems import Problem
from messages.text import shorten


class Offer(NamedTuple):
    """A tool as its connection describes it."""

    name: str
    description: str
    schema: dict[str, Any]


class Restricted:
    """Something outside that only the `people` in its settings may use."""

    name: str
    settings: Access

    def open_to(self, turn: Turn) -> bool:
        if (people := self.settings.people) is None:
            return turn.caller.role != "member"  # a hook gets here only with tools that an owner listed for it
        return "*" in people or turn.caller.person in people

    def restrict(self, turn: Turn) -> None:
        """Let only the people who may use this connection read what the turn gets from it."""
        people = self.settings.people
        if people is None or "*" not in people:
            turn.restrict(*((OWNERS,) if people is None else people))


class Connection(Restricted, ABC):
    kind: str
    state = "configured"
    unaccepted: frozenset[str] = frozenset()  # tools whose descriptions are outside content

    def check_permitted(self, tool: str) -> None:
        if not self.settings.permits(tool):
            raise Problem(f"{tool} is not in the allowed_tools of {self.name}. connection_tools lists those that are.")

    @abstractmethod
    async def offers(self, count: int) -> list[Offer]:
        """Its allowed tools. Where there are very many, it may stop at `count`."""

    @abstractmethod
    async def call(self, tool: str, arguments: dict[str, Any], turn: Turn) -> Result: ...

    @abstractmethod
    def aliases(self, tool: str) -> tuple[str, ...]:
        """The tool names under which a policy rule may cover this call."""

    @abstractmethod
    def only_reads(self, tool: str) -> bool: ...


def beside_config(path: Path, settings: Settings) -> Path:
    """Resolve a path from the config file.

    It is never relative to the workspace, since npx and python load code from their working folder.
    """
    config = settings.config_file
    return (config.parent if config and config.parent.is_dir() else settings.data_dir) / os.path.expanduser(path)


async def check_arguments(offer: Offer, arguments: dict[str, Any]) -> None:
    if fault := await asyncio.to_thread(_fault, offer.schema, arguments):
        raise Problem(f"The arguments do not fit {offer.name}: {shorten(fault, 500)}")


def _fault(schema: dict[str, Any], arguments: dict[str, Any]) -> str | None:
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing import Registry

    try:
        # With an empty registry, a reference to another document is never fetched.
        validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
        error = exceptions.best_match(validator.iter_errors(arguments))
    except Exception:  # the schema itself is broken, so let the server validate
        return None
    return f"{'.'.join(map(str, error.absolute_path))} {error.message}".strip() if error else None
