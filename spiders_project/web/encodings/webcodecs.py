"""The Encoding Standard's encodings. Python's namesake codecs lack many of their characters."""
import codecs
import re
from typing import cast

import webencodings

_WIDER_CODECS = {
    "shift_jis": "cp932",
    "iso-2022-jp": "iso2022_jp_ext",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "x-user-defined": "cp1252",
}
# Browsers refuse these two outright, because they can hide markup.
_RETIRED = ("hz-gb-2312", "iso-2022-kr")
_LATER_LABELS = {"ms932": "shift_jis", "koi8-ru": "koi8-u", "unicode": "utf-16le"}
_PYTHON_LABELS = {"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}
# Where Python follows JIS and browsers follow Windows, as both do for Shift_JIS.
_JIS_TO_WEB = dict(zip("\u301c\u2016\u2212\xa2\xa3\xac", "\uff5e\u2225\uff0d\uffe0\uffe1\uffe2"))
_JIS_ENCODINGS = ("euc-jp", "iso-2022-jp")
_UNKNOWN_ESCAPE = re.compile(rb"\x1b(?!\([BIJ]|\$[@B]|\$\(D|(?:\(|\$\(?)?\Z)")
_DOUBLE_BYTE_CODECS = ("cp932", "euc_jp", "gb18030", "big5hkscs", "cp949")


def encoding_named(label: str | None) -> str | None:
    """The standard's name for a label such as `Shift-JIS` or `latin1`."""
    label = (label or "").strip().lower()
    if not label.isascii():
        return None
    label = _LATER_LABELS.get(label) or _PYTHON_LABELS.get(label) or label
    found = webencodings.LABELS.get(label) or webencodings.LABELS.get(label.replace("_", "-"))
    return None if found in _RETIRED else cast(str | None, found)


def python_codec(encoding: str) -> str:
    wider = _WIDER_CODECS.get(encoding)
    return wider or cast(str, webencodings.PYTHON_NAMES.get(encoding, encoding))


class Decoder:
    """Turns bytes into text, piece by piece. Bad bytes become U+FFFD."""

    def __init__(self, encoding: str) -> None:
        errors = "replace" if encoding.startswith("utf") else "web-decode"
        self._decoder = codecs.getincrementaldecoder(python_codec(encoding))(errors)
        self._is_iso_2022 = encoding == "iso-2022-jp"
        self._respellings = _JIS_TO_WEB.items() if encoding in _JIS_ENCODINGS else ()

    def decode(self, data: bytes, final: bool = False) -> str:
        if self._is_iso_2022:  # Python's decoder raises on an unknown escape, or eats what follows
            data = _UNKNOWN_ESCAPE.sub(b"\xff", data)
        text = self._decoder.decode(data, final)
        for jis, web in self._respellings:
            text = text.replace(jis, web)
        return text


def encode_for_query(text: str, encoding: str) -> bytes:
    if encoding.startswith("utf"):
        return text.encode()
    if encoding in _JIS_ENCODINGS:
        for jis, web in _JIS_TO_WEB.items():
            text = text.replace(web, jis)
    return text.encode("gbk" if encoding == "gbk" else python_codec(encoding), "web-query")


def _decode_missing(error: UnicodeError) -> tuple[str, int]:
    """Reads what only the web's version of an encoding has, or else skips one bad character."""
    assert isinstance(error, UnicodeDecodeError)
    codec, start = error.encoding, error.start
    pair = error.object[start : start + 2]
    if codec == "charmap":
        return (chr(pair[0]) if pair[0] < 0xA0 else "\ufffd"), start + 1
    if codec == "gb18030" and pair[0] == 0x80:
        return "€", start + 1
    if len(pair) == 2:
        if codec == "euc_jp" and 0xA1 <= min(pair) and max(pair) <= 0xFE:
            return _vendor_character(pair[0] - 0xA1, pair[1] - 0xA1), start + 2
        if codec == "iso2022_jp_ext" and 0x21 <= min(pair) and max(pair) <= 0x7E:
            return _vendor_character(pair[0] - 0x21, pair[1] - 0x21), start + 2
        if codec == "big5hkscs" and "\ufffd" not in (windows := pair.decode("cp950", "replace")):
            return windows, start + 2
        if codec in _DOUBLE_BYTE_CODECS and min(pair) > 0x80 and pair[0] < 0xFF:
            return "\ufffd", start + 2  # dropping one byte would put what follows out of step
    return "\ufffd", start + 1


def _vendor_character(row: int, cell: int) -> str:
    """Characters such as ① and 髙, which Python has only in its Shift_JIS table."""
    lead, trail = divmod(row * 94 + cell, 188)
    pair = bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])
    return pair.decode("cp932", "replace")[0]


def _escape_unencodable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return f"%26%23{ord(error.object[error.start])}%3B", error.start + 1


codecs.register_error("web-decode", _decode_missing)
codecs.register_error("web-query", _escape_unencodable)
