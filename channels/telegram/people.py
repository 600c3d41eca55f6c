"""Reactions, and the few names that Telegram tells a bot: it has no directory."""

from contextlib import suppress

from channels.errors import Moved, Permanent
from channels.telegram.api import Api, BadRequest, Json, Refused
from channels.telegram.events import name_of
from channels.telegram.settings import TelegramSettings
from channels.telegram.vocabulary import REACTIONS
from messages.address import Address
from messages.contacts import Contact
from messages.inbound import Inbound

MAX_GROUPS = 20
_EMOJI_STYLE = "\ufe0f"  # Telegram's list has ❤ without it, and keyboards type it with


async def react(api: Api, message: Inbound, emoji: str) -> None:
    known = {one.replace(_EMOJI_STYLE, ""): one for one in REACTIONS}
    if not (reaction := known.get(emoji.replace(_EMOJI_STYLE, ""))):
        raise Permanent(f"Telegram has no reaction {emoji}. Use one of these: {' '.join(known)}")
    fields = {"message_id": int(message.id), "reaction": [{"type": "emoji", "emoji": reaction}]}
    try:
        await api.call("setMessageReaction", fields, to=message.address)
    except BadRequest as refusal:
        if refusal.says("reaction_invalid"):
            raise Permanent(f"This chat does not allow the reaction {emoji}. Try 👍, or use words.") from None
        raise


async def is_member(api: Api, chat: Address, user: int) -> bool:
    member = await api.call("getChatMember", {"user_id": user}, to=chat)
    return bool(member.get("is_member", member["status"] not in ("left", "kicked")))


async def look_up(api: Api, settings: TelegramSettings, name: str, asker: Inbound | None) -> list[Contact]:
    """Search the admins of the asker's group.

    For an owner, search the groups in `allowed_chats` and a @channel that the bot is in.
    """
    channel, found = settings.channel_name, []
    if asker is None:
        for wanted in (*settings.allowed_chats[:MAX_GROUPS], *([name] if name.startswith("@") else ())):
            if chat := await _joined_chat(api, Address(channel, wanted)):
                found.append(_contact(channel, chat, group=True))
    elif not asker.direct:
        admins = await api.call("getChatAdministrators", to=asker.address)
        found = [_contact(channel, one["user"], group=False) for one in admins if not one["user"]["is_bot"]]
    return [one for one in found if one.answers_to(name)]


def _contact(channel: str, who: Json, *, group: bool) -> Contact:
    return Contact(Address(channel, str(who["id"])), name_of(who), group, who.get("username", ""))


async def _joined_chat(api: Api, wanted: Address) -> Json | None:
    """The chat, if the bot is in it. Nearly every short @name belongs to some stranger's public channel."""
    with suppress(Refused, Moved):  # there is no such chat any more, or it is closed to the bot
        chat: Json = await api.call("getChat", to=wanted)
        if chat["type"] != "private":
            me = await api.call("getMe")
            return chat if await is_member(api, Address(wanted.channel, str(chat["id"])), me["id"]) else None
    return None
