"""Loaded by every process that the tests start, so that none can look up a real host.

Names under `.test` and `example.com` lead to loopback, unless they begin with `gone`.
"""
import socket

_real_getaddrinfo = socket.getaddrinfo


def _getaddrinfo(host, *arguments, **options):
    name = (host or "127.0.0.1").rstrip(".")
    if name.startswith("127."):
        return _real_getaddrinfo(host, *arguments, **options)
    if name.endswith((".test", "example.com", "localhost")) and not name.startswith("gone"):
        return _real_getaddrinfo("127.0.0.1", *arguments, **options)
    raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")


socket.getaddrinfo = _getaddrinfo
