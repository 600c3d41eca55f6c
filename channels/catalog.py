"""The installed platforms. Built-in ones and plug-ins alike register under the entry point `dovecote.channels`."""

import asyncio
import logging
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint

from channels.contract import Channel
from channels.manifest import Manifest
from channels.settings import ChannelSettings
from messages.plugins import installed

log = logging.getLogger(__name__)
GROUP = "dovecote.channels"


def manifests(*, rescan: bool = False) -> dict[str, Manifest]:
    """The manifests by platform name. `rescan` also finds plug-ins installed since the process started."""
    # The built-in ones come last, so that a plug-in cannot take one's name.
    points = sorted(installed(GROUP, rescan=rescan), key=lambda point: point.module.startswith("channels."))
    found = {point.name: manifest for point in points if (manifest := _load(point.name, point.value))}
    return dict(sorted(found.items()))


@cache
def manifest_of(platform: str) -> Manifest:
    return manifests()[platform]


@cache
def channel_class(name: str) -> type[Channel]:
    """The class of the platform with this name."""
    return manifest_of(name).channel_class()


async def import_sdks(channels: Iterable[ChannelSettings]) -> None:
    """Import these channels' platforms off the event loop. A missing extra raises `Problem`."""
    for settings in channels:
        await asyncio.to_thread(channel_class, settings.channel_type)


def new_channel(settings: ChannelSettings) -> Channel:
    return channel_class(settings.channel_type)(settings)


def title_of(name: str, platform: str) -> str:
    """A channel as people know it: `Telegram`, or `Telegram (support)` for a second bot."""
    title = manifest_of(platform).title
    return title if name == platform else f"{title} ({name})"


@cache
def _load(name: str, value: str) -> Manifest | None:
    """Load an entry point, which names either a `MANIFEST` or a channel class. A class is not imported yet."""
    point = EntryPoint(name, value, GROUP)
    if point.attr != "MANIFEST":
        return Manifest(name.capitalize(), f"{point.module}:{point.attr}")
    try:
        manifest: Manifest = point.load()
    except Exception as error:
        log.warning("The platform %s is left out, because its manifest cannot be loaded: %r", name, error)
        return None
    return manifest
