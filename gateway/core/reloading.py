"""Reads the config again, and works out what has changed."""

import asyncio
import os
from operator import attrgetter
from typing import NamedTuple

from channels.catalog import import_sdks
from gateway.config.loading import Check, read_config
from gateway.config.settings import Config
from gateway.core.logs import set_up_logging
from gateway.core.parts import Core
from gateway.core.proxy import apply_proxy

NEED_RESTART = ("data_dir", "storage.url", "gateway.host", "gateway.port", "gateway.max_turns")


class Reloaded(NamedTuple):
    changed: list[str]  # top-level keys, and perhaps "token", ".env" and "proxy"
    need_restart: list[str]

    def __str__(self) -> str:
        summary = f"Reloaded. Changed: {', '.join(self.changed) or 'nothing'}."
        return f"{summary} These need a restart: {', '.join(self.need_restart)}." if self.need_restart else summary


async def reload_config(core: Core, check: Check) -> Reloaded:
    """Make the file's config the current one, unless nothing has changed. A mistake in it raises `Problem`."""
    old, environment = core.config.current, dict(os.environ)
    new, need_restart = _without_restart(old, await asyncio.to_thread(read_config, old.config_file, check))
    await import_sdks(new.channels.values())
    changed = [name for name in Config.model_fields if getattr(old, name) != getattr(new, name)]
    if "gateway" not in changed and await asyncio.to_thread(lambda: old.token != new.token):
        changed.append("token")
    if await apply_proxy(core.store.db):
        changed.append("proxy")
    elif environment != dict(os.environ):  # SDKs read keys from there that the config never names
        changed.append(".env")
    if changed:
        if (old.log_level, old.log_format) != (new.log_level, new.log_format):
            set_up_logging(new.log_level, new.log_format, new.data_dir)
        core.config.current, core.store.files.quota_mb = new, new.storage.quota_mb
    return Reloaded(changed, need_restart)


def _without_restart(old: Config, new: Config) -> tuple[Config, list[str]]:
    """Undo the changes that need a restart. Returns the resulting config and the keys that were undone."""
    later = [key for key in NEED_RESTART if attrgetter(key)(old) != attrgetter(key)(new)]
    for key in later:
        table, _, name = key.partition(".")
        kept = attrgetter(key)(old)
        new = new.model_copy(update={table: getattr(new, table).model_copy(update={name: kept}) if name else kept})
    return new, later
