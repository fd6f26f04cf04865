"""Every resource that HTML or CSS names has a row."""
import pytest

from ..servers import moved, page, reply

HOME = """<!DOCTYPE html><title>Home</title><link rel=stylesheet href=/moved.css>
<link rel=preload as=image imagesrcset="/preloaded.png 1x"><meta property=og:image content=/og.png>
<style>@import "/imported.css"; #a { background: URL( /style\\ tag.png ) }
/* url(/comment.png) */ #a::after { content: "url(/string.png)" }</style>
<body background=/body.png><p id=a>A<p id=b>B<p id=c>C
<p style="background: url(&quot;/attr.png&quot;)">D
<table><tr><td background=/cell.png>E</table><video poster=/poster.png src=/film.mp4></video>
<picture><source srcset="/source.png 1x, /source,2.png 2x"><img src=/img.png></picture>
<img data-src=/lazy.png><input type=image src=/input.png><object data=/object.svg></object>
<noscript><img src=/noscript.png></noscript><iframe srcdoc="<img src=/srcdoc.png>"></iframe>
<svg><use href="/sprite.svg#a"/><use href="#a"/><image xlink:href="/image.png" width=9 height=9 />
<a xlink:href="/from-svg"><text>F</text></a><filter id=f><feImage href="/filter.png"/></filter>
<rect width=9 height=9 filter="url(#f)"/></svg>
<a href="/cdn-cgi/l/email-protection#4a2b">Mail</a>"""
SHEET = """@import url(deep/more.css) screen; @namespace svg url(/namespace);
@font-face { font-family: F; src: url("font.woff2?v=1#x") format("woff2") }
#b { font-family: F; background: -webkit-image-set(url(set.png) 1x, "set-2.png" 2x) }"""


@pytest.fixture
def site(serve):
    def css(text):
        return reply(text, content_type="text/css")

    site = serve(
        {
            "/": reply(HOME),
            "/moved.css": moved("/css/main.css"),
            "/css/main.css": css(SHEET),
            "/css/deep/more.css": css("#c { background: url('../café.png') }"),
            "/imported.css": css("@import '/imported.css';"),
            "/from-svg": page("From SVG"),
        }
    )
    return site


def test_assets_in_css_svg_and_attributes_have_rows(scrapy, site):
    rows = scrapy.site(site)
    named = """/css/deep/more.css /css/caf%C3%A9.png /css/font.woff2?v=1 /css/set.png /css/set-2.png
        /style%20tag.png /attr.png /body.png /cell.png /lazy.png /og.png /source,2.png /sprite.svg
        /image.png /from-svg /preloaded.png"""
    assert set(named.split()) <= set(rows)
    assert not {"/comment.png", "/string.png", "/namespace", "/favicon.ico"} & set(rows)
    assert not any("cdn-cgi" in url and rows[url]["outcome"] == "broken" for url in rows)
    assert rows["/css/caf%C3%A9.png"]["referrer"] == f"{site.url}css/deep/more.css"


def test_whatever_chromium_requests_has_a_row(scrapy, site, program):
    playwright = pytest.importorskip("playwright.sync_api")
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program("chromium"), args=flags)
        browser.new_page(java_script_enabled=False).goto(site.url, wait_until="networkidle")
        browser.close()
    requested = {seen.target for seen in site.seen} - {"/favicon.ico", "/css/main.css"}
    assert len(requested) > 15
    assert requested - set(scrapy.site(site)) == set()
