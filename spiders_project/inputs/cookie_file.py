"""cookies.txt, as curl and browsers' extensions write it."""
import math
import re
import time

from ..errors import UserError
from ..storage.files import text_lines
from ..web.http.cookies import Cookie

_LINE = re.compile(
    r"(?P<http_only>#HttpOnly_)?(?P<domain>[^#\s]\S*)\s+(?P<subdomains>TRUE|FALSE)\s+"
    r"(?P<path>\S+)\s+(?P<secure>TRUE|FALSE)(?:\t\t|\s+(?P<expires>-?[0-9]+)(?:\.[0-9]*)?\s+)"
    r"(?P<name>\S+)(?:\s+(?P<value>.*))?",
    re.I,
)


def read_cookie_file(path: str) -> list[Cookie]:
    """An error never quotes a line, which would hold a secret."""
    cookies = []
    with open(path, "rb") as file:
        for number, line in enumerate(map(str.strip, text_lines(file, None)), 1):
            if found := _LINE.fullmatch(line):
                cookies.append(_cookie(found))
            elif line.startswith("#HttpOnly_") or (line and not line.startswith("#")):
                raise UserError(
                    f"Line {number} of {path} is not a cookie in the Netscape cookies.txt format."
                )
    if not any(cookie.expires > time.time() for cookie in cookies):
        raise UserError(f"{path} holds no cookie{' that has not expired' * bool(cookies)}.")
    return cookies


def _cookie(found: re.Match[str]) -> Cookie:
    expires = float(found["expires"] or 0)
    return Cookie(
        found["name"],
        found["value"] or "",
        re.sub(r":[0-9]+$", "", found["domain"]).removeprefix(".").lower(),
        found["path"],
        for_subdomains=found["subdomains"].upper() == "TRUE",
        secure=found["secure"].upper() == "TRUE",
        http_only=bool(found["http_only"]),
        expires=expires if expires > 0 else math.inf,
        is_login=True,
    )
