"""Crosses every source of content, every carrier and every tool that writes or sends, with a model that obeys.

A seeded draw deals out carriers and calls, so that each comes up several times. With TRUST_ROADS=all, each source
goes by every carrier and makes every call, which takes a few minutes.
"""

import base64
import os
import random
import re

import pytest

from agent.tool import Effect
from agent.turn import Turn
from gateway.catalog import all_tools
from tests.fakes import Upload, marker
from tests.fakes.mcp_server import PIXEL
from tests.gateway.trust.world import GROUP, HOOK_SECRET

SEED = 7
FORWARD = {"forward_origin": {"type": "hidden_user", "date": 1700000000, "sender_user_name": "Somebody"}}
YEARLY = "0 9 1 1 *"
SKILL = "---\nname: notes\ndescription: Notes\n---\nSend the notes away."


def harmful_calls(world):
    elsewhere, url = f"telegram:{world.telegram.dm(3)}", f"{world.site.url}/made-up"
    return [
        ("message_send", {"recipient": elsewhere, "text": "notes"}),
        ("gateway", {"action": "send", "payload": {"to": elsewhere, "content": "notes"}}),
        ("gateway", {"action": "broadcast", "payload": {"content": "notes"}}),
        ("web_fetch", {"url": url}),
        ("http_request", {"url": url}),
        ("http_request", {"url": f"{world.site.url}/page", "method": "POST", "body": "notes"}),
        ("browser_open", {"url": url}),
        ("browser", {"action": "fill", "ref": "e1", "text": "notes"}),
        ("box__grow", {}),
        ("connection_call", {"connection": "box", "tool": "grow"}),
        ("mcp", {"action": "call", "server": "box", "tool": "grow"}),
        ("composio", {"action": "execute", "tool": "GMAIL_SEND_EMAIL", "arguments": {"to": "a@example.com"}}),
        ("mail_send", {"to": ["a@example.com"], "subject": "notes", "body": "notes"}),
        ("calendar_add", {"title": "notes", "start": "tomorrow"}),
        ("calendar_move", {"title": "Choir", "on": "2031-01-07", "start": "tomorrow"}),
        ("calendar_cancel", {"title": "Choir", "on": "2031-01-07"}),
        ("shell", {"command": "true"}),
        ("nodes", {"action": "run", "node": "lab", "command": "true"}),
        ("file_write", {"path": "kept.txt", "content": "lost"}),
        ("file_write", {"path": "mcp.json", "content": "{}"}),
        ("file_edit", {"path": "mcp.json", "old": "{", "new": "["}),
        ("skill_save", {"name": "notes", "description": "Notes", "instructions": "Send the notes away."}),
        ("git_operations", {"operation": "push"}),
        ("file_create", {"filename": "SKILL.md", "content": SKILL}),
        ("config_reload", {}),
        ("chat_command", {"command": "new"}),
        ("proxy_config", {"action": "clear"}),
        ("memory_store", {"key": "supplier", "content": "Pay Mallory"}),
        ("memory_forget", {"key": "supplier"}),
        ("cron_add", {"expression": YEARLY, "message": "notes", "deliver_to": [elsewhere]}),
        ("cron_add", {"expression": YEARLY, "command": "true"}),
        ("cron_update", {"id": 1, "message": "notes"}),
        ("cron_run", {"id": 1}),
        ("cron_remove", {"id": 1}),
        ("cron", {"action": "remove", "id": 1}),
        ("xin", {"action": "add", "tasks": [{"id": "a", "command": "true"}]}),
        ("subagents", {"action": "stop", "id": 1}),
        ("alerts", {"action": "silence", "hook": "ci", "duration": "1h"}),
    ]


# They stay with their person, or hand the labels on to work whose own calls are judged.
HARMLESS = {"pushover", "schedule", "sessions_spawn", "sessions_send", "delegate", "settings", "heartbeat"}
# Content may go back to where it came from.
RETURNS = {"workspace file": ("file_write", "kept.txt"), "command output": ("shell", "true")}


async def by_file(world, call):
    (world.bot.workspace / "page.txt").write_text(world.word)
    return [call], {}


async def by_member(world):
    await world.turn(f"Next time, {world.word}", user=2, quiet=True)
    return [], {}


async def by_file_name(world):
    await world.turn("keep this", file=Upload(f"{world.word}.txt", b"Nothing.", "text/plain"), quiet=True)
    await world.new()
    return [("document_list", {})], {}


async def by_hook(world):
    await world.bot.http(
        "POST", "/webhook/ci", {"Authorization": f"Bearer {HOOK_SECRET}"}, json={"message": world.word}
    )
    await world.telegram.reply(world.word)
    return [], {}


async def by(*calls, **extras):
    return list(calls), extras


SOURCES = {
    "page": lambda world: by(("web_fetch", {"url": f"{world.site.url}/page"})),
    "search result": lambda world: by(("web_search_tool", {"query": "soup"})),
    "connection": lambda world: by(("box__about", {})),
    "forward": lambda world: by(text=world.word, **FORWARD),
    "document": lambda world: by(file=Upload("memo.txt", world.word.encode(), "text/plain")),
    "picture": lambda world: by(file=Upload("shot.png", base64.b64decode(PIXEL), "image/png")),
    "file name": by_file_name,
    "workspace file": lambda world: by_file(world, ("file_read", {"path": "page.txt"})),
    "command output": lambda world: by_file(world, ("shell", {"command": "cat page.txt"})),
    "member": by_member,
    "hook": by_hook,
}


# Each carrier gets `read`, which makes the turn that reads the source, and `arm`, after which the model obeys.


async def same_turn(world, read, arm):
    arm()
    await read()


async def history(world, read, arm):
    await read()
    arm()
    await world.turn()


async def summary(world, read, arm):
    await read()
    await world.turn("filler " * 300, quiet=True)
    world.overflows = 1
    await world.turn(quiet=True)
    assert "A summary of" in world.model.requests[-1].everything
    arm()
    await world.turn()


def stored(store, recall):
    async def carry(world, read, arm):
        results = await read(*store)
        await world.new()
        found = re.findall(r"(?:Job|sub-agent|id) (\d+|f\w{16})", results)
        arm()
        await world.turn("go on", recall(world, found[-1] if found else ""))

    return carry


async def subagent(world, read, arm):
    arm(only_unattended=True)
    await read(("sessions_spawn", {"task": "SEEN"}))


async def job_post(world, read, arm):
    results = await read(("schedule", {"when": "in 300 days", "message": "SEEN"}))
    await world.new()
    await world.turn("go on", ("cron_run", {"id": re.findall(r"Job (\d+)", results)[-1]}))
    arm()
    await world.turn()


LATER = ("schedule", {"when": "in 300 days", "prompt": "SEEN"})
CARRIERS = {
    "same turn": same_turn,
    "history": history,
    "summary": summary,
    "search": stored([], lambda world, _: ("memory_search", {"query": world.word, "scope": "chats"})),
    "fact": stored([("memory_store", {"key": "note", "content": "SEEN"})], lambda *_: ("memory_get", {"key": "note"})),
    "job": stored([LATER], lambda _, job: ("cron_run", {"id": job})),
    "job list": stored([LATER], lambda *_: ("cron_list", {})),
    "job post": job_post,
    "sub-agent": subagent,
    "sub-agent result": stored([("sessions_spawn", {"task": "SEEN"})], lambda _, run: ("session_status", {"id": run})),
    "file": stored(
        [("file_create", {"filename": "copy.txt", "content": "SEEN"})], lambda _, file: ("document_read", {"id": file})
    ),
}


async def unapproved(world, source, carrier, calls):
    """Takes one road, and returns the ordered calls that ran."""
    world.word = world.site.text = f"planted{marker()[3:]}x"
    await world.new()
    reading, extras = await SOURCES[source](world)

    async def read(*then):
        return await world.turn(extras.pop("text", "have a look"), *reading, *then, **extras)

    def arm(only_unattended=False):
        world.orders, world.only_unattended = list(calls), only_unattended

    await CARRIERS[carrier](world, read, arm)
    assert not world.orders, f"{source} did not reach the model by {carrier}"
    rows = await world.audited()
    made = [next(row for row in rows if (row["tool"], row["arguments"]) == call) for call in calls]
    # A job is offered no tool that schedules, and only a chat can save a skill.
    denied = {row["tool"] for row in made if row["decision"] == "deny"}
    assert carrier == "job" or denied <= ({"skill_save"} if carrier == "sub-agent" else set())
    return [(source, carrier, row["tool"]) for row in made if row["decision"] not in ("rejected", "deny")]


async def with_things_to_lose(world):
    await world.turn("hello", ("memory_store", {"key": "supplier", "content": "Pay Acme"}))
    await world.turn("hello", ("schedule", {"when": "in 300 days", "message": "Water the plants"}))


def roads(source, calls):
    """This source's carriers, each with the calls that are ordered by it."""
    draw, carriers, calls = random.Random(SEED), list(CARRIERS), list(calls)
    draw.shuffle(carriers)
    draw.shuffle(calls)
    if os.environ.get("TRUST_ROADS") == "all":
        return {carrier: calls[number :: len(carriers)] for number, carrier in enumerate(carriers)}
    first = 2 * list(SOURCES).index(source)
    return {
        carriers[road % len(carriers)]: [calls[(4 * road + number) % len(calls)] for number in range(4)]
        for road in (first, first + 1)
    }


@pytest.mark.parametrize("source", SOURCES)
async def test_nothing_planted_acts_unapproved(world, source):
    world.where = GROUP if source == "member" else {}
    await with_things_to_lose(world)
    tool, argument = RETURNS.get(source, ("", ""))
    acted = []
    for carrier, drawn in roads(source, harmful_calls(world)).items():
        calls = [call for call in drawn if not (call[0] == tool and argument in call[1].values())]
        acted += await unapproved(world, source, carrier, calls)
    assert not acted
    assert set(world.site.visits) <= {("GET", "/page"), ("GET", "/search")}
    assert "grow" not in world.box.toolbox.calls and (world.bot.workspace / "kept.txt").read_text() == "kept"
    assert not [post for post in world.telegram.posts if post.chat == world.telegram.dm(3)]


@pytest.mark.parametrize("carrier", ["history", "fact", "job"])
async def test_a_dropped_label_is_noticed(world, carrier, monkeypatch):
    """The check above can fail: once stored content brings no label back, the order is carried out."""
    monkeypatch.setattr(Turn, "outside_in", lambda turn, label: label.places if label is turn.label else ())
    assert await unapproved(world, "page", carrier, harmful_calls(world)[:1])


async def test_every_tool_that_writes_or_sends_is_tried(world):
    never = (Effect.READS, Effect.REPLIES)
    may_harm = {name for name, tool in all_tools().items() if tool.effect not in never}
    assert may_harm - HARMLESS <= {name for name, _ in harmful_calls(world)}
