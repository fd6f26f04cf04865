"""The cookie jar."""
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.http.cookies import LONGEST_HEADER, Cookie, CookieJar

ATTRIBUTES = st.sampled_from(["", "Expires=", "Max-Age=", "Domain=", "Path=", "Secure"])
VALUES = st.text() | st.text("0123456789:-. ,JanGMT/", max_size=40)


def sent(jar, url):
    return "; ".join(map(str, jar.cookies_for(url)))


def jar_with(url, *lines, server_time=None):
    jar = CookieJar()
    jar.take(url, lines, server_time or time.time())
    return jar


@pytest.mark.parametrize(
    "set_at, attributes, asked, is_sent",
    [
        ("http://a.co.uk/", "", "http://b.co.uk/", False),
        ("http://a.co.uk/", "Domain=co.uk", "http://b.co.uk/", False),
        ("http://a.github.io/", "Domain=github.io", "http://b.github.io/", False),
        ("http://a.co.uk/", "", "http://www.a.co.uk/", False),
        ("http://www.a.co.uk/", "Domain=.A.co.uk", "http://shop.a.co.uk/", True),
        ("http://a.com/", "Domain=a.com", "http://nota.com/", False),
        ("http://a.com/", "Domain=b.com", "http://b.com/", False),
        ("http://a.com:81/", "", "https://a.com/", True),
        ("https://a.com/", "Secure", "http://a.com/", False),
        ("http://localhost/", "Secure", "http://localhost/", True),
        ("http://a.com/shop/cart", "", "http://a.com/shop?x", True),
        ("http://a.com/shop/cart", "", "http://a.com/shopping", False),
        ("http://a.com/", "Path=/shop/", "http://a.com/shop/a", True),
        ("http://a.com/", "Max-Age=0; Expires=1 Jan 2999 00:00:00", "http://a.com/", False),
        ("http://a.com/", "Expires=Thu, 01-Jan-70 00:00:01 GMT", "http://a.com/", False),
        ("http://a.com/", "Expires=never", "http://a.com/", True),
    ],
)
def test_where_a_cookie_goes(set_at, attributes, asked, is_sent):
    assert sent(jar_with(set_at, f"id=1; {attributes}"), asked) == "id=1" * is_sent


@given(st.integers(10**8, 4 * 10**9), st.sampled_from([-60, 60]))
def test_expires_goes_by_the_servers_clock(server_time, life):
    line = f"id=1; Expires={formatdate(server_time + life, usegmt=True)}"
    jar = jar_with("http://a.com/", line, server_time=server_time)
    assert bool(sent(jar, "http://a.com/")) == (life > 0)


@given(st.lists(st.integers(1, 4000), max_size=40))
def test_the_header_stays_short_and_keeps_the_login(sizes):
    jar = CookieJar()
    jar.add(Cookie("id", "1", "a.com", is_login=True))
    jar.take("http://a.com/", [f"c{n}={'x' * size}" for n, size in enumerate(sizes)], 0)
    header = sent(jar, "http://a.com/")
    assert len(header) < LONGEST_HEADER and header.startswith("id=1")


@given(st.text(), st.lists(st.tuples(ATTRIBUTES, VALUES).map("".join)))
def test_any_line_stays_at_home_and_on_one_line(pair, attributes):
    jar = jar_with("http://a.com/", ";".join([pair, *attributes]))
    assert not {"\r", "\n"} & set(sent(jar, "http://a.com/"))
    assert not sent(jar, "http://b.com/")
