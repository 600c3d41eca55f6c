"""Updates in, by long polling or a webhook. Either way one is confirmed only after the gateway has stored it."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from channels.contract import Host
from channels.errors import ChannelError, Permanent, Transient
from channels.telegram import events
from channels.telegram.api import Api, BadRequest, Conflict, Json
from channels.telegram.content import Me
from channels.telegram.settings import TelegramSettings
from messages.address import Address
from messages.inbound import Inbound, Press
from messages.secrets import conceal

EVENTS = ("message", "edited_message", "callback_query")
POLL_SECONDS = 25
DEAD_AFTER_SECONDS = 35  # Telegram answers even an empty poll in time, so silence means a dead connection
WEBHOOK_CHECK_SECONDS = 60
log = logging.getLogger(__name__)


class _Moved(NamedTuple):
    old: Address
    new: Address


class _Left(NamedTuple):
    chat: Address
    user: str


class Receiver:
    def __init__(self, api: Api, settings: TelegramSettings) -> None:
        self._api, self._settings = api, settings
        self._me: Me | None = None
        self._proof = settings.webhook_proof()
        conceal(self._proof)

    async def run(self, host: Host) -> None:
        listening = asyncio.Event()
        menu = asyncio.create_task(self._publish_menu(host, listening))
        try:
            await self.identity()
            if url := self._settings.webhook_url:
                await self._keep_webhook(url, host, listening.set)
            else:
                await self._poll(host, listening.set)
        finally:
            menu.cancel()

    async def take(self, host: Host, update: Json) -> None:
        """Hand over an update that came by the webhook."""
        await self._hand_over([update], host)

    async def identity(self) -> Me:
        if not self._me:
            bot = await self._api.call("getMe")
            self._me = Me(bot["id"], bot.get("username", ""))
        return self._me

    async def _poll(self, host: Host, on_listening: Callable[[], None]) -> None:
        # The first poll does not wait, so that the channel is known to work at once.
        try:
            updates = await self._updates(None, 0)
        except Conflict as conflict:
            if not conflict.with_webhook:
                raise
            log.warning("Removing the bot's webhook, because %s.webhook_url is not set", self._settings.config_key)
            await self._api.call("deleteWebhook")
            updates = []
        host.connected()
        on_listening()
        while True:
            await self._hand_over(updates, host)
            # The offset is not stored, because Telegram restarts update ids after an idle week.
            offset = updates[-1]["update_id"] + 1 if updates else None
            updates = await self._updates(offset, POLL_SECONDS)

    def _updates(self, offset: int | None, wait: int) -> Awaitable[list[Json]]:
        asked = {"offset": offset, "timeout": wait, "allowed_updates": EVENTS}
        return self._api.call("getUpdates", asked, seconds=DEAD_AFTER_SECONDS)

    async def _keep_webhook(self, url: str, host: Host, on_listening: Callable[[], None]) -> None:
        try:
            await self._api.call("setWebhook", {"url": url, "allowed_updates": EVENTS, "secret_token": self._proof})
        except BadRequest as refusal:
            failure = Transient if refusal.says("resolve") else Permanent
            raise failure(f"Telegram refused {self._settings.config_key}.webhook_url: {refusal.reason}") from None
        host.connected()
        on_listening()
        while True:
            await asyncio.sleep(WEBHOOK_CHECK_SECONDS)
            info = await self._api.call("getWebhookInfo")
            if info["url"] != url:
                raise Transient("another program changed this bot's webhook; stop it, or give each its own bot")
            if trouble := webhook_trouble(info, self._settings):
                host.disconnected(trouble)
            else:
                host.connected()

    async def _hand_over(self, updates: Sequence[Json], host: Host) -> None:
        me = await self.identity()
        messages: list[Inbound] = []
        answers: list[tuple[str, str]] = []
        for update in updates:
            event = _read(update, me, self._settings.channel_name)
            if isinstance(event, Inbound):
                messages.append(event)
            elif event:
                if messages:
                    await host.receive(messages)
                    messages = []
                if isinstance(event, Press):
                    answers.append((update["callback_query"].get("id", ""), await host.press(event)))
                elif isinstance(event, _Left):
                    await host.left(*event)
                else:
                    await host.moved(*event)
        if messages:
            await host.receive(messages)
        if answers:
            await asyncio.gather(*(self._answer(*answer) for answer in answers))

    async def _answer(self, query: str, text: str) -> None:
        with suppress(ChannelError):  # the press has counted, even if it is too old to be answered
            await self._api.call("answerCallbackQuery", {"callback_query_id": query, "text": text[:200]}, seconds=3)

    async def _publish_menu(self, host: Host, listening: asyncio.Event) -> None:
        await listening.wait()
        menu = [
            {"command": name, "description": what[:256]}
            for name, what in host.commands.items()
            if re.fullmatch("[a-z0-9_]{1,32}", name)
        ]
        try:
            await self._api.call("setMyCommands", {"commands": menu[:100]})
        except ChannelError as error:
            log.warning("Telegram's command menu was not updated: %s", error)


def webhook_trouble(info: Json, settings: TelegramSettings) -> str:
    """The webhook's current problem, if any. Telegram never clears its last error, so only a fresh one counts."""
    if info["pending_update_count"] and time.time() - info.get("last_error_date", 0) < 300:
        return f"Telegram cannot deliver to {settings.config_key}.webhook_url: {info.get('last_error_message')}"
    return ""


def _read(update: Json, me: Me, channel: str) -> Inbound | Press | _Moved | _Left | None:
    try:
        match update:
            case {"message": {"migrate_to_chat_id": new} as message}:
                return _Moved(events.address(message, channel), Address(channel, str(new)))
            case {"message": {"left_chat_member": {"id": user}} as message}:
                return _Left(events.address(message, channel), str(user))
            case {"message": message}:
                return events.inbound(message, me, channel)
            case {"edited_message": message} if "location" not in message:  # a live location is edited as it moves
                edited = events.inbound(message, me, channel)
                return edited and replace(edited, edited_at=float(message["edit_date"]))
            case {"callback_query": query}:
                return events.press(query, channel)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        log.warning("Skipped Telegram update %s, which has an unknown shape: %r", update.get("update_id"), error)
    return None
