"""cookies.txt."""
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.errors import UserError
from spiders_project.inputs.cookie_file import read_cookie_file

LINES = [
    "# Netscape HTTP Cookie File",
    "",
    "#HttpOnly_.a.test\tTRUE\t/\tTRUE\t0\tid\ts3cret",
    "a.test:8000\tFALSE\t/shop\tFALSE\t4102444800.5\tempty\t",
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("cookies") / "cookies.txt"

    def write_and_read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_cookie_file(str(path))

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end, tab", [("\n", "\t"), ("\r\n", "\t"), ("\n", "    ")])
def test_a_file_as_people_save_it(read, encoding, line_end, tab):
    login, empty = read(line_end.join(LINES).replace("\t", tab), encoding)
    assert (str(login), login.domain, login.expires) == ("id=s3cret", "a.test", math.inf)
    assert login.for_subdomains and login.secure and login.http_only
    assert (str(empty), empty.domain, empty.path) == ("empty=", "a.test", "/shop")


@given(st.from_regex(r"[!-~]([ -~]*[!-~])?", fullmatch=True))
def test_a_value_is_kept_as_it_is(read, value):
    assert read(f"a.test\tFALSE\t/\tFALSE\t0\tid\t{value}\n")[0].value == value


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no cookie"),
        ('[{"name": "id", "value": "s3cret"}]', "Line 1"),
        ("a.test\tFALSE\t/\tFALSE\t1\tid\ts3cret", "expired"),
        (LINES[3] + "\n#HttpOnly_a.test\tTRUE\t/\tTRUE\tSession\tid\ts3cret", "Line 2"),
    ],
)
def test_a_refusal_names_the_cause_and_no_secret(read, text, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        read(text)
    assert "s3cret" not in str(refusal.value)
