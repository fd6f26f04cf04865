"""Which proxy a request goes through, read from the environment as curl reads it."""
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address, ip_network
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore

from yarl import URL

from ...errors import UserError
from ...web.urls import Origin, typed_url


class Proxies:
    def __init__(self, enabled: bool) -> None:
        """Raises UserError for a variable that names no usable proxy."""
        self._variables = variables = getproxies_environment() if enabled else {}
        self._by_scheme = {}
        for scheme in ("http", "https"):
            name = scheme if scheme in variables else "all"
            if name in variables and variables.get("no") != "*":
                self._by_scheme[scheme] = proxy_url(variables[name], f"The variable {name}_proxy")
        self._direct_networks = []
        for entry in variables.get("no", "").split(","):
            with suppress(ValueError):
                self._direct_networks.append(ip_network(entry.strip(" []"), strict=False))

    def for_origin(self, origin: Origin) -> URL | None:
        proxy = self._by_scheme.get(origin.scheme)
        if proxy is None or proxy_bypass_environment(origin.authority, self._variables):
            return None
        with suppress(ValueError):
            address = ip_address(origin.host.strip("[]"))
            if any(address in network for network in self._direct_networks):
                return None
        return proxy


@lru_cache(maxsize=1024)
def proxy_url(written: str, source: str) -> URL:
    url = written if "://" in written else f"http://{written}"
    if not typed_url(url):
        raise UserError(f"{source} must have the form http://host:port.")
    return URL(url)
