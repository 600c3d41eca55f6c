"""Run by a peer's own Python. Starts it, and with `LIFT_LIMITS` set lifts the limits that it has no setting for."""

import asyncio
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any


def is_offline() -> bool:
    return {name for _, name in socket.if_nameindex()} == {"lo"}


def start_nanobot() -> None:
    """It gets the simulator's address. Its limit is the 0.2 s that it waits before each message."""
    builder = import_module("telegram.ext").ApplicationBuilder
    usual_build, usual_sleep = builder.build, asyncio.sleep

    def build(self: Any) -> Any:
        self.base_url(os.environ["BOT_API"])
        return usual_build(self)

    def sleep(delay: float, result: Any = None) -> Any:
        return usual_sleep(delay if delay != 0.2 else 0, result)

    builder.build = build
    if os.environ.get("LIFT_LIMITS"):
        asyncio.sleep = sleep
    sys.argv[:] = ["nanobot", "gateway"]
    import_module("nanobot.cli.entry").main()


def start_hermes() -> None:
    """Its limit is 10 threads for turns."""
    usual_submit = ThreadPoolExecutor.submit

    def submit(pool: Any, /, *args: Any, **named: Any) -> Any:
        if pool._thread_name_prefix == "hermes-gateway":
            pool._max_workers = 1000
        return usual_submit(pool, *args, **named)

    if os.environ.get("LIFT_LIMITS"):
        ThreadPoolExecutor.submit = submit  # type: ignore[method-assign]
    sys.argv[:] = ["hermes", "gateway", "run"]
    import_module("hermes_cli.main").main()


if __name__ == "__main__":
    if not is_offline():
        sys.exit("A peer starts only where loopback is the sole network interface.")
    {"nanobot": start_nanobot, "hermes": start_hermes}[sys.argv[1]]()
