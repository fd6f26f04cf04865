"""`config=FILE`: arguments at the top of a TOML file, and settings under [settings]."""
import os
from typing import Any, Mapping

from scrapy.settings import SETTINGS_PRIORITIES, Settings

from ..errors import UserError
from ..web.encodings.charset import decode_page
from . import COLUMN_PREFIX, gathered

_PATHS = ("file", "path", "trust", "out", "annotate", "since", "cookies")
_PRIORITY = SETTINGS_PRIORITIES["cmdline"] - 1


def with_config(given: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    """The file's arguments under the given ones. Its settings go under the command line's."""
    given = dict(given)
    path = given.pop("config", None)
    if path is None:
        return given
    arguments = _read(os.path.expanduser(path))
    theirs = arguments.pop("settings", {})
    if not isinstance(theirs, dict):
        raise UserError(f"In {path}, settings must be a table: [settings].")
    if theirs and settings.frozen:
        raise UserError(f"The [settings] in {path} come too late here. Give them to the process.")
    if not settings.frozen:
        settings.setdict({**theirs, "CONFIG_FILE": str(path)}, _PRIORITY)
    columns = arguments.pop(COLUMN_PREFIX[:-1], None)
    if isinstance(columns, dict):
        arguments.update({COLUMN_PREFIX + name: rule for name, rule in columns.items()})
    for name in _PATHS:  # the file means the same from any folder
        if isinstance(value := arguments.get(name), str) and value not in ("", "-"):
            arguments[name] = os.path.join(os.path.dirname(path), os.path.expanduser(value))
    return {**gathered(arguments.items()), **given}


def _read(path: str) -> dict[str, Any]:
    import tomli

    try:
        with open(path, "rb") as file:
            return tomli.loads(decode_page(file.read(), None, None)[0])
    except OSError as error:
        raise UserError(f"The argument config names {path}: {error.strerror}.") from None
    except tomli.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
