"""One HTTP request behind the guard, with a bound on its time, its size and its redirects."""

import asyncio
import socket
from collections.abc import Mapping
from typing import NamedTuple

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from multidict import CIMultiDict
from yarl import URL

from agent.address_guard import Guard, Route
from agent.tool import NothingRead
from messages.network import read_up_to
from messages.problems import Problem

MAX_REDIRECTS = 10
USER_AGENT = "Mozilla/5.0 (compatible; Dovecote)"
_REDIRECTS = (301, 302, 303, 307, 308)


class Response(NamedTuple):
    url: URL  # after redirects
    status: int
    headers: Mapping[str, str]
    mime: str
    charset: str | None
    body: bytes
    whole: bool  # False if the body was cut at the limit

    @property
    def binary(self) -> bool:
        return b"\0" in self.body[:4096] and "16" not in (self.charset or "")

    @property
    def text(self) -> str:
        try:
            return self.body.decode(self.charset or "utf-8", "replace")
        except (LookupError, ValueError):  # the server named something that is no character set
            return self.body.decode("utf-8", "replace")


async def fetch(
    guard: Guard,
    url: str,
    *,
    limit: int,
    timeout: float,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
) -> Response:
    try:
        async with asyncio.timeout(timeout):
            route = await _first_route(guard, url)
            for _ in range(MAX_REDIRECTS + 1):
                response = await _send(route, method, headers or {}, body, limit)
                if not _redirects(response.status, response.headers):
                    return response
                route = await guard.route(route.url.join(URL(response.headers["Location"])))
                if route.url.origin() != response.url.origin():
                    headers = None  # any of them may be a credential
                if method != "HEAD" and (response.status == 303 or (response.status < 303 and method == "POST")):
                    method, body = "GET", None
    except TimeoutError:
        raise Problem(f"The server did not finish its answer within {timeout:g} seconds.") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise Problem(f"The request failed: {why_failed(error)}.") from None
    raise Problem(f"The address redirects more than {MAX_REDIRECTS} times.")


async def _first_route(guard: Guard, url: str) -> Route:
    """A redirect's refusal differs from this one: it names a host that the server chose."""
    try:
        return await guard.route(url)
    except Problem as problem:
        raise NothingRead(str(problem)) from None


def why_failed(error: Exception) -> str:
    """Describe an error without its text, which may quote the server and so be outside content."""
    match error:
        case aiohttp.ClientHttpProxyError():
            return f"the proxy refused it with HTTP {error.status}"
        case aiohttp.ClientProxyConnectionError():
            return "the proxy could not be reached"
        case aiohttp.ClientSSLError():
            return "the server's TLS or its certificate is not valid"
        case aiohttp.ClientConnectorError():
            return "no connection could be made"
        case TimeoutError():
            return "no answer came in time"
        case ValueError():
            return "an address, a header or the answer is malformed"
    return "the answer was broken off or damaged"


def _redirects(status: int, headers: Mapping[str, str]) -> bool:
    return status in _REDIRECTS and "Location" in headers


async def _send(route: Route, method: str, headers: Mapping[str, str], body: bytes | None, limit: int) -> Response:
    url, sent, name = route.url, CIMultiDict({"User-Agent": USER_AGENT}), None
    sent.update(headers)
    if route.proxy and route.addresses:
        # Connect by IP, since the proxy would resolve the name again. TLS still checks the name.
        sent["Host"], name = url.host_port_subcomponent or "", url.raw_host if url.scheme == "https" else None
        url = url.with_host(route.addresses[0])
    connector = aiohttp.TCPConnector(resolver=None if route.proxy else _Checked(route.addresses))
    async with (
        aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(), max_field_size=1 << 15) as session,
        session.request(
            method, url, headers=sent, data=body, proxy=route.proxy, server_hostname=name, allow_redirects=False
        ) as answer,
    ):
        data, whole = (b"", True) if _redirects(answer.status, answer.headers) else await read_up_to(answer, limit)
        return Response(route.url, answer.status, answer.headers, answer.content_type, answer.charset, data, whole)


class _Checked(AbstractResolver):
    """A resolver that returns only the addresses that the guard passed."""

    def __init__(self, addresses: tuple[str, ...]) -> None:
        self.addresses = addresses

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        families = {one: socket.AF_INET6 if ":" in one else socket.AF_INET for one in self.addresses}
        return [
            ResolveResult(hostname=host, host=one, port=port, family=kind, proto=0, flags=socket.AI_NUMERICHOST)
            for one, kind in families.items()
        ]

    async def close(self) -> None:
        pass
