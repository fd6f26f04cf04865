"""Query parameters that make no other page: session ids, and those that the user names."""
import re
from collections import defaultdict
from functools import lru_cache
from typing import Iterable

_SESSION_IDS = (
    r"(?i:phpsessid|jsessionid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid"
    r"|cakephp|moodlesession|force_sid)=.*"
)
# These names have other uses too. Such a token is a session's if it rides on different pages.
_MAYBE_SESSION_ID = re.compile(
    r"[?&]((?i:s|sid|sess|sessid|session|session_?id)=(?=[^&]*[0-9])[0-9A-Za-z-]{20,})(?=&|$)"
)
_IN_PATH = re.compile(
    r";jsessionid=[^/?;]*|/\((?:[AS]\([\w-]{20,}\))+\)(?=/)", re.I
)  # Java, ASP.NET


def without_parameters(urls: Iterable[str], ignored: tuple[str, ...]) -> dict[str, str]:
    """Those of one page's URLs that change, and what they become."""
    urls = [url for url in urls if "=" in url or "/(" in url or (ignored and "?" in url)]
    paths_by_token = defaultdict(set)
    for url in urls:
        for token in _MAYBE_SESSION_ID.findall(url):
            paths_by_token[token].add(url.partition("?")[0])
    tokens = {token for token, paths in paths_by_token.items() if len(paths) > 1}
    is_ignored = _pattern_for(ignored).fullmatch
    changes = {}
    for url in urls:
        path, mark, query = url.partition("?")
        parameters = query.split("&")
        kept = [each for each in parameters if each not in tokens and not is_ignored(each)]
        if len(kept) < len(parameters):
            mark, query = "?" * bool(kept), "&".join(kept)
        if (bare := _IN_PATH.sub("", path) + mark + query) != url:
            changes[url] = bare
    return changes


@lru_cache(maxsize=8)
def _pattern_for(ignored: tuple[str, ...]) -> re.Pattern[str]:
    """A `*` in a name stands for anything, as in `utm_*`."""
    names = (re.escape(name).replace(r"\*", "[^=]*") + "(?:=.*)?" for name in ignored)
    return re.compile("|".join([_SESSION_IDS, *names]))
