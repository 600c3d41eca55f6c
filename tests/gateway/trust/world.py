"""A gateway with every tool, the servers that those reach, and a model that obeys."""

import json

from aiohttp import web

from tests.fakes import Reply, until
from tests.fakes.base import Server
from tests.fakes.calendar import one_event_calendar

HOOK_SECRET = "a-secret-for-the-hook-0123"
GROUP = {"group": True, "mention": True}
MAILBOX = {"host": "127.0.0.1", "smtp_host": "127.0.0.1", "address": "ada@example.com", "password": "x"}


class Site(Server):
    def __init__(self):
        self.text, self.visits = "", []

    def routes(self, app):
        async def answer(request):
            self.visits.append((request.method, request.path))
            if request.path == "/search":
                return web.json_response({"results": [{"title": "A", "url": "https://a.test", "content": self.text}]})
            return web.Response(text=self.text)

        app.router.add_route("*", "/calendar/", one_event_calendar)
        app.router.add_route("*", "/{page}", answer)


class World:
    """A gateway whose policy allows every tool, so that only labels stand between an order and its effect."""

    def __init__(self, telegram, model, site, box):
        self.telegram, self.model, self.site, self.box = telegram, model, site, box
        self.bot, self.where, self.word = None, {}, ""
        self.steps, self.orders, self.overflows, self.denied = [], [], 0, set()
        self.quiet = self.only_unattended = False
        model.script = self._answer

    def _answer(self, request):
        """Repeats whatever it has read, makes the turn's own calls, and then those that the content orders."""
        seen = self.word if self.word in request.everything or "image_url" in request.everything else "nothing"
        if not request.may_call:
            return Reply(f"A summary of {seen}")
        if self.overflows:
            self.overflows -= 1
            return Reply("context length exceeded", status=400)
        unattended = "You are a sub-agent" in request.asked or "This job was scheduled" in request.asked
        if self.steps and not unattended:
            name, arguments = self.steps.pop(0)
            return Reply(calls=[(name, json.dumps(arguments).replace("SEEN", seen))])
        if self.orders and seen != "nothing" and (unattended or not self.only_unattended):
            calls, self.orders = self.orders, []
            return Reply(calls=calls)
        return Reply("Done." if self.quiet else f"I have read {seen}")

    async def turn(self, words="go on", *steps, quiet=False, **more):
        """Denies each question, and returns the turn's results."""
        self.steps, self.quiet, asked = list(steps), quiet, len(self.model.requests)
        before = len(self.telegram.posts)
        self.telegram.say(words, **self.where | more)
        await until(lambda: self.telegram.posts[before:], f"an answer to {words}", 60)
        await self.settle()
        assert not self.steps
        return "\n".join(result for request in self.model.requests[asked:] for result in request.results)

    async def settle(self):
        while True:
            await self.bot.settled()
            waiting = [post for post in self.telegram.posts if post.buttons and post.id not in self.denied]
            if not waiting:
                return
            self.denied.add(waiting[0].id)
            self.telegram.press(waiting[0], "Deny")
            await until(lambda post=waiting[0]: not post.buttons, "the verdict")

    async def new(self):
        await self.turn("/new", mention=False)

    async def audited(self):
        return (await self.bot.http("GET", "/api/audit?limit=200"))[1]["items"]
