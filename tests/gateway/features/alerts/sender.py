"""Somebody's system, sending to the hook `ci`."""

import json
from pathlib import Path

from gateway.config.hooks import HookSettings
from gateway.features.alerts import presets
from gateway.features.alerts.rules import plan_for
from messages import markdown

SECRET = "hook-secret-0123456789abcdef"
BEARER = {"Authorization": f"Bearer {SECRET}"}
OPS = "slack:C0GENERAL"


def hook(**settings):
    return {"webhook": {"ci": {"secret": SECRET} | settings}}


def example(preset, name):
    return json.loads((Path(presets.__file__).parent / preset / "fixtures" / f"{name}.json").read_text())


async def send(bot, payload, headers=None, query="", status=202):
    payload = {"message": payload} if isinstance(payload, str) else payload
    got, answer = await bot.http("POST", f"/webhook/ci{query}", BEARER | (headers or {}), json=payload)
    assert got == status, answer
    return answer


async def states(bot):
    return [event["state"] for event in reversed((await bot.http("GET", "/api/events?hook=ci"))[1]["items"])]


def planned(payload, headers=None, **settings):
    return plan_for("ci", HookSettings(secret=SECRET, **settings), payload, headers or {})


def shown(plan):
    return markdown.plain_text(plan.message("slack:C1").text)
