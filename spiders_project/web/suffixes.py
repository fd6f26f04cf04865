"""The Public Suffix List, from tldextract's bundled copy: nothing is downloaded."""
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=None)
def _split() -> Any:
    from tldextract.tldextract import TLDExtract  # slow to import, and seldom needed

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def is_public_suffix(domain: str) -> bool:
    return not _split()(domain).domain


@lru_cache(maxsize=4096)
def registrable_domain(host: str) -> str:
    """`shop.co.uk` for `www.shop.co.uk`. An address or a lone label stands for itself."""
    if "." not in host or host.startswith("[") or host[-1].isdigit():
        return host
    return str(_split()(host).registered_domain or ".".join(host.split(".")[-2:]))


@lru_cache(maxsize=1024)
def is_top_level_domain(label: str) -> bool:
    return bool(_split()(f"any.co.{label}").suffix)
