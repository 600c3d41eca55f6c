import logging

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from pydantic import ValidationError

from channels.contract import Part
from channels.errors import Permanent, Transient
from channels.telegram import receiving
from messages.address import Address
from messages.outbound import Button, Outbound
from tests.fakes import until
from tests.fakes.telegram import GROUP

HOOK = "https://bot.example/channels/telegram"


async def test_an_update_is_confirmed_only_once_it_is_stored(channel, start, host, telegram):
    telegram.say("hi")
    host.failure = OSError("disk full")
    with pytest.raises(OSError, match="disk full"):
        await channel.run(host)
    assert telegram.unconfirmed == 1
    host.failure = None
    await start(channel)
    assert (await host.next()).text == "hi"
    await until(lambda: not telegram.unconfirmed, "the confirmation")


async def test_update_ids_may_start_anew(hear, telegram, host):
    await hear("before")
    await until(lambda: not telegram.unconfirmed, "the confirmation")
    message = telegram.say("first").event["message"]
    await host.next()
    await until(lambda: not telegram.unconfirmed, "the poll whose offset would pass over a lower id")
    telegram.push({"update_id": 3, "message": message | {"text": "after"}})
    assert (await host.next()).text == "after"
    await until(lambda: 4 in [poll.get("offset") for poll in telegram.asked("getUpdates")], "the lower offset")


async def test_a_dead_poll_ends_the_run(channel, host, telegram, monkeypatch):
    monkeypatch.setattr(receiving, "DEAD_AFTER_SECONDS", 0.2)
    telegram.lose_next_answer("getUpdates", hang=True)
    with pytest.raises(Transient, match="no answer"):
        await channel.run(host)


async def test_a_second_poller_is_named(channel, host, telegram):
    telegram.refuse_next("getUpdates", 409, "Conflict: terminated by other getUpdates request")
    with pytest.raises(Transient, match="another program"):
        await channel.run(host)


async def test_a_leftover_webhook_is_removed_and_its_backlog_kept(channel, start, host, telegram):
    telegram.webhook = {"url": HOOK}
    telegram.say("waiting")
    await start(channel)
    assert (await host.next()).text == "waiting"


async def test_a_wrong_token_names_its_key_and_is_never_shown(make, host, caplog):
    caplog.set_level(logging.DEBUG)
    channel = make(bot_token="1:wrong_token_0123456789")
    with pytest.raises(Permanent, match=r"channels\.telegram\.bot_token") as raised:
        await channel.run(host)
    [finding] = await channel.check()
    assert not finding.ok and "wrong_token" not in f"{raised.value} {finding} {caplog.text}"


async def test_the_menu_follows_the_first_poll_and_never_holds_it_up(channel, start, host, telegram):
    telegram.lose_next_answer("setMyCommands", hang=True)
    await start(channel)
    [menu] = await until(lambda: telegram.asked("setMyCommands"), "the menu")
    telegram.say("hi")
    assert (await host.next()).text == "hi" and telegram.calls[:2] == ["getme", "getupdates"]
    assert menu["commands"] == [{"command": "new", "description": "Start afresh"}]


async def test_messages_presses_and_moves_keep_their_order(channel, start, host, telegram):
    to = Address("telegram", str(GROUP), "7")
    await channel.send(Part("k", Outbound(to, "Run it?", buttons=(Button("Approve", "yes:1"),))))
    telegram.say("one")
    telegram.press(telegram.posts[0], "Approve", user=2)
    telegram.say("", group=True, migrate_to_chat_id=-1002)
    telegram.say("two")
    await start(channel)
    one, press, move, two = [await host.next() for _ in range(4)]
    assert (one.text, move, two.text) == ("one", (to.room, "telegram:-1002"), "two")
    assert (press.address, press.sender.id, press.value, press.direct) == (to, telegram.user_id(2), "yes:1", False)
    assert (await until(lambda: telegram.asked("answerCallbackQuery"), "the answer"))[0]["text"] == "Approved"


async def post(channel, host, secret, **body):
    async def handle(request):
        return await channel.handle(request, host)

    app = web.Application()
    app.router.add_post("/", handle)
    async with TestClient(TestServer(app)) as client:
        return (await client.post("/", headers={"X-Telegram-Bot-Api-Secret-Token": secret}, **body)).status


async def test_a_webhook_takes_only_what_carries_its_secret(make, start, host, telegram):
    await start(make(webhook_url="https://bot.example/"))
    [hook] = telegram.asked("setWebhook")
    assert hook["url"] == HOOK and "getupdates" not in telegram.calls
    replica, secret, update = make(webhook_url=HOOK), hook["secret_token"], telegram.say("hi").event
    for wrong in ("", "wrong", "é"):
        assert await post(replica, host, wrong, json=update) == 401
    assert await post(make(), host, secret, json=update) == 404
    assert await post(replica, host, secret, data=b"{") == 400
    assert await post(replica, host, secret, json=[]) == 200 and not host.events
    assert await post(replica, host, secret, json=update) == 200 and host.events[0].text == "hi"
    host.failure = OSError("disk full")
    assert await post(replica, host, secret, json=update) == 500


async def test_a_webhook_that_telegram_cannot_reach_is_reported(make, start, host, telegram, monkeypatch):
    monkeypatch.setattr(receiving, "WEBHOOK_CHECK_SECONDS", 0.01)
    await start(channel := make(webhook_url=HOOK))
    date = telegram.say("stuck").event["message"]["date"]
    telegram.webhook |= {"last_error_date": date, "last_error_message": "Connection refused"}
    await until(lambda: "Connection refused" in host.state, "the report")
    assert [finding.ok for finding in await channel.check()] == [True, True, False]


async def test_a_refused_webhook_names_its_key(make, host, telegram):
    telegram.refuse_next("setWebhook", 400, "Bad Request: bad webhook: An HTTPS URL must be provided for webhook")
    with pytest.raises(Permanent, match=r"webhook_url.*HTTPS"):
        await make(webhook_url="http://bot.example").run(host)


async def test_privacy_mode_fails_the_check_only_where_groups_are_configured(make, telegram):
    telegram.reads_all = False
    assert all(finding.ok for finding in await make().check())
    [failed] = [finding for finding in await make(allowed_chats=[GROUP]).check() if not finding.ok]
    assert "/setprivacy" in failed.detail


@pytest.mark.parametrize(
    "mistake", [{"allowed_users": ["ada"]}, {"allowed_groups": ["1"]}, {"webhook_secret": "a b"}, {"bot_token": " "}]
)
async def test_a_config_mistake_names_its_key(make, mistake):
    with pytest.raises(ValidationError, match=next(iter(mistake))):
        make(**mistake)
