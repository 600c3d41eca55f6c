"""Sends messages, edits, files and drafts."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from channels.errors import Permanent
from channels.telegram import markup
from channels.telegram.api import FILE_SECONDS, Api, BadRequest, Json, Unknown
from messages.address import Address
from messages.inbound import Inbound
from messages.outbound import Media, Outbound

T = TypeVar("T")
PHOTO_BYTES = 10 << 20
TYPING_SECONDS = 5
# Telegram fetches a previewed address at once, which would let a model's link carry data out with no click.
_NO_PREVIEW = {"link_preview_options": {"is_disabled": True}}
_GONE = ("message to edit not found", "message can't be edited", "message_id_invalid")


async def send(api: Api, message: Outbound, data: bytes = b"") -> str:
    if message.replaces and await _edit(api, message):
        return message.replaces
    to = message.to
    extras: Json = {"message_thread_id": topic(to), "reply_markup": _keyboard(message)}
    if message.reply_to.isdecimal():
        extras["reply_parameters"] = {"message_id": int(message.reply_to), "allow_sending_without_reply": True}
    if message.priority < 0:
        extras["disable_notification"] = True

    def post(text: str, mode: str | None) -> Awaitable[Json]:
        if message.media:
            return _upload(api, to, message.media[0], data, {**extras, "caption": text, "parse_mode": mode})
        fields = {**extras, **_NO_PREVIEW, "text": text, "parse_mode": mode}
        return api.call("sendMessage", fields, to=to, repeatable=False)

    return str((await _formatted(post, message))["message_id"])


async def show_typing(api: Api, to: Address) -> None:
    fields = {"action": "typing", "message_thread_id": topic(to)}
    await api.call("sendChatAction", fields, to=to, seconds=TYPING_SECONDS)


async def show_native_draft(api: Api, question: Inbound, preview: str) -> bool:
    """Show a native draft, which only direct chats have. Returns False if it is refused or the server is too old."""
    to, draft_id = question.address, int(question.id) if question.id.isdecimal() else 1
    fields = {"draft_id": draft_id, "text": preview, "parse_mode": "HTML", "message_thread_id": topic(to)}
    with suppress(BadRequest, Unknown):
        await api.call(
            "sendMessageDraft", fields | {"chat_id": int(to.chat)}
        )  # only this method wants the id as a number
        return True
    return False


def topic(to: Address) -> int | None:
    """The topic's id. The General topic has the id 1, but is reached only by naming no topic."""
    if to.thread and not to.thread.isdecimal():
        raise Permanent(f"{to} is not a Telegram address: a topic is a number, as in telegram:-100123/7")
    return int(to.thread) if to.thread not in ("", "1") else None


async def _edit(api: Api, message: Outbound) -> bool:
    """Edit a message. Returns False if it is gone."""
    fields = {"message_id": int(message.replaces), "reply_markup": _keyboard(message), **_NO_PREVIEW}

    def edit(text: str, mode: str | None) -> Awaitable[object]:
        return api.call("editMessageText", {**fields, "text": text, "parse_mode": mode}, to=message.to)

    try:
        await _formatted(edit, message)
    except BadRequest as refusal:
        if refusal.says(*_GONE):
            return False
        if not refusal.says("not modified"):
            raise
    return True


async def _formatted(post: Callable[[str, str | None], Awaitable[T]], message: Outbound) -> T:
    """Send as HTML, and again as plain text if Telegram rejects the markup."""
    try:
        return await post(message.text, "HTML")
    except BadRequest as refusal:
        if not refusal.says("entit", "url"):
            raise
    return await post(markup.unformatted(message.text, markup.CAPTION if message.media else markup.TEXT), None)


async def _upload(api: Api, to: Address, media: Media, data: bytes, fields: Json) -> Json:
    def send_as(kind: str, **more: object) -> Awaitable[Json]:
        method, file = f"send{kind.title()}", (kind, media.name, data)
        return api.call(method, fields | more, to=to, file=file, seconds=FILE_SECONDS, repeatable=False)

    # Telegram refuses unusual pictures, and voice notes to people who block them. A document always works.
    with suppress(BadRequest):
        if media.voice:
            return await send_as("voice", duration=round(media.seconds) or None)
        if media.mime in ("image/jpeg", "image/png") and len(data) <= PHOTO_BYTES:
            return await send_as("photo")
        if media.mime in ("audio/mpeg", "audio/mp4"):
            return await send_as("audio")
        if media.mime == "video/mp4":
            return await send_as("video")
    return await send_as("document")


def _keyboard(message: Outbound) -> Json | None:
    if not message.buttons:
        return None
    keys = [{"text": button.label, "callback_data": button.value} for button in message.buttons]
    return {"inline_keyboard": [keys[start : start + 2] for start in range(0, len(keys), 2)]}
