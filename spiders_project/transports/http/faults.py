"""From a network error to the fault in a row."""
import asyncio
import errno
import ssl

import aiohttp

from ...errors import UserError
from ...items import Exchange, Fault
from .machine import MachineTrouble, raise_if_local

CUT_SHORT = Fault("truncated", "The connection closed before the end of the body.")
_NO_ROUTE = (errno.ENETUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)


def fault_of(error: Exception, exchange: Exchange, timeout: float) -> Fault:
    """Raises MachineTrouble or UserError for what is no fault of the host's."""
    raise_if_local(error)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        raise MachineTrouble(f"the proxy could not be reached ({error.os_error.strerror})")
    if isinstance(error, asyncio.TimeoutError) or getattr(error, "errno", 0) == errno.ETIMEDOUT:
        what = "The body did not end" if exchange.status else "No answer came"
        return Fault("timeout", f"{what} within {timeout:g} s.")
    if exchange.status:
        return CUT_SHORT
    if isinstance(error, ssl.SSLCertVerificationError):
        return Fault("tls", f"The certificate is not trusted: {error.verify_message.rstrip('.')}.")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status == 407:
            raise UserError("The proxy wants a user name and password, or other ones.")
        reason = "refused" if error.status >= 500 else "unreachable"
        return Fault(reason, f"The proxy refused the connection with {error.status}.")
    if isinstance(error, aiohttp.ClientConnectorError):
        cause = error.os_error
        if isinstance(cause, (ssl.SSLError, ConnectionResetError, ConnectionAbortedError)):
            if exchange.url.startswith("https:"):
                return Fault("tls", f"The TLS handshake failed ({cause or 'closed'}).")
        if cause.errno in _NO_ROUTE:
            return Fault("unreachable", f"This machine has no route there ({cause.strerror}).")
        return Fault("refused", f"The server could not be reached ({cause.strerror}).")
    return Fault("protocol", "The connection closed without an answer.")
