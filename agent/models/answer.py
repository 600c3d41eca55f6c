"""An assistant message, put together from Chat Completions chunks."""

import contextlib
import json
import secrets
from dataclasses import dataclass, field
from typing import Any

from agent.models.contract import Message, Prompt, Usage
from agent.models.failures import garbled, refusal
from agent.models.text_calls import TextCall
from agent.models.transcript import text_of
from messages.text import storable

MAX_CALLS = 128


@dataclass(slots=True, eq=False)
class _Call:
    """A tool call whose pieces are still arriving."""

    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)


class Answer:
    def __init__(self) -> None:
        self.text: list[str] = []
        self.finish: str | None = None
        self.usage: Usage | None = None
        self.steps = 0  # chunks that carried something, unlike pings and empty deltas
        self.thinking = False  # the server has said that the model is thinking, perhaps in silence
        self.status = ""  # progress to show while a slow machine reads the prompt
        self.complete = False  # the last event has arrived, in a protocol that has no [DONE]
        self._reasoning: dict[str, list[str]] = {}  # by the name of the field, which differs among servers
        self._details: list[dict[str, Any]] = []
        self._extra: dict[str, Any] = {}
        self._calls: list[_Call] = []
        self._latest: dict[int | None, _Call] = {}

    def take(self, chunk: dict[str, Any]) -> None:
        """Add a chunk of a stream, or a whole unstreamed answer."""
        choice = (chunk.get("choices") or [{}])[0]
        if error := chunk.get("error") or choice.get("error"):
            raise refusal(_status_of(error), json.dumps(error, ensure_ascii=False))
        if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
            self.usage = _usage(usage)
        if progress := chunk.get("prompt_progress"):
            self.steps, self.status = self.steps + 1, _reading(progress)
        self.finish = choice.get("finish_reason") or self.finish
        if delta := choice.get("delta") or choice.get("message"):
            self.steps += any(value for key, value in delta.items() if key != "role")
            self._take_delta(delta, whole=not choice.get("delta"))

    def _take_delta(self, delta: dict[str, Any], whole: bool) -> None:
        if text := delta.get("content") or delta.get("refusal"):
            self.text.append(text_of(text))
        for name in ("reasoning_content", "reasoning"):
            if isinstance(reasoning := delta.get(name), str):
                self._reasoning.setdefault(name, []).append(reasoning)
        if extra := delta.get("extra_content"):
            self._extra["extra_content"] = extra
        for detail in delta.get("reasoning_details") or ():
            self._take_detail(detail, whole)
        for place, part in enumerate(delta.get("tool_calls") or ()):
            self._take_call(part | {"index": place} if whole else part)
        if function := delta.get("function_call"):
            self._take_call({"function": function})

    def _take_detail(self, detail: dict[str, Any], whole: bool) -> None:
        """Add a reasoning detail, joining the pieces in which OpenRouter streams one signed block."""
        last = self._details[-1] if self._details and not whole else {}
        key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if key and not last.get("signature") and all(last.get(same) == detail.get(same) for same in ("type", "index")):
            text = (last.get(key) or "") + (detail.get(key) or "")
            last |= {name: value for name, value in detail.items() if value} | {key: text}
        else:
            self._details.append(detail)

    def _take_call(self, part: dict[str, Any]) -> None:
        index, given, function = part.get("index"), part.get("id") or "", part.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments")
        call = self._continued(index, given, name)
        if call is None:
            if len(self._calls) == MAX_CALLS:
                raise garbled(f"more than {MAX_CALLS} tool calls in one answer", retry=False)
            self._calls.append(call := _Call(given))
        self._latest[index] = self._latest[None] = call
        call.id, call.name = call.id or given, call.name or name
        if arguments:
            if len(call.arguments) == 1 and call.arguments[0].strip() == "{}" and str(arguments).strip():
                call.arguments.clear()  # some servers open a call with empty arguments, and then stream the real ones
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        call.extra |= {key: part[key] for key in part.keys() - {"index", "id", "type", "function"} if part[key]}

    def _continued(self, index: int | None, given: str, name: str) -> _Call | None:
        """The call that a piece belongs to. Some servers number every call 0, and some give no number or no id."""
        call = self._latest.get(index)
        if call is None:
            return None
        if given and call.id and given != call.id:
            earlier = next((one for one in self._calls if one.id == given), None)
            return earlier or (None if name else call)
        if name and call.name and not given:
            so_far = "".join(call.arguments)
            return None if name != call.name or (_is_json(so_far) and so_far != "{}") else call
        return call

    def message(self, prompt: Prompt) -> Message:
        message: Message = {"role": "assistant", "content": "".join(self.text)} | self._extra
        message |= {name: "".join(pieces) for name, pieces in self._reasoning.items()}
        if self._details:
            message.pop("reasoning", None)  # it repeats the details, without their signature
            message["reasoning_details"] = self._details
        calls = [tool_call(call.id, call.name, "".join(call.arguments)) | call.extra for call in self._calls]
        return finished(message, calls, prompt)


def tool_call(call_id: str, name: str, arguments: str) -> dict[str, Any]:
    if "\\u" in arguments:  # an escape may hide a lone surrogate
        with contextlib.suppress(ValueError, RecursionError):
            if (clean := all_storable(parsed := json.loads(arguments))) != parsed:
                arguments = json.dumps(clean, ensure_ascii=False)
    function = {"name": name, "arguments": arguments if arguments.strip() else "{}"}
    return {"id": str(call_id), "type": "function", "function": function}


def finished(message: Message, calls: list[dict[str, Any]], prompt: Prompt) -> Message:
    """The message as it is stored, with an id for each call that no other in the conversation has."""
    if calls:
        taken = {"", *(one.get("tool_call_id") for one in prompt.messages)}
        for call in calls:
            if call["id"] in taken:
                call["id"] = secrets.token_hex(5)[:9]  # Mistral accepts only ids of 9 characters
            taken.add(call["id"])
        message = message | {"content": message["content"] or None, "tool_calls": calls}
    return {key: all_storable(value) for key, value in message.items()}


def without_markup(message: Message, text: str, written: list[TextCall], prompt: Prompt) -> Message:
    """The message with `text` as its content. Calls `written` in the text are used unless the server parsed its own."""
    if len(written) > MAX_CALLS:
        raise garbled(f"more than {MAX_CALLS} tool calls in one answer", retry=False)
    calls = message.get("tool_calls") or []
    if not calls and prompt.tools and prompt.may_call:
        calls = [tool_call("", *call) for call in dict.fromkeys(written)]
    return finished(message | {"content": text}, calls, prompt)


def all_storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): all_storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [all_storable(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _reading(progress: dict[str, float]) -> str:
    """A status line from llama.cpp's prompt progress. It is empty for the first two seconds."""
    if progress["time_ms"] < 2000:
        return ""
    if progress["processed"] >= progress["total"]:
        return "Thinking…"
    return f"Reading… {(progress['processed'] - progress['cache']) / (progress['total'] - progress['cache']):.0%}"


def _usage(usage: dict[str, Any]) -> Usage:
    read = int(usage["prompt_tokens"])
    # Gemini counts thinking in the total alone.
    written = max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - read)
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    return Usage(read, written, int(cached or 0), int(details.get("cache_write_tokens") or 0))


def _status_of(error: Any) -> int:
    """The status that an error inside a 200 answer would have had."""
    if not isinstance(error, dict):
        return 500
    if (code := str(error.get("code"))).isdecimal() and 400 <= int(code) < 600:
        return int(code)
    return 400 if error.get("type") == "invalid_request_error" else 500
