"""A request as the bytes that are sent. Its target goes exactly as the row has it."""
from base64 import b64encode

from yarl import URL

from ...errors import UserError
from ...web.urls import target_of
from ..messages import Fetch

_PROXY_AUTHORIZATION = b"Proxy-Authorization"
# The first is only for a proxy, and the others describe the body as it is sent here.
_NOT_COPIED = (_PROXY_AUTHORIZATION, b"Content-Length", b"Transfer-Encoding")


def request_bytes(
    request: Fetch, defaults: dict[bytes, bytes], via_proxy: bool, proxy_auth: bytes | None
) -> bytes:
    origin, target = request.origin, target_of(request.url)
    assert origin is not None
    headers = {b"Host": origin.authority.encode(), **defaults}
    for name, values in request.headers.items() if request.headers else ():
        if values and name not in _NOT_COPIED:
            headers[name] = (b"; " if name == b"Cookie" else b", ").join(values)
    if via_proxy and origin.scheme == "http":  # https goes through a tunnel
        target = f"{origin}{target}"
        headers.update({_PROXY_AUTHORIZATION: proxy_auth} if proxy_auth else {})
    if request.body or request.method not in ("GET", "HEAD"):
        headers[b"Content-Length"] = b"%d" % len(request.body)
    lines = [f"{request.method} {target} HTTP/1.1".encode(), *map(b": ".join, headers.items())]
    head = b"\r\n".join(lines)
    if not head.count(b"\n") == head.count(b"\r") == len(headers):
        raise UserError("A request header holds a line break, and so cannot be sent.")
    return head + b"\r\n\r\n" + bytes(request.body)


def proxy_authorization(request: Fetch, proxy: URL) -> bytes | None:
    if proxy.user is None:
        given: bytes | None = request.headers.get(_PROXY_AUTHORIZATION)
        return given
    return b"Basic " + b64encode(f"{proxy.user}:{proxy.password or ''}".encode())
