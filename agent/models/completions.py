"""A thin client for any Chat Completions server, which learns from refusals how that server wants to be asked."""

import logging
import re
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from agent.models.answer import Answer
from agent.models.client import OnProgress
from agent.models.contract import Completion, Message, Prompt, Status
from agent.models.failures import RequestFailure, garbled
from agent.models.responses import ResponsesAnswer, responses_body
from agent.models.settings import KINDS, ModelSettings
from agent.models.streaming import post
from agent.models.tokens import estimate_usage
from agent.models.transcript import NATIVE, sendable_call, without_calls

log = logging.getLogger(__name__)

_CHAT_ROUTE, _RESPONSES_ROUTE = "/chat/completions", "/responses"
_REASONING_WITH_TOOLS = "reasoning together with tools"
_MISSING_REASONING = "messages that lack reasoning_content"
# The optional parts of a request, mostly field names, and the errors by which servers refuse each.
_REFUSED = {
    _CHAT_ROUTE: "v1/responses|responses API",
    _REASONING_WITH_TOOLS: "set reasoning_effort to .none",
    _MISSING_REASONING: "reasoning_content.{0,40}(must be passed back|is missing)|missing .reasoning_content",
    "stream_options": "stream_options|include_usage",
    "max_tokens": "max_completion_tokens",
    "temperature": "temperature",
    "tools": r"not support (tool|function)|support tool use|tool.call.parser|--jinja"
    r"|\b(tools?|tool use|(tool|function) calling)\W{0,3} (is |are )?(not (supported|enabled)|unsupported)"
    r"|(unsupported|unknown|unrecognized) (request )?(param\w*|argument|field)( supplied)?\W+tools\b",
    "tool_choice": "tool_choice",
    "stream": r"\bstream(ing)?\b.{0,40}(not |un)support|not support.{0,10}stream|verified to stream",
    "reasoning_content": "reasoning_content",
    "reasoning_details": "reasoning_details|signature. in .thinking",
    "reasoning": r"\breasoning\b",
    "extra_content": "extra_content",
    NATIVE: "encrypted.content|of type .reasoning",
}


class ChatCompletions:
    def __init__(self, settings: ModelSettings, http: aiohttp.ClientSession, *, llama_cpp: bool = False) -> None:
        self.name, self.uses_tools = settings.name, True
        self._settings, self._http = settings, http
        self._url, self._query = settings.url, f"?{settings.query}" if settings.query else ""
        host = urlsplit(self._url).hostname or ""
        self._headers, self._extra = {"Content-Type": "application/json"}, {}
        if llama_cpp:
            self._headers["Connection"] = "close"  # it closes the connection after a stream without announcing that
            self._extra = {"return_progress": True}
        if key := settings.key:
            self._headers["Authorization"] = f"Bearer {key}"
            if host.endswith(".azure.com"):  # Azure's deployment URLs accept a key only in this header
                self._headers["api-key"] = key
        self._marks_cache = settings.is_claude and (settings.kind == "openrouter" or host == "openrouter.ai")
        known = {"max_tokens": self._url == KINDS["openai"].base_url, _MISSING_REASONING: host == "api.deepseek.com"}
        self._refused = frozenset(part for part, refused in known.items() if refused)

    async def prepare(self, status: Status | None = None) -> None:
        """There is nothing to load."""

    async def close(self) -> None:
        """The HTTP session belongs to the caller."""

    async def request(self, prompt: Prompt, on_progress: OnProgress) -> Completion:
        refused = self._refused
        while True:
            body = self._body(prompt, refused)
            try:
                completion = await self._post(_route(refused), body, prompt, on_progress)
            except RequestFailure as failure:
                if not (part := _refused_part(failure, body, refused)):
                    raise
                refused |= {part}
                continue
            # Remember a refusal only after a success, which proves that it was understood.
            if learned := refused - self._refused:
                log.warning("%s does not take %s, so it is asked another way", self.name, ", ".join(sorted(learned)))
                self._refused |= learned
                self.uses_tools = "tools" not in self._refused
            return completion

    def _body(self, prompt: Prompt, refused: frozenset[str]) -> dict[str, Any]:
        messages = without_calls(prompt.messages) if "tools" in refused else prompt.messages
        dropped = refused if _route(refused) == _RESPONSES_ROUTE else refused | {NATIVE}
        messages = [_sendable(one, dropped) if one["role"] == "assistant" else one for one in messages]
        body: dict[str, Any] = {"model": self.name, "messages": _cached(messages) if self._marks_cache else messages}
        if "stream" not in refused:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        if prompt.tools and "tools" not in refused and (prompt.may_call or "tool_choice" not in refused):
            body["tools"] = prompt.tools
            if _REASONING_WITH_TOOLS in refused:
                body["reasoning_effort"] = "none"
            if not prompt.may_call:
                body["tool_choice"] = "none"
        if limit := self._settings.answer_limit(prompt.max_tokens):
            body["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = limit
        if (temperature := self._settings.temperature_for(prompt.temperature)) is not None:
            body["temperature"] = temperature
        return {key: value for key, value in body.items() if key not in refused} | self._extra

    async def _post(self, route: str, body: dict[str, Any], prompt: Prompt, on_progress: OnProgress) -> Completion:
        answer, body = (Answer(), body) if route == _CHAT_ROUTE else (ResponsesAnswer(), responses_body(body))
        try:
            await post(self._http, self._url + route + self._query, self._headers, body, answer, on_progress)
            message = answer.message(prompt)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            raise garbled(f"the answer is not one of {route}: {type(error).__name__}: {error}") from error
        usage = answer.usage or estimate_usage(prompt, message)
        cut_short = answer.finish in ("length", "content_filter")
        return Completion(message, usage, self.name, self._settings.kind, cut_short=cut_short)


def _route(refused: frozenset[str]) -> str:
    """The route to use.

    A proxy may relay OpenAI's advice to use /responses without serving it, so that can be refused too.
    """
    return _RESPONSES_ROUTE if _CHAT_ROUTE in refused and _RESPONSES_ROUTE not in refused else _CHAT_ROUTE


def _sendable(message: Message, dropped: frozenset[str]) -> Message:
    if _MISSING_REASONING in dropped and not message.get("reasoning_content"):  # as when another model wrote it
        message = message | {"reasoning_content": message.get("reasoning") or " "}
    if "tool_calls" not in message and dropped.isdisjoint(message):
        return message
    message = {key: value for key, value in message.items() if key not in dropped}
    if calls := message.get("tool_calls"):
        message["tool_calls"] = [
            {key: value for key, value in sendable_call(call).items() if key not in dropped} for call in calls
        ]
    return message


def _cached(messages: list[Message]) -> list[Message]:
    """Add Claude's cache marks: after the system prompt, which chats share, and at the end of the request."""
    marked = list(messages)
    for place in {0, len(messages) - 1}:
        if content := messages[place].get("content"):
            *parts, last = content if isinstance(content, list) else [{"type": "text", "text": content}]
            marked[place] = messages[place] | {"content": [*parts, last | {"cache_control": {"type": "ephemeral"}}]}
    return marked


def _refused_part(failure: RequestFailure, body: dict[str, Any], refused: frozenset[str]) -> str | None:
    """The optional part of this request that the server's error is about."""
    if _route(refused) == _RESPONSES_ROUTE and failure.status in (404, 405, 501) and "model" not in failure.said:
        return _RESPONSES_ROUTE
    if failure.status not in (400, 404, 422, 500, 501):
        return None
    sent = {_CHAT_ROUTE, *body} | ({_REASONING_WITH_TOOLS} if "tools" in body else set())
    for message in body["messages"]:
        sent.update(message, *message.get("tool_calls") or ())
        if message["role"] == "assistant" and not (message.get("reasoning_content") or "reasoning_content" in refused):
            sent.add(_MISSING_REASONING)
    sent -= refused
    return next((part for part, said in _REFUSED.items() if part in sent and re.search(said, failure.said, re.I)), None)
