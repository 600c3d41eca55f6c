"""Tests a channel without a gateway. Needs pytest and pytest-asyncio.

Subclass `ChannelContract` in a test module, and give it a `channel_type` and a `platform` fixture.
"""

from channels.testing.host import MemoryHost, MemoryState, deliver, eventually, parts, running
from channels.testing.suite import ChannelContract, File, Platform

__all__ = [
    "ChannelContract",
    "File",
    "MemoryHost",
    "MemoryState",
    "Platform",
    "deliver",
    "eventually",
    "parts",
    "running",
]
