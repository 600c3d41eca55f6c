"""The whole config: the agent's tables, and the gateway's own."""

import re
import secrets
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, InstanceOf

from agent.settings import Settings
from channels.catalog import channel_class
from channels.settings import ChannelSettings
from gateway.config.hooks import HookSettings
from gateway.config.jobs import JobSettings
from gateway.config.own_channels import OWN_CHANNELS
from messages.address import Address
from messages.capabilities import Capabilities
from messages.secrets import Secret, conceal
from messages.settings import AddressText, Section, Url, optional_table

Level = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(lambda text: str(text).lower())]


def _endpoint(text: object) -> object:
    if not re.match(r"\s*https?://[^\s/]", str(text)):
        raise ValueError("must be a full address that starts with http:// or https://")
    return text


class GatewaySettings(Section):
    """Where the gateway listens, and how much it takes on."""

    host: str = "127.0.0.1"
    """Where the console and the HTTP API listen. A change needs a restart."""
    port: int = Field(16830, ge=0, le=65535)
    """The port of the console and the HTTP API. A change needs a restart."""
    token: Secret | None = Field(None, min_length=16)
    """The operator's token for the HTTP API. By default one is made, and kept in `data_dir/token` with mode 0600."""
    public_url: Url | None = None
    """The gateway's address behind a proxy. Printed links name it, and it is the one other origin accepted."""
    notify: tuple[AddressText, ...] | None = None
    """Who hears of the gateway's own trouble. By default the owners' direct chats; `[]` is nobody."""
    ping_url: Annotated[Secret, BeforeValidator(_endpoint)] | None = None
    """An outside monitor that gets a GET while the gateway is healthy. Whoever has the address can feign health.
    See docs/on-call.md#noticing-silence."""
    ping_every_secs: float = Field(60, ge=1)
    """How often `ping_url` is called."""
    max_turns: int = Field(1000, ge=1)
    """How many turns run at once. A change needs a restart."""
    max_backlog: int = Field(1000, ge=1)
    """How many turns of one person or hook, or `/api/send` messages to one address, may wait. More are refused."""


class StorageSettings(Section):
    """Where data is kept, and for how long."""

    url: Secret | None = None
    """A PostgreSQL URL, in place of SQLite in `data_dir`. A change needs a restart. See docs/replicas.md."""
    quota_mb: float = Field(500, gt=0)
    """The room for one person's files. An upload past it gets a notice."""
    keep_days: float = Field(30, ge=2)
    """How long finished inbox, outbox and audit rows, job runs, webhook events, alerts and sent media are kept.
    History, memory and documents stay."""
    overheard_hours: float = Field(24, ge=0, le=24 * 30)
    """How long the bot keeps what people say to each other in groups. `0` keeps nothing."""


class Route(Section):
    """Gives chats or a hook to a named agent. The first route that matches wins."""

    match: str
    """A glob over addresses, such as `"slack:C0SUPPORT*"` or `"webhook:ci"`. A chat's pattern covers its threads."""
    agent: str
    """The name of an `[agents.NAME]` table."""


class Config(Settings):
    """These keys go at the top of the file, before any table."""

    log_level: Level = "info"
    """The least serious kind of line that is logged."""
    log_format: Literal["text", "json"] = "text"
    """How log lines are written. In both formats, each line of a turn carries the turn's id."""
    gateway: GatewaySettings = optional_table()
    storage: StorageSettings = optional_table()
    routes: tuple[Route, ...] = ()
    jobs: dict[str, JobSettings] = Field(default_factory=dict)
    # The loader fills these two from [channels.*], since each channel has a model of its own.
    channels: dict[str, InstanceOf[ChannelSettings]] = Field(default_factory=dict)
    hooks: dict[str, HookSettings] = Field(default_factory=dict)

    @property
    def active_channels(self) -> frozenset[str]:
        return frozenset(self.channels)

    def capabilities_of(self, channel: str) -> Capabilities:
        """A channel's capabilities, which are empty if it is not active. The first call imports its SDK."""
        if settings := self.channels.get(channel):
            return channel_class(settings.channel_type).capabilities
        return OWN_CHANNELS.get(channel) or Capabilities()

    def is_push(self, address: str) -> bool:
        return self.capabilities_of(Address.parse(address).channel).push

    def lacks_chat(self, address: Address) -> bool:
        return not address.chat and not self.capabilities_of(address.channel).push

    @property
    def local_url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(self.gateway.host, self.gateway.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.gateway.port}"

    @cached_property
    def token(self) -> str:
        """The operator's token. Made and kept on first use, unless the config sets one."""
        if self.gateway.token:
            return self.gateway.token.get_secret_value()
        file = self.data_dir / "token"
        if not (file.exists() and file.stat().st_size):
            self.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
            file.touch(0o600)
            file.write_text(secrets.token_urlsafe(32))
        conceal(token := file.read_text().strip())
        return token

    def agent_for(self, address: Address, parent: str = "") -> str:
        if not self.routes:
            return ""
        names = [str(address), address.room]
        for chat in filter(None, (address.chat, parent)):  # an id with a slash may be written as it is, or escaped
            names += [f"{address.channel}:{chat}", Address(address.channel, chat).room]
        return next((route.agent for route in self.routes if any(fnmatchcase(one, route.match) for one in names)), "")
