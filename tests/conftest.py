import os
import shutil
import ssl

import pytest
import trustme
from hypothesis import HealthCheck, settings

from .running import ROOT, Command
from .servers import Server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 200)),
    suppress_health_check=HealthCheck.all(),
)
settings.load_profile("seeded")


@pytest.fixture
def scrapy(tmp_path):
    command = Command(tmp_path)
    yield command
    command.stop()


@pytest.fixture
def serve():
    servers = []

    def start(*routes, **options):
        servers.append(Server(*routes, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def certify(tmp_path):
    """Makes TLS contexts for servers, signed by an authority whose certificate is in ca.pem."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def context_for(*names):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*names).configure_cert(context)
        return context

    return context_for


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The folder that the README's first command writes. Tests only read it."""
    command = Command(tmp_path_factory.mktemp("sample"))
    command("crawl", "site", out="crawls/sample", archive=True)
    return command.folder / "crawls/sample"


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project, for the tools that leave files where they build."""
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT / "spiders_project", copy / "spiders_project")
    for name in (
        "sitecensus.py",
        "pyproject.toml",
        "setup.py",
        "requirements.txt",
        "scrapy.cfg",
        "README.md",
    ):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="session")
def program():
    """Finds a program, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def browser(program):
    from selenium.webdriver import Chrome, ChromeOptions
    from selenium.webdriver.chrome.service import Service

    options = ChromeOptions()
    options.binary_location = program("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage window-size=1280,900"
    if os.geteuid() == 0:
        flags += " no-sandbox"  # Chromium does not start as root otherwise
    for flag in [*flags.split(), "host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(f"--{flag}")
    with Chrome(service=Service(program("chromedriver")), options=options) as chrome:
        yield chrome
