"""`scrapy collect`: a shared job's rows as an ordinary crawl folder."""
from argparse import Namespace
from pathlib import Path

from scrapy.exceptions import UsageError

from ._shell import ReadingCommand, plain_errors


class Command(ReadingCommand):
    def syntax(self) -> str:
        return "NAME DIR -s REDIS_URL=URL"

    def short_desc(self) -> str:
        return "Write the rows of a job in Redis to a crawl folder"

    def run(self, args: list[str], opts: Namespace) -> None:
        from ..crawl.frontiers.job import Job
        from ..items import now
        from ..reports.closing import complete
        from ..storage.folder import CrawlFolder
        from ..storage.tally import Tally
        from ..web.text import counted

        if len(args) != 2 or not self.settings["REDIS_URL"]:
            raise UsageError("Give the job's name, a folder and -s REDIS_URL=…", print_help=False)
        with plain_errors(self):
            job = Job(self.settings["REDIS_URL"], args[0])
            record, tally = job.record(), Tally()
            folder = CrawlFolder(Path(args[1]), {**record, "finished": False}, resume=False)
            for row in job.rows():
                folder.add(row)
                tally.add(row)
            limited_by = record["limited_by"] + ["trap"] * bool(record["traps"])
            folder.record.update(finished=record["finished"], limited_by=limited_by, ended_at=now())
            complete(folder, tally.total)
            state = "" if record["finished"] else " The job is not finished."
            print(f"Wrote {counted(tally.total, 'row')} to {args[1]}.{state}")
