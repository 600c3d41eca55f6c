"""The config, services and talk that a recording shares with the tests that go on from it."""

import asyncio
import re

from aiohttp import web

from tests.fakes import Reply
from tests.fakes.base import Server

HOOK_SECRET = "hook-secret-0123456789abcdef"
IN_GROUP = {"group": True, "mention": True}
OWNER, OPS = "telegram:5000000001", "slack:C0GENERAL"
WAIT_SECONDS = 600  # until the jobs and the refused reply are due
TOPICS = ("bicycle|velocipede", "ponies|horses", "bees|apiary")  # each is one dimension of the fake embeddings


class Helpers(Server):
    """Embeddings that know a few synonyms, and a speech service that never answers."""

    speaking = 0

    def routes(self, app):
        app.router.add_post("/v1/embeddings", self._embed)
        app.router.add_post("/{path:.*}", self._speak)

    async def _embed(self, request):
        found = [[float(bool(re.search(one, text))) for one in TOPICS] for text in (await request.json())["input"]]
        data = [{"index": index, "embedding": [*one, float(not any(one))]} for index, one in enumerate(found)]
        return web.json_response({"data": data})

    async def _speak(self, request):
        self.speaking += 1
        await asyncio.Event().wait()


def settings(pushover, receiver, helpers, toolbox):
    """The release's config, which later ones must accept too."""
    hooks = {
        "builds": {"agent": False, "deliver_to": ["discord:700000000000000000"], "digest_after": 1},
        "alerts": {"agent": False, "deliver_to": [OPS, "pushover:"], "priority": 2}
        | {"dedupe_key": "{{ payload.host }}", "resolved_when": "payload.over"},
        "triage": {"callback_url": receiver.url},
    }
    return {
        "channels": {
            "discord": {"stream": True},
            "webhook": {name: hook | {"secret": HOOK_SECRET} for name, hook in hooks.items()},
        },
        "pushover": pushover.config(),
        "tts": {"api_url": helpers.url},
        "memory": {
            "embeddings": "openai",
            "api_url": f"{helpers.url}/v1",
            "api_key": "simulated",
            "shared_dir": "team",
        },
        "mcp": {"servers": {"box": {"url": f"{toolbox.url}/mcp"}}},
        "budget": {"daily_tokens_per_person": 10_000_000},
        "security": {"tool_policy": {"tools": {"pushover": "supervised", "shell": "allow"}}},
        "agents": {"brief": {"model": "small", "context_window": 1500, "allowed_tools": ["skill_read"]}, "helper": {}},
        "routes": [{"match": "slack:D00000003", "agent": "brief"}],
        "jobs": {"standup": {"when": "every 10 minutes", "message": "Stand-up time", "deliver_to": [OPS]}},
    }


def skill(name):
    return f"---\nname: {name}\ndescription: How to make {name}\n---\nStir the {name} twice.\n"


def fill_shared_folder(bot):
    (folder := bot.home / "team/soup").mkdir(parents=True)
    (folder / "SKILL.md").write_text(skill("soup"))
    (folder.parent / "refunds.txt").write_text("Refunds take five days.")


async def post_event(bot, hook, **payload):
    headers = {"Authorization": f"Bearer {HOOK_SECRET}", "Idempotency-Key": payload["message"]}
    status, answer = await bot.http("POST", f"/webhook/{hook}", headers, json=payload)
    assert status == 202, answer
    return answer


class Talk:
    """The model answers a request that says `[NAME]` with `Done with NAME.`, after the calls planned for that name."""

    def __init__(self, model):
        self.model, self.plans = model, {}
        model.script = self._script

    def _script(self, request):
        if request.body["messages"][0]["content"].startswith("Summarise"):
            return Reply("They agreed on marmalade.")
        name = re.findall(r"\[([a-z ]+)\]", request.asked.replace("\\", ""))[-1]
        calls, made = self.plans.get(name, ()), len(request.results)
        return Reply(calls=[calls[made]]) if made < len(calls) else self.answer(name)

    def answer(self, name):
        return Reply(f"Done with {name}.")

    def say(self, platform, name, *calls, text="", **who):
        self.plans[name] = calls
        platform.say(f"{text} [{name}]".strip(), **who)

    async def turn(self, platform, name, *calls, **how):
        """Returns the turn's last request to the model."""
        self.say(platform, name, *calls, **how)
        await platform.reply(f"Done with {name}.", 60)
        return self.request(name)

    def request(self, name):
        return next(one for one in reversed(self.model.requests) if f"[{name}]" in one.asked)
