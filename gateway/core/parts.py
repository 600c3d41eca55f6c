"""The four parts that most others use, bundled for those that need nearly all of them."""

from typing import NamedTuple

from gateway.config.live import LiveConfig
from gateway.core.channels import Channels
from gateway.core.lifecycle import Lifecycle
from gateway.core.store import Store


class Core(NamedTuple):
    store: Store
    channels: Channels
    config: LiveConfig
    lifecycle: Lifecycle
