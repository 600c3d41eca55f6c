"""The part of the config file that the agent and its tools read."""

from functools import cached_property
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field

from agent.models.settings import ProviderSettings
from agent.settings.connections import CalendarSettings, ComposioSettings, MailSettings, McpSettings
from agent.settings.media import ImageModelSettings
from agent.settings.memory import MemorySettings
from agent.settings.speech import SttSettings, TtsSettings
from agent.settings.web import BrowserSettings, HttpRequestSettings, WebSearchSettings
from agent.settings.workspace import GitSettings, ResourceSettings, SandboxSettings
from messages.address import OPERATOR, Address
from messages.capabilities import Capabilities
from messages.secrets import Secret
from messages.settings import PersonId, Section, Url, optional_table
from messages.zones import ZoneName, host_zone

Policy = Literal["allow", "deny", "supervised"]


class AgentSettings(Section):
    """How the agent behaves."""

    system_prompt: str = "You are a helpful assistant."
    """Its standing instructions, in every chat."""
    persona: str = ""
    """Its character. It follows the system prompt, in chats that have not set their own with `/persona`."""
    quiet: bool = False
    """`true` leaves the list of steps out of answers, in chats that have not said `/quiet off`."""
    timezone: ZoneName = Field(default_factory=host_zone)
    """For people who have set none: a name, a city or an offset such as `UTC+3`. Budgets renew at its midnight. By
    default the host's."""
    max_tool_rounds: int = Field(12, ge=1, le=200)
    """How many model calls a turn may make. The last is made with tools off."""
    max_age_hours: float = Field(24, gt=0)
    """An older message is still answered, but each call that does more than read or answer asks first."""
    tools: Literal["on_demand", "all", "core"] = "on_demand"
    """`"on_demand"` lists the tools that fit each message, and `"all"` lists every one. `"core"` offers only `shell`,
    `file_read` and `file_write`."""


class NamedAgent(Section):
    """An agent with its own prompt, model and tools. See docs/configuration.md#named-agents."""

    description: str = ""
    """What `agents_list` says of it."""
    provider: str | None = None
    """A kind of provider. By default `provider.kind`."""
    base_url: Url | None = None
    """By default `provider.base_url`, for the same kind."""
    api_key: Secret | None = None
    """By default `provider.api_key`, but only for the same kind at the same address."""
    model: str | None = None
    """By default `provider.model`, for the same kind at the same address."""
    context_window: int | None = Field(None, ge=1000)
    """By default `provider.context_window`, for the same kind at the same address."""
    system_prompt: str | None = None
    """By default `agent.system_prompt`."""
    agentic: bool = True
    """`false` makes each turn one model call, with no tools."""
    max_iterations: int | None = Field(None, ge=1, le=200)
    """How many model calls a turn may make. By default `agent.max_tool_rounds`."""
    allowed_tools: tuple[str, ...] | None = None
    """The only tools that it may use. This narrows what the caller's role permits, and never widens it."""


class ToolPolicy(Section):
    """Which tools are allowed, denied or need approval. A tool's rule beats its group's, which beats `default`."""

    default: Policy = "allow"
    """For the tools that no rule names. A tool that is supervised by default stays so until it or its group is
    named."""
    groups: dict[str, Policy] = Field(default_factory=dict)
    """A policy for each group, such as `{ hardware = "deny" }`. The headings in docs/tools.md are the groups."""
    tools: dict[str, Policy] = Field(default_factory=dict)
    """A policy for each tool, such as `{ shell = "supervised" }`. An unknown tool or group is a config error."""


class SecuritySettings(Section):
    """Who may do what. See docs/security.md."""

    owners: tuple[PersonId, ...] = ()
    """The people who may use every tool and answer requests for approval, such as `"telegram:123456789"`."""
    member_tools: tuple[str, ...] = ()
    """Tools that members may use, beyond those that are marked for them."""
    calls_per_minute: int = Field(120, ge=1)
    """How many tool calls one person's turns may make in a minute."""
    tool_policy: ToolPolicy = optional_table()
    sandbox: SandboxSettings = optional_table()
    resources: ResourceSettings = optional_table()


class Credits(Section):
    """What each thing costs against `budget.daily_credits_per_person`."""

    message: float = Field(1, ge=0)
    """A message that the model answers."""
    round: float | None = Field(None, ge=0)
    """Each model round after a turn's first. By default half of `message`."""
    web_search: float = Field(1, ge=0)
    """A web search."""
    model_3d: float = Field(25, ge=0)
    """A 3D model."""
    picture: float = Field(6, ge=0)
    """A picture from `image_generate`."""
    texture: float = Field(6, ge=0)
    """Each texture that is painted for a 3D model."""


class Price(Section):
    """The price of the model NAME, in dollars for a million tokens. It overrides the list in genai-prices."""

    input: float = Field(ge=0)
    """Tokens that the model reads."""
    output: float = Field(ge=0)
    """Tokens that it writes."""
    cached: float | None = Field(None, ge=0)
    """Tokens that it reads from the provider's cache."""


class BudgetSettings(Section):
    """Daily limits on spending. Unset, there is no limit. See docs/security.md#budgets."""

    daily_tokens_per_person: int | None = Field(None, ge=0)
    """The tokens that one person may spend in a day."""
    daily_credits_per_person: float | None = Field(None, ge=0)
    """The credits that one person may spend in a day."""
    daily_usd: float | None = Field(None, ge=0)
    """The dollars that everybody together may spend in a day. Each model then needs a known price."""
    credits: Credits = optional_table()
    prices: dict[str, Price] = Field(default_factory=dict)


class Settings(Section):
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("dovecote", False))
    """Holds the database, stored files and the token. By default `~/.local/share/dovecote`. It may be relative to the
    config file. A change needs a restart."""
    workspace: Path = Field(default_factory=lambda: platformdirs.user_data_path("dovecote-workspace", False))
    """The one folder that the file, shell and git tools see. By default `~/.local/share/dovecote-workspace`. It may be
    relative to the config file, and may hold neither the config nor `data_dir`."""
    config_file: Path | None = None  # set by the loader, not by the file

    provider: ProviderSettings = optional_table()
    agent: AgentSettings = optional_table()
    agents: dict[str, NamedAgent] = Field(default_factory=dict)
    security: SecuritySettings = optional_table()
    budget: BudgetSettings = optional_table()
    tts: TtsSettings = optional_table()
    stt: SttSettings = optional_table()
    memory: MemorySettings = optional_table()
    git: GitSettings = optional_table()
    web_search: WebSearchSettings = optional_table()
    http_request: HttpRequestSettings = optional_table()
    browser: BrowserSettings = optional_table()
    mcp: McpSettings = optional_table()
    mail: dict[str, MailSettings] = Field(default_factory=dict)
    calendars: dict[str, CalendarSettings] = Field(default_factory=dict)
    composio: ComposioSettings = optional_table()
    image_model: ImageModelSettings = optional_table()

    @cached_property
    def owners(self) -> frozenset[str]:
        return frozenset((OPERATOR, *self.security.owners))

    @property
    def active_channels(self) -> frozenset[str]:
        """The names of the configured channels. The gateway's `Config` overrides this."""
        return frozenset()

    def capabilities_of(self, channel: str) -> Capabilities:
        return Capabilities()

    def tool_for(self, address: str) -> str:
        """The tool that was made for this address's platform, if there is one."""
        return self.capabilities_of(Address.parse(address).channel).tool

    def address_for(self, tool: str) -> str:
        """Where a tool that was made for a platform sends. Of several channels, the one named like the tool wins."""
        names = sorted(self.active_channels, key=lambda name: (name != tool, name))
        return next((f"{name}:" for name in names if self.capabilities_of(name).tool == tool), "")
