"""Each finding beside the sound case that it must leave alone."""
import pytest

from spiders_project.items import Row
from spiders_project.reports.findings import findings_of
from spiders_project.web.language_codes import fault_in_code
from spiders_project.web.sketch import sketch_of

from .rows import SITE, at, cases, census_of, file, forbidden, found, gone, image, link, moved, page

NOINDEX = dict(indexability="noindex", robots="noindex")
SKETCH = sketch_of(b"Sorry, we could not find that. Do try the search, or go back to the door.")
NOT_FOUND = dict(title="Oops", h1="Oops", word_count=16, text_hash="x", text_sketch=SKETCH)


def copy_of(path):
    return dict(indexability="canonicalised", canonical=at(path))


def hreflang(**paths):
    return [{"lang": code.replace("_", "-"), "url": at(path)} for code, path in paths.items()]


def probe(**changes):
    url = at("/no-such-page")
    answer = dict(url=url, status=200, final_url=url, final_status=200, content_hash="y")
    return {SITE: {**answer, **NOT_FOUND, **changes}}


def test_a_sound_site_has_no_findings():
    assert not found(
        page("/", "/a", "http://other.test/", images=[image("/line.png", "")]),
        page("/a", "/a?reply", "/a?sort", "/a/page/2/", title="A"),
        page("/a?reply", title=None, h1=None, word_count=0, canonical=at("/a"), **NOINDEX),
        page("/a?sort", title="A", content_hash="/a", **copy_of("/a")),
        page("/b/", title="B"),
        page("/b/page/2/", title="B", depth=9),
        page("/stub", link("/a", "refresh"), title=None, word_count=3, markup={"no-viewport": ""}),
    )


def test_rows_with_no_facts_make_none_of_their_findings():
    facts = dict.fromkeys("indexability word_count markup hreflang text_hash lang".split())
    hidden = page("/hidden", title=None, robots="noindex", **facts)
    old = page("/", size=10**6, content_encoding="identity", in_sitemap=False, **facts)
    assert not found(old, hidden, page("/a", in_sitemap=True, depth=0, **facts))


def test_findings_are_ranked_by_severity_and_then_reach():
    rows = [page(f"/{n}", h1=None, description=None if n else "D") for n in range(3)]
    rows[0].links = [link("http://shop.test/a.js", "asset")]
    assert list(found(*rows)) == ["mixed-content", "missing-h1", "missing-description"]


def test_a_fault_in_a_template_is_one_case():
    rows = [page(f"/{n}", markup={"no-viewport": ""}, lang=None, title="Shop") for n in range(12)]
    findings = findings_of(census_of(*reversed(rows)))
    assert {
        each.kind.code: (*each.cases[0][:2], len(each.cases), each.pages) for each in findings
    } == {
        "missing-viewport": (at("/0"), "On 12 pages", 1, 12),
        "missing-lang": (at("/0"), "On 12 pages", 1, 12),
        "duplicate-title": (at("/0"), "On 12 pages: Shop", 1, 12),
    }


def test_a_fault_of_most_pages_is_one_case_even_if_its_detail_differs():
    rows = [page(f"/{n}", **copy_of(f"/{n}/")) for n in range(6)]
    [case] = cases(*rows, *(moved(f"/{n}/", f"/{n}") for n in range(6)))["bad-canonical"]
    assert case.detail.startswith("On 6 pages") and "is https://shop.test/0/, which" in case.detail


def test_share_buttons_are_one_link():
    rows = (page(f"/{n}", markup={"empty-links": f"https://share.test/?u={n}"}) for n in range(3))
    assert found(*rows) == {"empty-link": ["https://share.test/"]}


def test_a_few_pages_with_no_description_are_listed():
    rows = [page(f"/{n}", description=None if n < 6 else str(n)) for n in range(20)]
    assert len(found(*rows)["missing-description"]) == 6


def test_titles_are_measured_by_display_width():
    assert found(page("/a", title="a" * 60), page("/b", title="茶" * 31)) == {"long-title": ["/b"]}


def test_titles_that_the_site_s_name_makes_long_are_one_case():
    rows = [page(f"/{n}", title=f"{n}{'a' * 50} | Kettle Lane Tea") for n in range(6)]
    [case] = cases(*rows)["long-title"]
    assert case.detail == 'On 6 pages: Too wide with the ending "| Kettle Lane Tea"'


def test_a_redirect_to_a_dead_end_is_one_broken_link():
    old = moved("/old", "/gone", outcome="broken")
    assert found(page("/", "/old"), old, gone("/gone")) == {"broken": ["/old"]}


def test_each_redirect_stands_under_one_finding():
    twin = "http://shop.test/c"
    assert found(
        page("/", "/a", "/b", "/c", twin, in_sitemap=True),
        *(moved("/a", "/x", "/"), moved("/b", "/"), moved("/c", "/c/"), moved(twin, "/c/")),
        moved("/listed", "/x", "/", in_sitemap=True),
    ) == {
        "redirect-chain": ["/a"],
        "permanent-redirect": ["/b"],
        "missing-slash": ["/c"],
        "http-link": [twin],
        "bad-sitemap-entry": ["/listed"],
    }


@pytest.mark.parametrize(
    "target, says",
    [
        (gone("/t"), "is broken: 404"),
        (moved("/t", "/new"), "redirects to https://shop.test/new"),
        (forbidden("/t"), "forbidden by robots.txt"),
        (page("/t", **NOINDEX), "noindex"),
        (page("/t", **copy_of("/b")), "has the canonical https://shop.test/b"),
    ],
)
def test_what_cannot_be_indexed_is_no_canonical_entry_or_translation(target, says):
    target.in_sitemap = True
    home = page("/", hreflang=hreflang(en="/", de="/t"))
    result = cases(home, page("/a", **copy_of("/t")), page("/b"), target)
    assert says in result["bad-canonical"][0].detail
    assert says in result["bad-sitemap-entry"][0].detail
    other = "broken" if target.outcome == "broken" else "hreflang-bad-target"
    assert result.keys() == {"bad-canonical", "bad-sitemap-entry", other}


def test_a_canonical_to_the_home_page():
    same = page("/?from=mail", text_hash="/", **copy_of("/"))
    assert found(page("/"), same, page("/a", **copy_of("/"))) == {"canonical-to-home": ["/a"]}


def test_a_preview_of_a_site_is_still_judged():
    mirror = [page(path, title=None, **copy_of(f"https://live.test{path}")) for path in ("/", "/a")]
    assert found(*mirror) == {"missing-title": ["/", "/a"]}
    hidden = page("/", **NOINDEX), page("/a", title=None, **NOINDEX)
    assert found(*hidden) == {"missing-title": ["/a"], "noindex": ["/"]}


def test_noindex_that_contradicts_itself():
    both = page("/a", indexability="noindex", robots="index, follow, noindex")
    assert found(page("/"), both) == {"noindex": ["/a"]}


def test_pages_that_the_sitemap_lacks():
    unlisted = [page(path, in_sitemap=False) for path in ("/a", "/page/2/")]
    hidden = page("/b", in_sitemap=False, **NOINDEX)
    assert found(page("/", in_sitemap=True), hidden, *unlisted) == {"missing-from-sitemap": ["/a"]}
    assert not found(*unlisted)


@pytest.mark.parametrize(
    "record, expected",
    [
        ({}, {"orphan": ["/de"]}),
        ({"finished": False}, {}),
        *(({"limited_by": [limit]}, {}) for limit in ("depth", "max_pages", "trap")),
    ],
)
def test_orphans_are_named_only_if_every_link_was_seen(record, expected):
    home = page("/", link("/de", "alternate"), in_sitemap=True)
    assert found(home, page("/de", in_sitemap=True, depth=None), **record) == expected


def test_pages_that_are_hard_to_reach():
    home = page("/", link("/a", nofollow=True), link("/b", nofollow=True), "/old")
    rows = page("/a"), page("/b", depth=5), page("/c", depth=6), moved("/old", "/b", status=302)
    assert found(home, *rows) == {"nofollow-only": ["/a"], "deep-page": ["/c"]}


def test_forbidden_assets_and_links_to_localhost_are_not_merely_skipped():
    local = "http://localhost:3000/a"
    home = page("/", link("/a.css", "asset"), "/private", local)
    declined = Row(local, "skipped", "private-address", internal=False)
    assert found(home, forbidden("/a.css"), forbidden("/private"), declined) == {
        "forbidden-asset": ["/a.css"],
        "localhost-link": [local],
        "skipped": ["/private"],
    }
    assert not found(page("http://localhost:8000/", local, "http://127.0.0.1:9000/"))


def test_regional_versions_are_no_duplicates():
    both = hreflang(en_GB="/a", en_US="/b", x_default="/choose")
    same = dict(hreflang=both, title="Tea", text_sketch=SKETCH)
    assert not found(page("/a", **same), page("/b", **same), moved("/choose", "/a", status=302))


def test_faults_in_hreflang():
    assert found(
        page("/a", hreflang=hreflang(en="/a", de="/b", fr="https://unread.test/")),
        page("/b"),
        page("/c", hreflang=hreflang(jp="/c")),
        page("/d", hreflang=hreflang(de="/d", DE="/e")),
        page("/e", hreflang=hreflang(de="/d", it="/gone")),
        gone("/gone"),
    ) == {
        "hreflang-no-return": ["/a"],
        "hreflang-bad-code": ["/c"],
        "hreflang-conflict": ["/d"],
        "hreflang-no-self": ["/e"],
        "hreflang-bad-target": ["/gone"],
    }


def test_language_codes():
    assert not any(map(fault_in_code, "en EN-gb zh-Hant-TW es-419 x-default uk be-BY".split()))
    meant = {"en-UK": "en-GB", "en_US": "en-US", "jp": "ja"}
    assert all(fault_in_code(code) == f"write {meant[code]}" for code in meant)
    assert all(map(fault_in_code, ["", "eng", "en-EU", "zz", "en-", "english"]))


def test_a_copy_stands_under_one_finding():
    same = dict(title="Tea", description="Tea", content_hash="x", text_sketch=SKETCH)
    assert found(page("/a", **same), page("/b", **same)) == {"duplicate-content": ["/a", "/b"]}
    near = page("/a", text_sketch=SKETCH), page("/b", text_sketch=SKETCH)
    assert found(*near, page("/c", text_sketch=sketch_of(b"Tea"))) == {
        "near-duplicate": ["/a", "/b"]
    }


def test_the_same_text_explains_the_same_title_and_a_list_is_named_once():
    same = dict(title="Tea", text_hash="x", text_sketch=SKETCH)
    rows = (page(path, **same) for path in ("/a/", "/b/", "/b/page/2/"))
    assert found(*rows) == {"near-duplicate": ["/a/", "/b/"]}


def test_a_sitemap_entry_with_a_bad_canonical_stands_under_that():
    rows = page("/a", in_sitemap=True, **copy_of("/b")), page("/b", **NOINDEX), page("/")
    assert found(*rows) == {"bad-canonical": ["/a"]}


def test_thin_pages_and_script_shells():
    shell = dict(word_count=0, h1=None, title="App", markup={"script-shell": ""})
    video = page("/video", word_count=5, markup={"more-than-text": "video"})
    assert found(page("/a", word_count=49), page("/b", **shell), page("/c", **shell), video) == {
        "thin-content": ["/a"],
        "needs-javascript": ["/b", "/c"],
    }


def test_a_soft_404_is_like_the_answer_for_no_page():
    rows = page("/", "/a"), page("/a", **NOT_FOUND), page("/b", **{**NOT_FOUND, "word_count": 17})
    result = cases(*rows, page("/c", word_count=60), not_found=probe())
    assert result.keys() == {"soft-404", "missing-404"}
    assert [case.url for case in result["soft-404"]] == [at("/a"), at("/b")]
    assert result["soft-404"][0].sources.pages == [at("/")]


def test_a_redirect_home_is_a_soft_404_where_every_url_gets_one():
    rows = page("/", "/a", "/index.html"), moved("/a", "/"), moved("/index.html", "/")
    result = found(*rows, not_found=probe(status=301, final_url=at("/")))
    assert (result["soft-404"], result["permanent-redirect"]) == (["/a"], ["/index.html"])


@pytest.mark.parametrize(
    "title, is_soft",
    [("Page not found – Shop", True), ("404", True), ("404 teas", False), ("Not found yet", False)],
)
def test_a_title_can_give_a_soft_404_away(title, is_soft):
    rows = page("/a", title=title, word_count=60), page(
        "/404.html", title="Not Found", word_count=60
    )
    assert found(*rows) == ({"soft-404": ["/a"]} if is_soft else {})


def test_an_image_in_several_sizes_is_one_image():
    images = [image(f"/{name}.jpg", None) for name in ("a", "a-2x", "a-3x", "b")]
    files = file("/a-2x.jpg", size=10**6), file("/a-3x.jpg", size=2 * 10**6)
    home = page("/", "/full.jpg", images=images, markup={"srcsets": "0,1,2"})
    assert found(home, *files, file("/full.jpg", size=10**7)) == {
        "missing-alt": ["/a.jpg", "/b.jpg"],
        "heavy-image": ["/a-3x.jpg"],
    }


def test_a_social_image_is_an_error_only_if_visitors_meet_it():
    urls = at("/a.png"), at("/b.png"), "http://shop.test/c.png"
    assets = (link(url, "asset") for url in urls)
    home = page("/", *assets, images=[image("/b.png")], markup={"social-images": " ".join(urls)})
    assert found(home, gone("/a.png"), gone("/b.png")) == {
        "broken-social-image": ["/a.png"],
        "broken": ["/b.png"],
    }


def test_what_depends_on_the_server_is_not_said_of_a_folder():
    home = page("/", size=40_000, content_encoding="identity", markup={"password-form": ""})
    packed = page("/a", size=40_000, content_encoding="gzip")
    assert found(home, packed) == {"uncompressed-page": ["/"], "insecure-form": ["/"]}
    assert not found(home, arguments={"path": "public"})


@pytest.mark.parametrize("day, expected", [(21, {"expiring-certificate": ["/"]}), (22, {})])
def test_a_certificate_about_to_expire(day, expected):
    times = dict(fetched_at="2022-07-01T00:00:00Z", certificate_expires=f"2022-07-{day}T00:00:00Z")
    assert found(page("/a", **times), page("/b", **times)) == expected


@pytest.mark.parametrize(
    "code",
    "multiple-h1 multiple-titles multiple-descriptions head-closed-early placeholder-text"
    " conflicting-canonicals invalid-structured-data".split(),
)
def test_what_was_noted_of_the_markup_is_a_finding(code):
    assert found(page("/", markup={code: "{odd}"})) == {code: ["/"]}


def test_a_link_with_no_text_is_one_case_for_all_its_pages():
    [case] = cases(*(page(path, markup={"empty-links": at("/cart")}) for path in ("/", "/a")))[
        "empty-link"
    ]
    assert (case.url, len(case.sources)) == (at("/cart"), 2)
