"""TLS as browsers speak it: lenient about old servers, and strict about certificates."""
import asyncio
import ssl
from contextlib import suppress
from functools import lru_cache
from typing import Any, Awaitable, Callable

from ...items import FaultError, timestamp

# Python's default leaves out RSA key exchange and SHA-1 MACs, which browsers still offer.
_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:RSA+AESGCM:RSA+AES:!aNULL:!DSS:!PSK"
_OP_LEGACY_SERVER_CONNECT = 0x4  # for servers without secure renegotiation
_UNKNOWN_ISSUER = (20, 21)  # OpenSSL's verification codes
_MOST_MISSING = 3


class Trust:
    """The TLS context for each host."""

    def __init__(self, extra_certificates: str | None) -> None:
        self._extra = extra_certificates
        self._intermediates: dict[str, asyncio.Future[bytes]] = {}  # by host
        self._context = lru_cache(maxsize=256)(self._new_context)

    def context_for(self, host: str) -> ssl.SSLContext:
        fetched = self._intermediates.get(host)
        is_ready = fetched is not None and fetched.done() and not fetched.cancelled()
        return self._context(fetched.result() if fetched and is_ready else b"", _is_odd(host))

    async def complete_chain(
        self,
        host: str,
        error: ssl.SSLCertVerificationError,
        get_certificate: Callable[[ssl.SSLContext], Awaitable[bytes]],
        download: Callable[[str], Awaitable[bytes]],
    ) -> bool:
        """Fetches the intermediates that a server left out. Returns whether there were any."""
        if error.verify_code not in _UNKNOWN_ISSUER:
            return False
        if host not in self._intermediates:
            self._intermediates[host] = asyncio.ensure_future(_issuers(get_certificate, download))
        found = await asyncio.shield(self._intermediates[host])
        if not found:
            self._intermediates.pop(host, None)  # the next try may have better luck
        return bool(found)

    def _new_context(self, intermediates: bytes, has_odd_name: bool) -> ssl.SSLContext:
        context = _lenient(ssl.create_default_context())
        if not context.cert_store_stats()["x509"]:
            import certifi

            context.load_verify_locations(certifi.where())
        if self._extra:
            context.load_verify_locations(self._extra)
        if intermediates:
            # With no partial chains allowed, they can only link a certificate to a trusted root.
            context.load_verify_locations(cadata=intermediates)
        elif self._extra:
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the server's own will do
        context.check_hostname = not has_odd_name
        return context


def accept_peer(transport: asyncio.BaseTransport, host: str) -> str:
    """When the certificate expires. Raises FaultError if it is for another name."""
    certificate = transport.get_extra_info("peercert")
    if not certificate:
        return ""  # the connection is only for reading it
    if _is_odd(host):
        names = {
            name.lower() for kind, name in certificate.get("subjectAltName", ()) if kind == "DNS"
        }
        host = host.removesuffix(".")
        if not names & {host, f"*.{host.partition('.')[2]}"}:
            raise FaultError("tls", f"The certificate is not trusted: it is not for {host}.")
    return timestamp(ssl.cert_time_to_seconds(certificate["notAfter"]))


def _is_odd(host: str) -> bool:
    """OpenSSL lets no wildcard stand for a label with an underscore, so that is done here."""
    return "_" in host.partition(".")[0] and host.count(".") > 1


def _lenient(context: ssl.SSLContext) -> ssl.SSLContext:
    context.set_ciphers(_CIPHERS)
    context.options |= _OP_LEGACY_SERVER_CONNECT
    return context


async def _issuers(
    get_certificate: Callable[[ssl.SSLContext], Awaitable[bytes]],
    download: Callable[[str], Awaitable[bytes]],
) -> bytes:
    """The certificates that the server's own points to, as DER, and never a root."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    unverified = _lenient(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    found = b""
    with suppress(Exception):  # whatever goes wrong, the chain stays incomplete
        certificate = _parse(await get_certificate(unverified))
        for _ in range(_MOST_MISSING):
            ways = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
            issuers = x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
            urls = (way.access_location.value for way in ways.value if way.access_method == issuers)
            url = [url for url in urls if url.startswith("http:")][0]
            certificate = _parse(await download(url))
            if _is_root(certificate):
                break
            found += certificate.public_bytes(Encoding.DER)
    return found


def _is_root(certificate: Any) -> bool:
    """By OpenSSL's own comparison of names, since it would take such a one on trust."""
    from OpenSSL.crypto import X509

    loaded = X509.from_cryptography(certificate)
    return bool(loaded.get_subject() == loaded.get_issuer())


def _parse(data: bytes) -> Any:
    from cryptography import x509

    is_pem = data.lstrip().startswith(b"-----")
    return (x509.load_pem_x509_certificate if is_pem else x509.load_der_x509_certificate)(data)
