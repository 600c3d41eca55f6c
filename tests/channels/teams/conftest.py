import asyncio
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from channels.teams.channel import Teams as Channel
from channels.testing import MemoryHost, MemoryState, running
from tests.fakes.base import Server
from tests.fakes.teams import Teams


@pytest.fixture
async def platform():
    async with Teams() as teams:
        teams.graph.spacing = 0.02
        yield teams
    assert not teams.refused


@pytest.fixture
def channel_type(platform):
    class Route(Server):
        def __init__(self, handle):
            self.handle = handle

        def routes(self, app):
            app.add_routes([web.post("/channels/teams", self.handle)])

    class Served(Channel):
        """Has its route while it runs, as in a gateway."""

        @asynccontextmanager
        async def serving(self, host):
            async def handle(request):
                return await self.handle(request, host)

            async with Route(handle) as route:
                platform.gateways[:] = [route.url]
                yield

        async def run(self, host):
            async with self.serving(host):
                await super().run(host)

    return Served


@pytest.fixture
def state():
    return MemoryState()


@pytest.fixture
async def make(channel_type, platform, state):
    """A new channel on the same database, as after a restart."""
    made = []

    def channel(**settings):
        made.append(channel_type(channel_type.Settings(**platform.config() | settings)))
        made[-1].use_state(state)
        return made[-1]

    yield channel
    await asyncio.gather(*(one.close() for one in made))


@pytest.fixture
async def host(channel):
    async with running(channel, host := MemoryHost()):
        yield host
