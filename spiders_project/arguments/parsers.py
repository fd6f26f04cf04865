"""From an argument's text to its value. Each raises ValueError with the end of a sentence."""
import os
import re
from ipaddress import ip_address
from typing import Callable

from ..web.encodings.webcodecs import encoding_named
from ..web.hostnames import normal_host
from ..web.urls import typed_url

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def url_in(text: str) -> str:
    if url := typed_url(text.strip()):
        return url
    raise ValueError(f"must be an http or https URL, not {text.rpartition('@')[2]!r}")


def urls_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(url_in, text.split())))


def sitemap_in(text: str) -> str:
    return "auto" if text.strip().lower() == "auto" else url_in(text)


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.strip().lower() not in choices:
            raise ValueError(f"must be {' or '.join(choices)}, not {text!r}")
        return text.strip().lower()

    return parse


def at_least(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,15}\s*", text) or int(text) < least:
            raise ValueError(f"must be a whole number from {least} up, not {text!r}")
        return int(text)

    return parse


def flag(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError(f"must be true or false, not {text!r}")
    return word in ("true", "yes", "on", "1")


def pattern_in(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ValueError(f"is not a valid regular expression ({error})") from None


def alternatives(text: str) -> re.Pattern[str]:
    return pattern_in("|".join(patterns(text)))


def patterns(text: str) -> tuple[str, ...]:
    return tuple(pattern_in(line).pattern for line in text.splitlines() if line)


def names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.replace(",", " ").split()))


def words(text: str) -> tuple[str, ...]:
    return names(text.lower())


def duration(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdw]?)", text.strip().lower())
    if not found:
        raise ValueError(f"must be a time such as 30m, 12h or 7d, not {text!r}")
    return round(float(found[1]) * _SECONDS[found[2] or "s"])


def host_addresses(text: str) -> tuple[str, ...]:
    pairs = []
    for written in names(text):
        host, _, address = written.partition(":")
        try:
            pairs.append(f"{normal_host(host)}:{ip_address(address.strip('[]'))}")
        except ValueError:
            raise ValueError(f"must be such as example.com:10.0.0.5, not {written!r}") from None
    return tuple(pairs)


def encoding_in(text: str) -> str:
    if encoding := encoding_named(text):
        return encoding
    raise ValueError(f"must be a web encoding such as shift_jis or windows-1251, not {text!r}")


def credentials_in(text: str) -> str:
    if ":" not in text:
        raise ValueError("must have the form user:password")
    return text


def path_in(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text))


def existing_path(text: str) -> str:
    if not os.path.exists(path := path_in(text)):
        raise ValueError(f"names {text}, which does not exist")
    return path


def real_path(text: str) -> str:
    """A link such as `latest` will name another folder by the time that this one is read again."""
    return os.path.realpath(existing_path(text))


def input_file(text: str) -> str:
    return text if text == "-" else existing_path(text)


def certificates(text: str) -> str:
    import ssl

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path := existing_path(text))
    except OSError:
        raise ValueError(f"must be a PEM file of certificates, and {text} is not") from None
    return path


def job_name(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text):
        raise ValueError(f"may hold only letters, digits, dots, - and _, not {text!r}")
    return text
