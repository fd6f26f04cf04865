"""Starts the parsers' processes."""
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

Parser = tuple["subprocess.Popen[bytes]", socket.socket]

_SOCKET_BYTES = 1024**2
# Otherwise glibc returns each page's tree to the system, only to ask for it again at once.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "16777216", "MALLOC_MMAP_THRESHOLD_": "4194304"}
_started_early: list[Parser] = []


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_early() -> None:
    """One then loads on another core while the crawl does. Unused, it ends with this process."""
    with suppress(OSError):
        _started_early.append(parser_process())


def parser_process() -> Parser:
    if _started_early:
        return _started_early.pop()
    ours, theirs = socket.socketpair()
    for end in ours, theirs:
        with suppress(OSError):  # the system may allow less
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
    with theirs:
        process = subprocess.Popen(
            python_command(f"{__package__}.child", isolated=True),
            stdin=theirs.fileno(),
            stdout=theirs.fileno(),
            env={**_KEEP_FREED_MEMORY, **os.environ},
            # Ctrl-C is for the crawl, which then ends its workers. In a session of its own, a
            # worker's priority would count for nothing.
            preexec_fn=os.setpgrp,
        )
    return process, ours


def python_command(module: str, isolated: bool) -> list[str]:
    """Calls a module's `serve`. The path is passed on, since scrapyd loads this from an egg."""
    start = f"import sys; sys.path[:] = sys.argv[1:]; import {module} as child; child.serve()"
    paths = [os.path.abspath(path) for path in (*sys.path, str(Path(__file__).parents[3]))]
    return [sys.executable, *["-I"] * isolated, "-c", start, *paths]
