"""The `[provider]` table."""

import difflib
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl

from pydantic import Field, field_validator, model_validator

from messages.secrets import Secret, conceal
from messages.settings import Section, Url


class ProviderKind(NamedTuple):
    base_url: str = ""
    model: str = ""
    context_window: int = 128_000
    variables: str = ""  # the prefix of its _API_KEY and _BASE_URL variables


KINDS = {
    "anthropic": ProviderKind("https://api.anthropic.com", "claude-sonnet-5-5", 200_000, "ANTHROPIC"),
    "openai": ProviderKind("https://api.openai.com/v1", "gpt-5.4-mini", 128_000, "OPENAI"),
    "openrouter": ProviderKind("https://openrouter.ai/api/v1", "openai/gpt-5.4-mini", 128_000, "OPENROUTER"),
    "google": ProviderKind("https://generativelanguage.googleapis.com", "gemini-flash-latest", 200_000, "GEMINI"),
    # Ollama silently cuts a prompt to its default window.
    "ollama": ProviderKind("http://127.0.0.1:11434/v1", "qwen3", 4096),
    "local": ProviderKind(context_window=8192),
    # pydantic-ai finds the address and the credentials of these by itself.
    **dict.fromkeys(("azure", "bedrock", "cohere", "google-cloud", "groq", "mistral"), ProviderKind()),
}
CHAT_COMPLETIONS = ("openai", "openrouter", "ollama")
SELF_HOSTED = ("local", "ollama")
_ALIASES = {"gemini": "google", "claude": "anthropic"}


class ModelSettings(Section):
    kind: str = "local"
    """The kind of provider, from docs/models.md#kinds. If `base_url` is set, the default is `"openai"`."""
    base_url: Url | None = None
    """The server's address, by default the vendor's. A query, such as `?api-version=…`, goes with every request."""
    api_key: Secret | None = None
    """By default the variable of its kind, which goes only to that vendor's address."""
    model: str = ""
    """The model's name. The default depends on the kind."""
    context_window: int | None = Field(None, ge=500)
    """In tokens. Longer conversations are summarised to fit. The default depends on the kind."""
    max_tokens: int | None = Field(None, ge=1)
    """The longest answer. By default the provider's, or 1,024 for `local`."""
    temperature: float | None = Field(None, ge=0, le=2)
    """By default the provider's, or 0.3 for `local`."""
    vision: bool = True
    """`false` sends the text that is read from each picture in the picture's place."""
    retries: int = Field(4, ge=0, le=10)
    """How many more tries follow a passing failure."""
    idle_timeout_secs: float | None = Field(None, gt=0)
    """The longest silence, not counting pings or the time in which Claude or `/v1/responses` reports thinking. By
    default 300 until the first word and then 120, or `timeout_secs` for `local` and `ollama`."""
    timeout_secs: float | None = Field(None, gt=0)
    """One model's time for one answer, retries included. By default 600, or 3,600 for `local` and `ollama`."""

    @model_validator(mode="before")
    @classmethod
    def _address_implies_kind(cls, table: Any) -> Any:
        return {"kind": "openai"} | table if isinstance(table, dict) and table.get("base_url") else table

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, typed: str) -> str:
        kind = typed.strip().lower()
        if (kind := _ALIASES.get(kind, kind)) in KINDS:
            return kind
        guess = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(kind, KINDS, 1, 0.75))
        raise ValueError(
            f"{typed!r} is not a kind of provider.{guess} Use one of {', '.join(KINDS)}; "
            'for any other Chat Completions server use "openai" with its base_url'
        )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "local":
            if self.base_url or self.api_key:
                raise ValueError('set kind, such as "openai" or "anthropic": "local" takes no base_url or api_key')
        elif not self.model and (not self.name or (self.kind == "openai" and self.url != KINDS["openai"].base_url)):
            raise ValueError('model is missing: add model = "NAME", with a name that this provider offers')
        elif not KINDS[self.kind].base_url and (self.base_url or self.api_key):
            raise ValueError(
                f"kind {self.kind!r} reads its own environment variables: remove base_url and api_key, "
                'or use kind = "openai" with its Chat Completions address'
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise ValueError("api_key holds a line break or a character that no key has: copy it again")
        for name, value in parse_qsl(self.query):
            if re.search("key|token|secret|sig|code", name, re.I):
                conceal(value)
        return self

    @property
    def name(self) -> str:
        return self.model or KINDS[self.kind].model

    @property
    def window(self) -> int:
        return self.context_window or KINDS[self.kind].context_window

    def temperature_for(self, wanted: float | None) -> float | None:
        return self.temperature if wanted is None else wanted

    def answer_limit(self, asked: int | None) -> int | None:
        return min(filter(None, (asked, self.max_tokens)), default=None)

    @property
    def is_claude(self) -> bool:
        return self.kind == "anthropic" or "claude" in self.name.lower()

    @property
    def time_limit(self) -> float:
        """Seconds for a whole request.

        A CPU that reads 10 tokens a second needs 15 minutes for a full window, and may have a queue.
        """
        return self.timeout_secs or (3600 if self.kind in SELF_HOSTED else 600)

    def idle_limit(self, *, writing: bool) -> float:
        """Seconds of silence allowed. Before it writes, a model may be thinking or, if self-hosted, reading or busy."""
        return self.idle_timeout_secs or (self.time_limit if self.kind in SELF_HOSTED else 120 if writing else 300)

    @property
    def query(self) -> str:
        """What follows the `?` in the address, such as a version. It goes with every request."""
        return (self.base_url or usual_url(self.kind, os.environ)).partition("?")[2]

    @property
    def url(self) -> str:
        """The base address with no query, however much of the route was pasted with it."""
        url = (self.base_url or usual_url(self.kind, os.environ)).partition("?")[0].rstrip("/")
        url = url.removesuffix("/chat/completions").removesuffix("/responses")
        if self.kind == "ollama":
            return url.removesuffix("/v1") + "/v1"
        return url if self.kind in CHAT_COMPLETIONS else url.removesuffix("/v1").removesuffix("/v1beta")

    @property
    def key(self) -> str:
        """`api_key`, or else the kind's usual variable, but only for the address that the variable is meant for."""
        if self.api_key is not None:
            return self.api_key.get_secret_value()
        prefix = KINDS[self.kind].variables
        if not prefix or self.base_url not in (None, usual_url(self.kind, os.environ)):
            return ""
        conceal(key := os.environ.get(f"{prefix}_API_KEY", "").strip())
        return key


class ProviderSettings(ModelSettings):
    """The model that answers. See docs/models.md."""

    fallbacks: tuple[ModelSettings, ...] = ()
    """Models to ask, in order, when this one fails. Each takes the keys above, and inherits none of them."""


def usual_url(kind: str, env: Mapping[str, str]) -> str:
    prefix = "OLLAMA" if kind == "ollama" else KINDS[kind].variables  # it has an address, but no key
    return (prefix and env.get(f"{prefix}_BASE_URL", "").strip().rstrip("/")) or KINDS[kind].base_url


def provider_from_environment(env: Mapping[str, str]) -> dict[str, str] | None:
    """The `[provider]` table that the first of the usual key variables stands for."""
    for name, kind in KINDS.items():
        if kind.variables and (key := env.get(f"{kind.variables}_API_KEY", "").strip()):
            model = env.get(f"{kind.variables}_MODEL", "").strip() or kind.model
            table = {"kind": name, "api_key": key, "model": model}
            url = usual_url(name, env)
            return table if url == kind.base_url else table | {"base_url": url}
    return None
