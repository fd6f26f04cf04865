import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.reports.rendering import resource
from spiders_project.reports.report_data.details import read_details
from spiders_project.reports.report_page import LIBRARIES, SCRIPTS
from spiders_project.storage.rows import json_line

from ...running import ROOT
from .rows import link, page

# The marks between which a row's links are cut out.
tricky = st.lists(
    st.sampled_from([',"links":[{"url":', '],"headings":', "\\", '"', "茶"]), max_size=4
)


@given(text=tricky.map("".join), links=st.integers(0, 2), is_reshaped=st.booleans())
def test_details_are_read_whatever_the_text_holds(tmp_path, text, links, is_reshaped):
    row = page("/", *[link("/a", text=text)] * links, title=text, extra={"mine": text})
    row.headings = [{"level": 2, "text": text}]
    reshaped = json.dumps(asdict(row), sort_keys=True).encode()
    (tmp_path / "rows").write_bytes(reshaped if is_reshaped else json_line(row))
    (details,), own = read_details(tmp_path / "rows", {row.url: 0})
    assert (json.loads(details), own) == ({"headings": [[2, text]]}, {"mine": [text]})


def test_every_script_is_in_the_page():
    folder = ROOT / "spiders_project/reports/templates/scripts"
    assert {path.stem for path in folder.iterdir()} == set(SCRIPTS)


@pytest.mark.parametrize(
    "name, built", zip(LIBRARIES, ["dist/preact.min.js", "dist/htm.js", "umd/index.js"])
)
def test_a_vendored_library_is_the_locked_release(name, built):
    package = ROOT / "node_modules" / name
    if not package.exists():
        pytest.skip("`npm ci` has not been run")
    assert resource(f"vendor/{name}.js") == (package / built).read_bytes().decode()
    assert resource(f"vendor/{name}-LICENSE.txt") == (package / "LICENSE").read_bytes().decode()
