"""Slack's messages and button presses, in the gateway's words."""

import logging
from collections import deque

from channels.slack.api import Api, Json, Refused
from channels.slack.directory import Directory
from channels.slack.reading import MENTION, everything_shown, readable, typed, without_mention
from messages.address import Address
from messages.inbound import Attachment, Inbound, Press, Quote, Sender

log = logging.getLogger(__name__)

NAMES_LOOKED_UP = 20
EARLIER_REPLIES = 50
_SPOKEN = (None, "file_share", "thread_broadcast", "me_message", "bot_message")  # not edits, joins or topics


class Events:
    def __init__(self, api: Api, directory: Directory) -> None:
        self._api, self._directory = api, directory

    async def message(self, chat: str, event: Json) -> Inbound | None:
        """From a live event or a row of history. None for the bot's own, and for what nobody said."""
        if event.get("subtype") not in _SPOKEN or (await self._api.identity()).wrote(event):
            return None
        try:
            return await self._message(chat, event)
        except (AttributeError, LookupError, TypeError, ValueError):
            # It would fail again on every retry and every catch-up, and hold up its chat.
            log.exception("Skipped a Slack message of an unknown shape in %s", chat)
            return None

    async def press(self, payload: Json) -> Press | None:
        match payload:
            case {"channel": {"id": str(chat)}, "user": {"id": str(user)}, "actions": [{"value": str(value)}, *_]}:
                address = Address("slack", chat, payload.get("message", {}).get("thread_ts", ""))
                return Press(address, await self._directory.sender(user), value, direct=_is_direct(chat))
        return None

    async def earlier(self, message: Inbound, after: str) -> list[Quote]:
        """The thread's first message and its latest replies. After `after`, the bot's own are in its history."""
        to, me = message.address, await self._api.identity()
        if not message.threaded:
            return []
        first: list[Json] = []
        replies: deque[Json] = deque(maxlen=EARLIER_REPLIES)
        window = {"channel": to.chat, "ts": to.thread, "oldest": after or None, "latest": message.id}
        try:
            async for one in self._api.listing("conversations.replies", "messages", **window):
                if float(after or 0) < float(one["ts"]) < float(message.id) and not (after and me.wrote(one)):
                    (first if one["ts"] == to.thread else replies).append(one)
        except Refused as refusal:
            if refusal.code != "thread_not_found":
                raise
        said = [(one, text) for one in (*first[:1], *replies) if (text := everything_shown(one))]
        authors = [one["user"] for one, _ in said if "user" in one]
        names = await self._names(authors + [user for _, text in said for user in MENTION.findall(text)])
        return [
            Quote("thread", _app_name(one) or names.get(one.get("user", ""), ""), readable(text, names), me.wrote(one))
            for one, text in said
        ]

    async def _message(self, chat: str, event: Json) -> Inbound:
        me = (await self._api.identity()).user
        ts, text, direct = event["ts"], typed(event), _is_direct(chat)
        thread = event.get("thread_ts") or ts
        named = MENTION.findall(text)
        others = [user for user in named if user != me]
        names_others = bool(others) or "<!subteam^" in text
        # Only the first reply under a post of the bot's is taken as said to it. Later ones are people talking.
        under_own = event.get("parent_user_id") == me and not direct and not names_others
        mentioned = me in named or (under_own and await self._directory.is_first_reply(chat, thread, ts))
        names = await self._names(others)
        shared = [card for card in event.get("attachments", ()) if card.get("is_share") or card.get("is_msg_unfurl")]
        return Inbound(
            id=ts,
            address=Address("slack", chat, "" if direct and thread == ts else thread),
            sender=await self._sender(event),
            text=readable(without_mention(text, me), names),
            sent_at=float(ts),
            direct=direct,
            mentioned=mentioned,
            names_others=names_others,
            threaded=thread != ts,
            attachments=(
                *(_attachment(file) for file in event.get("files", ())),
                *(_attachment(file, forwarded=True) for card in shared for file in card.get("files", ())),
            ),
            quotes=tuple(
                Quote("forward", card.get("author_name", ""), readable(typed(card), names)) for card in shared
            ),
        )

    async def _sender(self, event: Json) -> Sender:
        if bot := event.get("bot_id"):
            return Sender(event.get("user") or bot, _app_name(event), bot=True)
        return await self._directory.sender(event["user"])

    async def _names(self, users: list[str]) -> dict[str, str]:
        return await self._directory.names(list(dict.fromkeys(users))[:NAMES_LOOKED_UP])


def _is_direct(chat: str) -> bool:
    return chat.startswith("D")  # history and `app_mention` have no `channel_type`


def _app_name(message: Json) -> str:
    return str(message.get("username") or message.get("bot_profile", {}).get("name", ""))


def _attachment(file: Json, *, forwarded: bool = False) -> Attachment:
    return Attachment(
        ref=file.get("url_private_download") or file["id"],  # a file in a shared channel comes as an id alone
        name=file.get("name") or "file",
        mime=file.get("mimetype") or "application/octet-stream",
        size=file.get("size") or 0,
        voice=file.get("subtype") == "slack_audio",
        forwarded=forwarded,
    )
