"""Times one job on a scrapyd that runs the installed project."""
import json
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

from .sites import serving

_PORT = 6800
_CONFIGURATION = """
[scrapyd]
poll_interval = 0.05
items_dir = items
[settings]
sitecensus = spiders_project.settings
"""


def time_job(**arguments: str) -> tuple[float, Path]:
    """The seconds from asking for it until it has finished, and its rows."""
    Path("scrapyd.conf").write_text(_CONFIGURATION)
    with serving(["scrapyd"], _PORT):
        _ask("listspiders.json?project=sitecensus")  # the first job would wait for this
        started = time.monotonic()
        job = _ask("schedule.json", project="sitecensus", spider="site", **arguments)["jobid"]
        while not _ask("listjobs.json?project=sitecensus")["finished"]:
            time.sleep(0.05)
        return time.monotonic() - started, Path(f"items/sitecensus/site/{job}.jl")


def _ask(path: str, **form: str) -> Any:
    with urlopen(f"http://127.0.0.1:{_PORT}/{path}", urlencode(form).encode() or None) as answer:
        return json.load(answer)
