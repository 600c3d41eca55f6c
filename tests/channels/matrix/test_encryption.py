"""Keys and devices, on a real Synapse."""

import asyncio
import base64
import hmac
import json
import secrets

import aiohttp
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from channels.errors import Permanent
from channels.testing import MemoryHost, MemoryState, deliver, running
from messages.address import Address
from messages.outbound import Outbound
from tests.fakes import until

pytestmark = pytest.mark.server


def cross_signed(platform):
    """Whether each device is. Synapse stores a signature only if it holds."""
    known, bot = platform.published(), platform.bot_id
    [signer] = known["self_signing_keys"][bot]["keys"]
    return sorted(signer in device["signatures"][bot] for device in known["device_keys"][bot].values())


def put_in_secret_storage(platform, secret):
    """Store the self-signing key as the specification has apps do it. Returns the recovery key."""
    name, key, counter = "m.cross_signing.self_signing", secrets.token_bytes(32), secrets.token_bytes(8) + bytes(8)
    derived = HKDF(SHA256(), 64, bytes(32), name.encode()).derive(key)
    ciphertext = Cipher(algorithms.AES(derived[:32]), modes.CTR(counter)).encryptor().update(secret.encode())
    fields = {"iv": counter, "ciphertext": ciphertext, "mac": hmac.digest(derived[32:], ciphertext, "sha256")}
    encrypted = {"key": {field: base64.b64encode(value).decode() for field, value in fields.items()}}
    platform.call(None, "PUT", "user", platform.bot_id, "account_data", name, encrypted=encrypted)
    parity = 0
    for byte in (framed := b"\x8b\x01" + key):
        parity ^= byte
    number, digits = int.from_bytes(framed + bytes([parity])), ""
    while number:
        number, digit = divmod(number, 58)
        digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"[digit] + digits
    return " ".join(digits[start : start + 4] for start in range(0, len(digits), 4))


async def test_the_device_is_cross_signed_and_anothers_identity_is_never_replaced(make, platform, caplog):
    async with running(make(state := MemoryState()), MemoryHost()):
        assert cross_signed(platform) == [True]
    assert "is cross-signed" in (await make().check())[1].detail
    identity = platform.published()["master_keys"]
    recovery_key = put_in_secret_storage(platform, json.loads(state.values["secret/cross-signing"])["self_signing"])

    async with running(make(recovery_key="EsTc 2LW1 not the right one"), MemoryHost()):
        assert cross_signed(platform) == [False, True] and "recovery_key does not fit" in caplog.text
    async with running(make(recovery_key=recovery_key), MemoryHost()):
        assert cross_signed(platform) == [False, True, True]
    assert platform.published()["master_keys"] == identity


async def test_without_its_secrets_and_a_password_the_bot_runs_and_says_how_to_sign_its_device(make, platform, caplog):
    async with running(make(state := MemoryState()), MemoryHost()):
        restored = MemoryState({key: value for key, value in state.values.items() if not key.startswith("secret/")})
    login = {"type": "m.login.password", "user": platform.bot_id, "password": platform.config()["password"]}
    async with aiohttp.request("POST", f"{platform.url}/_matrix/client/v3/login", json=login) as answer:
        token = (await answer.json())["access_token"]
    async with running(make(restored, access_token=token, password=None), MemoryHost()):
        assert cross_signed(platform) == [False, True] and "set recovery_key" in caplog.text


async def test_a_signed_out_bot_comes_back_as_a_new_signed_device(make, platform):
    to = Address("matrix", platform.dm(1))
    async with running(channel := make(state := MemoryState()), MemoryHost()):
        await deliver(channel, Outbound(to, "before"))
        await platform.reply("before")
        [old], token = platform.published()["device_keys"][platform.bot_id], state.values["secret/token"]
        with pytest.raises(Permanent, match="keys are elsewhere"):
            await make(access_token=token).run(MemoryHost())
        async with aiohttp.request("POST", f"{platform.url}/_matrix/client/v3/logout?access_token={token}") as answer:
            assert answer.status == 200
        platform.say("wake up")  # ends the sync that was waiting

        def is_back():
            return set(platform.published()["device_keys"][platform.bot_id]) - {old} and cross_signed(platform) == [
                True
            ]

        await until(is_back, "a new device")
        await deliver(channel, Outbound(to, "after"))
        await platform.reply("after")


async def test_replicas_share_one_device_and_whoever_leaves_gets_no_more_keys(make, platform):
    active, standby = make(state := MemoryState()), make(state)
    async with running(active, host := MemoryHost()):
        platform.say("hello", user=2, group=True)
        group = (await host.heard("hello")).address

        async def keys_used(word):
            await asyncio.gather(*(deliver(one, Outbound(group, word)) for one in (active, standby)))
            assert len(platform.saying(word)) == 2
            return {event["content"]["session_id"] for event in platform.stored(group.chat)[:2]}

        before = await keys_used("first")
        assert await keys_used("second") == before
        platform.call(2, "POST", "rooms", group.chat, "leave")
        platform.say("they left", group=True)
        await host.heard("they left")
        assert not await keys_used("third") & before
        assert not (await standby.membership(host.messages[0])).in_chat and cross_signed(platform) == [True]


async def test_a_message_waits_for_its_key_across_a_restart(make, platform, monkeypatch):
    monkeypatch.setattr("channels.matrix.timeline.KEY_WAIT_SECONDS", 600)
    async with running(make(state := MemoryState()), host := MemoryHost()):
        room = platform.say("first").chat
        send_key = platform.withhold_key(1, room)
        late = platform.say("late")
        platform.client(1).invalidate_outbound_session(room)
        platform.say("third")
        await until(lambda: late.id in state.values["position"] and "third" in host.texts, "it to be put aside")
    for junk in ({}, {"sender_key": 1, "ciphertext": []}):
        platform.send_to_bot(1, "m.room.encrypted", junk)
    send_key()
    del state.values["secret/token"]  # signing in again must keep the device that the key was sent to
    async with running(make(state), host):
        await host.heard("late")
    assert host.texts == ["first", "third", "late"]


async def test_more_keys_than_a_sync_holds_leave_the_order_as_it_was(make, platform):
    async with running(make(state := MemoryState()), host := MemoryHost()):
        room = platform.dm(1)
    for _ in range(100):
        platform.send_to_bot(1, "m.dummy", {})
    platform.say("encrypted")
    platform.call(1, "PUT", "rooms", room, "send", "m.room.message", "1", msgtype="m.text", body="plain")
    async with running(make(state), host):
        await host.heard("encrypted")
    assert host.texts == ["encrypted", "plain"]


async def test_a_session_that_an_old_backup_lacks_is_repaired(make, platform):
    async with running(make(state := MemoryState()), host := MemoryHost()):
        backup = MemoryState(dict(state.values))
        to = Address("matrix", platform.say("first").chat)
        await host.heard("first")
    async with running(channel := make(state), host):
        await deliver(channel, Outbound(to, "an answer"))
        await platform.reply("an answer")
    platform.client(1).invalidate_outbound_session(to.chat)
    platform.say("its key is sent in the lost session")
    async with running(make(backup), host):

        def sessions():
            [device] = (client := platform.client(1)).device_store.active_user_devices(platform.bot_id)
            return len(platform.posts) and len(client.olm.session_store[device.curve25519])

        await until(lambda: sessions() == 2, "a new session")
        platform.client(1).invalidate_outbound_session(to.chat)
        platform.say("again")
        await host.heard("again")
