import copy
import pickle
from dataclasses import asdict, replace

import orjson
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.items import BULKY_FIELDS, Row, references_in

TEXTS = st.text() | st.just(',"indexability":')


def plain_and_packed(text):
    link = {
        "url": "http://a.test/b",
        "kind": "link",
        "text": text,
        "title": None,
        "nofollow": False,
    }
    small = {"url": "http://a.test/", "title": text, "extra": {"a": text, "indexability": text}}
    plain, packed = Row(**small, links=[link], text=text), Row(**small)
    bulk = {name: plain[name] for name in BULKY_FIELDS}
    packed.pack(orjson.dumps(bulk), references_in(bulk))
    return plain, packed


@given(TEXTS)
def test_a_packed_row_is_written_as_a_plain_one(text):
    plain, packed = plain_and_packed(text)
    assert (packed.json(), packed.references()) == (plain.json(), plain.references())
    assert packed == plain and packed.json() == plain.json()


def test_changes_to_a_packed_row_are_written():
    for change in (lambda row: row.links.clear(), lambda row: setattr(row, "text", "New")):
        plain, packed = plain_and_packed("Tea")
        change(plain)
        change(packed)
        assert packed.json() == plain.json() != plain_and_packed("Tea")[0].json()


def test_a_packed_row_can_be_copied():
    for copied in (copy.copy, copy.deepcopy, replace, lambda row: pickle.loads(pickle.dumps(row))):
        plain, packed = plain_and_packed("Tea")
        assert asdict(copied(packed)) == asdict(plain)
