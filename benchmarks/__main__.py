"""Runs the chosen suites in a network namespace that has only loopback, and prints their tables."""
import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile

from . import changes, gate, latency, paths, peers, rendering, scale, tables
from .sites import DOCS, nginx

SUITES = {
    "peers": peers.compare,
    "gate": gate.against_lychee,
    "render": rendering.against_scrapy_playwright,
    "render-long": rendering.long_rendering,
    "since": changes.unchanged_site,
    "redis": latency.distant_redis,
    "folder": scale.folder_against_feed,
    "paths": paths.time_all,
    "tables": tables.time_tables,
    "large": scale.large_inputs,
    "growth": scale.growth,
    "hosts": latency.many_hosts,
    "titles": latency.titles,
    "workers": latency.workers,
    "million": scale.million,
}
_PROGRAMS = ("nginx", "wget2", "npm", "chromium", "redis-server", "openssl", "unshare", "ip")
_PACKAGES = (
    "nginx-light wget2 npm chromium redis-server openssl iproute2"
    " postgresql-doc-15 python3.11-doc rust-doc debian-handbook"
)
_ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"{', '.join(SUITES)}; by default all but million"
    )
    parser.add_argument("--runs", type=int, default=3, help="how many runs give each median (3)")
    options = parser.parse_args()
    names = options.suites or list(SUITES)[:-1]
    if unknown := set(names) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}")
    os.environ["PATH"] += ":/usr/sbin"
    if not all(map(shutil.which, _PROGRAMS)) or not all(path.exists() for path in DOCS.values()):
        sys.exit(f"On Debian 12, first run: apt-get install {_PACKAGES}")
    if {"peers", "render", "render-long"} & set(names):
        peers.install()
    if subprocess.check_output(["ip", "route"]) or len(socket.if_nameindex()) > 1:
        os.execvp("unshare", [*_ISOLATED, sys.executable, "-m", "benchmarks", *sys.argv[1:]])
    os.environ.update(no_proxy="*", SCRAPY_SETTINGS_MODULE="spiders_project.settings")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        with nginx():
            for name in names:
                print(f"\n## {name}\n", flush=True)
                SUITES[name](options.runs)


main()
