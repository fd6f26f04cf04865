"""Name resolution, and the guard on private addresses.

Connections use the very addresses that were judged, so a second DNS answer cannot slip past.
"""
import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Callable, Container

from aiohttp.abc import AbstractResolver

from ...items import FaultError

_KEPT_SECONDS = 300
_LOOKUP_THREADS = 32
_NAT64 = ip_network("64:ff9b::/96")


@lru_cache(maxsize=4096)
def is_public(written: str) -> bool:
    address = ip_address(written.partition("%")[0])
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address.is_site_local or (address.is_reserved and not address.ipv4_mapped):
            return False
        else:
            address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast


class Addresses(AbstractResolver):
    def __init__(
        self, may_be_private: Callable[[str], bool], proxy_hosts: Container[str | None]
    ) -> None:
        self._may_be_private = may_be_private
        self._proxy_hosts = proxy_hosts
        self._known: dict[str, tuple[float, list[str]]] = {}
        self._lookups: dict[str, asyncio.Future[list[str]]] = {}
        self._threads = ThreadPoolExecutor(_LOOKUP_THREADS)

    async def check(self, host: str, via_proxy: bool) -> None:
        """Raises FaultError unless the host has an address that may be contacted."""
        try:
            addresses = await self._look_up(host.strip("[]"))
        except FaultError:
            if via_proxy:
                return  # the proxy may know names that this machine does not
            raise
        # A proxy makes its own choice among the addresses.
        enough = all if via_proxy else any
        if not self._may_be_private(host) and not enough(map(is_public, addresses)):
            raise FaultError(
                "private-address",
                f"{host} is at a private address. Add -a allow_private=true to contact it.",
            )

    async def resolve(self, host: str, port: int, family: int) -> list[dict[str, Any]]:
        trusted = host in self._proxy_hosts or self._may_be_private(host)
        return [
            {
                "hostname": host.removesuffix("."),
                "host": address,
                "port": port,
                "family": socket.AF_INET6 if ":" in address else socket.AF_INET,
                "proto": 0,
                "flags": socket.AI_NUMERICHOST,
            }
            for address in await self._look_up(host)
            if trusted or is_public(address)
        ]

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _look_up(self, host: str) -> list[str]:
        expires, addresses = self._known.get(host, (0, []))
        if expires < time.monotonic():
            if host not in self._lookups:
                lookup = asyncio.get_running_loop().run_in_executor(self._threads, _ask, host)
                lookup.add_done_callback(lambda _: self._lookups.pop(host))
                self._lookups[host] = lookup
            addresses = await asyncio.shield(self._lookups[host])
            if not addresses:
                raise FaultError("dns", f"The name {host} could not be resolved.")
            self._known[host] = time.monotonic() + _KEPT_SECONDS, addresses
        return addresses


def _ask(host: str) -> list[str]:
    """IPv4 comes first, since an IPv6 route that leads nowhere would use up the timeout."""
    with suppress(ValueError):
        return [str(ip_address(host))]
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return sorted(dict.fromkeys(answer[4][0] for answer in answers), key=lambda each: ":" in each)
