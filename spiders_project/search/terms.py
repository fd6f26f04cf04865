"""Text as search sees it: no case, accents or widths, and CJK a character at a time."""
import re
import unicodedata

_SPACELESS = (
    "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u312f"
    "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
)
_WORD = rf"(?:(?![{_SPACELESS}])[^\W_]|[\u0900-\u0963\u0966-\u0dff])+"
_TOKEN = re.compile(rf"[{_SPACELESS}]|{_WORD}")
_SPACELESS_RUN = re.compile(f"[{_SPACELESS}]+")
# A pattern that starts with a plain class lets the search skip ahead to it.
_RUN_AND_GAP = re.compile(
    rf"([{_SPACELESS}][{_SPACELESS}]*)([^\w{_SPACELESS}]+(?=[{_SPACELESS}]))?"
)
# A token of its own, so that the end of one word and the start of the next never match as one.
_GAP_MARK = " \ue000 "
_MARKS = re.compile(
    "[\xad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670"
    "\u200b-\u200d\u2060\ufe00-\ufe0f]"
)
_LETTERS_WITH_STROKES = dict(zip("øłđıħ", "oldih"))
_QUERY_PART = re.compile(r'["“”„]([^"“”„]*)["“”„]|(\S+)')


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = text.replace("™", " ")  # or it would join the word before it as "tm"
    text = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _LETTERS_WITH_STROKES.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)  # が and 한 are whole again


def indexed(text: str) -> str:
    """Folded, and spaced so that SQLite's tokenizer finds each spaceless character."""
    text = fold(text)
    if text.isascii():
        return text
    return _RUN_AND_GAP.sub(lambda run: f" {' '.join(run[1])} {_GAP_MARK if run[2] else ''}", text)


def phrases_of(query: str) -> list[str]:
    """Each word or quoted phrase that has anything to search for."""
    parts = (quoted or word for quoted, word in _QUERY_PART.findall(query))
    return [part for part in dict.fromkeys(parts) if _TOKEN.search(fold(part))]


def title_key(text: str) -> str:
    return " ".join(_TOKEN.findall(fold(text)))


def pattern_for(phrases: list[str]) -> re.Pattern[str]:
    """Finds the phrases in folded text."""
    edge = rf"[^\W_{_SPACELESS}]"
    choices = []
    for phrase in sorted(phrases, key=len, reverse=True):
        tokens = _TOKEN.findall(fold(phrase))
        first, rest = re.escape(tokens[0]), "".join(
            rf"[\W_]*{re.escape(each)}" for each in tokens[1:]
        )
        # Looking behind only after the first token lets the search skip ahead to it.
        start = "" if _SPACELESS_RUN.match(tokens[0]) else rf"(?<!{edge}{first})"
        end = "" if _SPACELESS_RUN.match(tokens[-1]) else rf"(?!{edge})"
        choices.append(first + start + rest + end)
    return re.compile("|".join(choices))
