"""How time and memory grow."""
import json
import shutil
from pathlib import Path

from .measure import OUT, SCRAPY, Cost, crawl, heading, line, line_count, median, run
from .sites import tree_url

_ROWS = OUT / "rows.jsonl"
_FEED = ("-O", str(_ROWS))
_HEADING = ("URLs", "Seconds", "MB", "ms a URL")


def growth(runs: int) -> None:
    heading(*_HEADING)
    (few, small), (many, large) = _crawl_tree(4, runs), _crawl_tree(5, runs)
    each = 1e6 * (large.megabytes - small.megabytes) / (many - few)
    print(f"\nEach further URL takes {each:.0f} bytes.")


def folder_against_feed(runs: int) -> None:
    heading("Output of 111,111 URLs", "Seconds", "MB", "Times the feed")
    feed = run(crawl("site", *_FEED, url=tree_url(5)))
    folder = run(crawl("site", url=tree_url(5), out=OUT))
    line("JSON lines", *feed.cells(), "1.00")
    line("A crawl folder, with its report", *folder.cells(), f"{folder.seconds / feed.seconds:.2f}")


def million(runs: int) -> None:
    heading(*_HEADING)
    _crawl_tree(6, runs=1)


def large_inputs(runs: int) -> None:
    heading("Input", "Seconds", "MB")
    prose = "昨日は一日じゅう雨で、家で本を読んでいました。" * 200
    with open("log.txt", "w", encoding="cp932", newline="\r") as log:
        log.writelines(f"{prose}{tree_url(4)}{number:04}です。\n" for number in range(11_000))
    command = crawl("urls", *_FEED, file="log.txt", allow_private=True)
    line("`urls`: 100 MB of Shift_JIS with 11,000 URLs", *run(command).cells())

    for number in range(50_000):
        (folder := Path(f"saved/{number % 100}")).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.html").write_text(f"<title>第{number}話</title>{prose}", "euc_jp")
    command = crawl("folder", "-O", "out/links.html", path="saved")
    line("`folder`: 50,000 undeclared EUC-JP files, to a link page", *run(command).cells())
    shutil.rmtree("saved")

    line(
        "`site`: 111,111 URLs, archived, with the report",
        *run(crawl("site", url=tree_url(5), out="big", archive=True)).cells(),
    )
    line("`replay` of that", *run(crawl("replay", *_FEED, path="big")).cells())
    line("`report` of that", *run([*SCRAPY, "report", "big"]).cells())
    line("`search` of that, building the index", *run([*SCRAPY, "search", "big", "123"]).cells())
    record = json.loads(Path("big/crawl.json").read_text())
    Path("big/crawl.json").write_text(json.dumps({**record, "finished": False}))
    line(
        "Resuming that, with only the report left",
        *run(crawl("site", out="big", resume=True)).cells(),
    )
    shutil.rmtree("big")


def _crawl_tree(digits: int, runs: int) -> tuple[int, Cost]:
    cost = median(runs, crawl("site", *_FEED, url=tree_url(digits)))
    count = line_count(_ROWS)
    line(count, *cost.cells(), f"{1000 * cost.seconds / count:.2f}")
    return count, cost
