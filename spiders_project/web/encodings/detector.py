"""chardet, held to the web's encodings. Only charset.py calls it, and only when it must guess."""
import re
from functools import partial
from typing import Any, Callable

from chardet import big5prober, cp949prober, eucjpprober, gb2312prober
from chardet import sbcsgroupprober as single
from chardet.langhungarianmodel import WINDOWS_1250_HUNGARIAN_MODEL

from .webcodecs import python_codec

_MULTI_BYTE: dict[str, Callable[[], Any]] = {
    "shift_jis": eucjpprober.EUCJPProber,  # see _judge
    "euc-jp": eucjpprober.EUCJPProber,
    "euc-kr": cp949prober.CP949Prober,
    "gbk": gb2312prober.GB2312Prober,
    "big5": big5prober.Big5Prober,
}
_MODELS = {
    "windows-1251": single.WINDOWS_1251_RUSSIAN_MODEL,
    "koi8-r": single.KOI8_R_RUSSIAN_MODEL,
    "iso-8859-5": single.ISO_8859_5_RUSSIAN_MODEL,
    "x-mac-cyrillic": single.MACCYRILLIC_RUSSIAN_MODEL,
    "ibm866": single.IBM866_RUSSIAN_MODEL,
    "windows-1253": single.WINDOWS_1253_GREEK_MODEL,
    "iso-8859-7": single.ISO_8859_7_GREEK_MODEL,
    "windows-1255": single.WINDOWS_1255_HEBREW_MODEL,
    "windows-874": single.TIS_620_THAI_MODEL,
}
_PROBERS = {
    **_MULTI_BYTE,
    **{name: partial(single.SingleByteCharSetProber, model) for name, model in _MODELS.items()},
}
NON_LATIN = tuple(_PROBERS)
# It differs from windows-1251 only in capitals and я, and is all but extinct.
_WEIGHTS = {"x-mac-cyrillic": 0.98}
_CORE_CODECS = {"shift_jis": "euc_jp", "gbk": "gb2312", "euc-kr": "euc_kr"}
_HALF_WIDTH = re.compile("[\uff61-\uff9f]")


def detect(sample: bytes, candidates: list[str]) -> tuple[str, float]:
    """The likeliest candidate and chardet's confidence. It is slow, so it sees little at first."""
    if len(sample) <= 32:
        sample = b" ".join([sample] * 4)  # it ignores a few characters, whatever they are
    multi_byte = [encoding for encoding in candidates if encoding in _MULTI_BYTE]
    scores = _scores(sample[:96], multi_byte)
    if not _is_clear(scores):
        scores = _scores(sample[:256], candidates)
    if not _is_clear(scores) and len(sample) > 256:
        best = max(scores.values())
        scores = _scores(sample, [each for each in candidates if scores[each] >= best / 2])
    return max(scores.items(), key=lambda score: score[1])


def is_hungarian(sample: bytes) -> bool:
    """The one Latin-script language that chardet tells reliably from the Western ones."""
    return _score(single.SingleByteCharSetProber(WINDOWS_1250_HUNGARIAN_MODEL), sample) > 0.9


def _scores(sample: bytes, encodings: list[str]) -> dict[str, float]:
    return {encoding: _judge(sample, encoding) for encoding in encodings}


def _judge(sample: bytes, encoding: str) -> float:
    weight = _WEIGHTS.get(encoding, 1.0)
    if core := _CORE_CODECS.get(encoding):
        # chardet passes over characters outside the core set, though they count against it.
        text = sample.decode(python_codec(encoding), "ignore")
        counted = _HALF_WIDTH.sub("", text).encode(core, "ignore")
        ascii_count = len(text.encode("ascii", "ignore"))
        weight *= (len(counted) - ascii_count) / 2 / max(1, len(text) - ascii_count)
        # Its Shift_JIS prober overlooks all hiragana, so that text is judged as EUC-JP.
        sample = counted
    return weight * _score(_PROBERS[encoding](), sample)


def _is_clear(scores: dict[str, float]) -> bool:
    first, second, *_ = [*sorted(scores.values(), reverse=True), 0.0, 0.0]
    return first > 0.8 and first - second > 0.1


def _score(prober: Any, sample: bytes) -> float:
    prober.feed(sample or b" ")
    return float(prober.get_confidence())
