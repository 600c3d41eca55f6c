"""Anthropic, Gemini and the other kinds with a protocol of their own, through pydantic-ai's models."""

from typing import cast

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta, ThinkingPart
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings as Options
from pydantic_ai.tools import ToolDefinition

from agent.models.answer import all_storable
from agent.models.client import OnProgress
from agent.models.contract import Completion, ModelError, Prompt, Usage
from agent.models.failures import garbled, refusal, too_long, unreachable
from agent.models.native_messages import from_native, to_native
from agent.models.settings import KINDS, ModelSettings
from agent.models.tokens import estimate_usage
from agent.models.transcript import without_calls
from messages.problems import Problem
from messages.secrets import redact

MAX_CHARACTERS = 8 << 20


class NativeModel:
    def __init__(self, settings: ModelSettings) -> None:
        """This imports the vendor's SDK, so it blocks."""
        self._settings = settings
        # Redirects stay off, so that a key reaches only the URL that it was configured for.
        self._http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(settings.time_limit, connect=10), event_hooks={"request": [self._add_query]}
        )
        try:
            self._model = _vendors_model(settings, self._http)
        except ImportError as error:
            sdk = f"pydantic-ai-slim[{settings.kind}]"
            fix = f"In Dovecote's folder, run: uv tool install '.[all]' --with '{sdk}'"
            raise Problem(f"Provider kind {settings.kind!r} needs its vendor's SDK. {fix}") from error
        except exceptions.UserError as error:
            raise Problem(f"Provider kind {settings.kind!r} is not set up: {redact(str(error))}") from error

    async def _add_query(self, request: httpx2.Request) -> None:
        if self._settings.query:
            request.url = request.url.copy_merge_params(self._settings.query)

    async def request(self, prompt: Prompt, on_progress: OnProgress) -> Completion:
        try:
            response = await self._stream(prompt, on_progress)
        except ModelError:
            raise
        except Exception as error:  # each SDK lets errors of its own through
            raise _meaning(error) from error
        if response.finish_reason == "error" or not (
            response.finish_reason or "finish_reason" in (response.provider_details or {})
        ):
            raise garbled("the stream ended before the answer did")
        message, used = from_native(response, self._settings.kind, prompt), response.usage
        usage = Usage(used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens)
        if not usage.input_tokens:
            usage = estimate_usage(prompt, message)
        cut_short = response.finish_reason in ("length", "content_filter")
        return Completion(message, usage, self._settings.name, self._settings.kind, cut_short)

    async def _stream(self, prompt: Prompt, on_progress: OnProgress) -> ModelResponse:
        # These providers refuse calls in a history unless tools are listed.
        messages = all_storable(prompt.messages if prompt.tools else without_calls(prompt.messages))
        tools = [
            ToolDefinition(
                name=tool["name"],
                description=tool.get("description"),
                parameters_json_schema=tool.get("parameters") or {"type": "object", "properties": {}},
                strict=False,
            )
            for tool in (listed["function"] for listed in prompt.tools)
        ]
        size, thinking = 0, False
        async with model_request_stream(
            self._model,
            to_native(messages, self._settings.kind),
            model_settings=self._options(prompt),
            model_request_parameters=ModelRequestParameters(function_tools=tools),
        ) as stream:
            async for event in stream:
                text = ""
                if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                    text = event.part.content
                elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                    text = event.delta.content_delta
                if (size := size + max(1, len(text))) > MAX_CHARACTERS:
                    raise garbled("the answer is too large", retry=False)
                if isinstance(event, PartStartEvent):
                    thinking = isinstance(event.part, ThinkingPart)
                on_progress(text, thinking=thinking)
            return stream.get()

    def _options(self, prompt: Prompt) -> Options:
        options = Options(cache=True)
        if limit := self._settings.answer_limit(prompt.max_tokens):
            options["max_tokens"] = limit
        if (temperature := self._settings.temperature_for(prompt.temperature)) is not None:
            options["temperature"] = temperature
        if prompt.tools and not prompt.may_call:
            options["tool_choice"] = "none"
        if self._settings.kind == "anthropic" and self._model.profile.get("anthropic_binds_thinking_blocks"):
            # A summary or a newly loaded tool changes the text before a thinking block. Claude then refuses the request
            # unless it is told to drop the block.
            thinking = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
            return cast(Options, {**options, "anthropic_thinking": thinking})
        return options

    async def close(self) -> None:
        await self._http.aclose()


def _vendors_model(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    kind = KINDS[settings.kind]
    if not kind.base_url:
        return infer_model(f"{settings.kind}:{settings.name}")
    if not settings.key and settings.url == kind.base_url:
        raise Problem(f"Set provider.api_key, or the variable {kind.variables}_API_KEY.")
    key = settings.key or "none"  # with no key, the SDK would send the environment's key to any URL
    if settings.kind == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        client = AsyncAnthropic(api_key=key, base_url=settings.url, http_client=http, max_retries=0)
        _ = client.beta.messages  # imported on first access, which must not happen on the event loop
        return AnthropicModel(settings.name, provider=AnthropicProvider(anthropic_client=client))
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    return GoogleModel(settings.name, provider=GoogleProvider(api_key=key, base_url=settings.url, http_client=http))


def _meaning(error: Exception) -> ModelError:
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return too_long(redact(str(error)))
    if isinstance(error, exceptions.ModelHTTPError):
        asked = {"retry-after": str(error.retry_after)} if error.retry_after else {}
        return refusal(error.status_code, str(error.body), asked | (error.headers or {}))
    if isinstance(error, exceptions.ModelConnectionError | httpx2.TransportError):
        return unreachable(error)
    if isinstance(error, exceptions.UserError | exceptions.ContentFilterError | exceptions.ModelRequestRejectedError):
        return refusal(400, str(error))
    return garbled(redact(f"{type(error).__name__}: {error}"))
