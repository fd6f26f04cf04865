"""A request as the bytes that are sent. Its target goes exactly as the row has it."""
from base64 import b64encode
from functools import lru_cache

from yarl import URL

from ...errors import UserError
from ...web.urls import Origin, target_of
from ..messages import Fetch

Headers = tuple[tuple[bytes, bytes], ...]

_PROXY_AUTHORIZATION = b"Proxy-Authorization"
# The first is only for a proxy, and the others describe the body as it is sent here.
_NOT_COPIED = (_PROXY_AUTHORIZATION, b"Content-Length", b"Transfer-Encoding")


def request_bytes(
    request: Fetch, defaults: Headers, via_proxy: bool, proxy_auth: bytes | None
) -> bytes:
    origin, target, own = request.origin, target_of(request.url), []
    assert origin is not None
    for name, values in request.headers.items() if request.headers else ():
        if values and name not in _NOT_COPIED:
            own.append((name, (b"; " if name == b"Cookie" else b", ").join(values)))
    if via_proxy and origin.scheme == "http":  # https goes through a tunnel
        target = f"{origin}{target}"
        own += [(_PROXY_AUTHORIZATION, proxy_auth)] if proxy_auth else []
    if request.body or request.method not in ("GET", "HEAD"):
        own.append((b"Content-Length", b"%d" % len(request.body)))
    first_line = _line(f"{request.method} {target} HTTP/1.1".encode())
    return b"".join((first_line, _header_lines(origin, defaults, *own), b"\r\n", request.body))


def proxy_authorization(request: Fetch, proxy: URL) -> bytes | None:
    if proxy.user is None:
        given: bytes | None = request.headers.get(_PROXY_AUTHORIZATION)
        return given
    return b"Basic " + b64encode(f"{proxy.user}:{proxy.password or ''}".encode())


@lru_cache(maxsize=256)
def _header_lines(origin: Origin, defaults: Headers, *own: tuple[bytes, bytes]) -> bytes:
    headers = dict([(b"Host", origin.authority.encode()), *defaults, *own])
    return b"".join(_line(b": ".join(each)) for each in headers.items())


def _line(text: bytes) -> bytes:
    if b"\n" in text or b"\r" in text:
        raise UserError("A request header holds a line break, and so cannot be sent.")
    return text + b"\r\n"
