"""The exceptions that are shown to users as a sentence instead of a traceback."""
from importlib import import_module
from typing import Any


class UserError(Exception):
    """Something that the user can put right. The message names the cause."""

    exit_status = 2


class NothingToDo(UserError):
    """The work is already done."""

    exit_status = 0


class GateFailed(UserError):
    exit_status = 1


def sentence_for(error: BaseException) -> str:
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else "Output could not be written: "
        return f"{place}{error.strerror or error}."
    return str(error)


def optional_library(module: str, extra: str, purpose: str) -> Any:
    """Imports a library that only an extra installs, or says how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise UserError(f'{purpose} needs the {extra} extra: pip install ".[{extra}]"') from None
