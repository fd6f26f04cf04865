"""The legacy encodings of each language, and the language of each country's domain."""
import re
from typing import NamedTuple

from .declarations import language_in_markup

WESTERN = "windows-1252"
LATIN_ENCODINGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("cs", "sk", "pl", "hu", "sl", "hr", "ro"), ("iso-8859-2", "windows-1250")),
    **dict.fromkeys(("lt", "lv"), ("windows-1257",)),
    "tr": ("windows-1254",),
}
OTHER_ENCODINGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        ("ru", "uk", "be", "bg", "mk"),
        ("windows-1251", "koi8-r", "iso-8859-5", "x-mac-cyrillic", "ibm866"),
    ),
    "el": ("windows-1253", "iso-8859-7"),
    "he": ("windows-1255",),
    "th": ("windows-874",),
    "ar": ("windows-1256",),
    "ja": ("shift_jis", "euc-jp"),
    "ko": ("euc-kr",),
    "zh": ("gbk", "big5"),
}
# Not the domains that are sold as words all over the world, such as .ly and .me.
_COUNTRY_LANGUAGES = {
    **{code: code for code in ("sk", "pl", "hu", "hr", "ro", "lt", "lv", "tr", "bg", "mk", "th")},
    **dict.fromkeys(("ru", "su", "by", "kz", "xn--p1ai"), "ru"),
    **dict.fromkeys(("sa", "eg", "ae", "jo", "kw", "qa", "om", "iq", "sy", "ma", "dz", "tn"), "ar"),
    **dict.fromkeys(("cn", "tw", "hk", "mo"), "zh"),
    **{"cz": "cs", "si": "sl", "ba": "hr", "ua": "uk", "gr": "el", "il": "he"},
    **{"jp": "ja", "kr": "ko"},
}
_TOP_LEVEL_DOMAIN = re.compile(r"https?://[^/?#]*\.([a-z][a-z0-9-]+)\.?(?::[0-9]*)?(?:[/?#]|$)")


class Language(NamedTuple):
    """The one that a page is expected to be in."""

    code: str = ""
    is_declared: bool = False  # by the page, and not just suggested by its domain


def language_of(body: bytes, url: str) -> Language:
    declared = language_in_markup(body).partition("-")[0]
    if declared not in ("", "en"):  # templates say English whatever the page is in
        return Language(declared, is_declared=True)
    domain = _TOP_LEVEL_DOMAIN.match(url)
    return Language(_COUNTRY_LANGUAGES.get(domain[1], "") if domain else "")
