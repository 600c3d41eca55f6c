"""Has a release use every feature, kills it with work under way, and saves what it stored beside this file.

Run it with the Python of a checkout of that release, so that the gateway and the fakes are the release's own:

    RELEASE/.venv/bin/python tests/upgrades/record.py

It writes a folder named after the release's data format, once on SQLite and once on PostgreSQL.
`tests` is then the release's package, so the modules beside this file are imported by their bare names.
"""

import asyncio
import base64
import io
import json
import os
import re
import sys
import time
import zipfile
from asyncio.subprocess import PIPE, STDOUT
from contextlib import AsyncExitStack
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from dumps import postgres_dump, sqlite_dump
from scenario import IN_GROUP, OPS, OWNER, WAIT_SECONDS, Helpers, Talk, fill_shared_folder, post_event, settings, skill

from storage.migrate import VERSIONS
from tests.fakes import Discord, Model, Pushover, Receiver, Reply, Slack, Telegram, Upload, until
from tests.fakes.mcp_http import RemoteToolbox
from tests.gateway.bot import Bot
from tests.postgres import Postgres


def picture():
    from PIL import Image

    Image.new("RGB", (8, 8), "teal").save(buffer := io.BytesIO(), "PNG")
    return Upload("teal.png", buffer.getvalue(), "image/png")


class Recording(Talk):
    """A turn whose name begins with `slow` never gets its answer."""

    def __init__(self, bot, model, platforms, pushover, receiver, helpers, toolbox):
        super().__init__(model)
        self.bot, (self.telegram, self.slack, self.discord), self.stuck = bot, platforms, set()
        self.pushover, self.receiver, self.helpers, self.toolbox = pushover, receiver, helpers, toolbox

    def answer(self, name):
        if not name.startswith("slow"):
            return super().answer(name)
        self.stuck.add(name)
        return Reply("Half an answer. " * 200, spread=200) if name == "slow story" else Reply(delay=600)

    async def command(self, platform, text, **who):
        count = len(platform.posts)
        platform.say(text, **who)
        return (await until(lambda: platform.posts[count:], f"the answer to {text}", 30))[0].text

    async def cli(self, *words):
        code, said = await self.bot.cli(*words)
        assert code == 0, said
        return said

    async def sign_in_to_toolbox(self):
        self.toolbox.tokens = set()
        words = ("-c", "from gateway.cli.main import main; main()", "mcp", "login", "box", "--config", self.bot.file)
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": STDOUT, "env": os.environ | {"BROWSER": "true"}}
        login = await asyncio.create_subprocess_exec(sys.executable, *words, cwd=self.bot.home, **streams)
        await login.stdout.readuntil(b"authorize the application: ")
        link = (await login.stdout.readline()).decode().strip()
        async with aiohttp.ClientSession() as session, session.get(link, allow_redirects=False) as page:
            await login.communicate(page.headers["Location"].encode() + b"\n")

    async def people(self):
        telegram, slack = self.telegram, self.slack
        for text in ("/timezone Asia/Tokyo", "/language pt_br"):
            await self.command(telegram, text, user=2)
        await self.command(telegram, "/voice on", user=9)
        await self.command(slack, "!model large")
        code = re.search(r"[A-Z0-9]{8}", await self.command(telegram, "/link", user=2))[0]
        await self.command(slack, f"!link {code}", user=2)
        for stranger in (77, 78):
            telegram.say("hello", user=stranger)
            await telegram.reply(f"{telegram.user_id(stranger)}) asks")
        telegram.press(telegram.saying(f"{telegram.user_id(77)}) asks")[0], "Approve")
        await telegram.reply("You are in")
        await self.cli("node", "add", "laptop")
        await self.cli("login")

    async def chats(self):
        for platform in (self.telegram, self.slack, self.discord):
            await self.turn(platform, f"{platform.name} chat", text="Çay ☕, 100% 'hot' \\o/")
            await self.turn(platform, f"{platform.name} thread", user=3, thread=7, **IN_GROUP)
        await self.turn(self.telegram, "before new", user=3)
        await self.command(self.telegram, "/new", user=3)
        await self.turn(self.telegram, "picture", user=3, file=picture())
        await self.bot.http("POST", "/api/messages", json={"text": "[web chat]", "conversation": "desk"})
        asked = {"model": "dovecote", "messages": [{"role": "user", "content": "[completion]"}]}
        await self.bot.http("POST", "/v1/chat/completions", json=asked)
        await self.turn(self.slack, "soup", ("skill_read", {"name": "soup"}), user=3)
        for letter in "abcdefghijkl":
            if "marmalade" in (await self.turn(self.slack, f"long {letter}", text="Blah. " * 60, user=3)).everything:
                return
        raise AssertionError("nothing was summarised")

    async def memory(self):
        telegram, member = self.telegram, {"user": 2}
        fact = ("memory_store", {"key": "ride", "content": "Rides a green bicycle"})
        await self.turn(telegram, "fact", fact, text="We keep bees.", **member)
        lease = Upload("lease.txt", b"[Page 1]\nParties\n\n[Page 2]\nNo ponies in the flat.", "text/plain")
        await self.turn(telegram, "lease", file=lease, **member)
        await self.turn(telegram, "list", ("file_create", {"filename": "list.md", "content": "Buy quinces"}), user=3)
        await self.command(telegram, "/skills add", file=Upload("SKILL.md", skill("jam").encode()), **member)
        await self.command(telegram, "/skills off soup", **member)
        await self.command(telegram, "/memory share", file=Upload("leave.txt", b"Leave is 25 days.", "text/plain"))
        await self.turn(telegram, "search", ("memory_search", {"query": "apiary"}), **member)
        await self.turn(telegram, "notes", ("file_write", {"path": "a.txt", "content": "b"}), thread=8, **IN_GROUP)

    async def jobs(self):
        later, often = f"in {WAIT_SECONDS // 60} minutes", "*/10 * * * *"
        await self.turn(self.discord, "reminder", ("schedule", {"when": later, "message": "Stretch"}), user=2)
        await self.turn(
            self.slack,
            "jobs",
            ("schedule", {"when": later, "prompt": "[the news]"}),
            ("cron_add", {"expression": often, "command": "echo pears", "deliver_to": OPS}),
            ("cron_add", {"expression": often, "message": "On hold"}),
            ("cron_update", {"id": 5, "paused": True}),
            ("cron_run", {"id": 4}),
            ("xin", {"action": "add", "when": later, "tasks": [{"id": "a", "command": "echo plums"}]}),
            ("sessions_spawn", {"task": "[sheep]"}),
        )
        await self.slack.reply("pears", 60)
        await self.slack.reply("Done with sheep.", 60)

    async def events(self):
        await post_event(self.bot, "alerts", message="Disk full", host="db1")
        await post_event(self.bot, "triage", message="[ticket]")
        await until(lambda: self.pushover.receipts and self.receiver.received, "the push and the callback", 30)
        await self.slack.reply("Disk full")

    async def troubled_sends(self):
        telegram = self.telegram
        telegram.blocked.add(telegram.dm(6))
        faults = {
            "refused": (5, lambda: telegram.refuse_next("sendMessage", 429, "Wait", retry_after=WAIT_SECONDS)),
            "blocked": (6, lambda: None),
            "lost": (7, lambda: telegram.lose_next_answer("sendMessage")),
            "unanswered": (8, lambda: telegram.lose_next_answer("sendMessage", hang=True)),
        }
        for name, (user, arrange) in faults.items():
            await asyncio.sleep(1)  # for the notice of the last fault to have gone out
            arrange()
            self.say(telegram, name, user=user)
            await until(lambda name=name: name in str(telegram.asked("sendMessage")), f"the send that is {name}", 30)

    async def work_under_way(self):
        telegram, slack, discord = self.telegram, self.slack, self.discord
        for platform in (telegram, slack, discord):
            self.say(
                platform, f"deploy {platform.name}", ("pushover", {"message": f"Ship {platform.name}"}), **IN_GROUP
            )
            await platform.reply("Ship")
        spawn = ("sessions_spawn", {"task": "[slow count]"})
        await self.turn(discord, "spawn", spawn)
        await until(lambda: "slow count" in self.stuck, "the sub-agent", 30)
        await self.turn(discord, "steer", ("sessions_send", {"id": 2, "message": "Goats too [slow count]"}))
        self.say(telegram, "delegate", ("delegate", {"agent": "helper", "task": "[slow help]"}))
        tasks = [{"id": "a", "command": "echo figs"}, {"id": "b", "prompt": "[slow step]", "after": "a"}]
        await self.turn(slack, "plan", ("xin", {"action": "add", "tasks": tasks}), thread=9, **IN_GROUP)
        self.say(discord, "slow story", user=3)
        await discord.reply("Half an answer")
        await post_event(self.bot, "triage", message="[slow ticket]")
        await until(lambda: len(self.stuck) == 5, "every slow turn", 60)
        await self.troubled_sends()
        stored = ("memory_store", {"key": "cut", "content": "Once"})
        self.say(telegram, "speech", stored, ("tts", {"text": "hi"}), user=4)
        await until(lambda: self.helpers.speaking, "the speech", 30)
        self.say(telegram, "queued", user=4)
        self.receiver.failures_left = 100
        await post_event(self.bot, "triage", message="[callback]")
        for number in range(3):
            await post_event(self.bot, "builds", message=f"Build {number} passed")
        await until(lambda: self.receiver.failures_left < 100 and not telegram.unconfirmed, "the last messages", 30)
        await discord.reply("Build 0")

    async def run(self):
        fill_shared_folder(self.bot)
        await self.sign_in_to_toolbox()
        await self.bot.spawn()
        for part in (self.people, self.chats, self.memory, self.jobs, self.events, self.work_under_way):
            await part()
        await self.bot.stop()
        (report := self.bot.home / "report.txt").write_text("All is well.")
        await self.cli("send", OWNER, "Sent while down", "--file", str(report))
        await self.cli("backup", str(self.bot.home / "backup.zip"))


async def record(home, url):
    """The dump of the database, and all else that the release and the people around it kept."""
    async with AsyncExitStack() as stack:
        kinds = (Model, Telegram, Slack, Discord, Pushover, Receiver, Helpers, RemoteToolbox)
        model, *fakes = [await stack.enter_async_context(kind()) for kind in kinds]
        platforms, services = fakes[:3], fakes[3:]
        bot = Bot(home, model, *platforms, **settings(*services), storage={"url": url} if url else {})
        stack.callback(lambda: print(bot.log.read_text()[-3000:]))
        stack.push_async_callback(bot.stop)
        await Recording(bot, model, platforms, *services).run()

    with zipfile.ZipFile(home / "backup.zip") as backup:
        backed_up = sqlite_dump(backup.extract("dovecote.db", home))
        files = {name: backup.read(name) for name in backup.namelist() if name != "dovecote.db"}
    if not url:  # so one dump stands for both
        assert sorted(backed_up.split("\n")) == sorted(sqlite_dump(home / "data/dovecote.db").split("\n"))
        assert files == {f"files/{file.name}": file.read_bytes() for file in home.glob("data/files/*")}
    kept = {
        "at": int(time.time()),
        "urls": {type(one).__name__: one.url for one in services},
        "receipts": services[0].receipts,
        "files": {name: base64.b64encode(data).decode() for name, data in files.items()},
        "posts": {
            one.name: [asdict(post) | {"raw": {}} for post in one.posts if post.buttons or "Half an" in post.text]
            for one in platforms
        },
    }
    dump = postgres_dump(url) if url else backed_up
    assert str(home) not in dump
    return re.sub(r'"(access|refresh)_token":"\w+"', r'"\1_token":"simulated-\1-token"', dump), kept


def main():
    os.environ["TZ"] = "UTC"
    (folder := Path(__file__).with_name(VERSIONS[-1])).mkdir(exist_ok=True)
    with Postgres() as server:
        for name, url in (("sqlite", None), ("postgres", server.new_database())):
            with TemporaryDirectory() as home:
                dump, kept = asyncio.run(record(Path(home), url))
            (folder / f"{name}.sql").write_text(dump)
            (folder / f"{name}.json").write_text(json.dumps(kept, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
