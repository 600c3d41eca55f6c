"""Chooses the model that answers, and asks it things outside a turn."""

import asyncio
import logging

from agent.budget import Meter, require_price
from agent.models.chain import open_model
from agent.models.contract import Message, Model, ModelError, Prompt, Status
from agent.models.probe import takes_tools
from agent.models.settings import ModelSettings, ProviderSettings
from agent.services import Service, Services
from agent.settings import Settings
from messages.problems import Problem

log = logging.getLogger(__name__)

MAX_OPEN = 32
LOCAL_TRIAL_TIMEOUT = 20


def provider_for(settings: Settings, agent: str = "", chosen: str = "") -> ProviderSettings:
    """The provider settings for an agent.

    `chosen` is the name that `/model` set: a fallback's, or any other model of the same provider.
    """
    provider = settings.provider
    named = settings.agents.get(agent)
    if named and (named.provider or named.base_url or named.api_key or named.model or named.context_window):
        own = {"kind": named.provider or provider.kind} | named.model_dump(
            include={"base_url", "api_key", "model", "context_window"}, exclude_none=True
        )
        # The key in [provider] must not be sent to another kind of provider or another URL.
        same = own["kind"] == provider.kind and named.base_url in (None, provider.base_url)
        inherited = provider.model_dump(exclude_unset=True) if same else {}
        provider = ProviderSettings.model_validate(inherited | own)
    if not chosen or chosen == provider.name:
        return provider
    for fallback in provider.fallbacks:
        if fallback.name == chosen:
            return ProviderSettings.model_validate(fallback.model_dump(exclude_unset=True))
    return provider.model_copy(update={"model": chosen})


def configured_models(settings: Settings) -> dict[str, ModelSettings]:
    """Every model that the config names, by what it is for."""
    models: dict[str, ModelSettings] = {"Model": settings.provider}
    models |= {f"Fallback {number}": one for number, one in enumerate(settings.provider.fallbacks, 1)}
    named = {f"Model of {name}": provider_for(settings, name) for name in settings.agents}
    return models | {purpose: one for purpose, one in named.items() if one != settings.provider}


def require_prices(settings: Settings) -> None:
    """Refuse a dollar budget if a model has no price. The price list is loaded only if there is such a budget."""
    for model in configured_models(settings).values():
        require_price(settings, model.name, model.kind)


class Models(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._open: dict[tuple[str, str], Model] = {}

    async def get(self, agent: str = "", chosen: str = "", status: Status | None = None) -> Model:
        if not (model := self._open.get((agent, chosen))):
            model = open_model(provider_for(self.settings, agent, chosen), self.services.http)
            self._open[agent, chosen] = model
            if len(picked := [key for key in self._open if key[1]]) > MAX_OPEN:
                await self._open.pop(picked[0]).close()
        await model.prepare(status)
        return model

    async def try_out(self, agent: str, chosen: str) -> bool:
        """Whether the model of that name takes tools. Raises `Problem` if a chat should not be switched to it."""
        usual, provider = provider_for(self.settings, agent), provider_for(self.settings, agent, chosen)
        await asyncio.to_thread(require_price, self.settings, provider.name, provider.kind)
        if chosen in (one.name for one in (usual, *usual.fallbacks)):
            return True
        try:
            if provider.kind != "local":
                return await takes_tools(provider, self.services.http)
            async with asyncio.timeout(LOCAL_TRIAL_TIMEOUT):
                return (await self.get(agent, chosen)).uses_tools
        except TimeoutError:  # the model exists, and is still downloading
            return True
        except ModelError as error:
            log.warning("%s was tried, and did not answer: %s", chosen, error)
            raise Problem(f"`{chosen}` did not answer, so this chat keeps its model. {error.notice}") from error

    async def ask(
        self, person: str, messages: list[Message], model: Model | None = None, temperature: float | None = None
    ) -> str:
        """One call of this or the default model, with no tools, on this person's budget."""
        meter, prompt = Meter(self.services, person, ""), Prompt(messages, temperature=temperature)
        try:
            completion = await meter.complete(model or await self.get(), prompt, credits=0)
        finally:
            await self.services.db.write(meter.settlement())
        return completion.message.get("content") or ""

    async def close(self) -> None:
        for model in self._open.values():
            await model.close()
