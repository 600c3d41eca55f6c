"""Which addresses a tool may reach.

`Guard.route` looks a name up once and returns the addresses that passed. Whoever connects must use those, and not
the name: a second look-up could give another answer.
"""

import asyncio
import re
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple

from yarl import URL

from messages.network import proxy_for
from messages.problems import DeadEnd, Problem

Ip = IPv4Address | IPv6Address
LOOKUP_SECONDS = 10
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.){0,30}(?!(\d+|0x[0-9a-f]*)$)[a-z0-9_-]{1,63}")  # not 127.1 or 0x7f000001
_NAT64 = IPv6Network("64:ff9b::/96")
_AZURE_HOST = IPv4Address("168.63.129.16")  # a public address that leads to a private Azure service


class Forbidden(DeadEnd):
    """The rule refuses this address."""


class Route(NamedTuple):
    url: URL
    addresses: tuple[str, ...]  # IPv4 first; empty if a trusted proxy resolves the name
    proxy: str | None


@dataclass(frozen=True, slots=True, eq=False)
class Guard:
    """Checks addresses against one table's allowed domains."""

    table: str  # the config table to name in error messages
    patterns: tuple[str, ...]
    trust_proxy: bool = False

    async def route(self, address: str | URL) -> Route:
        """Check an http(s) URL and say how to reach it, or raise `Problem`.

        For a WebSocket or a tunnel, pass https://HOST:PORT.
        """
        url = web_address(address)
        host, proxy = _host(url), proxy_for(str(url))
        if not any(_admits(pattern, host) for pattern in self.patterns):
            raise Forbidden(f"{host} is not in {self.table}.allowed_domains. An owner can add it there.")
        if literal := _ip(host):
            found = [literal]
        elif proxy and self.trust_proxy and host.rpartition(".")[2] not in (host, "localhost"):
            return Route(url, (), proxy)
        else:
            found = await self._addresses(host, proxy)
        if not all(str(ip) in self.patterns or (_public(ip) and not is_own_address(ip)) for ip in found):
            raise Forbidden(
                f"{host} is a loopback, private or link-local address, or this machine's own. "
                f"Only its IP, written out in {self.table}.allowed_domains, opens it."
            )
        return Route(url, tuple(str(ip) for ip in sorted(found, key=lambda ip: ip.version)), proxy)

    async def _addresses(self, host: str, proxy: str | None) -> list[Ip]:
        try:
            async with asyncio.timeout(LOOKUP_SECONDS):
                return [ip_address(one) for one in await look_up(host)]
        except OSError:
            hint = f" If only the proxy can look names up, an owner can set {self.table}.trust_proxy." if proxy else ""
            raise Problem(f"The name {host} could not be found.{hint}") from None


async def look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(one[4][0]) for one in found))


def is_own_address(ip: Ip) -> bool:
    """Whether this machine has the address.

    Its own public address would reach its ports past any firewall. The test only binds a socket, and sends nothing.
    """
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip
    # Some machines let any address be bound, so an address reserved for documentation is tried as a control.
    return _can_bind(ip) and not _can_bind(ip_address("203.0.113.77" if ip.version == 4 else "2001:db8::ffff"))


def _can_bind(ip: Ip) -> bool:
    try:
        with socket.socket(socket.AF_INET if ip.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind((str(ip), 0))
    except OSError:
        return False
    return True


def web_address(address: str | URL) -> URL:
    try:
        url = URL(address.strip() if isinstance(address, str) else address)
        if url.scheme in ("http", "https") and url.port and (_ip(_host(url)) or _NAME.fullmatch(_host(url))):
            return url.with_fragment(None)
    except ValueError:
        pass
    raise Forbidden("That is not a web address. Write it in full, like https://example.com/page.")


def domain_pattern(text: str) -> str:
    """An entry of `allowed_domains` as it is compared: lower case, in punycode, without a scheme or closing slash."""
    entry = re.sub("^https?://", "", text.strip().lower()).rstrip("/")
    if entry == "*" or _ip(entry.strip("[]")):
        return str(_ip(entry.strip("[]")) or "*")
    name = entry.removeprefix("*.")
    try:
        host = _host(URL.build(scheme="https", host=name))
    except ValueError:
        host = ""
    if not _NAME.fullmatch(host):
        raise ValueError(
            f"{text!r} is not a domain; write example.com, *.example.com, * or an IP, with no port or path"
        )
    return entry.removesuffix(name) + host


def _host(url: URL) -> str:
    host = (url.raw_host or "").lower().removesuffix(".")
    return str(_ip(host) or host)


def _ip(text: str) -> Ip | None:
    try:
        return ip_address(text)
    except ValueError:
        return None


def _admits(pattern: str, host: str) -> bool:
    return pattern in ("*", host) or (pattern.startswith("*.") and host.endswith(pattern[1:]))


def _public(ip: Ip) -> bool:
    if isinstance(ip, IPv6Address):
        if carried := IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour:
            return _public(carried)
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or ip == _AZURE_HOST)
