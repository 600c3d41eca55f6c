"""Stand-in names for the arguments that Claude refuses, such as an MCP tool's `$filter`."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agent.models.contract import Message, Prompt

_ALLOWED = re.compile(r"[A-Za-z0-9_.-]{1,64}")


class Aliases:
    """The stand-in names for some tools. It is falsy if they need none."""

    def __init__(self, tools: Sequence[dict[str, Any]]) -> None:
        functions = (tool["function"] for tool in tools)
        found = {one["name"]: _aliases(set(_property_names(one.get("parameters")))) for one in functions}
        self._by_tool = {tool: aliases for tool, aliases in found.items() if aliases}

    def __bool__(self) -> bool:
        return bool(self._by_tool)

    def applied(self, prompt: Prompt) -> Prompt:
        tools = [
            _in_schema(tool, aliases) if (aliases := self._by_tool.get(tool["function"]["name"])) else tool
            for tool in prompt.tools
        ]
        return prompt._replace(tools=tools, messages=[_in_calls(one, self._by_tool) for one in prompt.messages])

    def undone(self, message: Message) -> Message:
        real = {tool: {alias: name for name, alias in aliases.items()} for tool, aliases in self._by_tool.items()}
        return _in_calls(message, real)


def _property_names(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        if isinstance(properties := schema.get("properties"), dict):
            yield from properties
            schema = [*properties.values(), *(value for key, value in schema.items() if key != "properties")]
        else:
            schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from _property_names(part)


def _aliases(names: set[str]) -> dict[str, str]:
    aliases: dict[str, str] = {}
    for name in sorted(name for name in names if not _ALLOWED.fullmatch(name)):
        alias = stem = "_".join(_ALLOWED.findall(name))[:56] or "argument"
        number = 1
        while alias in names:
            alias = f"{stem}_{(number := number + 1)}"
        names.add(alias)
        aliases[name] = alias
    return aliases


def _in_schema(schema: Any, aliases: Mapping[str, str]) -> Any:
    if isinstance(schema, list):
        return [_in_schema(part, aliases) for part in schema]
    if not isinstance(schema, dict):
        return schema
    renamed: dict[str, Any] = {}
    for key, value in schema.items():
        if key == "properties" and isinstance(value, dict):
            renamed[key] = {aliases.get(name, name): _in_schema(part, aliases) for name, part in value.items()}
        elif key == "required" and isinstance(value, list):
            renamed[key] = [aliases.get(str(name), name) for name in value]
        else:
            renamed[key] = _in_schema(value, aliases)
    return renamed


def _in_calls(message: Message, by_tool: Mapping[str, Mapping[str, str]]) -> Message:
    calls = message.get("tool_calls")
    return message | {"tool_calls": [_in_call(call, by_tool) for call in calls]} if calls else message


def _in_call(call: dict[str, Any], by_tool: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    if not (names := by_tool.get(call["function"]["name"])):
        return call
    try:
        arguments = json.loads(
            call["function"]["arguments"],
            object_pairs_hook=lambda pairs: {names.get(key, key): value for key, value in pairs},
        )
    except (ValueError, RecursionError):  # the loop tells the model that the call is malformed
        return call
    return call | {"function": call["function"] | {"arguments": json.dumps(arguments, ensure_ascii=False)}}
