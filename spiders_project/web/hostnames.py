"""Host names and addresses in the form that the URL Standard gives them."""
import re
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import unquote

_FORBIDDEN = re.compile(r"[\x00-\x20#%/:<>?@\[\\\]^|\x7f]")
_NUMBER = re.compile(r"0x[0-9a-f]*|[0-9]+")
_LONGEST = 1000  # far beyond what DNS holds; Punycode takes quadratic time


def normal_host(written: str) -> str:
    """Raises ValueError for a host that a browser would refuse."""
    if written.startswith("[") and written.endswith("]") and "%" not in written:
        return f"[{IPv6Address(written[1:-1])}]"
    if len(written) > _LONGEST:
        raise ValueError("the host name is too long")
    host = unquote(written, errors="strict")
    host = host.lower() if host.isascii() else _to_ascii(host)
    if not host or _FORBIDDEN.search(host):
        raise ValueError("not a host name")
    labels = host.removesuffix(".").split(".")
    return _ipv4(labels) if _NUMBER.fullmatch(labels[-1]) else host


def is_localhost(host: str) -> bool:
    """Browsers take these names for loopback without asking DNS."""
    return host.removesuffix(".").rpartition(".")[2] == "localhost"


def _to_ascii(host: str) -> str:
    import idna  # its tables are large, and most crawls never need them

    # idna.encode would refuse names that browsers accept, such as those with an emoji.
    labels = idna.uts46_remap(host, std3_rules=False).split(".")
    return ".".join(
        label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels
    )


def _ipv4(labels: list[str]) -> str:
    """Browsers read `0x7f.1` and `2130706433` as 127.0.0.1, so the address guard must too."""
    *leading, last = map(_number, labels)
    if len(leading) > 3 or last >= 256 ** (4 - len(leading)):
        raise ValueError("not an IPv4 address")
    return str(IPv4Address(bytes(leading) + last.to_bytes(4 - len(leading), "big")))


def _number(label: str) -> int:
    if not _NUMBER.fullmatch(label):
        raise ValueError("not an IPv4 address")
    if label.startswith("0x"):
        return int(label[2:] or "0", 16)
    return int(label, 8 if label.startswith("0") else 10)
