"""The one value that a feature hands to the gateway.

A feature is a folder under `features/` whose `feature.py` holds a `FEATURE`, and one line in `gateway.catalog`:

    FEATURE = Feature(tools=tools_in(tools), commands={"oncall": Command("Who is on call", show_rota)})

As with all else, its tables are in `storage/` and its config keys in `config/`, so both outlive its removal.
"""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from agent.tool import Tool
from channels.contract import Channel
from gateway.chat.answer import ExtendMessage
from gateway.chat.commands import Command
from gateway.config.settings import Config
from gateway.core.parts import Core
from gateway.inbound.extensions import PressHandler, Shorthand
from gateway.turns.context import TurnHandler


@dataclass(frozen=True, kw_only=True, eq=False)
class FeatureParts:
    """Objects that live as long as the gateway, reloads included."""

    # keyed by the name of the tool parameter that receives each
    for_tools: Mapping[str, object] = field(default_factory=dict)
    for_routes: Mapping[str, object] = field(default_factory=dict)  # found in `request.app[FEATURE_PARTS]`
    channels: Mapping[str, Channel] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Feature:
    """All that one feature adds to the gateway. Every field is optional."""

    tools: Sequence[Tool] = ()
    handlers: Mapping[str, TurnHandler] = field(default_factory=dict)  # by the kind of inbox entry
    commands: Mapping[str, Command] = field(default_factory=dict)  # in a chat, without their slash
    shorthands: Sequence[Shorthand] = ()  # read a few typed words as one of those commands
    buttons: Mapping[str, PressHandler] = field(default_factory=dict)  # by what precedes the colon in a button's value
    routes: Sequence[str] = ()  # modules with `routes`, which are imported when the first request comes
    background: Sequence[Callable[[Core], Coroutine[Any, Any, None]]] = ()  # each runs until the gateway ends
    extend_message: Sequence[ExtendMessage] = ()  # each may add to a person's message before the model reads it
    check_config: Callable[[Config, Mapping[str, Tool]], None] = lambda config, tools: None  # raises `Problem`
    cli: Mapping[str, str] = field(default_factory=dict)  # for each subcommand, a module with `add_commands`
    make_parts: Callable[[Core], FeatureParts] = lambda core: FeatureParts()
