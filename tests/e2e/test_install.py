"""The installed package, away from the checkout."""
import subprocess
import sys
import zipfile

from ..running import ENVIRONMENT, ROOT, Rows


def test_a_wheel_holds_every_file_and_gives_a_working_command(checkout, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, checkout], cwd=tmp_path, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {path for path in (ROOT / "spiders_project").rglob("*.*") if path.suffix != ".pyc"}
    assert {ROOT / name for name in zipfile.ZipFile(wheel).namelist()} >= sources
    subprocess.run([*pip, "install", *offline, "--target", "lib", wheel], cwd=tmp_path, check=True)
    environment = {"PATH": ENVIRONMENT["PATH"], "PYTHONPATH": "lib"}
    command = ["lib/bin/sitecensus", "crawl", "site", "-a", "out=crawl"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert len(Rows(tmp_path / "crawl/pages.jsonl")) == 22
