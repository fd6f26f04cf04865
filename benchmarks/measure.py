"""Times whole processes, and prints tables."""
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

SCRAPY = [sys.executable, "-m", "scrapy"]
OUT = Path("out")  # emptied before each run


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the sum of the peak resident memory of the processes that ran together

    def cells(self) -> list[str]:
        return [f"{self.seconds:.2f}", f"{self.megabytes:.0f}"]


def crawl(spider: str, *words: str, **values: object) -> list[str]:
    """Upper-case names are settings, and the others arguments."""
    pairs = [("-s" if name.isupper() else "-a", f"{name}={values[name]}") for name in values]
    return [*SCRAPY, "crawl", spider, *words, *(word for pair in pairs for word in pair)]


def run(*commands: Sequence[str], statuses: Sequence[int] = (0,)) -> Cost:
    """Runs the commands side by side. What they print goes to out/stdout and out/stderr."""
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    peak, looked_at = 0, 0.0
    with (OUT / "stdout").open("w") as stdout, (OUT / "stderr").open("w") as stderr:
        started = time.monotonic()
        processes = [subprocess.Popen(each, stdout=stdout, stderr=stderr) for each in commands]
        while running := [process for process in processes if process.poll() is None]:
            # Looking takes time from what is measured, so it is done less often as that grows.
            if (now := time.monotonic()) - looked_at > min(0.02 + (now - started) / 20, 0.5):
                looked_at = now
                peak = max(peak, sum(kb for each in running for _, kb in _peaks_under(each.pid)))
            time.sleep(0.01)
        seconds = time.monotonic() - started
    if any(process.returncode not in statuses for process in processes):
        sys.exit(f"{commands} failed:\n{(OUT / 'stderr').read_text()[-2000:]}")
    return Cost(seconds, peak * 1024 / 1e6)


def median(runs: int, *commands: Sequence[str], statuses: Sequence[int] = (0,)) -> Cost:
    return sorted(run(*commands, statuses=statuses) for _ in range(runs))[runs // 2]


def medians(runs: int, *commands: Sequence[str], statuses: Sequence[int] = (0,)) -> list[Cost]:
    """Each command's, run in turn, so that a slow spell of the machine hits them all."""
    rounds = [[run(each, statuses=statuses) for each in commands] for _ in range(runs)]
    return [sorted(costs)[runs // 2] for costs in zip(*rounds)]


def loopback_bytes() -> int:
    return int(Path("/proc/net/dev").read_text().partition("lo:")[2].split()[0])


def line_count(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def heading(*cells: str) -> None:
    line(*cells)
    print("|---" * len(cells) + "|")


def line(*cells: object) -> None:
    print("|", " | ".join(f"{c:,}" if type(c) is int else str(c) for c in cells), "|", flush=True)


def _peaks_under(pid: int) -> Iterator[tuple[int, int]]:
    with suppress(OSError, IndexError):  # it has just ended
        yield pid, int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _peaks_under(int(child))
