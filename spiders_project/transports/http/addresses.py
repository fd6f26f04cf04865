"""Name resolution, and the guard on private addresses.

Connections use the very addresses that were judged, so a second DNS answer cannot slip past.
"""
import asyncio
import math
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Callable, Iterable

from aiohttp.abc import AbstractResolver

from ...items import FaultError
from ...web.hostnames import is_localhost
from .machine import MachineTrouble

_KEPT_SECONDS = 300
_SECONDS_BEFORE_NEXT = 2.0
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
        self, may_be_private: Callable[[str], bool], given: Iterable[str], timeout: float
    ) -> None:
        """`given` holds HOST:ADDRESS pairs, which are also consent to those addresses."""
        self.proxy_hosts: set[str | None] = set()
        self._known: dict[str, tuple[float, list[str]]] = {}
        for host, _, address in (pair.partition(":") for pair in given):
            self._known.setdefault(host, (math.inf, []))[1].append(address)
        self.given = frozenset(self._known)
        self._may_be_private = lambda host: host in self.given or may_be_private(host)
        self._seconds_before_next = min(_SECONDS_BEFORE_NEXT, timeout / 3)
        self._last_resolved: str | None = None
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
        trusted = host in self.proxy_hosts or self._may_be_private(host)
        return [
            {
                "hostname": host.removesuffix("."),
                "host": address,
                "port": port,
                "family": _family_of(address),
                "proto": 0,
                "flags": socket.AI_NUMERICHOST,
            }
            for address in await self._look_up(host)
            if trusted or is_public(address)
        ]

    def seconds_for(self, host: str, address: str) -> float | None:
        """How long a connection may take before the host's next address is tried."""
        return (
            self._seconds_before_next if address in self._known.get(host, (0, []))[1][:-1] else None
        )

    def put_last(self, host: str, address: str) -> None:
        expires, addresses = self._known.get(host, (0, []))
        if address in addresses:
            # Once this attempt has gone through the list, which it does in the old order.
            reordered = expires, sorted(addresses, key=address.__eq__)
            task = asyncio.current_task()
            assert task is not None
            task.add_done_callback(lambda _: self._known.update({host: reordered}))

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _look_up(self, host: str) -> list[str]:
        expires, addresses = self._known.get(host, (0, []))
        if expires < time.monotonic():
            if host not in self._lookups:
                loop = asyncio.get_running_loop()
                lookup = loop.run_in_executor(self._threads, _ask, host, self._last_resolved)
                lookup.add_done_callback(lambda _: self._lookups.pop(host))
                self._lookups[host] = lookup
            addresses = await asyncio.shield(self._lookups[host])
            if not addresses:
                raise FaultError("dns", f"The name {host} could not be resolved.")
            self._known[host] = time.monotonic() + _KEPT_SECONDS, addresses
            if host not in addresses and not is_localhost(host):
                self._last_resolved = host
        return addresses


def _ask(host: str, known_name: str | None) -> list[str]:
    """IPv4 comes first, and an address to which this machine has no route only if all are such.

    Raises MachineTrouble if a name that did resolve fails as well.
    """
    with suppress(ValueError):
        return [str(ip_address(host))]
    try:
        found = ["127.0.0.1", "::1"] if is_localhost(host) else _addresses_of(host)
    except (OSError, UnicodeError) as error:
        socket.socket().close()  # raises if the cause is a lack of file descriptors
        if getattr(error, "errno", 0) == socket.EAI_AGAIN and known_name not in (None, host):
            try:
                _addresses_of(known_name or "")
            except OSError:
                raise MachineTrouble("no name can be resolved") from None
        return []
    found.sort(key=lambda address: ":" in address)
    return found if len(found) == 1 else list(filter(_has_route, found)) or found


def _addresses_of(host: str) -> list[str]:
    answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(answer[4][0] for answer in answers))


def _has_route(address: str) -> bool:
    """Connecting a datagram socket sends nothing."""
    try:
        with socket.socket(_family_of(address), socket.SOCK_DGRAM) as probe:
            return probe.connect_ex((address, 9)) == 0
    except OSError:
        return False


def _family_of(address: str) -> int:
    return socket.AF_INET6 if ":" in address else socket.AF_INET
