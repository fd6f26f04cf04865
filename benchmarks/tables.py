"""What each table format adds to a crawl, and what annotating a long list takes."""
import csv
import resource
from pathlib import Path
from typing import Sequence

from spiders_project.storage.columns import Column
from spiders_project.storage.workbook import new_workbook

from .measure import OUT, crawl, heading, line, run
from .sites import tree_url, url_of

_LISTED = 100_000


def time_tables(runs: int) -> None:
    formats(runs)
    print()
    annotation()


def formats(runs: int) -> None:
    site = {"url": url_of("debian-handbook"), "check": "internal"}
    commands = {
        f"`-O rows.{format}`": crawl("site", "-O", f"out/rows.{format}", **site)
        for format in ("jsonl", "csv", "xlsx", "parquet")
    }
    for format in ("jsonl", "csv", "xlsx", "parquet"):
        commands[f"`format={format}`"] = crawl("site", out=OUT, format=format, **site)
    # In turn, so that a busy spell of the machine falls on all alike.
    rounds = [list(map(_cost_of, commands.values())) for _ in range(runs)]
    heading("Output", "CPU seconds", "Seconds", "MB")
    for name, costs in zip(commands, zip(*rounds)):
        line(name, *sorted(costs, key=lambda cost: float(cost[0]))[runs // 2])


def annotation() -> None:
    rows = [["id", "url", "owner", "note"]]
    rows += [
        [f"{n}", f"{tree_url(5)}{n:05}", f"Owner {n % 90}", f"Note {n}"] for n in range(_LISTED)
    ]
    with open("list.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    with new_workbook(Path("list.xlsx")) as book:  # with as many hyperlinks as a sheet can have
        sheet = book.add_sheet("list", [Column(name, str) for name in rows[0]])
        for row in rows[1:]:
            sheet.add(row)
    heading(f"{_LISTED:,} rows, annotated", "CPU seconds", "Seconds", "MB")
    for name in ("list.csv", "list.xlsx"):
        listed = {"file": name, "url_column": "url", "allow_private": True}
        command = crawl("urls", annotate=OUT / name, **listed)
        line(f"{name}, to a feed", *_cost_of([*command, "-O", "out/rows.jsonl"]))
        line(f"{name}, to a folder with its report", *_cost_of([*command, "-a", f"out={OUT}"]))


def _cost_of(command: Sequence[str]) -> list[str]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    cost = run(command)
    return [f"{used() - before:.2f}", *cost.cells()]
