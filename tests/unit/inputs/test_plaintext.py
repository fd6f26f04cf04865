"""URLs in prose and mail."""
import io
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.inputs.formats import urls_in_text
from spiders_project.inputs.plaintext import find_urls
from spiders_project.inputs.source import Source

A, B = "http://example.com/a", "https://example.org/b?x=1"


@pytest.mark.parametrize(
    "line, expected",
    [
        (f"See {A}. Or ({B})!", [A, B]),
        (f"[one]({A}), <{B}>", [A, B]),
        (f"詳しくは{A}をご覧ください。{B}、どうぞ", [A, B]),
        (f"请看（{A}）或{B}，谢谢", [A, B]),
        (f"{A}에서 확인하세요", [A]),
        ("http://example.comです", ["http://example.com/"]),
        ("「http://example.com/wiki/東京」", ["http://example.com/wiki/%E6%9D%B1%E4%BA%AC"]),
        (f"(see {A}_(film))", [A + "_(film)"]),
        (f"Maps: {A}@1,2, and more", [A + "@1,2"]),
        ("Try www.example.com/a, please", ["http://www.example.com/a"]),
        ("  Example.COM ", ["http://example.com/"]),
        (f"[url]{A}[/url] ['{A}','{B}'] |{A}|x| <{A}|x> __{A}__. ~~{A}~~", [A, A, B, A, A, A, A]),
        (f'<a href="{B}&amp;y"> ' + A.replace("/", "\\/"), [B + "&y", A]),
        (f"{A}/東{B}", [A + "/%E6%9D%B1", B]),
        (f"{A}.", [A]),
        (f"{A}/Apple_Inc.", [A + "/Apple_Inc."]),
        (f"{A}/Yahoo!", [A + "/Yahoo!"]),
        (f"{A}/Don’t", [A + "/Don%E2%80%99t"]),
        ("setup.py", []),
        ("main.rs", []),
        ("main.rs:12", []),
        ("docs.rs/serde", ["http://docs.rs/serde"]),
        ("Mail me@www.example.com or read README.md, e.g. v1.2", []),
    ],
)
def test_prose(line, expected):
    assert list(find_urls([line])) == expected


@pytest.mark.parametrize("coding", ["quoted-printable", "base64", "8bit"])
def test_a_mailbox(urls_in_file, coding):
    urls, mailbox = [B + "&long=" + "g" * 90, A], b""
    for url in urls:
        message = EmailMessage()
        message.set_content(f"詳しくは{url}をご覧ください。", cte=coding)
        message.add_attachment(b"http://example.net/", "application", "octet-stream")
        mailbox += b"From me@example.com Tue May  3 10:00:00 2022\n" + bytes(message)
    assert urls_in_file(mailbox) == urls


def test_a_line_of_megabytes(urls_in_file):
    urls = [f"{A}{number}" for number in range(6000)]
    assert urls_in_file(("と書きました。" * 50).join(urls).encode("cp932")) == urls


def test_a_file_of_long_lines_is_not_read_far_ahead():
    file = io.BytesIO(f"{A} {'word ' * 20_000}\n".encode() * 150)
    positions = [file.tell() for _ in urls_in_text(Source(file, "log.txt", ".txt", None))]
    assert len(positions) == 150 and positions[0] < positions[-1] / 3


PIECES = st.sampled_from(["http://", "www.", "a.com", *"/?=@:.,()[] 東の"])


@given(st.lists(PIECES | st.text(max_size=3)).map("".join))
def test_no_text_hides_the_url_after_it(text):
    assert list(find_urls([f"{text} {A}"]))[-1] == A
