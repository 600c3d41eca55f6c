"""Telegram as a `Channel`."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from channels.contract import Finding, Host, Part
from channels.errors import ChannelError, Permanent, Transient
from channels.kit import draft_by_editing
from channels.settings import ChannelSettings
from channels.telegram import markup, people, sending
from channels.telegram.api import Api, BadRequest
from channels.telegram.receiving import Receiver, webhook_trouble
from channels.telegram.settings import TelegramSettings
from messages.address import Address
from messages.capabilities import Capabilities, Rate
from messages.contacts import Contact
from messages.inbound import Attachment, Inbound, Membership
from messages.outbound import Outbound

if TYPE_CHECKING:
    from aiohttp import web


class Telegram:
    Settings: ClassVar[type[ChannelSettings]] = TelegramSettings
    capabilities: ClassVar[Capabilities] = Capabilities(
        upload_bytes=50 << 20,
        download_bytes=20 << 20,
        voice_formats=("m4a", "opus"),
        buttons=True,
        links_replies=True,
        typing_seconds=5,
        chat_rate=Rate(3, 3),  # one a second, with the short burst that Telegram allows
        group_rate=Rate(20, 60),
        overall_rate=Rate(30, 1),
        draft_seconds=1,
        draft_rate=Rate(15, 1),
        keeps_seconds=24 * 3600,
    )

    def __init__(self, settings: TelegramSettings) -> None:
        self._settings = settings
        self._api = Api(settings)
        self.clock = self._api.clock
        self._receiver = Receiver(self._api, settings)

    async def run(self, host: Host) -> None:
        await self._receiver.run(host)

    async def handle(self, request: "web.Request", host: Host) -> "web.Response":
        from channels.telegram import webhook  # it imports the HTTP server, which long polling does without

        return await webhook.handle(request, self._settings, partial(self._receiver.take, host))

    async def account(self) -> str:
        return str((await self._receiver.identity()).id)

    def split(self, message: Outbound) -> list[Outbound]:
        return markup.split(message)

    async def send(self, part: Part) -> str:
        return await sending.send(self._api, part.message, part.data)

    async def typing(self, to: Address) -> None:
        await sending.show_typing(self._api, to)

    async def draft(self, question: Inbound, text: str, shown: str) -> str:
        preview = markup.preview(text)
        if preview and question.direct and not shown and await sending.show_native_draft(self._api, question, preview):
            return ""
        return await draft_by_editing(self, question, preview, shown)

    async def discard(self, to: Address, shown: str) -> None:
        if shown:
            with suppress(BadRequest):  # somebody has deleted it already
                await self._api.call("deleteMessage", {"message_id": int(shown)}, to=to)

    async def download(self, attachment: Attachment) -> bytes:
        limit = self.capabilities.download_bytes
        try:
            file = await self._api.call("getFile", {"file_id": attachment.ref})
        except BadRequest as refusal:
            if refusal.says("too big"):
                raise Permanent(f"Telegram lets bots download files of up to {limit >> 20} MB.") from None
            if refusal.says("temporarily unavailable"):
                raise Transient("Telegram could not fetch the file yet") from None
            raise
        if not (path := file.get("file_path")):
            raise Permanent("Telegram gave no address to download the file from.")
        return await self._api.fetch(path, limit)

    async def direct(self, user: str) -> Address:
        return Address(self._settings.channel_name, user)

    async def react(self, message: Inbound, emoji: str) -> None:
        await people.react(self._api, message, emoji)

    async def look_up(self, name: str, asker: Inbound | None) -> list[Contact]:
        return await people.look_up(self._api, self._settings, name, asker)

    async def title(self, chat: Address) -> str:
        if not self.is_group(chat):
            return ""
        return str((await self._api.call("getChat", to=chat)).get("title", ""))

    async def membership(self, message: Inbound) -> Membership:
        if message.direct or message.sender.id == message.address.chat:  # an anonymous admin writes as the group
            return Membership(True)
        return Membership(await people.is_member(self._api, message.address, int(message.sender.id)))

    def is_group(self, to: Address) -> bool:
        return not to.chat.isdecimal()

    async def check(self) -> list[Finding]:
        try:
            bot, webhook = await self._api.call("getMe"), await self._api.call("getWebhookInfo")
        except ChannelError as error:
            return [Finding("Telegram token", False, str(error))]
        trouble = webhook_trouble(webhook, self._settings) if self._settings.webhook_url else ""
        return [
            Finding("Telegram token", True, f"signed in as @{bot['username']}"),
            self._privacy(bool(bot.get("can_read_all_group_messages"))),
            Finding("Telegram updates", not trouble, trouble or self._route(webhook["url"])),
        ]

    def _privacy(self, reads_all: bool) -> Finding:
        if reads_all:
            return Finding("Telegram groups", True, "the bot sees every message")
        needed = bool(self._settings.allowed_chats) or not self._settings.mention_only
        fix = "make the bot an admin there, or switch it off with @BotFather's /setprivacy and add the bot again"
        return Finding(
            "Telegram groups",
            not needed,
            f"privacy mode hides @mentions in groups, and what people say to each other there; {fix}",
        )

    def _route(self, registered: str) -> str:
        if wanted := self._settings.webhook_url:
            return "by webhook" if registered == wanted else "by webhook, which the gateway registers when it starts"
        return "by polling; the gateway removes the present webhook when it starts" if registered else "by polling"

    async def close(self) -> None:
        await self._api.close()
