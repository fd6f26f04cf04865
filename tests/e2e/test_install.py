"""The installed package, away from the checkout."""
import subprocess
import sys
import zipfile

from ..running import ENVIRONMENT, ROOT, Rows

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def test_a_wheel_holds_every_file_and_gives_a_working_command(checkout, tmp_path):
    subprocess.run([*PIP, "wheel", *OFFLINE, checkout], cwd=tmp_path, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {path for path in (ROOT / "spiders_project").rglob("*.*") if path.suffix != ".pyc"}
    assert {ROOT / name for name in zipfile.ZipFile(wheel).namelist()} >= sources
    subprocess.run([*PIP, "install", *OFFLINE, "--target", "lib", wheel], cwd=tmp_path, check=True)
    environment = {"PATH": ENVIRONMENT["PATH"], "PYTHONPATH": "lib"}
    command = ["lib/bin/sitecensus", "crawl", "site", "-a", "out=crawl"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert len(Rows(tmp_path / "crawl/pages.jsonl")) == 22


def test_a_git_url_gives_the_command_and_the_python_interface(checkout, tmp_path, program):
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *words], cwd=checkout, check=True)
    install = [*PIP, "install", *OFFLINE, "--target", "lib", f"git+{checkout.as_uri()}"]
    subprocess.run(install, cwd=tmp_path, check=True)
    options = {"cwd": tmp_path, "env": {"PATH": ENVIRONMENT["PATH"], "PYTHONPATH": "lib"}}
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist/index.html").write_text("<a href=/>Home</a>")
    assert subprocess.check_output(["lib/bin/sitecensus", "check-links", "dist"], **options)
    code = "import sitecensus; assert 'lib' in sitecensus.__file__; sitecensus.crawl(out='crawl')"
    subprocess.run([sys.executable, "-c", code], **options, check=True)
    assert len(Rows(tmp_path / "crawl/pages.jsonl")) == 22
