"""`render=auto` on a React app, beside scrapy-playwright, and on a site that needs no browser."""
import json
from pathlib import Path

from .measure import OUT, crawl, heading, line, medians, run
from .peers import HERE, INSTALLED
from .sites import url_of

_FEED = ("-O", "out/rows.jl")
_IN_CHROMIUM = {"render": "auto", "BROWSER": "chromium"}  # the peer's, even beside a headless shell
_LIBRARIES = ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js")
_APP = """
const h = React.createElement;
function Page() {
  const [data, setData] = React.useState(null);
  const number = Number(location.pathname.split("/")[2] || 0);
  React.useEffect(() => {
    fetch(`/api/${number}.json`).then((answer) => answer.json()).then(setData);
  }, []);
  if (!data) return h("p", null, "Loading");
  document.title = data.title;
  const size = Number(location.pathname.split("/")[1]);
  const links = [1, 2, 3, 4, 5].map((k) => 5 * number + k).filter((k) => k < size);
  return h("main", null, h("h1", null, data.title), data.text.map((text) => h("p", null, text)),
    links.map((k) => h("a", { href: `/${size}/${k}` }, `Page ${k}`)));
}
ReactDOM.createRoot(document.getElementById("root")).render(h(Page));
"""
_MOST_PAGES = 2000


def against_scrapy_playwright(runs: int) -> None:
    _build_app(Path("app"))
    heading("Site", "Crawler", "Pages with their title", "Seconds", "MB", "Times ours")
    start = f"{url_of('app')}150/"
    theirs = [
        *["env", "-u", "SCRAPY_SETTINGS_MODULE", str(INSTALLED / "bin/python"), "-m", "scrapy"],
        *["runspider", str(HERE / "playwright_spider.py"), "-a", f"url={start}", "-L", "WARNING"],
        *["-O", "theirs.jl"],
    ]
    peer, ours = medians(runs, theirs, crawl("site", *_FEED, url=start, **_IN_CHROMIUM))
    line("React, 150 pages", "Sitecensus", _titled(OUT / "rows.jl"), *ours.cells(), "1.00")
    ratio = f"{peer.seconds / ours.seconds:.2f}"
    line("", "scrapy-playwright 0.0.18", _titled(Path("theirs.jl")), *peer.cells(), ratio)
    static = {"url": url_of("debian-handbook"), "check": "internal"}
    never, auto = medians(
        runs, *(crawl("site", *_FEED, render=how, **static) for how in ("never", "auto"))
    )
    line("debian-handbook", "without `render`", "", *never.cells(), "1.00")
    line("", "`render=auto`", "", *auto.cells(), f"{auto.seconds / never.seconds:.2f}")


def long_rendering(runs: int) -> None:
    _build_app(Path("app"))
    heading("Pages", "Seconds", "MB")
    for size in 200, _MOST_PAGES:
        cost = run(crawl("site", *_FEED, url=f"{url_of('app')}{size}/", **_IN_CHROMIUM))
        line(_titled(OUT / "rows.jl"), *cost.cells())


def _build_app(folder: Path) -> None:
    (folder / "api").mkdir(parents=True, exist_ok=True)
    libraries = [(INSTALLED / "node_modules" / name).read_text() for name in _LIBRARIES]
    (folder / "app.js").write_text(";\n".join([*libraries, _APP]))
    (folder / "index.html").write_text(
        '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
    )
    for number in range(_MOST_PAGES):
        page = {"title": f"Page {number}", "text": [f"Words of page {number}. " * 20] * 10}
        (folder / f"api/{number}.json").write_text(json.dumps(page))


def _titled(rows: Path) -> int:
    titles = [json.loads(each)["title"] or "" for each in rows.read_text().splitlines()]
    return len({title for title in titles if title.startswith("Page ")})
