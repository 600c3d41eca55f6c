"""Teams and Mattermost in a whole gateway."""

import argparse
import asyncio
import io
import json
import os
import time
import zipfile

import pytest
from PIL import Image

from gateway.catalog import load_config
from gateway.cli.init import add_commands
from gateway.core.opening import open_stores
from gateway.ops import trouble
from gateway.ops.clock_jumps import ALIVE
from storage import notes
from tests.fakes import marker, until
from tests.fakes.mattermost import Mattermost
from tests.fakes.teams import Teams
from tests.fakes.teams_events import APP, TENANT


@pytest.mark.parametrize("kind", [Mattermost, Teams])
async def test_pairing_an_approval_and_a_revoked_credential(kind, start, telegram, model, monkeypatch):
    monkeypatch.setattr(trouble, "POLL_SECONDS", 0.1)
    async with kind() as chat:
        bot = await start(chat, telegram, security={"tool_policy": {"tools": {"cron_list": "supervised"}}})
        chat.say("let me in", user=20)
        await chat.reply(f"{chat.name}:{chat.user_id(20)}")
        assert not model.requests

        model.uses(("cron_list", {}), then=(done := marker()))
        chat.say("list my jobs", group=True, mention=True, thread=5)
        [question] = await until(lambda: [post for post in chat.posts if post.thread], "the question")
        chat.press(question, "Approve") if question.buttons else chat.say("yes", group=True, thread=5)
        assert (await chat.reply(done)).thread == question.thread is not None
        await bot.settled()
        assert not question.buttons

        chat.revoke()
        await bot.http("POST", "/api/send", json={"to": f"{chat.name}:{chat.dm(1)}", "text": (kept := marker())})
        assert f"channels.{chat.name}" in (await telegram.reply(f"{chat.name} is down")).text
        await bot.reload(channels={chat.name: chat.config()})
        await chat.reply(kept)
        await bot.stop()
    assert not chat.refused


@pytest.mark.parametrize("has_consent", [False, True])
async def test_the_owner_hears_of_a_downtime_only_if_teams_cannot_be_caught_up(make, monkeypatch, has_consent):
    monkeypatch.setattr(trouble, "POLL_SECONDS", 0.02)
    async with Teams() as teams:
        if not has_consent:
            teams.graph.roles.clear()
        bot = make(teams)
        async with open_stores(load_config(bot.file)) as (db, _):
            await db.write(notes.put, ALIVE, str(time.time() - 3600))
        await bot.start()
        if has_consent:  # a later notice shows that the first was not merely slow
            await bot.http("POST", "/api/send", json={"to": "teams:19:unknown@thread.v2", "text": "hello"})
            await teams.reply("was not delivered")
            assert not teams.saying("teams keeps no messages")
        else:
            assert (await teams.reply("teams keeps no messages")).chat == teams.dm(1)
        await bot.stop()


async def test_init_writes_the_teams_app_package(make, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    async with Teams() as teams:
        teams.graph.roles.clear()  # init goes on without the consent
        bot, keys = make(), teams.config() | {"app_id": APP.upper(), "tenant_id": TENANT}
        os.environ["TEAMS_APP_PASSWORD"] = keys.pop("app_password")
        add_commands((parser := argparse.ArgumentParser()).add_subparsers())
        flags = [f"--set=channels.teams.{key}={value}" for key, value in keys.items()]
        arguments = parser.parse_args(["init", "--yes", "--config", str(bot.file), "--platform", "teams", *flags])
        assert await asyncio.to_thread(arguments.handler, arguments) == 0
    printed = capsys.readouterr().out
    assert "/channels/teams" in printed and "Grant admin consent" in printed
    with zipfile.ZipFile(tmp_path / "teams-app.zip") as package:
        manifest = json.loads(package.read("manifest.json"))
        sizes = [Image.open(io.BytesIO(package.read(name))).size for name in manifest["icons"].values()]
    assert manifest["bots"][0]["botId"] == APP and sizes == [(192, 192), (32, 32)]
