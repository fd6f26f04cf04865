"""Crawls with credentials: they log in, do no harm, and give no secret away."""
import gzip
import json
import time
from base64 import b64encode

import pytest

from ..members_site import AUTH, FORM, PASSWORD, MembersSite
from ..running import Rows
from ..servers import html, moved, page, reply

TITLES = {"/": "Page 1", **{f"/{number}": f"Page {number}" for number in range(2, 31)}}
SHUT = [(302, "", ("Location", "/login")), (403, ""), (200, html("Log in", body=FORM))]


@pytest.fixture
def members():
    with MembersSite() as site:
        yield site
        site.shutdown()


def write_cookies(scrapy, session):
    line = f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t{session}\n"
    (scrapy.folder / "cookies.txt").write_text("# Netscape HTTP Cookie File\n\n" + line)


def all_written(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    opened = [(gzip.decompress if f.suffix == ".gz" else bytes)(f.read_bytes()) for f in files]
    return b"".join(opened).decode(errors="replace")


def test_a_form_is_sent_as_a_browser_would_and_no_secret_is_kept(scrapy, members):
    scrapy.environment["SITECENSUS_AUTH"] = AUTH
    rows = scrapy.site(members, login=members.login, out="crawl", archive=True, LOG_LEVEL="DEBUG")
    assert rows.column("title") == TITLES
    assert members.posts == [{"token": "t0ken", "who": "ann", "word": PASSWORD, "go": "in"}]
    written = scrapy.stdout + scrapy.stderr + all_written(scrapy.folder)
    for secret in "pa:ss", "pa%3Ass", "s3ssion", b64encode(AUTH.encode()).decode():
        assert secret not in written


def test_a_wrong_password_stops_the_run(scrapy, members):
    values = dict(url=members.url, login=members.login, auth="ann:mistaken")
    said = scrapy("crawl", "site", status=1, **values)
    assert "password may be wrong" in said and "mistaken" not in said
    assert len(members.posts) == 1


def test_a_form_that_posts_to_another_site_gets_no_password(scrapy, members, serve):
    other = serve()
    members.form = FORM.replace("method=POST", f"method=POST action={other.url}")
    said = scrapy("crawl", "site", url=members.url, login=members.login, auth=AUTH, status=1)
    assert other.origin in said and not other.seen


@pytest.mark.parametrize("when_shut", SHUT)
def test_a_lost_login_is_renewed(scrapy, members, when_shut):
    members.when_shut, members.endings = when_shut, {10}
    assert scrapy.site(members, login=members.login, auth=AUTH).column("title") == TITLES
    assert len(members.posts) == 2


@pytest.mark.parametrize("when_shut", SHUT)
def test_a_lost_cookie_stops_the_crawl_until_it_is_resumed(scrapy, members, when_shut):
    members.when_shut, members.endings, members.sessions = when_shut, {10}, {"f1rst"}
    write_cookies(scrapy, "f1rst")
    values = dict(url=members.url, out="crawl", resume=True, cookies="cookies.txt")
    said = scrapy("crawl", "site", status=1, **values)
    assert "login was lost" in said and "cookies" in said.partition("To carry on")[2]
    assert not json.loads((scrapy.folder / "crawl/crawl.json").read_text())["finished"]
    scrapy("crawl", "site", status=1, **values)  # with the stale cookie
    stored = Rows(scrapy.folder / "crawl/pages.jsonl", members.origin)
    assert stored.column("title").items() <= TITLES.items()
    members.sessions = {"s3cond"}
    write_cookies(scrapy, "s3cond")
    assert scrapy.site(members, **values).column("title") == TITLES


def test_a_resume_does_not_drop_the_login_silently(scrapy, members):
    values = dict(url=members.url, login=members.login, auth=AUTH, out="crawl")
    said = scrapy("crawl", "site", CLOSESPIDER_ITEMCOUNT=1, **values)
    assert "auth" in said.partition("To carry on")[2].lower() and PASSWORD not in said
    assert "auth" in scrapy("crawl", "site", out="crawl", resume=True, status=2)
    scrapy("crawl", "site", out="crawl", resume=True, auth=AUTH)
    assert Rows(scrapy.folder / "crawl/pages.jsonl", members.origin).column("title") == TITLES


@pytest.mark.parametrize(
    "login", [{"auth": "me:word"}, {"DEFAULT_REQUEST_HEADERS": '{"Cookie": "id=1"}'}]
)
def test_links_that_act_are_not_followed_with_credentials(scrapy, serve, login):
    unsafe = ["/logout", "/posts/7/delete", "/wp-login.php?action=logout&_wpnonce=1"]
    safe = ["/blog/how-to-delete-a-file", "/hop"]
    home = page("Home", *unsafe, *safe, body="<a href=/bye>Sign out</a>")
    site = serve({"/": home, "/hop": moved("/account/sign_out")})
    site.otherwise = page("Any")
    rows = scrapy.site(site, **login)
    left = {url for url in rows if rows[url]["reason"] == "unsafe"}
    assert left == {*unsafe, "/bye", "/hop", "/account/sign_out"}
    assert {seen.target for seen in site.seen} == {"/", "/robots.txt", *safe}
    assert not any(scrapy.site(site).column("reason").values())


def test_forbidden_pages_and_password_forms_are_no_lost_login(scrapy, serve):
    site = serve({"/": page("Home", "/admin", "/settings", "/latest"), "/a": page("A")})
    site.routes.update({"/admin": reply(status=403), "/latest": moved("/a", 302)})
    site.routes["/settings"] = page("Settings", body=FORM)
    rows = scrapy.site(site, auth="me:word").column("final_status")
    assert rows.items() >= {"/admin": 403, "/settings": 200, "/latest": 200}.items()


def test_a_start_page_with_a_password_field_is_no_lost_login(scrapy, serve):
    site = serve({"/": moved("/shop/", 302), "/shop/": page("Shop", "a", body=FORM)})
    site.routes["/shop/a"] = page("A", body=FORM)
    assert scrapy.site(site, auth="staging:word")["/shop/a"]["title"] == "A"


def test_secrets_in_settings_stay_out_of_the_log(scrapy, serve):
    site, ftp = serve({"/": page("Home")}), serve()
    ftp.stop()
    feed = f"ftp://ann:f33dword@127.0.0.1:{ftp.port}/rows.jsonl:jsonl"
    values = dict(url=site.url, LOG_LEVEL="DEBUG", AWS_SECRET_ACCESS_KEY="cl0udkey", out="crawl")
    said = "".join(scrapy.start("crawl", "site", "-o", feed, **values).communicate(timeout=60))
    written = said + all_written(scrapy.folder)
    assert "ftp:" in said and "f33dword" not in written and "cl0udkey" not in written


def test_public_pages_do_not_hide_a_lost_login(scrapy, serve):
    def last_public_page(seen):
        site.otherwise = moved("/login", 302)
        return page("Last", "/members/2", "/members/3")(seen)

    site = serve({"/": page("Home", "/members/1"), "/members/1": lambda seen: site.otherwise(seen)})
    site.routes.update({f"/{n}": page(n, f"/{n + 1}") for n in range(5)})
    site.routes.update({"/5": last_public_page, "/login": page("Log in", body=FORM)})
    site.otherwise = page("Members", "/0")
    write_cookies(scrapy, "f1rst")
    said = scrapy("crawl", "site", url=site.url, cookies="cookies.txt", status=1)
    assert "login was lost" in said


def test_secrets_in_a_url_a_header_and_a_proxy_stay_out_of_the_log(scrapy, serve):
    proxy = serve({"/": page("Home", "/a")})
    scrapy.environment["http_proxy"] = f"http://me:pr0xyword@127.0.0.1:{proxy.port}"
    headers = '{"Cookie": "id=c00kie", "X-Api-Key": "ap1key"}'
    values = dict(out="crawl", archive=True, LOG_LEVEL="DEBUG", DEFAULT_REQUEST_HEADERS=headers)
    said = scrapy(
        "crawl", "site", url="http://me:urlw0rd@a.test/", CLOSESPIDER_ITEMCOUNT=1, **values
    )
    for secret in "pr0xyword", "urlw0rd", "c00kie", "ap1key":
        assert secret not in said + all_written(scrapy.folder)


def test_a_login_that_is_lost_on_a_partly_public_site_stops_the_crawl(scrapy, serve):
    lapsed = []

    def member(seen):
        return (moved("/login", 302) if lapsed else page(seen.target))(seen)

    def last(seen):
        time.sleep(1)
        lapsed.append(True)
        return page("Last", *private[10:])(seen)

    private, public = [f"/m{n}" for n in range(40)], [f"/p{n}" for n in range(30)]
    site = serve({"/": page("Home", *private[:10], *public, "/last"), "/last": last})
    site.routes.update(dict.fromkeys(private, member), **{path: page(path) for path in public})
    site.routes["/login"] = page("Log in", body=FORM)
    write_cookies(scrapy, "x")
    scrapy("crawl", "site", url=site.url, cookies="cookies.txt", out="crawl", status=1)
    assert not json.loads((scrapy.folder / "crawl/crawl.json").read_text())["finished"]
