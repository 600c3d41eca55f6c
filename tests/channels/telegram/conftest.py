import asyncio

import pytest

from tests.fakes import until


class Host:
    """Notes, in order, what the channel hands over."""

    def __init__(self):
        self.commands = {"new": "Start afresh", "Not-Valid": "Left out"}
        self.events, self.state, self.failure = [], "", None

    async def receive(self, messages):
        if self.failure:
            raise self.failure
        self.events += messages

    async def press(self, press):
        self.events.append(press)
        return "Approved"

    async def moved(self, old, new):
        self.events.append((str(old), str(new)))

    def connected(self):
        self.state = "connected"

    def disconnected(self, reason):
        self.state = reason

    async def next(self):
        await until(lambda: self.events, "an event")
        return self.events.pop(0)


@pytest.fixture
def host():
    return Host()


@pytest.fixture
def platform(telegram):
    return telegram


@pytest.fixture
async def start(make, host):
    tasks = []

    async def start(channel):
        tasks.append(asyncio.create_task(channel.run(host)))
        await until(lambda: host.state, "the channel to connect")

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
async def hear(start, channel, telegram, host):
    await start(channel)

    def hear(text, **more):
        telegram.say(text, **more)
        return host.next()

    return hear
