"""Calls the Bot API, and raises its failures as `channels.errors`."""

import io
import json
import mimetypes
import re
from functools import lru_cache
from typing import Any

import aiohttp

from channels.clock import PlatformClock
from channels.errors import ChannelError, Moved, Permanent, RetryAfter, Transient, Uncertain
from channels.kit import download, network_errors, new_session
from channels.telegram.settings import TelegramSettings
from messages.address import Address
from messages.quick_json import parse_json
from messages.secrets import redact

Json = dict[str, Any]
CONNECT_SECONDS, CALL_SECONDS, FILE_SECONDS = 10, 30, 300
_FIXES = {
    "chat not found|can't initiate": "Use the id that /status shows there; a person must write to the bot first.",
    "thread not found|topic_closed": "Open the topic again, or name another.",
    "not enough rights|kicked": "Add the bot to the group, and let it send messages.",
}


class Refused(Permanent):
    def __init__(self, reason: str) -> None:
        fix = next((f". {fix}" for words, fix in _FIXES.items() if re.search(words, reason, re.I)), "")
        super().__init__(f"Telegram refused: {reason}{fix}")
        self.reason = reason

    def says(self, *phrases: str) -> bool:
        return any(phrase in self.reason.lower() for phrase in phrases)


class BadRequest(Refused):
    """Something in the request is wrong, so another form of it may work."""


class Unknown(Permanent):
    """The server does not know the token or, if it is an old one, the method."""


class Conflict(Transient):
    def __init__(self, reason: str) -> None:
        super().__init__("another program is receiving this bot's messages; stop it, or give each its own bot")
        self.with_webhook = "webhook" in reason.lower()


class Api:
    def __init__(self, settings: TelegramSettings) -> None:
        self._settings = settings
        self._bot = f"bot{settings.bot_token.get_secret_value()}"
        self._session: aiohttp.ClientSession | None = None
        self.clock = PlatformClock()

    @property
    def session(self) -> aiohttp.ClientSession:
        self._session = self._session or new_session()
        return self._session

    async def call(
        self,
        method: str,
        fields: Json | None = None,
        *,
        to: Address | None = None,
        file: tuple[str, str, bytes] | None = None,
        seconds: float = CALL_SECONDS,
        repeatable: bool = True,
    ) -> Any:
        """Call a method, about the chat `to` if there is one, and return its result.

        Fields that are None are left out. `file` is an upload: its field, its name and its content.
        A lost answer raises `Uncertain` unless the call is `repeatable`.
        """
        given = {name: value for name, value in (fields or {}).items() if value is not None}
        if to:
            given["chat_id"] = to.chat
        body = _form(given, *file) if file else aiohttp.JsonPayload(given)
        url = f"{self._settings.api_url}/{self._bot}/{method}"
        with network_errors("Telegram", repeatable=repeatable):
            async with self.session.post(url, data=body, timeout=_timeout(seconds)) as response:
                answer = _parsed(await response.read())
        self.clock.note(response.headers)
        if response.ok and "result" in answer:
            return answer["result"]
        if response.ok or response.status == 504:  # a server in front of Telegram may have passed the request on
            raise (Transient if repeatable else Uncertain)(f"no answer from Telegram ({response.status})")
        raise self._failure(response.status, answer, to)

    async def fetch(self, path: str, limit: int) -> bytes:
        url = f"{self._settings.api_url}/file/{self._bot}/{path}"
        return await download(self.session, url, service="Telegram", limit=limit)

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def _failure(self, status: int, answer: Json, to: Address | None) -> ChannelError:
        reason = redact(str(answer.get("description", f"status {status}"))).removeprefix("Bad Request: ")[:300]
        match status, answer.get("parameters"):
            case _, {"retry_after": int() | float() as seconds} if seconds > 0:
                return RetryAfter(seconds)
            case _, {"migrate_to_chat_id": chat} if to:
                return Moved(Address(to.channel, str(chat), to.thread))
            case 400, _:
                return BadRequest(reason)
            case 413, _:
                return BadRequest("the file is too large")
            case 403, _:
                return Refused(reason)
            case 401 | 404, _:
                key = f"{self._settings.config_key}.bot_token"
                return Unknown(f"Telegram does not know {key}; copy it again from @BotFather")
            case 409, _:
                return Conflict(reason)
        return Transient(f"Telegram answered {status}")


@lru_cache(16)
def _timeout(seconds: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(total=seconds, connect=CONNECT_SECONDS)


def _form(fields: Json, field: str, name: str, data: bytes) -> aiohttp.FormData:
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
    form = aiohttp.FormData(texts, quote_fields=False)
    mime, _ = mimetypes.guess_type(name, strict=False)
    form.add_field(field, io.BytesIO(data), filename=" ".join(name.split()) or field, content_type=mime)
    return form


def _parsed(body: bytes) -> Json:
    """The answer, or nothing if it is not Telegram's: a proxy reports its errors as a page."""
    try:
        answer = parse_json(body.decode(errors="replace"))
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}
