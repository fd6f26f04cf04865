"""Which encoding a page gets, and what its bytes become."""
import codecs

import pytest
import webencodings
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.encodings.charset import decode_page

JAPANESE = "明日の東京は晴れのち曇りで、夕方から雨が降るでしょう。"
RUSSIAN = "Завтра в Москве будет солнечно, а к вечеру пойдёт дождь."
CZECH = "Zítra bude v Česku slunečno, k večeru může na několika místech pršet a přijde bouřka."
POLISH = "Jutro w Łodzi będzie słonecznie, choć późną nocą mogą wystąpić śnieżyce i mgła."
SENTENCES = [
    (JAPANESE, "cp932", "shift_jis"),
    (JAPANESE, "euc_jp", "euc-jp"),
    (JAPANESE, "iso2022_jp", "iso-2022-jp"),
    (JAPANESE, "utf-8", "utf-8"),
    ("明天北京天气晴朗，傍晚开始会有小雨。", "gbk", "gbk"),
    ("明天台北天氣晴朗，傍晚開始會有小雨。", "big5", "big5"),
    ("내일 서울은 맑다가 저녁부터 비가 오겠습니다.", "cp949", "euc-kr"),
    (RUSSIAN, "cp1251", "windows-1251"),
    (RUSSIAN, "koi8-r", "koi8-r"),
    (CZECH, "cp1250", "windows-1250"),
    (CZECH, "iso8859-2", "iso-8859-2"),
    (POLISH, "cp1250", "windows-1250"),
    (POLISH, "iso8859-2", "iso-8859-2"),
    ("Á morgun verður þurrt veður á Suðurlandi, en það rignir síðdegis.", "cp1252", "windows-1252"),
    ("Domani sarà più caldo, però è già così in città: può darsi.", "cp1252", "windows-1252"),
    ("Demain, le ciel sera dégagé près de la côte.", "cp1252", "windows-1252"),
]


def decoded(body, header=None, given=None, url=""):
    text, choice = decode_page(body, header and f"text/html; charset={header}", given, url)
    return text, *choice


@pytest.mark.parametrize("header", [None, "iso-8859-1", "utf-8", "hex"])
@pytest.mark.parametrize("sentence, codec, encoding", SENTENCES)
def test_a_sentence_is_read_right_with_no_label_or_a_wrong_one(sentence, codec, encoding, header):
    page = f"<title>{sentence}</title>"
    assert decoded(page.encode(codec), header)[:2] == (page, encoding)


@pytest.mark.parametrize("title", ["Café", "Über uns", "¿Qué?", "ÅÄÖ", "£5 – “sale”", "é"])
def test_short_pages_rightly_labelled_latin_1_stay_right(title):
    assert decoded(title.encode("cp1252"), "latin1") == (
        title,
        "windows-1252",
        "header",
        "windows-1252",
    )


@pytest.mark.parametrize(
    "markup, declared",
    [
        ("<META CHARSET=EUC-JP>", "euc-jp"),
        ("<meta content='text/html;charset=x-euc-jp' http-equiv=content-type>", "euc-jp"),
        ("<?xml version='1.0' encoding='EUC-JP'?>", "euc-jp"),
        (f"<script>{'x' * 9000}</script><meta charset=euc-jp>", "euc-jp"),
        ("<!-- <meta charset=big5> --><meta charset=euc-jp>", "euc-jp"),
        ("<meta name=note content='charset=big5'>", None),
        ("<meta charset=shift_jis>", "shift_jis"),
        ("<meta charset=utf-16>", "utf-8"),
    ],
    ids=range(8),
)
def test_meta_tags_are_read_and_checked(markup, declared):
    source = "meta" if declared == "euc-jp" else "detected"
    page = markup + JAPANESE
    assert decoded(page.encode("euc_jp")) == (page, "euc-jp", source, declared)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16le", "utf-16be"])
def test_a_bom_beats_the_header(codec):
    body = ("\ufeff" + JAPANESE).encode(codec)
    assert decoded(body, "shift_jis") == (JAPANESE, codec, "bom", "shift_jis")


@pytest.mark.parametrize(
    "codec, label", [("utf-8", "utf-8"), ("cp932", "sjis"), ("euc_jp", "euc-jp")]
)
def test_a_stray_byte_costs_one_character(codec, label):
    text = decoded(JAPANESE.encode(codec) + b"\xff " + JAPANESE.encode(codec), label)[0]
    assert text.split() == [JAPANESE + text[len(JAPANESE)], JAPANESE]


@pytest.mark.parametrize(
    "body, label, text",
    [
        ("①髙ﾃｽﾄです".encode("cp932"), "shift_jis", "①髙ﾃｽﾄです"),
        (b"\xad\xa1\xfc\xe2" + "です".encode("euc_jp"), "euc-jp", "①髙です"),
        (b"\x1b$B-!$G$9\x1b(I1\x1b(B", "iso-2022-jp", "①ですｱ"),
        ("镕基".encode("gbk") + b"\x80", "gb2312", "镕基€"),
        ("똠방각하".encode("cp949"), "euc-kr", "똠방각하"),
        (b"caf\xe9 \x81 \x80", "iso-8859-1", "café \x81 €"),
    ],
)
def test_characters_that_only_the_web_versions_have(body, label, text):
    assert decoded(body, label)[0] == text


@pytest.mark.parametrize("title", ["Bob’s shop", "Café"])
def test_pasted_latin_1_does_not_garble_a_utf_8_page(title):
    body = title.encode() + " © Müller, crème brûlée".encode("cp1252")
    assert decoded(body, "utf-8")[0].startswith(title)


def test_an_unknown_escape_in_iso_2022_jp_costs_one_character():
    assert decoded(b"\x1b$B$G$9\x1b(B\x1b(<a href=a>")[0] == "です\ufffd(<a href=a>"


def test_the_language_narrows_a_guess():
    page = "<html lang=pl>Zażółć gęślą jaźń"
    assert decoded(page.encode("cp1250"))[0] == decoded(page.encode("iso8859-2"))[0] == page


def test_the_language_tells_its_two_encodings_apart():
    for codec in "cp1250", "iso8859-2":
        assert decoded("<html lang=pl>Są książki".encode(codec))[0].endswith("Są książki")


@pytest.mark.parametrize(
    "title, codec, url",
    [
        ("Čaj", "cp1250", "http://caj.cz/"),
        ("Łódź", "iso8859-2", "https://www.sklep.com.pl:8443/?a=b.cz"),
        ("Çay bardağı", "cp1254", "http://cay.com.tr./"),
        ("茶", "cp932", "http://cha.co.jp/"),
        ("Да", "cp1251", "http://chai.xn--p1ai/"),
        ("شاي أخضر", "cp1256", "http://shay.sa/"),
    ],
)
def test_the_country_domain_settles_a_short_page(title, codec, url):
    page = f"<html lang=en><title>{title}</title>"
    assert decoded(page.encode(codec), url=url)[0] == page
    assert decoded(page.encode(codec), url="http://tea.com/a.cz")[0] != page


@pytest.mark.parametrize("url", ["http://a.cz/", "http://a.pl/", "http://a.jp/", "http://a.ru/"])
def test_the_country_domain_yields_to_a_label_and_to_the_bytes(url):
    for text in "Crème fraîche", "£5 © Søren", "¿Qué tal, señor?":
        assert decoded(text.encode("cp1252"), "latin1", url=url)[0] == text
    for text, codec in (RUSSIAN, "koi8-r"), (JAPANESE, "euc_jp"), ("£5 for a café", "cp1252"):
        assert decoded(text.encode(codec), url=url)[0] == text


def test_a_list_of_western_names_stays_western():
    names = "Søren Kjær, José Muñoz, Hélène Lefèvre, João Gonçalves, Björn Åberg, Niccolò, 5 m³"
    assert decoded(names.encode("cp1252"))[0] == names


def test_a_given_encoding_yields_to_a_label_and_to_valid_utf_8():
    assert decoded(RUSSIAN.encode("koi8-r"), "koi8-r", given="shift_jis")[0] == RUSSIAN
    assert decoded(RUSSIAN.encode(), given="windows-1251")[0] == RUSSIAN


LABELS = st.none() | st.sampled_from(sorted(webencodings.LABELS))
PIECES = [codecs.BOM_UTF16_LE, b"\x1b$B", b"\x1b(", b"<meta charset=", b"<html lang=ja", b"\x8f"]
URLS = st.sampled_from(["", *(f"http://a.{domain}/" for domain in ("cz", "lt", "jp", "ru", "sa"))])


@given(st.lists(st.binary() | st.sampled_from(PIECES)).map(b"".join), LABELS, URLS)
def test_any_bytes_decode_to_storable_text(body, header, url):
    text, encoding, *_ = decoded(body, header, url=url)
    assert text.encode().decode() == text
    assert encoding in webencodings.LABELS.values()


@given(
    st.text(
        st.characters(min_codepoint=32, blacklist_categories=["Cs"], blacklist_characters="\ufeff")
    )
)
def test_utf_8_needs_no_label(text):
    assert decoded(text.encode())[0] == text
