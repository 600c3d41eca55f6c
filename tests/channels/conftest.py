"""Each platform's tests name their stand-in as the fixture `platform`."""

import pytest

from channels.catalog import channel_class


@pytest.fixture
async def make(platform):
    """A new channel, as after a restart."""
    kind, made = channel_class(platform.name), []

    def channel(**settings):
        made.append(kind(kind.Settings(**platform.config() | settings)))
        return made[-1]

    yield channel
    for one in made:
        await one.close()


@pytest.fixture
async def channel(make):
    return make()
