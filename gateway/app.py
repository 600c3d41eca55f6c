"""Wires a gateway's parts together, starts and stops them, and reloads."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module

from agent.runtime import Runtime
from agent.services import Services
from channels.catalog import import_sdks
from gateway.approvals.questions import Approvals
from gateway.catalog import BUTTONS, COMMANDS, FEATURES, HANDLERS, SHORTHANDS, all_tools, check_config
from gateway.config.live import LiveConfig
from gateway.config.settings import Config
from gateway.core.channels import Channels
from gateway.core.health import Health
from gateway.core.lifecycle import Lifecycle
from gateway.core.opening import lock_data_dir, open_stores
from gateway.core.parts import Core
from gateway.core.proxy import apply_proxy
from gateway.core.reloading import reload_config
from gateway.core.store import Store
from gateway.http.listener import Server, listening
from gateway.http.turn_counter import TurnCounter
from gateway.http.web_channel import WebChannel
from gateway.inbound.reception import Reception
from gateway.inbound.supervisor import Supervisor
from gateway.mode import Mode, SingleProcess
from gateway.ops import titles, trouble, upkeep
from gateway.outbound.outcomes import OutboxCourier
from gateway.turns.port import AgentPort
from gateway.turns.runner import TurnRunner
from gateway.turns.runtimes import Runtimes
from messages.problems import require
from storage.database import Database
from storage.files import FileStore

SHUTDOWN_SECONDS = 19  # a shutdown may take 20 s, and the last second is for closing
# `trouble` starts first: it must read when the gateway was last alive before the probe overwrites that.
BACKGROUND = [
    trouble.run,
    upkeep.run_upkeep,
    upkeep.probe_storage,
    titles.run,
    *(job for one in FEATURES for job in one.background),
]


class App:
    def __init__(self, config: Config, db: Database, files: FileStore, mode: Mode) -> None:
        store, channels, live, lifecycle = Store(db, files, mode.bus), Channels(), LiveConfig(config), Lifecycle()
        self.mode, self.core = mode, Core(store, channels, live, lifecycle)
        self.approvals = Approvals(store, channels, live)
        self.health = Health(self.core, mode.why_not_ready)
        features = [feature.make_parts(self.core) for feature in FEATURES]

        port = AgentPort(store, channels, self.approvals, self.health, self.reload)
        tool_parts = {name: part for one in features for name, part in one.for_tools.items()}
        tool_parts["courier"] = OutboxCourier(store, channels)

        def new_runtime(config: Config) -> Runtime:
            return Runtime(Services(config, db, files, port), all_tools(), self.approvals, tool_parts)

        self.runtimes = Runtimes(live, lifecycle, new_runtime)
        self.turns = TurnRunner(self.core, self.runtimes, HANDLERS)
        self.dispatcher = mode.new_dispatcher(self.turns.next_turn, config.gateway.max_turns)
        self.delivery = mode.new_delivery(self.core)
        store.attach(self.dispatcher, self.delivery)

        helps = {name: one.help for name, one in COMMANDS.items()}
        reception = Reception(self.core, self.approvals, helps, SHORTHANDS, BUTTONS)
        of_features = {name: channel for one in features for name, channel in one.channels.items()}
        permanent = {"web": WebChannel(db, mode.bus), **of_features}
        self._supervisor = Supervisor(self.core, partial(mode.new_runner, reception), permanent)

        self.turn_counter = TurnCounter()
        self._route_parts = {name: part for one in features for name, part in one.for_routes.items()}
        self._reloading = asyncio.Lock()

    def start(self) -> None:
        self._supervisor.start()
        self.runtimes.start()
        for job in BACKGROUND:
            self.core.lifecycle.spawn(job(self.core))
        self.mode.start(self.core)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[Server]:
        """The HTTP server, with every route."""
        await asyncio.to_thread(import_module, "gateway.routes")
        from gateway.http import keys, server
        from gateway.http.asking import WEB_TURNS, WebTurns
        from gateway.routes import ROUTES

        parts: server.Parts = {
            keys.STORE: self.core.store,
            keys.CHANNELS: self.core.channels,
            keys.CONFIG: self.core.config,
            keys.LIFECYCLE: self.core.lifecycle,
            keys.HEALTH: self.health,
            keys.APPROVALS: self.approvals,
            keys.RELOAD: self.reload,
            keys.TURN_COUNTER: self.turn_counter,
            keys.TOOL_NAMES: all_tools(),
            keys.FEATURE_PARTS: self._route_parts,
            WEB_TURNS: WebTurns(self.core.store, self.core.config, COMMANDS),
        }
        async with server.serving(ROUTES, parts) as opened:
            yield opened

    async def reload(self) -> str:
        """Apply the config file and the stored proxy. Turns that have begun finish under the old config."""
        async with self._reloading:
            reloaded = await reload_config(self.core, check_config)
            old_turns = self.runtimes.renew() if reloaded.changed else None
            await self._supervisor.follow_config(restart_all="proxy" in reloaded.changed, old_turns=old_turns)
            return str(reloaded)

    async def finish(self) -> None:
        """Take no more messages; finish the running turns and send their replies."""
        if not self.core.lifecycle.closing:
            self.core.lifecycle.closing, deadline = True, time.monotonic() + SHUTDOWN_SECONDS
            await asyncio.gather(self.dispatcher.close(SHUTDOWN_SECONDS - 2), self._supervisor.stop())
            await self.delivery.close(deadline - time.monotonic())

    async def close(self) -> None:
        await self.mode.hand_over()
        await self.core.lifecycle.cancel_tasks()
        await asyncio.gather(self.runtimes.current.close(), self._supervisor.close(), return_exceptions=True)
        await self.mode.close()


@asynccontextmanager
async def running(config: Config) -> AsyncIterator[App]:
    """Run a whole gateway, with its HTTP server."""
    with lock_data_dir(config):
        await import_sdks(config.channels.values())
        async with open_stores(config) as (db, files):
            await apply_proxy(db)
            app = App(config, db, files, await _choose_mode(config, db))
            bus = app.mode.bus
            try:
                with (
                    bus.subscribed("outbox", app.delivery.wake),
                    bus.subscribed("stop", app.turns.cancel),
                    bus.subscribed("turn", app.turn_counter.count),
                ):
                    async with listening(config.gateway, app.serving):
                        app.start()
                        try:
                            yield app
                        finally:
                            await app.finish()
            finally:
                await app.close()


async def _choose_mode(config: Config, db: Database) -> Mode:
    if not config.storage.url:
        return SingleProcess()
    await require("gateway.replicas.replica", extra="postgres", feature="storage.url")
    from gateway.replicas.replica import Replica

    return Replica(db, config.storage.url.get_secret_value())
