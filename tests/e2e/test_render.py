"""`render`: pages whose scripts run in Chromium."""
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from ..running import TIMINGS, Rows, read_table, wait_until
from ..servers import delayed, html, moved, page, reply, silent
from .test_workers import job, redis_server  # noqa: F401

pytest.importorskip("playwright")

WORDS = "<p>" + "This page is served whole, with plenty to read. " * 10


@pytest.fixture(autouse=True)
def chromium(program):
    return program("chromium")


def app(code, title="Shell", top="", **headers):
    """An empty page, whose script may call `show(markup)`."""
    show = "const show = (markup) => { root.innerHTML = markup };"
    body = f"<div id=root></div><script>{show}{code}</script>"
    return reply(html(title, top=top, body=body), **headers)


def script(code):
    return reply(code, content_type="text/javascript")


def findings_in(folder, site):
    lines = read_table(folder / "findings.csv")
    return {(line["finding"], line["url"].removeprefix(site.origin)) for line in lines}


def processes_marked(mark):
    """Command lines by id, of the processes that descend from a crawl with this TMPDIR."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if str(mark).encode() in (line := (folder / "cmdline").read_bytes()):
                found[int(folder.name)] = line.replace(b"\0", b" ").decode()
    return found


@pytest.fixture
def browsers(scrapy, tmp_path_factory):
    """Lists the processes of this test's browser, whose profile is in a folder of its own."""
    scrapy.environment["TMPDIR"] = str(scratch := tmp_path_factory.mktemp("t"))
    return lambda: processes_marked(f"{scratch}/")


def test_auto_renders_only_the_shells_and_asks_for_each_page_once(scrapy, serve):
    late = "fetch('/data').then((r) => r.text()).then(show)"
    shadow = """root.innerHTML = '<span>slotted</span>';
        root.attachShadow({mode: 'open'}).innerHTML =
            '<h1>In <slot></slot></h1><a href=/deep>D</a>'"""
    paths = "/static /late /timer /poll /clock /shadow /old /legacy".split()
    links = "".join(f"<a href={path}>Go</a>" for path in paths)
    legacy = "<div id=root></div><script>root.innerHTML = '<h1>Привет</h1>'</script>"
    site = serve(
        {
            "/": app(f"show('<h1>Home</h1><img src=/a.png alt=A>{links}')"),
            "/static": page("Static", body=f"<h1>Served</h1>{WORDS}<script src=/s.js></script>"),
            "/s.js": script("document.querySelector('h1').textContent = 'Changed'"),
            "/late": app(late),
            "/data": delayed(0.7, reply("<h1>Late</h1>")),
            "/timer": app("setTimeout(() => show('<h1>Timer</h1>'), 900)"),
            "/poll": app("show('<h1>Poll</h1>'); setInterval(() => fetch('/p?' + Date.now()), 50)"),
            "/clock": app("(function tick() { show('<h1>Clock</h1>'); setTimeout(tick, 99) })()"),
            "/shadow": app(shadow),
            "/deep": page("Deep"),
            "/old": moved("/new"),
            "/new": app("show(`<h1>At ${location.pathname}</h1>`)"),
            "/legacy": reply(legacy.encode("cp1251"), content_type="text/html; charset=cp1251"),
            "/a.png": reply(b"\x89PNG", content_type="image/png"),
        }
    )
    rows = scrapy.site(site, render="auto")
    assert {url: row["h1"] for url, row in rows.items() if row["rendered"]} == {
        "/": "Home",
        "/late": "Late",
        "/timer": "Timer",
        "/poll": "Poll",
        "/clock": "Clock",
        "/shadow": "In slotted",
        "/new": "At /new",
        "/legacy": "Привет",
    }
    assert rows["/static"]["h1"] == "Served"
    assert rows["/deep"]["referrer"] == f"{site.url}shadow"
    assert rows["/legacy"]["encoding"] == "windows-1251"
    assert rows.column("outcome", "status")["/old"] == ("redirect", 301)
    assert {len(site.requests_for(path)) for path in ["/", *paths]} == {1}
    assert site.methods_for("/a.png") == ["HEAD"]


def test_always_renders_every_page_and_finds_what_scripts_changed(scrapy, serve):
    canonical = "document.querySelector('link').href = '/other'"
    robots = "document.head.insertAdjacentHTML('beforeend', '<meta name=robots content=noindex>')"
    dialogs = "alert('a'); confirm('b'); onbeforeunload = () => 'c'; show('<h1>Asked</h1>')"
    pages = {
        "/error": app("show('<h1>Half</h1>'); missing()", "Error"),
        "/title": app("document.title = 'Live'; show('<h1>Title</h1>')", "Served"),
        "/canonical": app(canonical, "Canonical", "<link rel=canonical href=/canonical>"),
        "/robots": app(robots, "Robots"),
        "/dialogs": app(dialogs, "Dialogs"),
        "/strict": page("Strict", body="<h1>Strict</h1><script src=/s.js></script>"),
        "/policy": app("show('<h1>Ran</h1>')", content_security_policy="script-src 'none'"),
    }
    site = serve({"/": page("Home", *pages, "/gone", body=WORDS), "/other": page("Other"), **pages})
    site.routes["/s.js"] = script("document.querySelector('h1').textContent = 'Changed'")
    rows = scrapy.site(site, render="always", out="crawl")
    assert all(rows[path]["rendered"] for path in ["/", *pages])
    assert [rows[path]["h1"] for path in ("/dialogs", "/strict", "/policy")] == [
        "Asked",
        "Changed",
        None,
    ]
    assert (rows["/title"]["title"], rows["/robots"]["indexability"]) == ("Live", "noindex")
    assert rows.column("outcome", "status")["/gone"] == ("broken", 404)
    assert {
        each for each in findings_in(scrapy.folder / "crawl", site) if "-script" in f"-{each[0]}"
    } == {
        ("script-error", "/error"),
        ("title-changed-by-script", "/title"),
        ("directive-changed-by-script", "/canonical"),
        ("directive-changed-by-script", "/robots"),
    }


def test_hash_routes_are_pages(scrapy, serve):
    router = """const name = location.hash.replace(/^#!?\\/?/, '') || 'home';
        show(`<h1>${name}</h1><a href="#/">H</a><a href="#/a">A</a><a href="#!/b">B</a>`
            + (name == 'a' ? '<a href="/gone">G</a><a href="#/a/c">C</a>' : ''))"""
    site = serve({"/": app(router)})
    rows = scrapy.site(site, render="auto")
    assert rows.column("h1", "depth") == {
        "/": ("home", 0),
        "/#/a": ("a", 1),
        "/#!/b": ("b", 1),
        "/#/a/c": ("a/c", 2),
        "/gone": (None, 2),
    }
    assert len(site.requests_for("/")) == 1


def test_a_scripts_redirect_is_recorded(scrapy, serve):
    pages = {
        "/replace": app("location.replace('/target')"),
        "/later": app("setTimeout(() => { location = '/target' }, 200)"),
        "/history": app("history.replaceState(0, '', '/target'); show('<h1>Moved</h1>')"),
        "/dead": app("location = '/gone'"),
    }
    site = serve({"/": page("Home", *pages), "/target": page("Target"), **pages})
    rows = scrapy.site(site, render="auto")
    ends = {path: [link["url"] for link in rows[path]["links"]] for path in pages}
    assert ends == {**dict.fromkeys(pages, [f"{site.url}target"]), "/dead": [f"{site.url}gone"]}
    assert (rows["/target"]["title"], rows["/gone"]["outcome"]) == ("Target", "broken")


def test_a_shell_without_render_is_told_the_argument(scrapy, serve):
    site = serve({"/": app("show('<h1>Home</h1>')")})
    assert "render=auto" in scrapy("crawl", "site", site.url)


def test_a_static_site_starts_no_browser_and_a_missing_one_is_named(scrapy, serve):
    site = serve({"/": page("Home", body=WORDS)})
    said = scrapy("crawl", "site", site.url, render="auto", BROWSER="/no/browser", status=2)
    assert "apt-get install chromium" in said and not site.seen
    assert scrapy.site(site, render="auto", BROWSER="false")["/"]["title"] == "Home"
    said = scrapy("crawl", "site", site.url, render="always", BROWSER="false", status=1)
    assert "could not be started" in said


def test_the_guards_hold_in_the_browser(scrapy, serve, tmp_path):
    """The site has a public name, and so its pages have no leave to reach a private address."""
    private = serve(address="127.0.0.2")
    (tmp_path / "local.js").write_text("document.title = 'Local'")
    code = f"""const there = '{private.origin}', quiet = () => null;
        fetch(there + '/fetch').catch(quiet); fetch('/hop').catch(quiet);
        fetch('/excluded').catch(quiet); fetch('/hop-excluded').catch(quiet);
        fetch('/disallowed').catch(quiet);
        navigator.sendBeacon(there + '/beacon'); new EventSource(there + '/events');
        new WebSocket(there.replace('http', 'ws') + '/socket'); open(there + '/popup');
        new Worker('/worker.js'); new SharedWorker('/worker.js');
        show(`<h1>Home</h1><iframe src=${{there}}/frame></iframe><a target=_blank href=${{there}}/a>
            </a><a download=saved.txt href="data:,x"></a><form target=_blank action=${{there}}/f>`);
        document.querySelectorAll('a').forEach((a) => a.click()); document.forms[0].submit();
        setTimeout(quiet, 700)"""
    top = f"<script src=file://{tmp_path}/local.js></script><script src={private.url}s></script>"
    site = serve(
        {
            "/": app(code, top=top),
            "/robots.txt": reply("User-agent: *\nDisallow: /disallowed", content_type="text/plain"),
            "/hop": moved(f"{private.url}redirected"),
            "/hop-excluded": moved("/excluded"),
            "/worker.js": script(f"fetch('{private.url}worker'); fetch('/excluded')"),
        },
        name="shop.example",
    )
    rows = scrapy.site(site, render="auto", resolve="shop.example:127.0.0.1", exclude="/excluded")
    assert rows.column("h1", "title")["/"] == ("Home", "Shell")
    assert site.requests_for("/hop") and site.requests_for("/hop-excluded")
    assert private.seen == site.requests_for("/excluded") == site.requests_for("/disallowed") == []
    assert not list(tmp_path.rglob("saved.txt"))


def test_credentials_and_certificates_are_guarded_in_the_browser(scrapy, serve, certify):
    outside = serve({"/s.js": script("document.title = 'Outside'")}, address="127.0.0.2")
    forged = serve({"/s.js": script("document.title = 'Forged'")}, tls=certify("127.0.0.1"))
    top = f"<script src={outside.url}s.js></script><script src={forged.url}s.js></script>"
    code = "fetch('/api').then((r) => r.text()).then(show); fetch('/logout')"
    site = serve({"/": app(code, top=top), "/api": reply("<h1>Member</h1>")})
    rows = scrapy.site(site, render="auto", auth="ann:secret", allow_private=True)
    assert rows.column("title", "h1")["/"] == ("Outside", "Member")
    assert "authorization" in site.requests_for("/api")[0].headers
    assert not any("authorization" in seen.headers for seen in outside.seen)
    assert forged.seen == site.requests_for("/logout") == []


def test_the_browsers_requests_keep_the_hosts_pace(scrapy, serve):
    site = serve({"/": app("show('<h1>Home</h1>'); for (const n of 'abcd') fetch('/' + n)")})
    scrapy.site(site, render="auto", DOWNLOAD_DELAY=0.4, RANDOMIZE_DOWNLOAD_DELAY=False)
    times = [site.requests_for(f"/{name}")[0].at for name in "abcd"]
    assert max(times) - min(times) > 0.9


def test_a_workers_data_is_rendered(scrapy, serve):
    code = "new Worker('/worker.js').onmessage = (event) => show(event.data)"
    worker = script("fetch('/data').then((r) => r.text()).then(postMessage)")
    site = serve({"/": app(code), "/worker.js": worker, "/data": reply("<h1>Worked</h1>")})
    assert scrapy.site(site, render="auto")["/"]["h1"] == "Worked"


def test_a_page_that_spins_keeps_its_plain_row(scrapy, serve, browsers):
    site = serve({"/": page("Home", "/spin", "/fine"), "/spin": app("for (;;);", "Plain")})
    site.routes["/fine"] = app("show('<h1>Fine</h1>')")
    rows = scrapy.site(site, render="auto", out="crawl", DOWNLOAD_TIMEOUT=10)
    assert rows.column("outcome", "title", "rendered")["/spin"] == ("ok", "Plain", False)
    assert rows["/fine"]["h1"] == "Fine"
    assert ("not-rendered", "/spin") in findings_in(scrapy.folder / "crawl", site)
    wait_until(lambda: not browsers(), 10)


def chain_of_apps(serve, length):
    """Each page waits for its data, which links to the next."""
    code = "fetch('/data' + location.pathname).then((r) => r.text()).then(show)"
    site = serve({"/": app(code), "/data/": reply("<h1>Home</h1><a href=/1>Next</a>")})
    for number in range(1, length + 1):
        site.routes[f"/{number}"] = app(code)
        data = f"<h1>Page {number}</h1><a href=/{min(number + 1, length)}>Next</a>"
        site.routes[f"/data/{number}"] = delayed(0.3, reply(data))
    return site, {"/": "Home", **{f"/{n}": f"Page {n}" for n in range(1, length + 1)}}


def test_a_killed_browser_is_started_again(scrapy, serve, browsers):
    site, headings = chain_of_apps(serve, 3)
    crawl = scrapy.start("crawl", "site", site.url, render="auto", out="crawl")
    wait_until(lambda: site.requests_for("/data/2"))
    # Debian starts the headless shell from a script, which stays.
    programs = {pid: line for pid, line in browsers().items() if not line.startswith("/bin/sh")}
    (main,) = [pid for pid, line in programs.items() if "--type=" not in line]
    os.kill(main, signal.SIGKILL)
    scrapy.finish(crawl)
    assert Rows(scrapy.folder / "crawl/pages.jsonl", site.origin).column("h1") == headings
    wait_until(lambda: not browsers(), 10)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_leaves_no_browser_and_is_resumed(scrapy, serve, browsers, ending):
    site, headings = chain_of_apps(serve, 4)
    crawl = scrapy.start("crawl", "site", site.url, render="auto", out="crawl")
    wait_until(lambda: site.requests_for("/data/2"))
    assert browsers()
    crawl.send_signal(ending)
    crawl.wait(60)
    wait_until(lambda: not browsers(), 20)
    assert "Traceback" not in crawl.stderr.read() or ending == signal.SIGKILL
    scrapy("crawl", "site", site.url, render="auto", out="crawl", resume=True)
    assert Rows(scrapy.folder / "crawl/pages.jsonl", site.origin).column("h1") == headings


def test_a_replay_gives_the_rendered_rows(scrapy, serve):
    code = "document.title = location.hash; show('<h1>Live</h1><a href=#/a>A</a>'); missing()"
    site = serve({"/": app(code)})
    rows = scrapy.site(site, render="auto", out="crawl", archive=True)
    assert rows.column("h1") == {"/": "Live", "/#/a": "Live"}
    replayed = scrapy.rows("replay", origin=site.origin, path="crawl")
    assert replayed.without(*TIMINGS) == rows.without(*TIMINGS)


def test_a_login_and_a_cookie_file_reach_the_scripts_requests(scrapy, serve):
    def login(seen):
        if seen.method == "POST":
            return moved("/", 303, set_cookie="session=opened-77; HttpOnly", connection="close")(
                seen
            )
        form = "<form method=post><input name=user><input type=password name=word></form>"
        return page("Log in", body=form)(seen)

    def data(seen):
        return reply(f"<h1>{'opened-77' in seen.headers.get('cookie', '')}</h1>")(seen)

    code = "fetch('/data').then((r) => r.text()).then(show)"
    site = serve({"/": app(code), "/login": login, "/data": data})
    (scrapy.folder / "cookies.txt").write_text(
        "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\topened-77\n"
    )
    assert scrapy.site(site, render="auto", cookies="cookies.txt")["/"]["h1"] == "True"
    rows = scrapy.site(
        site, render="auto", login=f"{site.url}login", auth="ann:secret", out="crawl"
    )
    assert rows["/"]["h1"] == "True"
    assert not any(b"opened-77" in file.read_bytes() for file in scrapy.folder.glob("crawl/*.*"))


def test_check_links_renders_a_built_folder(scrapy):
    code = "root.innerHTML = '<h1 id=here>H</h1><a href=#here>A</a><a href=#lost>B</a><a href=no>C'"
    (scrapy.folder / "dist").mkdir()
    (scrapy.folder / "dist/index.html").write_text("<div id=root></div><script src=a.js></script>")
    (scrapy.folder / "dist/a.js").write_text(code)
    scrapy("check-links", "dist", render="auto", status=1)
    assert sorted(line for line in scrapy.stdout.splitlines() if ": http" in line) == [
        "broken: http://localhost/no",
        "missing-anchor: http://localhost/#lost",
    ]


def test_an_apps_pages_are_told_apart_by_what_they_show(scrapy, serve):
    code = """const text = {'/': 'Welcome in', '/tea': 'Green leaves', '/cups': 'White china'};
        show(`<h1>${text[location.pathname] ?? 'Page not found'}</h1>
            <a href=/tea>Tea</a><a href=/cups>Cups</a><a href=/nope>Other</a>`)"""
    site = serve()
    site.otherwise = app(code)
    scrapy.site(site, render="auto", out="crawl")
    found = findings_in(scrapy.folder / "crawl", site)
    alike = {each for each in found if each[0] in ("soft-404", "duplicate-content")}
    assert alike == {("soft-404", "/nope")}


def test_a_job_renders_too(scrapy, serve, job):  # noqa: F811
    site = serve({"/": app("show(`<h1>At ${location.hash}</h1><a href=#/a>A</a>`)")})
    assert job.run(site, render="auto").column("h1") == {"/": "At", "/#/a": "At #/a"}


def test_a_page_that_changes_built_ins_is_rendered(scrapy, serve):
    """As old libraries do."""
    code = "Array.prototype.toJSON = function () { return `[${this}]` }; show('<h1>Old</h1>')"
    assert scrapy.site(serve({"/": app(code)}), render="auto")["/"]["h1"] == "Old"


def test_a_long_poll_does_not_hold_up_the_end(scrapy, serve):
    site = serve({"/": app("show('<h1>Home</h1>'); fetch('/news')"), "/news": silent})
    assert scrapy.site(site, render="auto", DOWNLOAD_TIMEOUT=10)["/"]["h1"] == "Home"
    assert len(site.requests_for("/news")) == 1


def test_a_service_worker_is_no_script_error(scrapy, serve):
    code = "navigator.serviceWorker.register('/worker.js').then(() => 0); show('<h1>Home</h1>')"
    site = serve({"/": app(code), "/worker.js": script("")})
    assert scrapy.site(site, render="auto").column("h1", "scripts") == {"/": ("Home", {})}


def test_a_route_that_moves_on_is_no_duplicate_and_a_failed_load_is_said(scrapy, serve):
    shown = f"show('<h1>About</h1>{WORDS}')"
    pages = {
        "/about": app(shown),
        "/old": app(f"history.replaceState(0, '', '/about'); {shown}"),
        "/part": app("fetch('/gone.json').then(() => show('<h1>Part</h1>'))"),
    }
    site = serve({"/": page("Home", *pages), **pages})
    said = scrapy("crawl", "site", url=site.url, render="auto", out="crawl")
    assert "1 page whose scripts asked for something in vain" in said
    assert "/old" not in {
        url for code, url in findings_in(scrapy.folder / "crawl", site) if "duplicate" in code
    }
