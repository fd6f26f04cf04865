"""Runs the real command, and reads what it wrote."""
import csv
import json
import os
import pty
import re
import resource
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

ROOT = Path(__file__).parent.parent
SCRAPY = [sys.executable, "-m", "scrapy"]
TIMINGS = ("elapsed_ms", "fetched_at")
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")},
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTHONPATH": os.pathsep.join([str(ROOT / "tests/stub_dns"), str(ROOT)]),
    "SCRAPY_SETTINGS_MODULE": "spiders_project.settings",
}


def options(values):
    """Upper-case names are settings, and the others arguments."""
    pairs = [("-s" if name.isupper() else "-a", f"{name}={values[name]}") for name in values]
    return [word for pair in pairs for word in pair]


class Rows(dict):
    """Rows by URL. Those of the crawled site go by their paths."""

    def __init__(self, path, origin=None):
        rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
        for row in rows:
            at_home = origin and row["url"].startswith(origin + "/")
            self[row["url"].removeprefix(origin) if at_home else row["url"]] = row
        assert len(self) == len(rows), "a URL has two rows"

    def column(self, *names):
        """Each row's value of one field, or its tuple of several."""
        values = {url: tuple(row[name] for name in names) for url, row in self.items()}
        return values if len(names) > 1 else {url: each[0] for url, each in values.items()}

    def without(self, *names):
        return {url: {**row, **dict.fromkeys(names)} for url, row in self.items()}


def read_table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class Command:
    """`scrapy`, run in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = dict(ENVIRONMENT)
        self.limits = {}  # resource -> bytes
        self._started = []
        self._feeds = (folder / f"rows-{number}.jsonl" for number in count())

    def start(self, *words, streams=subprocess.PIPE, **values):
        def apply_limits():
            for kind, most in self.limits.items():
                resource.setrlimit(kind, (most, most))

        if words[0] in ("crawl", "check-links"):  # a dead host need not get its ten seconds
            values = {"NEW_HOST_PATIENCE": 1, **values}
        process = subprocess.Popen(
            [*SCRAPY, *map(str, words), *options(values)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=streams,
            stderr=streams,
            encoding="utf-8",
            preexec_fn=apply_limits if self.limits else None,
        )
        self._started.append(process)
        return process

    def __call__(self, *words, status=0, stdin="", **values):
        """Returns all that it printed."""
        return self.finish(self.start(*words, **values), status, stdin)

    def finish(self, process, status=0, stdin=""):
        self.stdout, self.stderr = process.communicate(stdin, timeout=120)
        assert not re.search("Traceback|Warning", self.stderr), self.stderr[:5000]
        assert process.returncode == status, self.stderr
        return self.stdout + self.stderr

    def on_terminal(self, *words, **values):
        ours, theirs = pty.openpty()
        process = self.start(*words, streams=theirs, **values)
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while data := terminal.read(4096):
                shown += data
        assert process.wait() == 0
        return shown.decode()

    def rows(self, spider, *words, origin=None, **values):
        feed = next(self._feeds)
        self("crawl", spider, "-O", feed, *words, **values)
        return Rows(feed, origin)

    def site(self, server, *words, **values):
        return self.rows("site", *words, origin=server.origin, **{"url": server.url, **values})

    def urls(self, server, *paths, **values):
        listed = "".join(f"{server.origin}{path}\n" for path in paths or server.routes)
        values = {"file": "-", "allow_private": True, **values}
        return self.rows("urls", origin=server.origin, stdin=listed, **values)

    def stop(self):
        for process in self._started:
            process.kill()
            process.wait()
