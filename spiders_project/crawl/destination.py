"""Decides which crawl folder a run writes to, and whether it may carry on with one."""
import re
import time
from itertools import count
from pathlib import Path
from typing import Any, Mapping

from ..arguments import NOT_RECORDED, Arguments, differences
from ..errors import GateFailed, NothingToDo, UserError
from ..storage.folder import ROWS, Record, read_record

# They shape the output alone, so a resumed crawl need not repeat them.
_INHERITED = ("format", "archive", "ignore", "annotate")
_MAY_CHANGE = ("ignore", "annotate")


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


def check_resumable(arguments: Arguments, ours: Record) -> None:
    record = read_record(Path(arguments.out or ""))
    if record is None:
        return
    now, before = (
        {name: value for name, value in each["arguments"].items() if name not in _MAY_CHANGE}
        for each in (ours, record)
    )
    if changes := differences(now, before):
        raise UserError(f"{arguments.out} was crawled with other arguments: {changes}.")
    if record["finished"]:
        if arguments.fail_on:
            _apply_gate(arguments, {**record, "arguments": ours["arguments"]})
        raise NothingToDo(f"The crawl in {arguments.out} is already finished.")
    if record["needs_auth"] and not ours["needs_auth"]:
        raise UserError(
            f"{arguments.out} was crawled with auth, cookies or secret headers,"
            " which are not stored. Give them again."
        )


def _apply_gate(arguments: Arguments, record: Record) -> None:
    from ..reports.audit import audit_of
    from ..reports.gate.verdict import codes_needed, verdict_on

    audit = audit_of(Path(arguments.out or "", ROWS), record, codes_needed(arguments.fail_on))
    if objections := verdict_on(audit, arguments.fail_on, arguments.since).objections:
        raise GateFailed(f"The crawl in {arguments.out} is finished, and {'; '.join(objections)}.")
