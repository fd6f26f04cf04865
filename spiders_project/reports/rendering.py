"""The templates, with everything escaped unless it is the project's own."""
import pkgutil
import re
from typing import IO, Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from ..web.text import counted, unescaped

# Only escapes of non-ASCII text: those of / ? and # would change a URL's meaning.
_ESCAPED_TEXT = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f]|%20)+")


def resource(name: str) -> str:
    """Read through the package's loader, because scrapyd runs a zipped egg."""
    return (pkgutil.get_data(__package__, f"templates/{name}") or b"").decode()


def is_linkable(url: str) -> bool:
    return url.startswith(("http://", "https://", "file:///"))


def readable(url: str) -> str:
    return _ESCAPED_TEXT.sub(lambda escapes: unescaped(escapes[0]), url)


def render(template: str, file: IO[bytes], **values: Any) -> None:
    environment = Environment(
        loader=FunctionLoader(resource),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(readable=readable, counted=counted, number="{:,}".format)
    environment.tests["linkable"] = is_linkable
    for piece in environment.get_template(template).generate(**values):
        file.write(piece.encode(errors="replace"))
