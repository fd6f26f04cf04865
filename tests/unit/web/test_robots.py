"""robots.txt and robots directives."""
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.robots import has_directive, parse_robots, product_token


def allows(text, target):
    return parse_robots(text.encode("latin-1"), "mybot").allows(target)


@pytest.mark.parametrize(
    "text, allowed, forbidden",
    [
        ("\xef\xbb\xbfUser-agent: *\rDisallow: /a # caf\xe9", "/b", "/a"),
        ("user-agent: *\ndisallow: /a\nallow: /a/b", "/a/b/c", "/a/c"),
        ("User-agent: *\nDisallow: /\nDisallow: /a\nAllow: /a", "/a", "/b"),
        ("User-agent: *\nDisallow: /*.pdf$", "/a.pdf?x", "/b/a.pdf"),
        ("User-agent: bot\nDisallow: /a\nUser-agent: *\nDisallow: /b", "/a", "/b"),
        (
            "User-agent: *\nDisallow: /\nUser-agent: x\nUser-agent: MyBot/2\nDisallow: /b",
            "/a",
            "/b",
        ),
        ("User-agent: mybot\nDisallow:\n\nUser-agent: mybot\nDisallow: /b", "/a", "/b"),
        ("User-agent: *\nDisallow: /%7ea/\xc3\xa9", "/~a/e", "/~a/%c3%a9"),
        ("User-agent: *\nDisallow: /", "/robots.txt", "/"),
    ],
)
def test_rules(text, allowed, forbidden):
    assert allows(text, allowed) and not allows(text, forbidden)


def test_many_wildcards_do_not_backtrack():
    assert allows("User-agent: *\nDisallow: /" + "*a" * 500 + "b", "/" + "a" * 5000)


def test_delay_and_sitemaps():
    robots = parse_robots(b"Sitemap: http://a.test/s\nUser-agent: *\nCrawl-delay: 1.5", "mybot")
    assert (robots.delay, robots.sitemaps) == (1.5, ["http://a.test/s"])


def test_the_name_in_a_user_agent():
    assert (
        product_token("MyBot/1.0") == product_token("Mozilla/5.0 (compatible; MyBot/1)") == "mybot"
    )


def test_directives_for_other_crawlers_do_not_count():
    assert has_directive("max-snippet:5, NONE", "nofollow")
    assert not has_directive("otherbot: noindex, nofollow", "nofollow")


@given(st.text("ab*/", max_size=8), st.booleans(), st.text("ab/", max_size=10))
def test_a_pattern_matches_as_its_regular_expression_does(pattern, anchored, path):
    rule = pattern + "$" * anchored
    matches = re.match(rule.replace("*", ".*"), path)
    assert allows(f"User-agent: *\nDisallow: /{rule}", "/" + path) == (not matches)


@given(st.binary())
def test_nothing_before_a_group_voids_it(junk):
    assert not parse_robots(junk + b"\nUser-agent: mybot\nDisallow: /a", "mybot").allows("/a")
