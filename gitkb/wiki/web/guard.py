"""Keeps one request away from private addresses, and within its time."""

import contextlib
import ipaddress
import socket
import threading
from typing import Any, Self

import httpx

from gitkb.wiki.web.errors import SourceError
from gitkb.wiki.web.urls import origin_of

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast


def is_private(url: str) -> bool:
    """Tells whether the host has a private address.

    A name that does not resolve here is left to the proxy, or to fail.
    """
    try:
        answers = socket.getaddrinfo(httpx.URL(url).raw_host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError, httpx.InvalidURL):
        return False
    return not all(is_public(str(answer[4][0])) for answer in answers)


class Guard:
    """Watches the connection of one request, through httpx's `trace` extension.

    The address is checked before connecting and again on the open socket, because a name may resolve differently the
    second time. The timer exists because httpx's time-outs restart with every byte that a server drips.
    """

    def __init__(self, url: str, *, trusted: bool, seconds: float) -> None:
        self.expired = False
        self._url = url
        self._trusted = trusted
        self._direct = True
        self._socket: socket.socket | None = None
        self._timer = threading.Timer(seconds, self._expire)
        self._timer.daemon = True

    def __enter__(self) -> Self:
        if not self._trusted and is_private(self._url):
            raise self._refusal()
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        if self._socket:
            self._socket.close()

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            # Any other host is the user's own proxy, which may well be private.
            self._direct = details["host"] == httpx.URL(self._url).raw_host.decode()
        elif event.endswith("connect_tcp.complete"):
            stream = details["return_value"]
            self._socket = stream.get_extra_info("socket").dup()
            if self._direct and not self._trusted and not is_public(stream.get_extra_info("server_addr")[0]):
                stream.close()
                raise self._refusal()

    def _expire(self) -> None:
        self.expired = True
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _refusal(self) -> SourceError:
        return SourceError(
            f"refused {self._url}: it is a private address that you did not type",
            hint=f"to allow it, run 'git config --add gitkb.trustedOrigin {origin_of(self._url)}'",
        )
