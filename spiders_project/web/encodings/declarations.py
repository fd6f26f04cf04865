"""What a page claims about its encoding and language, read before it is decoded."""
import re
from functools import lru_cache

from .webcodecs import encoding_named

SEARCHED_BYTES = 128 * 1024
_USUAL_PLACE = 1024

# Every branch matches to the end of the input if need be, so scanning takes linear time.
_MARKUP = re.compile(
    rb"<!--.*?(?:(?<=--)>|\Z)"
    rb"""|<(meta(?=[\s/])|[/!?a-z])((?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>=]+|=)*)(>?)""",
    re.S,
)
_ATTRIBUTE = re.compile(rb"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_CHARSET = re.compile(r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;,"']+))""", re.I)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"'>]*)""")
_LANGUAGE = re.compile(rb"""<html\s[^<>]*?lang\s*=\s*["']?([a-z_-]+)""", re.I)


def encoding_in_content_type(content_type: str | None) -> str | None:
    found = _CHARSET.search(content_type or "")
    return encoding_named(found[found.lastindex or 0]) if found else None


def encoding_in_markup(body: bytes) -> str | None:
    """The first usable meta tag's encoding, or else the XML declaration's."""
    top = body[:_USUAL_PLACE].lower()
    encoding = _in_meta_tags(top) or _in_meta_tags(top := body[:SEARCHED_BYTES].lower())
    if not encoding and (found := _XML_DECLARATION.match(top)):
        encoding = encoding_named(found[1].decode("latin-1"))
    if encoding and encoding.startswith("utf-16"):
        return "utf-8"  # the declaration was readable as ASCII, so it cannot be true
    return "windows-1252" if encoding == "x-user-defined" else encoding


def language_in_markup(body: bytes) -> str:
    found = _LANGUAGE.search(body, 0, 4096)
    return found[1].decode().lower().replace("_", "-") if found else ""


def _in_meta_tags(top: bytes) -> str | None:
    last_mention = top.rfind(b"charset")
    for markup in _MARKUP.finditer(top):
        if markup.start() > last_mention:
            break
        if markup[1] != b"meta" or not markup[3]:
            continue
        if b"charset" in markup[2] and (encoding := _in_meta_tag(markup[2])):
            return encoding
    return None


@lru_cache(maxsize=16)
def _in_meta_tag(inside: bytes) -> str | None:
    attributes = {
        name: b"".join(value).decode("latin-1")
        for name, *value in reversed(_ATTRIBUTE.findall(inside))
    }
    encoding = encoding_named(attributes.get(b"charset"))
    if not encoding and attributes.get(b"http-equiv") == "content-type":
        return encoding_in_content_type(attributes.get(b"content"))
    return encoding
