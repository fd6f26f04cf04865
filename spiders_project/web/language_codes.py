"""The codes that hreflang takes: an ISO 639-1 language, then perhaps a script and a country."""
import re
from functools import lru_cache


def _codes(by_first_letter: str) -> frozenset[str]:
    """`b:eg` stands for be and bg."""
    groups = (group.partition(":") for group in by_first_letter.split())
    return frozenset(first + second for first, _, seconds in groups for second in seconds)


_LANGUAGES = _codes(
    "a:abefkmnrsvyz b:aeghimnors c:aehorsuvy d:aevz e:elnostu f:afijory g:adlnuv h:aeiortuyz"
    " i:adegikostu j:av k:agijklmnorsuvwy l:abginotuv m:ghiklnrsty n:abdeglnorvy o:cjmrs p:ailst"
    " q:u r:mnouw s:acdegiklmnoqrstuvw t:aeghiklnorstwy u:gkrz v:eio w:ao x:h y:io z:ahu"
)
_LANGUAGES |= {"fil", "yue", "ckb", "ceb", "haw", "iw"}  # outside the standard, but in wide use
_COUNTRIES = _codes(
    "a:defgilmoqrstuwxz b:abdefghijlmnoqrstvwyz c:acdfghiklmnoruvwxyz d:ejkmoz e:ceghrst"
    " f:ijkmor g:abdefghilmnpqrstuwy h:kmnrtu i:delmnoqrst j:emop k:eghimnprwyz l:abcikrstuvy"
    " m:acdefghklmnopqrstuvwxyz n:acefgilopruz o:m p:aefghklmnrstwy q:a r:eosuw"
    " s:abcdeghijklmnorstvxyz t:cdfghjklmnortvwz u:agmsyz v:aceginu w:fs y:et z:amw"
)
_COUNTRIES |= {"xk", "419"}  # likewise: Kosovo, and Latin America
_CODE = re.compile(r"([a-z]+)(?:-[a-z]{4})?(?:-([a-z]{2,3}|[0-9]{3}))?")
# A country's code that is often written for its language.
_MEANT_LANGUAGES = dict(
    zip(
        "jp cn dk cz gr ua vn us gb at mx".split(),
        "ja zh da cs el uk vi en-US en-GB de-AT es-MX".split(),
    )
)


@lru_cache(maxsize=1024)
def fault_in_code(code: str) -> str | None:
    """What is wrong with it and, where that is plain, what to write."""
    if "_" in code and not fault_in_code(meant := code.replace("_", "-")):
        return f"write {meant}"
    if code.lower() == "x-default":
        return None
    if not (parts := _CODE.fullmatch(code.lower().replace("_", "-"))):
        return "write a language, or a language and a country, as in en-GB"
    language, country = parts.groups()
    if language in _MEANT_LANGUAGES:
        return f"write {_MEANT_LANGUAGES[language]}"
    if language not in _LANGUAGES:
        return f"{language} is not a two-letter language code"
    if country and country not in _COUNTRIES:
        return (
            f"write {language}-GB"
            if country == "uk"
            else f"{country.upper()} is not a country code"
        )
    return None
