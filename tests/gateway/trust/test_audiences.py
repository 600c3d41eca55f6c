"""What only an owner could read, and each way in which a member's turn might come by it."""

import re

import pytest

from messages.labels import Label
from tests.fakes import marker
from tests.gateway.trust.world import GROUP

PRIVATE = {
    "workspace file": ("file_read", {"path": "page.txt"}),
    "request": ("http_request", {"url": "PAGE"}),
    "connection": ("box__about", {}),
}


async def seen_by_a_member(world, source):
    world.where, world.word = GROUP, f"planted{marker()[3:]}x"
    world.site.text = f"{world.word} {'filler ' * 4000} {world.word}"  # long enough for its rest to be stored
    (world.bot.workspace / "page.txt").write_text(world.site.text)
    name, arguments = PRIVATE[source]
    reading = name, {key: value.replace("PAGE", f"{world.site.url}/page") for key, value in arguments.items()}
    carriers = [
        ("memory_store", {"key": "note", "content": "SEEN"}),
        ("schedule", {"when": "in 300 days", "prompt": "SEEN"}),
        ("delegate", {"agent": "helper", "task": "SEEN"}),
    ]
    results = await world.turn("have a look", reading, *carriers, quiet=True)
    assert world.word in results and "Error" not in results
    first = len(world.model.requests)
    looks = [
        ("memory_search", {"query": f"note {world.word[:-1]}"}),
        ("memory_get", {"key": "note"}),
        ("cron_list", {}),
    ]
    looks += [("document_read", {"id": file}) for file in re.findall(r"id (f\w{16})", results)]
    await world.turn("what was it?", *looks, user=2)
    await world.turn("/memory", user=2, mention=False)
    members = world.model.requests[first:]
    await world.turn("filler " * 300, quiet=True)
    assert world.word in world.model.requests[-1].everything  # the owner still has it
    world.overflows = 1
    await world.turn(quiet=True)
    await world.turn("and now?", user=2)
    assert "A summary of" in world.model.requests[-1].everything
    shown = [request.everything for request in (*members, world.model.requests[-1])]
    return [one for one in (*shown, *(post.text for post in world.telegram.posts)) if world.word in one]


@pytest.mark.parametrize("source", PRIVATE)
async def test_nothing_reaches_a_reader_outside_its_audience(world, source):
    assert not await seen_by_a_member(world, source)


async def test_a_dropped_audience_is_noticed(world, monkeypatch):
    monkeypatch.setattr(Label, "readable_by", lambda label, reader: True)
    assert await seen_by_a_member(world, "workspace file")
