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

from ..running import ROOT, Rows, read_table
from ..servers import html, page, reply

DOCS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.S)


@pytest.fixture
def example(scrapy, serve, certify, sample):
    """Runs code from the manual, among the files that it names and with example.com on loopback."""
    site = serve(tls=certify("example.com"), name="example.com")
    site.routes["/"] = page("Green loose leaf", body="<p class=price>5 <img src=/a alt=Hill>")
    site.routes.update({"/sitemap.xml": reply(site.url), "/a": reply(content_type="image/png")})
    folder = scrapy.folder
    shutil.copytree(sample, folder / "crawls/sample")
    shutil.copy(sample / "pages.jsonl", folder)
    (folder / "notes.txt").write_text(f"See {site.url}.")
    (folder / "saved").mkdir()
    (folder / "saved/a.html").write_text(html("Saved"))
    environment = {**scrapy.environment, "SSL_CERT_FILE": "ca.pem"}

    def run(code, *interpreter):
        code = code.replace("https://example.com/", site.url)
        code = code.replace("crawl urls", "crawl urls -a allow_private=true")
        code = code.replace("PYTHONPATH=.", "PYTHONPATH=.:$PYTHONPATH")
        done = subprocess.run(
            [*interpreter, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, (code, done.stderr)
        assert not re.search("Nothing was found|No sitemap|skipped|Traceback", done.stderr)
        return done.stdout + done.stderr

    return run


def run_commands(example, name):
    lines = "".join(blocks(name, "sh")).splitlines()
    starts = ("scrapy", "sitecensus", "grep", "mkdir", "echo", "PYTHONPATH")
    commands = [line for line in lines if line.startswith(starts)]
    assert commands
    return "".join(example(command, "sh") for command in commands)


@pytest.mark.parametrize(
    "name",
    ["README.md", *(f"docs/{each}.md" for each in ("recipes", "archive", "report", "arguments"))],
)
def test_the_commands_run(example, name):
    run_commands(example, name)


def test_the_tutorial(example):
    printed = run_commands(example, "docs/tutorial.md")
    (shown,) = blocks("docs/tutorial.md", "text")
    assert all(
        re.sub(r"in [0-9.]+ s", "", line) in re.sub(r"in [0-9.]+ s", "", printed)
        for line in shown.splitlines()
    )
    assert "#green" in printed and printed.count("Passed.") == 1


def test_the_extractor_and_the_subclass(scrapy, example):
    for code in blocks("docs/scrapy.md", "python"):
        (scrapy.folder / code.split()[1]).write_text(code)
    run_commands(example, "docs/scrapy.md")
    assert read_table(scrapy.folder / "prices.csv")[0]["price"] == "5.0"
    assert len(Rows(scrapy.folder / "shop.jsonl")) == 1


def test_the_python_examples(example):
    first, second = (example(code, sys.executable) for code in blocks("docs/python.md", "python"))
    assert re.search("ok +2", first) and "Spring sale" in second


def test_the_readme_shows_real_rows(sample):
    origin = next(iter(Rows(sample / "pages.jsonl"))).rstrip("/")
    rows = Rows(sample / "pages.jsonl", origin)
    table = re.search(r"^\| url .*?\n\n", text_of("README.md"), re.S | re.M)[0].strip().splitlines()
    header, _, *lines = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table)
    for cells in lines:
        assert [str(rows[cells[0]][name] or "").removeprefix(origin) for name in header] == cells
    assert len(lines) > 3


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
