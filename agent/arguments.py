"""Parses a call's arguments, repairing mistakes that have only one reading.

Otherwise the error shows a correct call.
"""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from agent.schemas import Schema
from agent.tool import Arguments, Effect, Tool
from messages.problems import Problem

MAX_FAULTS = 4
_ENVELOPES = ("arguments", "parameters", "properties", "args", "input")
_NOTHING = ("", "null", "none", "undefined")
_PYTHON_WORD = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\b(None|True|False)\b')  # texts match too, to be skipped
_PLACEHOLDERS: dict[str, Any] = {"integer": 1, "number": 1, "boolean": True}


def read_arguments(tool: Tool, raw: str) -> Arguments:
    """Parse and validate a call's JSON arguments. Raises `Problem`."""
    if tool.effect is Effect.READS and not (tool.schema or tool.parameters["properties"]):
        raw = "{}"  # whatever was written, there is only one such call
    try:
        return tool.arguments.model_validate(_as_meant(json.loads(_PYTHON_WORD.sub(_in_json, raw)), tool))
    except ValidationError as error:
        faults = "; ".join(_fault(one["loc"], one["type"], one["msg"]) for one in error.errors()[:MAX_FAULTS])
        raise Problem(f"Bad arguments: {faults}. {how_to_call(tool)}") from None
    except (ValueError, RecursionError) as error:
        raise Problem(f"The arguments are not valid JSON: {error}. {how_to_call(tool)}") from None


def restated(tool: Tool, raw: str) -> str:
    """The JSON arguments in the form that the tool's schema asks for. What is not JSON stays as it is."""
    with suppress(ValueError, RecursionError):
        return json.dumps(_as_meant(json.loads(raw), tool), ensure_ascii=False)
    return raw


def how_to_call(tool: Tool) -> str:
    example = tool.example or _example(tool.parameters)
    call = json.dumps({"name": tool.name, "arguments": example}, ensure_ascii=False)
    others = ", ".join(name for name in tool.parameters.get("properties", ()) if name not in example)
    return f"Call it again with your own values, in this form: {call}" + f" It also takes: {others}." * bool(others)


def is_copied(tool: Tool, raw: str, last_result: str) -> bool:
    """Whether a call only repeats the example that the last result showed."""
    with suppress(ValueError, RecursionError):
        return bool(tool.example) and how_to_call(tool) in last_result and json.loads(raw) == tool.example
    return False


def _in_json(found: re.Match[str]) -> str:
    return found[1].lower().replace("none", "null") if found[1] else found[0]


def _fault(place: tuple[int | str, ...], kind: str, message: str) -> str:
    name = ".".join(map(str, place))
    if kind in ("missing", "extra_forbidden"):
        return f"{name} is missing" if kind == "missing" else f"there is no argument {name}"
    return f"{name}: {message}" if name else message.removeprefix("Value error, ")


def _example(schema: Schema) -> Any:
    kind = _kinds(schema)[0]
    if "enum" in schema:
        return schema["enum"][0]
    if kind == "object":
        return {name: _example(schema["properties"][name]) for name in schema.get("required", ())}
    return [_example(schema.get("items", {}))] if kind == "array" else _PLACEHOLDERS.get(kind, "…")


def _as_meant(given: Any, tool: Tool) -> Any:
    schema, given = tool.parameters, _decoded(given, dict) or {}
    known = schema.get("properties", {})
    if not isinstance(given, dict):
        return given
    if tool.schema:
        # An MCP tool may give null a meaning, and take names that its cleaned schema does not show, so repair less.
        return {name: _from_text(value, known.get(name, {})) for name, value in given.items()}
    if given.get("name") == tool.name and given.keys() == {"name", "arguments"}:  # the whole call
        del given["name"]
    if len(given) == 1 and (name := next(iter(given))) in _ENVELOPES and name not in known:
        given = inner if isinstance(inner := _decoded(given[name], dict), dict) else given
    return _object(given, schema)


def _object(given: dict[str, Any], schema: Schema) -> dict[str, Any]:
    known, required = schema["properties"], schema.get("required", ())
    spellings = {_bare(name): name for name in known if name not in given}
    meant = {}
    for written, value in given.items():
        name = written if written in known else spellings.pop(_bare(written), written)
        if name in required or not _is_nothing(value, known.get(name)):
            meant[name] = value
    unknown, missing = meant.keys() - known.keys(), set(required) - meant.keys()
    if len(unknown) == len(missing) == 1:
        meant[missing.pop()] = meant.pop(unknown.pop())
    return {name: _value(value, known.get(name, {})) for name, value in meant.items()}


def _is_nothing(value: Any, schema: Schema | None) -> bool:
    if value is None or (schema is None and value in ([], {})):
        return True
    # For a text argument only "null" means no value, since the other words may be meant literally.
    is_text = schema is not None and "string" in _kinds(schema) and "enum" not in schema
    return isinstance(value, str) and (value == "null" if is_text else value.strip().lower() in _NOTHING)


def _value(value: Any, schema: Schema) -> Any:
    value, kinds = _from_text(value, schema), _kinds(schema)
    if value is None or "type" not in schema:
        return value
    if kinds == ["array"]:
        return [_value(one, schema.get("items", {})) for one in (value if isinstance(value, list) else [value])]
    if isinstance(value, bool) and kinds == ["string"]:
        return json.dumps(value)
    if isinstance(value, dict) and "properties" in schema:
        return _object(value, schema)
    if isinstance(value, str) and "enum" in schema:
        return next((one for one in schema["enum"] if str(one).lower() == value.strip().lower()), value)
    return value


def _from_text(value: Any, schema: Schema) -> Any:
    """Decode a number, boolean, list or object that was sent as a string."""
    if not isinstance(value, str) or "string" in (kinds := _kinds(schema)):
        return value
    if "array" in kinds and _kinds(schema.get("items", {}))[0] in ("integer", "number") and ", " in value:
        value = f"[{value.strip('[] ')}]"
    if "boolean" in kinds and value.lower() in ("true", "false"):
        return value.lower() == "true"
    return _decoded(value, list if "array" in kinds else dict if "object" in kinds else (int, float))


def _decoded(value: Any, wanted: type | tuple[type, ...]) -> Any:
    with suppress(ValueError, TypeError):
        if isinstance(decoded := json.loads(value), wanted):
            return decoded
    return value


def _kinds(schema: Schema) -> list[str]:
    kinds = schema.get("type", "string")
    return kinds if isinstance(kinds, list) else [kinds]


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
