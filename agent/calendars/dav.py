"""The requests to a calendar's server.

The caldav package is not used, because it brings a fork that replaces urllib3 for every other package.
"""

import asyncio
from collections.abc import Collection
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

import aiohttp
from yarl import URL

from agent.calendars.times import DAY
from agent.settings.connections import CalendarSettings
from agent.tool import NothingRead
from messages.network import read_up_to

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_BYTES = 30 << 20
_NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMES.items())
_PROPERTIES = f"""<d:propfind {_XMLNS}><d:prop><d:resourcetype/><d:displayname/><d:current-user-principal/>
<c:calendar-home-set/><c:supported-calendar-component-set/></d:prop></d:propfind>"""
_QUERY = f"""<c:calendar-query {_XMLNS}><d:prop><d:getetag/><c:calendar-data/></d:prop><c:filter>
<c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
<c:time-range start="{{:%Y%m%dT%H%M%SZ}}" end="{{:%Y%m%dT%H%M%SZ}}"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""
_NOT_DAV = (200, 404, 405, 501)  # what a plain web server answers to PROPFIND


class Document(NamedTuple):
    url: URL
    content: bytes
    etag: str = ""


class Server:
    def __init__(self, name: str, settings: CalendarSettings, http: aiohttp.ClientSession) -> None:
        self._name, self._key, self._settings, self._http = name, f"calendars.{name}", settings, http
        self._url, self._collection = URL(settings.address, encoded=settings.read_only), URL()

    async def fetch(self, start: datetime, end: datetime) -> list[Document]:
        """The documents that may have an event in this span."""
        if self._settings.read_only:
            _, url, body = await self._request("GET", self._url)
            if b"BEGIN:VCALENDAR" not in body[:1000].upper():
                raise self._failure(
                    f"gave no calendar. {self._key}.url takes an .ics address, or CalDAV's with username"
                )
            return [Document(url, body)]
        query = _QUERY.format(start.astimezone(UTC) - DAY, end.astimezone(UTC) + DAY)
        return [
            Document(url, content.encode(), _text(one, "d:getetag"))
            for url, one in await self._ask("REPORT", await self._find(), query, depth=1)
            if (content := _text(one, "c:calendar-data"))
        ]

    async def add(self, uid: str, content: bytes) -> None:
        """A repeat with the same `uid` adds nothing."""
        url = await self._find() / f"{uid}.ics"
        await self._request("PUT", url, content, {"If-None-Match": "*"}, expected=(412,))

    async def replace(self, old: Document, content: bytes | None) -> None:
        """None deletes it."""
        condition = {"If-Match": old.etag} if old.etag else {}
        status, _, _ = await self._request("PUT" if content else "DELETE", old.url, content, condition, expected=(412,))
        if status == 412:
            raise self._failure("changed that event just now, so it was left as it is. Look at it again")

    async def _find(self) -> URL:
        """The config may name the calendar itself, an account or just the server."""
        if not self._collection:
            found = await self._calendars(self._url) or await self._calendars(
                self._url.with_path("/.well-known/caldav")
            )
            if not found:
                raise self._failure(f"has no calendar at {self._key}.url. Copy the CalDAV address from its settings")
            wanted = self._settings.calendar.casefold()
            matching = [url for url, name in found.items() if wanted in ("", name.casefold())]
            if len(matching) != 1:
                raise self._failure(f"has {', '.join(found.values())}. Set {self._key}.calendar to one of these")
            [self._collection] = matching
        return self._collection

    async def _calendars(self, url: URL) -> dict[URL, str]:
        """Follows the way from a server to its account, and from there to the folder of its calendars."""
        for _ in range(3):
            if not (answers := await self._ask("PROPFIND", url, _PROPERTIES, depth=0, expected=_NOT_DAV)):
                break
            url, own = answers[0]
            if _holds_events(own):
                return {url: _text(own, "d:displayname") or self._settings.calendar}
            if home := _text(own, "c:calendar-home-set/d:href"):
                inside = await self._ask("PROPFIND", self._follow(url, home), _PROPERTIES, depth=1)
                return {at: _text(one, "d:displayname") or at.path for at, one in inside if _holds_events(one)}
            url = self._follow(url, _text(own, "d:current-user-principal/d:href"))
        return {}

    def _follow(self, base: URL, href: str) -> URL:
        """An account may live on another of the provider's hosts, but the password never leaves HTTPS."""
        url = base.join(URL(href, encoded=True))
        return url.with_scheme("https") if self._url.scheme == "https" else url

    async def _ask(
        self, method: str, url: URL, question: str, depth: int, expected: Collection[int] = ()
    ) -> list[tuple[URL, "Element"]]:
        from xml.etree.ElementTree import ParseError, fromstring

        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        status, url, body = await self._request(method, url, question.encode(), headers, expected)
        if status in expected:
            return []
        try:
            answers = (await asyncio.to_thread(fromstring, body)).findall("d:response", _NAMES)
        except ParseError:
            raise self._failure(f"does not speak CalDAV. Check {self._key}.url") from None
        return [(self._follow(url, _text(one, "d:href")), one) for one in answers]

    async def _request(
        self,
        method: str,
        url: URL,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        expected: Collection[int] = (),
    ) -> tuple[int, URL, bytes]:
        headers = {"Content-Type": "text/calendar; charset=utf-8"} | (headers or {}) if body else headers or {}
        if (password := self._settings.password) is not None:
            login = aiohttp.encode_basic_auth(self._settings.username, password.get_secret_value())
            headers["Authorization"] = login
        try:
            async with self._http.request(method, url, data=body, headers=headers) as response:
                answer, whole = await read_up_to(response, MAX_BYTES)
        except (aiohttp.ClientError, OSError) as error:  # its text can quote the address, which may be a secret
            unknown = ", and the change may have been made" * (method in ("PUT", "DELETE"))
            raise self._failure(f"does not answer ({type(error).__name__}){unknown}") from None
        status = response.status
        if status == 401:
            raise self._failure(f"refused the password. Check {self._key}.username and password")
        if status >= 300 and status not in expected:
            why = {403: ". This account may not do that", 404: f". Check {self._key}.url"}.get(status, "")
            raise self._failure(f"answered with HTTP {status}{why}")
        if not whole:
            raise self._failure(f"sent more than {MAX_BYTES >> 20} MB")
        return status, response.url, answer

    def _failure(self, what: str) -> NothingRead:
        return NothingRead(f"The server of the calendar {self._name} ({self._url.host}) {what}.")


def _text(answer: "Element", path: str) -> str:
    return (answer.findtext(f".//{path}", "", _NAMES) or "").strip()


def _holds_events(answer: "Element") -> bool:
    """A list of tasks is a calendar too."""
    kinds = {one.get("name") for one in answer.findall(".//c:supported-calendar-component-set/c:comp", _NAMES)}
    return answer.find(".//d:resourcetype/c:calendar", _NAMES) is not None and "VEVENT" in (kinds or {"VEVENT"})
