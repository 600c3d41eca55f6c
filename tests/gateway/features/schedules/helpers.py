"""What the tests of jobs look at."""

import asyncio

from storage import jobs


def questions(platform):
    return [post for post in platform.posts if post.buttons]


async def stored(bot, wanted):
    async with asyncio.timeout(20):
        while not wanted(found := await bot.db.read(jobs.newest)):
            await asyncio.sleep(0.02)
    return found
