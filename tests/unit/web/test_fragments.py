from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.fragments import is_among, names_a_place, route_in


def test_the_top_a_route_and_a_text_directive_name_no_place():
    assert not any(map(names_a_place, ["", "top", "ToP", "%74op", "/a", "!a", ":~:text=a"]))
    assert all(map(names_a_place, ["a", "topic", "a/b", "a:~:text=b"]))


@given(st.text(min_size=1))
def test_an_id_is_found_as_written_and_percent_encoded(name):
    assert is_among(name, {name}) and is_among(quote(name), {name})
    assert is_among(f"{quote(name)}:~:text=a", {name})
    assert not is_among(quote(name) + "x", {name})


def test_letter_case_and_plus_signs_are_kept():
    assert not is_among("Part", {"part"}) and not is_among("a+b", {"a b"})
    assert is_among("café", {"caf%C3%A9"}) and is_among("part", {"user-content-part"})


@pytest.mark.parametrize(
    "fragment, route",
    [
        ("part", None),
        ("/", ""),
        ("/?id=part", ""),
        ("/a b#part", "#/a%20b"),
        ("!/a?page=2", "#!/a?page=2"),
    ],
)
def test_a_route_leaves_out_the_place_in_its_view(fragment, route):
    assert route_in(fragment) == route
