"""Parameters that make no other page."""
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.web.parameters import without_parameters

HOME, TOKEN = "http://a.test/", "0123456789abcdef0123456789abcdef"
KEPT = st.lists(st.sampled_from(["a=1", "b", "page=2", "q=utm_x", "sid=7", "refs=1"]))


@pytest.mark.parametrize(
    "written, bare",
    [("a?PHPSESSID=1", "a"), ("a;jsessionid=1.n2?b=2", "a?b=2"), ("a?CFID=1&b&CFTOKEN=2", "a?b")],
)
def test_session_ids_are_known(written, bare):
    assert without_parameters([HOME + written], ()) == {HOME + written: HOME + bare}


def test_a_doubtful_name_is_a_session_only_if_it_rides_on_several_pages():
    assert not without_parameters([f"{HOME}talk?session={TOKEN}{n}" for n in "12"], ())
    urls = [f"{HOME}{path}?sid={TOKEN}" for path in "ab"]
    assert list(without_parameters(urls, ()).values()) == [HOME + "a", HOME + "b"]


@given(KEPT, st.sampled_from(["utm_source=x", "ref", "ref=", "zenid=1"]), KEPT)
def test_the_other_parameters_stay_as_they_were(before, ignored, after):
    url = f"{HOME}?" + "&".join([*before, ignored, *after])
    bare = (f"{HOME}?" + "&".join(before + after)).removesuffix("?")
    assert without_parameters([url, bare], ("utm_*", "ref")) == {url: bare}
