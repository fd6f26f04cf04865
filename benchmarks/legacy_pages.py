"""Real pages saved again in legacy encodings: `python -m benchmarks.legacy_pages DIR`.

DIR is the `html` folder of Debian's debian-handbook package, which has a folder for each language.
"""
import re
import sys
from pathlib import Path

from spiders_project.web.encodings.charset import decode_page

from .measure import heading, line

_WESTERN = "ca-ES da-DK de-DE en-US es-ES fr-FR id-ID it-IT nb-NO nl-NL pt-BR sv-SE".split()
_CENTRAL = "cs-CZ hr-HR pl-PL ro-RO".split()
_GROUPS = {
    "Western": [(name, "cp1252") for name in _WESTERN],
    "Central European": [(name, codec) for name in _CENTRAL for codec in ("cp1250", "iso8859-2")],
    "Turkish": [("tr-TR", "cp1254")],
    "Russian, Greek, Arabic": [("ru-RU", "cp1251"), ("el-GR", "cp1253"), ("ar-MA", "cp1256")],
    "CJK": [("ja-JP", "cp932"), ("ko-KR", "cp949"), ("zh-CN", "gbk"), ("zh-TW", "big5")],
}
_DECLARATION = re.compile(r"""(?:encoding|charset|lang)=["']?[\w-]+["']?""")
_TITLE = re.compile(r"<title.*?</title>", re.S)
_LATIN_1 = "text/html; charset=iso-8859-1"


def main(root: Path) -> None:
    heading("Languages", "Text", "Cases", "No label", "Latin-1 header", "No label, country domain")
    for group, members in _GROUPS.items():
        for part in "Page", "Title":
            cases = [
                (text.encode(codec, "xmlcharrefreplace"), codec, f"http://a.{name[3:].lower()}/")
                for name, codec in members
                for text in _texts(root / name, only_title=part == "Title")
            ]
            # Many pages are not translated, and have only a no-break space to go by.
            cases = [case for case in cases if re.search(rb"[\x80-\x9f\xa1-\xff]", case[0])]
            scores = (
                sum(
                    decode_page(body, header, None, url * with_url)[0] == body.decode(codec)
                    for body, codec, url in cases
                )
                for header, with_url in ((None, False), (_LATIN_1, False), (None, True))
            )
            line(group, part, len(cases), *scores)


def _texts(folder: Path, only_title: bool) -> list[str]:
    pages = [_DECLARATION.sub("", path.read_text()) for path in sorted(folder.glob("*.html"))]
    return [_TITLE.findall(page)[0] for page in pages] if only_title else pages


if __name__ == "__main__":
    main(Path(sys.argv[1]))
