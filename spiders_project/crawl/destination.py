"""Decides which crawl folder a run writes to, and whether it may carry on with one."""
import re
import time
from itertools import count
from pathlib import Path
from typing import Any, Mapping

from ..arguments import NOT_RECORDED, Arguments, differences
from ..errors import NothingToDo, UserError
from ..storage.folder import read_record

# They shape the output alone, so a resumed crawl need not repeat them.
_INHERITED = ("format", "archive")


def default_folder(label: str, scrapyd_job: str | None) -> Path:
    name = scrapyd_job or f"{label}-{time.strftime('%Y%m%d-%H%M%S')}"
    name = re.sub(r"[^\w.-]+", "_", name).strip(".")[-120:]
    paths = (Path("crawls", name if n == 1 else f"{name}-{n}").absolute() for n in count(1))
    return next(path for path in paths if not path.exists())


def with_stored_arguments(spider: str, given: Arguments, written: Mapping[str, Any]) -> Arguments:
    """A resumed crawl's arguments: the stored ones, which any given now must not contradict."""
    if not given.out:
        raise UserError("The argument resume needs out, the folder of the crawl to carry on with.")
    record = read_record(Path(given.out))
    if record is None:
        return given
    if record["spider"] != spider:
        raise UserError(
            f"{given.out} holds a crawl by the {record['spider']} spider, not {spider}."
        )
    stored = record["arguments"]
    named = {name for name in written if name not in (*NOT_RECORDED, *_INHERITED)}
    kept = {name: stored[name] for name in stored if name in _INHERITED or not named}
    return Arguments.parse(spider, {**kept, **written})


def check_resumable(arguments: Arguments) -> None:
    record = read_record(Path(arguments.out or ""))
    if record is None:
        return
    if changes := differences(arguments.for_the_record(), record["arguments"]):
        raise UserError(f"{arguments.out} was crawled with other arguments: {changes}.")
    if record["finished"]:
        if arguments.fail_on and record["counts"]["broken"]:
            raise UserError(f"The crawl in {arguments.out} is finished, and has broken URLs.")
        raise NothingToDo(f"The crawl in {arguments.out} is already finished.")
    if record["needs_auth"] and not arguments.auth:
        raise UserError(
            f"{arguments.out} was crawled with auth, which is not stored. Give it again."
        )
