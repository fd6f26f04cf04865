"""What the commands share, and the `sitecensus` command itself."""
import logging
import os
import re
import sys
from argparse import Namespace
from contextlib import contextmanager
from typing import Iterator

from scrapy.commands import ScrapyCommand

from .. import __version__
from ..errors import UserError, sentence_for
from ..web.text import for_terminal

_HELP = """\
Sitecensus {version}: one right row for every URL of a site

  sitecensus URL                   Crawl a site into a folder of rows, with report.html
  sitecensus URL -O pages.csv      Or into one file: .csv, .jsonl, .xlsx or .parquet
  sitecensus check-links TARGET    Fail on a broken link in a site, a built folder or a text
  sitecensus crawl urls -a file=F  Check the URLs in a list, a workbook or any text
  sitecensus report DIR            Make a crawl's report again
  sitecensus diff OLD NEW          Say what changed between two crawls
  sitecensus search DIR QUERY      Search what was crawled
  sitecensus inspect URL           Show what a server really says
  sitecensus collect JOB DIR       Write the rows of a job that workers shared

sitecensus crawl -h lists every argument, and -h tells more of any other command.
Scrapy's own commands, such as shell, work too."""
_LIKE_A_URL = re.compile(r"https?://|localhost\b|[\w-]+(?:\.[\w-]+)+(?:[:/]|$)", re.I)


def main() -> None:
    """`scrapy` with this project's settings, from any folder."""
    words = sys.argv[1:]
    if words[:1] in (["--version"], ["-V"]):
        print(f"Sitecensus {__version__}")
        return
    if words in ([], ["-h"], ["--help"], ["help"]):
        print(_HELP.format(version=__version__))
        return
    from scrapy.cmdline import execute
    from scrapy.utils.project import get_project_settings

    os.environ["SCRAPY_SETTINGS_MODULE"] = "spiders_project.settings"
    sys.path.append(os.getcwd())  # for the user's own components, as in a Scrapy project
    settings = get_project_settings()
    settings.set("PROGRAM", "sitecensus")
    is_implied = words[0].startswith("-") or _LIKE_A_URL.match(words[0])
    execute([sys.argv[0], *["crawl", "site"] * bool(is_implied), *words], settings)


class ReadingCommand(ScrapyCommand):
    """It runs no spider, and so need not wait for them to load."""

    def process_options(self, args: list[str], opts: Namespace) -> None:
        self.settings.set("SPIDER_MODULES", [], "project")
        super().process_options(args, opts)


def complain(command: ScrapyCommand, message: str, exit_status: int) -> None:
    print(for_terminal(f"Error: {message}" if exit_status else message), file=sys.stderr)
    if command.settings["LOG_FILE"]:  # all that scrapyd shows of a job
        logging.getLogger("sitecensus").error(for_terminal(message))
    command.exitcode = exit_status


@contextmanager
def plain_errors(command: ScrapyCommand) -> Iterator[None]:
    """Turns what the user can put right into a sentence and an exit status."""
    try:
        yield
    except BrokenPipeError:  # the output went to `head`, which has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        complain(command, sentence_for(error), getattr(error, "exit_status", 1))
    except KeyboardInterrupt:
        command.exitcode = 130
