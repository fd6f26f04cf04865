import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.transports.folder import SiteFolder

HOME = "https://me.test/docs/"
FILES = ["index.html", "a.html", "a/index.html", "b/index.htm", "c/d.txt", "é #1%?.html"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("built") / "dist"
    for name in [*FILES, "../secret.html", "node_modules/x.html"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("")
    (root / "out.html").symlink_to("../secret.html")
    (root / "up").symlink_to("..")
    (root / "same.html").symlink_to("a.html")
    os.mkfifo(root / "pipe.html")
    return SiteFolder(root, HOME)


@pytest.mark.parametrize(
    "path, file",
    [
        ("", "index.html"),
        ("a", "a.html"),
        ("a/", "a/index.html"),
        ("a.html?v=1", "a.html"),
        ("b", "b"),
        ("b/", "b/index.htm"),
        ("same.html", "same.html"),
        *((path, None) for path in "A.html c/ a.html/ c%2Fd.txt out.html pipe.html %00".split()),
    ],
)
def test_a_url_is_answered_as_a_static_host_would(folder, path, file):
    assert folder.file_for(HOME + path) == (file and str(folder.root / file))


def test_every_page_has_a_url_that_leads_back_to_it(folder):
    files = {os.path.relpath(folder.file_for(url), folder.root) for url in folder.page_urls()}
    assert files == {*FILES, "same.html"} - {"c/d.txt"}


def test_only_the_sites_own_base_path_is_served(folder):
    assert folder.serves("https://me.test/docs") and folder.serves("http://www.me.test/docs/a")
    assert not folder.serves("https://me.test/docs2/") and not folder.serves("https://b.test/docs/")


@given(st.lists(st.sampled_from(r".. %2e%2e / / %2f \ %5c up a secret.html out".split())))
def test_nothing_is_served_from_outside_the_folder(folder, pieces):
    file = folder.file_for(HOME + "".join(pieces))
    assert file is None or os.path.realpath(file).startswith(str(folder.root))
