"""The sites that are measured, served by nginx. The network namespace makes fixed ports safe."""
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator, Sequence

DOCS = {
    "postgresql-doc-15": Path("/usr/share/doc/postgresql-doc-15/html"),
    "python3.11-doc": Path("/usr/share/doc/python3.11/html"),
    "rust-doc": Path("/usr/share/doc/rust-doc/html"),
    "debian-handbook": Path("/usr/share/doc/debian-handbook/html"),
}
CERTIFICATE = "certificate.pem"
_PORTS = {name: 8001 + number for number, name in enumerate([*DOCS, "tree", "app", "gzip", "css"])}
_TLS_OFFSET = 400
_MENU = "".join(f"<a href=/DIGITS/{number:02}>Section {number}</a>" for number in range(40))
_CHILDREN = "".join(f"<a href=${{uri}}{digit}>Part {digit} of $uri</a>" for digit in range(10))
_CONFIGURATION = """
user root; daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
    include /etc/nginx/mime.types;
    default_type text/html; access_log off; sendfile on; autoindex on;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    ssl_certificate certificate.pem; ssl_certificate_key key.pem; ssl_protocols TLSv1.2 TLSv1.3;
    SERVERS
}
"""


def url_of(site: str, secure: bool = False) -> str:
    return f"http{'s' * secure}://127.0.0.1:{_PORTS[site] + _TLS_OFFSET * secure}/"


def tree_url(digits: int) -> str:
    """A generated site of 11…1 pages, each with 40 menu links and, but for leaves, 10 children."""
    return f"{url_of('tree')}{digits}/"


@contextmanager
def serving(command: Sequence[str], port: int) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


@contextmanager
def nginx() -> Iterator[None]:
    sign = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -subj /CN=benchmark"
    sign += f" -addext subjectAltName=IP:127.0.0.1 -out {CERTIFICATE}"
    subprocess.run(sign.split(), check=True, capture_output=True)
    contents = {name: f"root {path};" for name, path in DOCS.items()}
    contents["tree"] = "".join(map(_tree_locations, (4, 5, 6))) + "location / { return 404; }"
    contents["app"] = "root app; location ~ ^/[0-9] { try_files /index.html =404; }"
    contents["gzip"] = contents["debian-handbook"] + "gzip on;"
    contents["css"] = "root css;"
    servers = "".join(
        f"server {{ listen {port}; listen {port + _TLS_OFFSET} ssl; {contents[name]} }}\n"
        for name, port in _PORTS.items()
    )
    Path("nginx.conf").write_text(_CONFIGURATION.replace("SERVERS", servers))
    with serving(["nginx", "-e", "stderr", "-p", str(Path.cwd()), "-c", "nginx.conf"], 8001):
        yield


def _tree_locations(digits: int) -> str:
    page = "<meta charset=utf-8><title>Page $uri</title><meta name=description content=About$uri>"
    page += f"<h1>$uri</h1><p>{'Some words. ' * 100}</p>{_MENU.replace('DIGITS', str(digits))}"
    return (
        f'location ~ "^/{digits}/[0-9]{{{digits}}}$" {{ return 200 "{page}"; }}\n'
        f'location /{digits}/ {{ return 200 "{page}{_CHILDREN}"; }}\n'
    )


def _is_listening(port: int) -> bool:
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
