"""What the commands share, and the `sitecensus` command itself."""
import logging
import os
import sys
from contextlib import contextmanager
from typing import Iterator

from scrapy.commands import ScrapyCommand

from ..errors import UserError, sentence_for
from ..web.text import for_terminal

# For a command that runs no spider, and so need not wait for them to load.
WITHOUT_SPIDERS: dict[str, list[str]] = {"SPIDER_MODULES": []}


def main() -> None:
    """`scrapy` with this project's settings, from any folder."""
    from scrapy.cmdline import execute
    from scrapy.utils.project import get_project_settings

    os.environ["SCRAPY_SETTINGS_MODULE"] = "spiders_project.settings"
    settings = get_project_settings()
    settings.set("PROGRAM", "sitecensus")
    execute(settings=settings)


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
