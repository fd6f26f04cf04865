"""`check-links`, anchors and built folders."""
import re
import signal
from xml.etree import ElementTree

import pytest

from ..running import wait_until
from ..servers import html, moved, page, reply, tree_site


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def failures(scrapy, origin="http://localhost"):
    """The places of each failure that was printed, by its code and path."""
    blocks = [block.splitlines() for block in scrapy.stdout.split("\n\n")[:-1]]
    return {
        block[0].replace(origin, ""): [line[5:].replace(origin, "") for line in block[2:]]
        for block in blocks
    }


@pytest.fixture
def built(scrapy):
    files = {
        "index.html": "<a href=docs>D</a>\n<a href='/about#team'>T</a>\n<a href=About.html>A</a>",
        "about.html": "<link rel=stylesheet href=a.css><h1 id=us>Us</h1>\n\n<a href=#us>U</a>",
        "a.css": "p { color: red }\nb { background: url(lost.png) }",
        "docs/index.html": "<a href=../about.html#us>U</a>",
    }
    write(scrapy.folder / "dist", files)
    return "dist"


def test_anchors_are_matched_as_a_browser_does(scrapy, serve):
    good = "#id #name #caf%C3%A9 #café #top #TOP # #/route #!route #:~:text=a #id:~:text=a #svg"
    hrefs = [f"/a{each}" for each in good.split()]
    hrefs += ["/a#ID", "/a#field", "/a#inert", "/old#id", "/old#lost", "/a.pdf#page=2", "/gone#x"]
    places = """<p id=id><a name=name></a><p id=café><input name=field><svg><g id=svg /></svg>
        <template><p id=inert></template>"""
    site = serve(
        {
            "/": page("Home", *hrefs, "#self", "#own", "/based", body="<p id=own>"),
            "/a": page("A", "/late", body=places),
            "/late": page("Late", "/#own", "/#met-late"),
            "/based": page("Based", "#id", "#here", top="<base href=/a>", body="<p id=here>"),
            "/old": moved("/a"),
            "/a.pdf": reply(b"%PDF", content_type="application/pdf"),
        }
    )
    scrapy("check-links", site.url, status=1)
    found = failures(scrapy, site.origin)
    missing = "/a#ID /a#field /a#inert /old#lost /#self /#met-late /a#here".split()
    assert set(found) == {"broken: /gone", *(f"missing-anchor: {each}" for each in missing)}
    assert found["missing-anchor: /a#here"] == ['/based as "to #here"']
    assert len(site.requests_for("/")) == 1 and len(site.requests_for("/a")) <= 2  # with /old


def test_a_redirects_own_fragment_takes_the_links_place(scrapy, serve):
    site = serve({"/": page("Home", "/renamed#old", body="<p id=new>"), "/renamed": moved("/#new")})
    assert "Passed." in scrapy("check-links", site.url)


def test_anchors_that_cannot_be_known_are_said_to_be_unchecked(scrapy, serve):
    other = serve({"/": page("Other", body="<p id=there>")}, address="127.0.0.2")
    shell = reply("<div id=root></div><script>root.innerHTML = '<p id=made>'</script>")
    site = serve({"/": page("Home", "/app#made", f"{other.url}#there", f"{other.url}#lost")})
    site.routes["/app"] = shell
    said = scrapy("check-links", site.url, allow_private=True)
    assert re.search("(?i)not checked.*anchor|anchor.*not checked", said)
    scrapy("check-links", site.url, allow_private=True, fragments="all", status=1)
    assert list(failures(scrapy, other.origin)) == ["missing-anchor: /#lost"]


def test_each_line_is_named_once_in_a_minified_page_and_in_markdown(scrapy):
    line = "<p><a href=/lost#a>A</a> <a href=/#lost>B</a> <a href=/lost>C</a></p>"
    (scrapy.folder / "dist").mkdir()
    (scrapy.folder / "dist/index.html").write_text(f"{line * 3}\n<p>lost</p>\n{line}")
    scrapy("check-links", "dist", status=1)
    lines = ["dist/index.html:1", "dist/index.html:3"]
    assert failures(scrapy) == {"broken: /lost": lines, "missing-anchor: /#lost": lines}
    (scrapy.folder / ".git").mkdir()
    (scrapy.folder / "a.md").write_text("[A](</no such.md>)\n\n[B][b]\n\n[b]: </no%20such.md>")
    scrapy("check-links", "a.md", status=1)
    assert list(failures(scrapy).values()) == [["a.md:1", "a.md:5"]]


def test_a_folders_failures_have_files_and_lines(scrapy, built):
    scrapy("check-links", built, status=1)
    assert failures(scrapy) == {
        "broken: /About.html": ["dist/index.html:3"],
        "broken: /lost.png": ["dist/a.css:2"],
        "missing-anchor: /about#team": ["dist/index.html:2"],
    }
    assert scrapy.stdout.splitlines()[-1].startswith("Failed: ")
    assert [path.name for path in scrapy.folder.iterdir()] == [built]


def test_a_folder_is_served_under_its_real_address(scrapy):
    home = "https://me.example.com/project/"
    hrefs = [f"{home}a b.html", "/project/sub", f"{home}lost", "secret.txt", "%2e%2e%2fsecret.txt"]
    files = {"index.html": html("Home", *hrefs), "a b.html": "A", "sub/index.html": "Sub"}
    write(scrapy.folder / "dist", {**files, "orphan.html": "Orphan", "../secret.txt": "Secret"})
    (scrapy.folder / "dist/secret.txt").symlink_to("../secret.txt")
    rows = scrapy.rows("site", origin=home[:-1], path="dist", url=home)
    assert rows.column("status") == {
        **dict.fromkeys(["/", "/a%20b.html", "/sub/", "/orphan.html"], 200),
        **dict.fromkeys(["/lost", "/secret.txt", "/%2e%2e%2fsecret.txt"], 404),
        "/sub": 301,
    }


def test_each_format_names_the_places(scrapy, built):
    scrapy("check-links", built, "--format", "github", status=1)
    assert "::error file=dist/a.css,line=2,title=broken::http://localhost/lost.png" in scrapy.stdout
    scrapy("check-links", built, "--format", "markdown", status=1)
    assert re.search(r"^\| missing-anchor \|.*\| in dist/index.html:2 \|$", scrapy.stdout, re.M)
    scrapy("check-links", built, "--format", "junit", "-o", "out/links.xml", status=1)
    suite = ElementTree.parse(scrapy.folder / "out/links.xml").find("testsuite")
    assert suite.get("failures") == "3" and len(suite.findall("*/failure")) == 3
    assert len(failures(scrapy)) == 3


def test_markdown_links_are_to_the_files_beside_it(scrapy, serve):
    site = serve({"/": page("Home")})
    readme = f"""# Tea time
[ok](docs/a.md#second-part) [self](#tea-time) [folder](docs) {site.url}
[lost](docs/b.md) `[code](no.md)`
![picture](a.png) [anchor](docs/a.md#third)
See {site.url}gone, or [that][1].

[1]: /docs/c.md
"""
    files = {"README.md": readme, "docs/a.md": "## Second part\n[no](other.md)", ".git/HEAD": ""}
    write(scrapy.folder, files)
    scrapy("check-links", "README.md", allow_private=True, status=1)
    assert failures(scrapy, site.origin) == {
        "broken: docs/b.md": ["README.md:3"],
        "broken: a.png": ["README.md:4"],
        "missing-anchor: docs/a.md#third": ["README.md:4"],
        "broken: /gone": ["README.md:5"],
        "broken: docs/c.md": ["README.md:7"],
    }


def test_a_texts_failures_have_lines_and_a_text_all_skipped_fails(scrapy, serve):
    site = serve({"/": page("Home")})
    write(scrapy.folder, {"notes.txt": f"See {site.url}.\n\nAnd ({site.url}gone)\n"})
    scrapy("check-links", "notes.txt", allow_private=True, status=1)
    assert failures(scrapy, site.origin) == {"broken: /gone": ["notes.txt:3"]}
    assert "no URL could be checked" in scrapy("check-links", "notes.txt", status=1)


def test_a_nofollow_pages_links_and_a_loop_fail_it(scrapy, serve):
    home = page("Home", "/gone", "/loop", top="<meta name=robots content=nofollow>")
    site = serve({"/": home, "/loop": moved("/loop")})
    scrapy("check-links", site.url, status=1)
    assert set(failures(scrapy, site.origin)) == {"broken: /gone", "redirect-loop: /loop"}


def test_the_projects_file_keeps_it_green_and_an_idle_ignore_is_named(scrapy, built):
    rules = """ignore = ['broken:About', 'lost\\.png', 'missing-anchor:#team', 'mended']"""
    write(scrapy.folder, {"sitecensus.toml": rules})
    scrapy("check-links", built)
    assert scrapy.stdout.endswith("Ignored: 3 findings.\nNothing matched ignore=mended\nPassed.\n")
    assert "missing-title" in scrapy("check-links", built, fail_on="warning", status=1)


def test_fail_on_chooses_what_fails(scrapy, built):
    scrapy("check-links", built, fail_on="missing-anchor", status=1)
    assert list(failures(scrapy)) == ["missing-anchor: /about#team"]
    said = scrapy("check-links", built, fragments="none", ignore="About|png")
    assert "Anchors were not checked" in said


@pytest.mark.parametrize(
    "words, named",
    [
        (["dsit"], "neither a file"),
        (["docs/lost.md"], "neither a file"),
        (["README.md"], "README.md"),
        (["dist", "-a", "fail_on=brokn"], "nearest is broken"),
        (["dist", "-a", "ignore=("], "ignore"),
    ],
)
def test_a_bad_call_exits_2(scrapy, built, words, named):
    assert named in scrapy("check-links", *words, status=2)


def test_a_stopped_check_never_passes(scrapy, serve):
    site = serve(tree_site(200, pause=0.1))
    check = scrapy.start("check-links", site.url, ignore="gone")
    wait_until(lambda: len(site.seen) > 10)
    check.send_signal(signal.SIGTERM)
    assert "did not finish" in scrapy.finish(check, status=1)


def test_a_folder_with_no_page_never_passes(scrapy):
    write(scrapy.folder, {"dist/a.css": ""})
    check = scrapy.start("check-links", "dist")
    assert "Passed" not in check.communicate(timeout=120)[0] and check.returncode


def test_an_empty_shell_passes_only_with_a_word_of_what_was_not_checked(scrapy):
    write(scrapy.folder, {"dist/index.html": "<div id=root></div><script>start()</script>"})
    scrapy("check-links", "dist")
    assert "render=auto" in scrapy.stdout
