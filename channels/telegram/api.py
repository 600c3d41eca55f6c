"""Runs the SDK on aiohttp, and maps its failures to `channels.errors`."""

import io
import json
import logging
import re
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from operator import methodcaller
from typing import Any

import aiohttp
from telegram import Bot, error
from telegram.request import BaseRequest, RequestData

from channels.clock import PlatformClock
from channels.errors import Moved, Permanent, RetryAfter, Transient, Uncertain
from channels.kit import network_errors, new_session
from channels.telegram.settings import TelegramSettings
from messages.address import Address
from messages.quick_json import parse_json
from messages.secrets import redact

Json = dict[str, Any]
CONNECT_SECONDS, CALL_SECONDS, FILE_SECONDS, TYPING_SECONDS = 10, 30, 300, 5
EVENTS = ("message", "edited_message", "callback_query")
_ENCODER = json.JSONEncoder(default=methodcaller("to_dict"))  # the SDK's objects, such as a keyboard
_FIXES = {
    "chat not found|can't initiate": "Use the id that /status shows there; a person must write to the bot first.",
    "thread not found|topic_closed": "Open the topic again, or name another.",
    "not enough rights|kicked": "Add the bot to the group, and let it send messages.",
}

# At debug level the SDK logs the token and every message.
logging.getLogger("telegram").setLevel(logging.INFO)


class _Fields(RequestData):  # type: ignore[misc]
    """The fields of a call that has no file. The SDK's own class wraps and inspects each, at every poll and reply."""

    def __init__(self, fields: Json) -> None:
        super().__init__()
        self._fields = {name: value for name, value in fields.items() if value is not None}

    @property
    def parameters(self) -> Json:
        return self._fields


class Transport(BaseRequest):
    """The SDK's transport on aiohttp. It is several times cheaper, and tells an unsent request from a lost response."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None
        self.clock = PlatformClock()

    @property
    def read_timeout(self) -> float:
        return CALL_SECONDS

    @property
    def session(self) -> aiohttp.ClientSession:
        self._session = self._session or new_session()
        return self._session

    async def initialize(self) -> None:
        """The session is made on first use."""

    async def shutdown(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    @staticmethod
    def parse_json_payload(payload: bytes) -> Json:
        try:
            parsed: Json = parse_json(payload.decode(errors="replace"))
        except ValueError:  # the SDK logs it, and raises its own error
            return BaseRequest.parse_json_payload(payload)
        return parsed

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: object = None,
        write_timeout: object = None,
        connect_timeout: object = None,
        pool_timeout: object = None,
    ) -> tuple[int, bytes]:
        seconds = read_timeout if isinstance(read_timeout, int | float) else self.read_timeout
        body = _body(request_data or RequestData())
        # The SDK lets only its own errors through. `TimedOut` means that the request may have arrived.
        try:
            with network_errors("Telegram", repeatable=False):
                async with self.session.request(method, url, data=body, timeout=_timeout(seconds)) as response:
                    status, payload = response.status, await response.read()
        except Uncertain as cause:
            raise error.TimedOut(str(cause)) from None
        except Transient as cause:
            raise error.NetworkError(str(cause)) from None
        self.clock.note(response.headers)
        if status == 413:
            raise error.BadRequest("the file is too large")
        if status == 504:
            raise error.TimedOut("Telegram's front server gave up waiting (504)")
        if status >= 500:
            raise error.NetworkError(f"Telegram answered {status}")
        return status, payload


class Api(Bot):
    def __init__(self, settings: TelegramSettings, transport: Transport) -> None:
        token, url = settings.bot_token.get_secret_value(), settings.api_url
        super().__init__(token, f"{url}/bot", f"{url}/file/bot", request=transport, get_updates_request=transport)
        self._settings = settings  # the SDK freezes every attribute that has no underscore

    @contextmanager
    def translated(self, to: Address | None = None, *, repeatable: bool = True) -> Iterator[None]:
        """Raise the SDK's errors as `channels.errors`. A lost answer is in doubt unless the call is `repeatable`."""
        try:
            yield
        except error.InvalidToken:
            key = f"{self._settings.config_key}.bot_token"
            raise Permanent(f"Telegram does not know {key}; copy it again from @BotFather") from None
        except error.TelegramError as cause:
            raise _translate(cause, to, repeatable) from None

    async def raw_updates(self, offset: int | None, wait: int, give_up: float) -> list[Json]:
        """Like `get_updates`, but returns JSON: one update that the SDK cannot parse would fail its batch for ever."""
        asked = {"offset": offset, "timeout": wait, "allowed_updates": EVENTS}
        updates: list[Json] = await self._call("getUpdates", asked, give_up)
        return updates

    async def send_text(self, fields: Json) -> int:
        """`send_message` without building the message that comes back, which would nearly double its cost."""
        sent = await self._call("sendMessage", fields, CALL_SECONDS)
        return int(sent["message_id"])

    async def show_typing(self, chat: str, topic: int | None) -> None:
        fields = {"chat_id": chat, "action": "typing", "message_thread_id": topic}
        await self._call("sendChatAction", fields, TYPING_SECONDS)

    def _call(self, method: str, fields: Json, seconds: float) -> Awaitable[Any]:
        return self.request.post(f"{self.base_url}/{method}", _Fields(fields), read_timeout=seconds)


@lru_cache(16)
def _timeout(seconds: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(total=seconds, connect=CONNECT_SECONDS)


def _body(data: RequestData) -> aiohttp.Payload | aiohttp.FormData:
    if not data.contains_files:
        return aiohttp.JsonPayload(data.parameters, dumps=_ENCODER.encode)
    form = aiohttp.FormData(data.json_parameters, quote_fields=False)
    for field, (name, content, mime) in data.multipart_data.items():
        stream = io.BytesIO(content) if isinstance(content, bytes) else content
        form.add_field(field, stream, filename=" ".join(name.split()), content_type=mime)
    return form


def _translate(cause: error.TelegramError, to: Address | None, repeatable: bool) -> Exception:
    said = redact(cause.message)[:300]
    match cause:
        case error.RetryAfter():
            wait = cause.retry_after
            return RetryAfter(wait.total_seconds() if isinstance(wait, timedelta) else wait)
        case error.ChatMigrated() if to:
            return Moved(Address(to.channel, str(cause.new_chat_id), to.thread))
        case error.Conflict():
            return Transient("another program is receiving this bot's messages; stop it, or give each its own bot")
        case error.BadRequest() | error.Forbidden():
            fix = next((f". {fix}" for words, fix in _FIXES.items() if re.search(words, said, re.I)), "")
            return Permanent(f"Telegram refused: {said}{fix}")
        case error.NetworkError() if not isinstance(cause, error.TimedOut):
            return Transient(said)
    return Transient(said) if repeatable else Uncertain(said)
