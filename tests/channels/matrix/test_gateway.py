"""A whole gateway on a real Synapse."""

import argparse
import asyncio
import re
import sqlite3
from contextlib import closing
from unittest.mock import patch
from zipfile import ZipFile

import pytest

from gateway.cli import data
from tests.fakes import marker
from tests.fakes.base import MARKER
from tests.fakes.model import echo
from tests.gateway.bot import Bot
from tests.gateway.conftest import own_environment  # noqa: F401

pytestmark = pytest.mark.server
STRANGER = 10


@pytest.fixture
async def new_bot(tmp_path, model, platform):
    bots = []

    def new():
        bots.append(Bot(tmp_path / f"bot{len(bots)}", model, platform))
        return bots[-1]

    yield new
    for bot in bots:
        await bot.stop(patience=0)


async def test_invitations_pairing_approvals_and_linking_need_no_buttons(new_bot, platform, model):
    await new_bot().start()
    platform.invite(1)
    platform.say(word := marker())  # the gateway shares this thread, so it cannot have joined yet
    await platform.reply(word)

    model.uses(("shell", {"command": "echo marmalade"}), then="ran it")
    platform.say("go")
    assert "Reply yes or no, or type !approve" in (await platform.reply("echo marmalade")).text
    platform.say("yes")
    await platform.reply("ran it")
    assert "marmalade" in model.requests[-1].results[0]
    model.script = echo

    room = platform.invite(STRANGER)
    platform.say(unheard := marker(), user=STRANGER)
    code = re.search(r"!approve (\w+)", (await platform.reply("asks to use this bot")).text)[1]
    assert not platform.has_joined(room)
    platform.say(f"!approve {code}")
    assert (await platform.reply("You are in")).chat == room

    platform.say("!link")
    platform.say(re.search(r"!link \w+", (await platform.reply("From your other account")).text)[0], user=STRANGER)
    await platform.reply("Link this account")
    platform.say("yes", user=STRANGER)
    await platform.reply("Linked")
    assert not any(unheard in request.everything for request in model.requests)
    assert {event["type"] for event in platform.stored(room)} == {"m.room.encrypted"}


async def move(old, new, archive, with_secrets):
    for command, bot in ((data.backup, old), (data.restore, new)):
        arguments = argparse.Namespace(config=str(bot.file), file=archive, with_secrets=with_secrets)
        await asyncio.to_thread(command, arguments)


async def test_a_backup_without_secrets_holds_no_key_and_comes_back_as_a_new_signed_device(
    new_bot, platform, tmp_path, capsys
):
    old = await new_bot().start()
    room = platform.say(first := marker()).chat
    await platform.reply(first)
    await old.settled()
    await old.stop()
    [old_device] = platform.published()["device_keys"][platform.bot_id]
    platform.say("for the old device alone")

    await move(old, new := new_bot(), archive := tmp_path / "backup.zip", with_secrets=False)
    with ZipFile(archive) as zipped, closing(sqlite3.connect(zipped.extract("dovecote.db", tmp_path))) as saved:
        kept = {key for (key,) in saved.execute("SELECT key FROM notes WHERE key LIKE 'matrix %'")}
    assert kept == {"matrix position", "matrix identity"} and "as a new device" in capsys.readouterr().out

    with patch("channels.matrix.timeline.KEY_WAIT_SECONDS", 0):
        await new.start()
        await platform.reply("could not decrypt")
    known = platform.published()
    [signer], devices = known["self_signing_keys"][platform.bot_id]["keys"], known["device_keys"][platform.bot_id]
    assert [signer in one["signatures"][platform.bot_id] for name, one in devices.items() if name != old_device] == [
        True
    ]
    platform.client(1).invalidate_outbound_session(room)
    platform.say(word := marker())
    await platform.reply(word)


async def test_a_restored_backup_is_the_same_device_and_reads_all_that_was_missed(new_bot, platform, tmp_path):
    old = await new_bot().start()
    platform.say(first := marker())
    await platform.reply(first)
    await old.settled()
    await old.stop()
    devices = platform.published()["device_keys"]
    for word in (words := [marker() for _ in range(25)]):  # more than one sync holds
        platform.say(word)

    await move(old, new := new_bot(), tmp_path / "backup.zip", with_secrets=True)
    await new.start()
    await platform.reply(words[-1])
    await new.settled()
    assert MARKER.findall(" ".join(post.text for post in platform.posts)) == [first, *words]
    assert platform.published()["device_keys"] == devices


async def test_a_message_that_cannot_be_read_blocks_nothing_and_its_sender_is_told(
    new_bot, platform, model, monkeypatch
):
    monkeypatch.setattr("channels.matrix.timeline.KEY_WAIT_SECONDS", 0)
    await new_bot().start()
    room = platform.dm(1)
    damaged = platform.say("", more={"body": ["not", "text"]})
    platform.withhold_key(1, room)
    locked = platform.say("a secret")
    platform.client(1).invalidate_outbound_session(room)
    platform.say(word := marker())
    for said, words in ((damaged, "could not read"), (locked, "could not decrypt")):
        assert (await platform.reply(words)).raw["m.relates_to"]["m.in_reply_to"]["event_id"] == said.id
    await platform.reply(word)
    assert len(model.requests) == 1
