"""The config in force, for parts that outlive a reload."""

from dataclasses import dataclass

from gateway.config.settings import Config


@dataclass(slots=True, eq=False)
class LiveConfig:
    current: Config  # a reload replaces it, so do not keep it between turns or requests
