"""What a row says of a page's scripts."""
from ..items import Rendering
from .extraction import Document, Fields, Options, Page
from .extractors.indexing import directives
from .extractors.titles import titles

WATCHED_FIELDS = ("title", "canonical", "robots")


def needs_scripts(document: Document, options: Options) -> bool:
    return Page(document, options).is_script_shell


def served_fields(document: Document, options: Options) -> Fields:
    """Those that search engines may take from the page before its scripts run."""
    page = Page(document._replace(dom=None), options)
    return {**titles(page), **directives(page)}


def account_of(rendering: Rendering, served: Fields, live: Fields) -> dict[str, str]:
    """A row's `scripts`. A field that they changed is there with the value that was served."""
    account = {
        "failure": rendering.failure,
        "errors": " | ".join(rendering.script_errors),
        "went_to": rendering.went_to,
        "not_loaded": " ".join(rendering.not_loaded),
    }
    changed = {
        name: served[name] or "" for name in WATCHED_FIELDS if served and served[name] != live[name]
    }
    return {**{name: text for name, text in account.items() if text}, **changed}
