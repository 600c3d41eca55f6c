"""What the tests of jobs look at."""

from storage import jobs
from tests.fakes import until


def questions(platform):
    return [post for post in platform.posts if post.buttons]


async def stored(bot, wanted):
    async def matching():
        return [found] if wanted(found := await bot.db.read(jobs.newest)) else None  # no jobs at all may be wanted

    [found] = await until(matching, "the stored jobs")
    return found
