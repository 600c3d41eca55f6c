"""The keys under which routes find the parts that they use, as in `request.app[STORE]`."""

from collections.abc import Awaitable, Callable, Container, Mapping
from typing import Any

from aiohttp import web

from gateway.approvals.questions import Approvals
from gateway.config.live import LiveConfig
from gateway.core.channels import Channels
from gateway.core.health import Health
from gateway.core.lifecycle import Lifecycle
from gateway.core.store import Store
from gateway.http.turn_counter import TurnCounter

STORE = web.AppKey("store", Store)
CHANNELS = web.AppKey("channels", Channels)
CONFIG = web.AppKey("config", LiveConfig)
LIFECYCLE = web.AppKey("lifecycle", Lifecycle)
HEALTH = web.AppKey("health", Health)
APPROVALS = web.AppKey("approvals", Approvals)
TURN_COUNTER = web.AppKey("turn counter", TurnCounter)
RELOAD: web.AppKey[Callable[[], Awaitable[str]]] = web.AppKey("reload")
TOOL_NAMES: web.AppKey[Container[str]] = web.AppKey("tool names")
FEATURE_PARTS: web.AppKey[Mapping[str, Any]] = web.AppKey("feature parts")
