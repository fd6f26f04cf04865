"""The egg on a real scrapyd."""
import json
import subprocess
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from ..running import ENVIRONMENT, ROOT, Rows, wait_until
from ..servers import free_port, html, page, tree_site

# Without the project's folder or settings, so that jobs run from the egg.
BARE = {**ENVIRONMENT, "PYTHONPATH": str(ROOT / "tests/stub_dns")}
del BARE["SCRAPY_SETTINGS_MODULE"]


class Scrapyd:
    def __init__(self, folder, checkout, settings):
        self.folder, port = folder, free_port()
        self.url = f"http://127.0.0.1:{port}/"
        folder.mkdir()
        lines = f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\n{settings}\n"
        (folder / "scrapyd.conf").write_text(lines)
        target = checkout / "scrapy.cfg"
        target.write_text(target.read_text().replace("6800", str(port)))
        (checkout / "spiders_project/__init__.py").write_text('__version__ = "0+egg"')
        self.process = subprocess.Popen("scrapyd", cwd=folder, env=BARE, stdout=subprocess.DEVNULL)

    def get(self, path, /, **form):
        with suppress(OSError):
            data = urlencode({"project": "sitecensus", **form}).encode() if form else None
            return build_opener(ProxyHandler({})).open(self.url + path, data).read().decode()

    def schedule(self, spider, **arguments):
        return json.loads(self.get("schedule.json", spider=spider, **arguments))["jobid"]

    def log_when_done(self, spider, job):
        wait_until(
            lambda: job in str(json.loads(self.get("listjobs.json?project=sitecensus"))["finished"])
        )
        log = self.get(f"logs/sitecensus/{spider}/{job}.log")
        assert "Traceback" not in log
        return log


@pytest.fixture
def deploy(tmp_path, checkout):
    started = []

    def start(settings=""):
        started.append(scrapyd := Scrapyd(tmp_path / "scrapyd", checkout, settings))
        wait_until(lambda: scrapyd.get("daemonstatus.json"))
        answer = subprocess.run("scrapyd-deploy", cwd=checkout, env=BARE, capture_output=True)
        assert b'"spiders": 4' in answer.stdout, answer
        return scrapyd

    yield start
    for scrapyd in started:
        scrapyd.process.terminate()
        scrapyd.process.wait()


def test_every_spider_runs_from_the_egg_into_a_folder_named_after_the_job(deploy, serve, tmp_path):
    scrapyd, site = deploy(), serve({"/": page("Home")})
    sample = scrapyd.schedule("site", archive=True)
    folder = scrapyd.folder / "crawls" / sample
    assert str(folder) in scrapyd.log_when_done("site", sample)
    assert "Broken URLs" in (folder / "report.html").read_text()
    assert "0+egg" in (folder / "crawl.json").read_text()
    (tmp_path / "saved.html").write_text(html("Saved", site.url))
    jobs = {
        "replay": ({"path": folder}, "やかん通り茶舗"),
        "folder": ({"path": tmp_path / "saved.html"}, "Saved"),
        "urls": ({"file": tmp_path / "saved.html", "allow_private": True}, "Home"),
    }
    for spider, (arguments, title) in jobs.items():
        scrapyd.log_when_done(spider, job := scrapyd.schedule(spider, **arguments))
        assert title in Rows(folder.with_name(job) / "pages.jsonl").column("title").values()
    assert "argument dept" in scrapyd.log_when_done("site", scrapyd.schedule("site", dept=1))


def test_items_are_served_and_a_cancelled_job_resumes(deploy, serve):
    scrapyd, site = deploy("items_dir = items"), serve(tree_site(200, pause=0.1))
    job = scrapyd.schedule("site", url=site.url, out="crawl")
    wait_until(lambda: len(site.seen) > 20)
    scrapyd.get("cancel.json", job=job)
    assert "Stopped: " in scrapyd.log_when_done("site", job)
    early = scrapyd.get(f"items/sitecensus/site/{job}.jl").splitlines()
    assert 0 < len(early) < 208 and json.loads(early[0])["title"] == "Home"
    scrapyd.log_when_done("site", scrapyd.schedule("site", out="crawl", resume=True))
    assert len(Rows(scrapyd.folder / "crawl/pages.jsonl")) == 208
