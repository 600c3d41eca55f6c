"""Holds the adapter to python-telegram-bot's description of the Bot API, since the fake takes any field."""

import inspect

from telegram import Bot, Message
from telegram.constants import ReactionEmoji

from channels.contract import Part
from channels.telegram.vocabulary import MESSAGE_FIELDS, REACTIONS
from messages.address import Address
from messages.inbound import Attachment, Inbound, Sender
from messages.outbound import Button, Media, Outbound
from tests.fakes import Upload, until
from tests.fakes.telegram import GROUP

DIRECT, TOPIC = Address("telegram", "5"), Address("telegram", str(GROUP), "7")
FILES = {"voice": "audio/ogg", "photo": "image/png", "audio": "audio/mpeg", "video": "video/mp4", "document": "a/b"}


def test_the_reactions_are_telegrams():
    assert set(REACTIONS) == {one.value for one in ReactionEmoji}


def test_the_fields_of_a_message_are_telegrams():
    assert MESSAGE_FIELDS - {"from"} == inspect.signature(Message).parameters.keys() - {"from_user", "api_kwargs"}


async def test_every_call_has_the_fields_that_its_method_takes(make, channel, start, telegram):
    await start(channel)
    in_group, in_private = (Inbound("1000", to, Sender("5"), "?", 0, direct=to == DIRECT) for to in (TOPIC, DIRECT))
    extras = {"reply_to": "1000", "options": {"priority": -1}, "buttons": (Button("Yes", "y"),)}
    await channel.send(Part("k", Outbound(TOPIC, "hi", **extras), b""))
    telegram.press(telegram.posts[0], "Yes")
    for kind, mime in FILES.items():
        media = Media("1", kind, mime, voice=kind == "voice", seconds=2)
        await channel.send(Part("k", Outbound(TOPIC, "hi", media=(media,), **extras), b"data"))
    await channel.typing(TOPIC)
    await channel.draft(in_private, "so", "")
    await channel.discard(TOPIC, await channel.draft(in_group, "so far", await channel.draft(in_group, "so", "")))
    await channel.react(in_group, "👍")
    await channel.look_up("somebody", in_group)
    await channel.membership(in_group)
    await channel.title(TOPIC)
    await channel.check()
    file = telegram.say("", file=Upload("a", b"data")).event["message"]["document"]["file_id"]
    await channel.download(Attachment(file, "a"))
    await until(lambda: telegram.asked("answerCallbackQuery") and telegram.asked("setMyCommands"), "the last calls")
    await start(make(webhook_url="https://bot.example.com/channels/telegram"))
    await until(lambda: telegram.asked("setWebhook"), "the webhook")

    methods = {name.replace("_", ""): method for name, method in vars(Bot).items() if name.islower()}
    assert len({name for name, _ in telegram.requests}) >= 21
    for name, fields in telegram.requests:
        upload = {kind: b"" for kind in FILES if name == f"send{kind}"}
        inspect.signature(methods[name]).bind(Bot, **fields, **upload)
