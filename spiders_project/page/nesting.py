"""The limit on nesting, checked before a page is parsed."""
import re
from collections import Counter

from ..items import FaultError

MAX_NESTING = 10_000

_STRIDE = 16 * 1024
_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*)[^<>]*",
    re.S | re.I,
)
_NEVER_NESTED = frozenset(
    b"a area base body br col dd dt embed form frame head hr html img input li link meta option p "
    b"param source tbody td th tr track wbr".split()
)


def check_nesting(text: bytes) -> None:
    if _may_be_too_nested(text) and _is_too_nested(text):
        raise FaultError("too-nested", f"Elements are nested over {MAX_NESTING:,} levels deep.")


def _may_be_too_nested(text: bytes) -> bool:
    """Opening less closing tags, counted at the speed of a memory scan."""
    if len(text) < 3 * MAX_NESTING or text.count(b"<") < MAX_NESTING:
        return False
    depth = 0
    for start in range(0, len(text), _STRIDE):
        end = start + _STRIDE
        depth = max(0, depth + text.count(b"<", start, end) - 2 * text.count(b"</", start, end))
        if depth > MAX_NESTING:
            return True
    return False


def _is_too_nested(text: bytes) -> bool:
    """An estimate from the tags: the parser's own time grows with depth times elements."""
    stack: list[bytes] = []
    open_now: Counter[bytes] = Counter()
    for tag in _TAG.finditer(text):
        name = (tag[3] or b"").lower()
        if not name or tag[0].endswith(b"/"):
            continue
        if tag[2]:
            while open_now[name]:
                open_now[closed := stack.pop()] -= 1
                if closed == name:
                    break
        elif name not in _NEVER_NESTED:
            stack.append(name)
            open_now[name] += 1
            if len(stack) > MAX_NESTING:
                return True
    return False
