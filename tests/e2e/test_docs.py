"""The manual's commands run, and what it lists is what there is."""
import re
import shutil
import subprocess
import sys

import pytest

from spiders_project.arguments import DECLARED
from spiders_project.items import FIELD_NAMES
from spiders_project.reports import audit  # noqa: F401 (it registers the findings)
from spiders_project.reports.findings import KINDS

from ..running import ROOT, Rows
from ..servers import html, page, reply

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.S)


@pytest.mark.parametrize(
    "name", ["README.md", "docs/recipes.md", "docs/archive.md", "docs/report.md"]
)
def test_the_commands_run(scrapy, serve, certify, sample, name):
    site = serve(tls=certify("example.com"), name="example.com")
    site.routes["/"] = page("Green loose leaf", body="<p class=price>5 <img src=/a alt=Hill>")
    site.routes["/sitemap.xml"] = reply(site.url)
    folder = scrapy.folder
    shutil.copytree(sample, folder / "crawls/sample")
    shutil.copy(sample / "pages.jsonl", folder)
    (folder / "notes.txt").write_text(f"See {site.url}.")
    (folder / "saved").mkdir()
    (folder / "saved/a.html").write_text(html("Saved"))
    environment = {**scrapy.environment, "SSL_CERT_FILE": "ca.pem"}
    lines = "".join(blocks(name, "sh")).splitlines()
    commands = [line for line in lines if line.startswith(("scrapy", "grep"))]
    assert commands
    for command in commands:
        command = command.replace("https://example.com/", site.url)
        command = command.replace("crawl urls", "crawl urls -a allow_private=true")
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, (command, done.stderr)
        assert not re.search("Nothing was found|No sitemap|skipped|Traceback", done.stderr)


def test_the_readme_shows_real_rows(sample):
    origin = next(iter(Rows(sample / "pages.jsonl"))).rstrip("/")
    rows = Rows(sample / "pages.jsonl", origin)
    table = re.search(r"^\| url .*?\n\n", text_of("README.md"), re.S | re.M)[0].strip().splitlines()
    header, _, *lines = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table)
    for cells in lines:
        assert [str(rows[cells[0]][name] or "").removeprefix(origin) for name in header] == cells
    assert len(lines) > 3


def test_the_pandas_example(sample):
    (example,) = blocks("docs/output.md", "python")
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=sample.parent.parent)
    assert b"Spring sale" in printed


@pytest.mark.parametrize(
    "name, listed",
    [
        ("docs/arguments.md", DECLARED),
        ("docs/output.md", FIELD_NAMES),
        ("docs/findings.md", [kind.code for kind in KINDS]),
    ],
)
def test_everything_is_listed(name, listed):
    assert [each for each in listed if f"`{each}`" not in text_of(name)] == []


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_between_pages_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
        linked = path.parent / (target or path.name)
        assert linked.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in linked.read_text().lower()
