"""The configured model and its fallbacks as one `Model`: retries, time limits, and what to do about pictures."""

import asyncio
import logging
import math
import random
import re
import time

import aiohttp

from agent.models.aliases import Aliases
from agent.models.answer import without_markup
from agent.models.client import Client
from agent.models.completions import ChatCompletions
from agent.models.contract import Completion, Model, ModelError, Overflow, Prompt, Status, Stream
from agent.models.failures import RequestFailure, too_long
from agent.models.markup import MarkupFilter
from agent.models.on_demand import OnDemand
from agent.models.picture_text import PictureTexts
from agent.models.settings import CHAT_COMPLETIONS, ModelSettings, ProviderSettings
from agent.models.transcript import has_pictures
from messages.problems import Problem
from messages.text import storable

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 0.25  # each further wait is three times as long
MAX_RETRY_SECONDS = 60
MAX_SECONDS_BEFORE_FALLBACK = 2
MIN_ANSWER_TOKENS = 100
COOLDOWN_SECONDS = 60  # how long a model that hung is tried last
_OVER_ITS_OWN_LIMIT = r"(?i)max_?\w*tokens.{0,80}(too large|maximum|range|less than)"
_TEXT_ONLY = (
    r"(?i)only supported by certain|(not|n't|that) support (\w+ )?(image|vision|multi.?modal)(?! (format|type))"
    r"|(image inputs?|images|image_url|vision)\W{0,3} (is |are )?not (supported|enabled)|not (a )?multi.?modal"
    r"|unknown variant .image_url|content\W{0,3} must be a string|required for image input|text.only"
)
# Models whose template opens the thinking tag for them. Others like them are recognised by their first answer.
_THINKS_FIRST = r"(?i)deepseek-r1|qwq|thinking"


def open_model(settings: ProviderSettings, http: aiohttp.ClientSession) -> Model:
    """Make a model. Nothing is loaded or contacted until it is used. The caller still owns `http`."""
    return Chain([ModelEndpoint(one, _client(one, http)) for one in (settings, *settings.fallbacks)])


def _client(settings: ModelSettings, http: aiohttp.ClientSession) -> Client:
    if settings.kind in CHAT_COMPLETIONS:
        return ChatCompletions(settings, http)
    if settings.kind == "local":
        from agent.models.local.client import LocalModel

        return LocalModel(settings, http)
    return OnDemand(settings)


class StreamRelay:
    """Passes storable text on to the stream, and restarts the stream when an attempt fails."""

    def __init__(self, stream: Stream | None) -> None:
        self._stream, self._started, self._held = stream, False, ""

    def add(self, text: str) -> None:
        if self._stream is None or not text:
            return
        text, self._held = self._held + text, ""
        if "\ud800" <= text[-1] <= "\udbff":  # the rest of a surrogate pair may be in the next piece
            text, self._held = text[:-1], text[-1]
        if text:
            self._started = True
            self._stream.add(storable(text))

    def status(self, text: str) -> None:
        if self._stream is not None:
            self._stream.status(text)

    def restart(self) -> None:
        if self._stream is not None and self._started:
            self._stream.restart()
        self._started, self._held = False, ""


class ModelEndpoint:
    """One model of the chain, and what has been learned about it."""

    def __init__(self, settings: ModelSettings, client: Client) -> None:
        self.settings, self.client = settings, client
        self.cooldown_until = 0.0
        self._sees = settings.vision and settings.kind != "local"
        self._picture_texts = PictureTexts()
        self._too_many_tokens = math.inf
        self._thinks_first = bool(re.search(_THINKS_FIRST, settings.name))

    async def prepare(self, status: Status | None = None) -> None:
        try:
            await self.client.prepare(status)
        except Problem as problem:
            notice = "The model could not be loaded. The operator should check [provider]; the log names the fix."
            raise ModelError(str(problem), notice) from problem

    async def complete(self, prompt: Prompt, relay: StreamRelay, max_wait: float) -> Completion:
        await self.prepare(relay.status)
        if not (self.settings.is_claude and (aliases := Aliases(prompt.tools))):
            return await self._with_retries(prompt, relay, max_wait)
        completion = await self._with_retries(aliases.applied(prompt), relay, max_wait)
        return completion._replace(message=aliases.undone(completion.message))

    async def _with_retries(self, prompt: Prompt, relay: StreamRelay, max_wait: float) -> Completion:
        loop = asyncio.get_running_loop()
        deadline, retries = loop.time() + self.settings.time_limit, 0
        while True:
            try:
                return await self._with_token_limit(prompt, relay, deadline)
            except RequestFailure as failure:
                backoff = min(FIRST_RETRY_SECONDS * 3**retries, MAX_RETRY_SECONDS) * random.uniform(0.8, 1)
                wait = max(backoff, failure.wait)
                too_late = wait > min(max_wait, deadline - loop.time())
                if not failure.retry or retries == self.settings.retries or too_late:
                    raise
                log.info("%s failed, and is asked again in %.1f s: %s", self.client.name, wait, failure)
            retries += 1
            await asyncio.sleep(wait)

    async def _with_token_limit(self, prompt: Prompt, relay: StreamRelay, deadline: float) -> Completion:
        """Make a request, and retry with another `max_tokens` if the provider objects to that limit."""
        if prompt.max_tokens and prompt.max_tokens >= self._too_many_tokens:
            prompt = prompt._replace(max_tokens=None)
        try:
            return await self._with_or_without_pictures(prompt, relay, deadline)
        except Overflow:
            if not prompt.max_tokens:
                raise
            limit = None  # servers count max_tokens against the context window
        except RequestFailure as failure:
            if (limit := _affordable(failure)) is None:
                if not (prompt.max_tokens and re.search(_OVER_ITS_OWN_LIMIT, failure.said)):
                    raise
                self._too_many_tokens = prompt.max_tokens  # a budget may allow more than the model can write
        return await self._with_or_without_pictures(prompt._replace(max_tokens=limit), relay, deadline)

    async def _with_or_without_pictures(self, prompt: Prompt, relay: StreamRelay, deadline: float) -> Completion:
        async def blind() -> Prompt:
            return prompt._replace(messages=await self._picture_texts.instead_of_pictures(prompt.messages))

        try:
            return await self._request(prompt if self._sees else await blind(), relay, deadline)
        except RequestFailure as failure:
            text_only = bool(re.search(_TEXT_ONLY, failure.said))
            refused = failure.status == 413 or "image" in failure.said.lower()
            suspect = text_only or refused or failure.status in (400, 415, 422)
            if not (self._sees and suspect and has_pictures(prompt.messages)):
                if failure.status == 413:
                    raise too_long(str(failure)) from failure
                raise
            if failure.retry and not text_only and failure.status != 500:  # a busy server, not a bad picture
                raise
            log.warning("%s is asked again without pictures: %s", self.client.name, failure)
        completion = await self._with_or_without_pictures(await blind(), relay, deadline)
        self._sees = self._sees and not text_only
        return completion._replace(refused_pictures=refused and not text_only)

    async def _request(self, prompt: Prompt, relay: StreamRelay, deadline: float) -> Completion:
        loop = asyncio.get_running_loop()
        markup = MarkupFilter(prompt.tool_names, relay, thinks_first=self._thinks_first, read=prompt.messages)
        writing = False

        def allowance(thinking: bool = False) -> float:
            idle = math.inf if thinking else self.settings.idle_limit(writing=writing)
            return min(idle, deadline - loop.time())

        def on_progress(text: str, *, thinking: bool = False, status: str = "") -> None:
            nonlocal writing
            writing = writing or bool(text)
            if not limit.expired():
                limit.reschedule(loop.time() + allowance(thinking))
            if status:
                relay.status(status)
            markup.add(text)

        try:
            async with asyncio.timeout(allowance()) as limit:
                completion = await self.client.request(prompt, on_progress)
        except ModelError:
            relay.restart()
            raise
        except TimeoutError as error:
            relay.restart()
            self.cooldown_until = time.monotonic() + COOLDOWN_SECONDS
            key = "idle_timeout_secs" if allowance() > 0 else "timeout_secs"
            notice = (
                f"The model took too long. Please try again; for a slow model the operator can raise provider.{key}."
            )
            raise ModelError(f"no answer within {key}", notice) from error
        markup.finish(cut_short=completion.cut_short)
        self._thinks_first = markup.thought_first
        if not markup.changed:
            return completion
        return completion._replace(message=without_markup(completion.message, markup.text, markup.calls, prompt))


def _affordable(failure: RequestFailure) -> int | None:
    """The `max_tokens` that the balance can pay for, as OpenRouter's 402 error states it."""
    found = re.search(r"can only afford (\d[\d,]{0,12})", failure.said) if failure.status == 402 else None
    tokens = int(found[1].replace(",", "")) * 9 // 10 if found else 0  # other calls are spending too
    return tokens if tokens >= MIN_ANSWER_TOKENS else None


class Chain:
    def __init__(self, endpoints: list[ModelEndpoint]) -> None:
        self._endpoints = endpoints
        self.kind, self.context_window = endpoints[0].settings.kind, endpoints[0].settings.window
        self._describe()

    def _describe(self) -> None:
        self.name, self.uses_tools = self._endpoints[0].client.name, self._endpoints[0].client.uses_tools

    async def prepare(self, status: Status | None = None) -> None:
        """Fallbacks are prepared when they are needed, and one of them can stand in for a model that fails here."""
        try:
            await self._endpoints[0].prepare(status)
        except ModelError:
            if len(self._endpoints) == 1:
                raise
        self._describe()

    async def complete(self, prompt: Prompt, stream: Stream | None = None) -> Completion:
        relay, now, errors = StreamRelay(stream), time.monotonic(), {}
        endpoints = sorted(self._endpoints, key=lambda one: one.cooldown_until > now)
        for one in endpoints:
            last = one is endpoints[-1]
            try:
                return await one.complete(prompt, relay, MAX_RETRY_SECONDS if last else MAX_SECONDS_BEFORE_FALLBACK)
            except Overflow:
                raise
            except ModelError as error:
                errors[one] = error
                if not last:
                    log.warning("%s failed, so the next model is asked: %s", one.client.name, error)
            finally:
                self._describe()
        detail = "; ".join(f"{one.client.name}: {error}" for one, error in errors.items())
        raise ModelError(detail, errors[self._endpoints[0]].notice)

    async def close(self) -> None:
        for one in self._endpoints:
            await one.client.close()
