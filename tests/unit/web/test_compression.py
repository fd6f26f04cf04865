"""Compressed bodies, as servers really send them."""
import gzip
import zlib
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spiders_project.items import FaultError
from spiders_project.web.http.compression import Inflater

SIZES = st.integers(1, 40)


def inflate(data, coding, size, limit=10**6):
    inflater = Inflater(coding, limit)
    body = b"".join(inflater.feed(data[at : at + size]) for at in range(0, len(data), size))
    inflater.finish()
    return body


@given(st.binary(), SIZES, st.binary(max_size=8))
def test_gzip_counts_whatever_its_trailer_says(body, size, trailer):
    with gzip.GzipFile("page.html", "wb", fileobj=(packed := BytesIO())) as file:
        file.write(body)
    assert inflate(packed.getvalue()[:-8] + trailer, "gzip", size) == body


@given(st.binary(), SIZES)
def test_deflate_with_and_without_its_wrapper_and_under_gzip(body, size):
    wrapped = zlib.compress(body)
    assert inflate(wrapped, "deflate", size) == inflate(wrapped[2:-4], "deflate", size) == body
    assert inflate(gzip.compress(wrapped), "deflate, GZIP", size) == body


@given(st.binary(min_size=1), SIZES, st.data())
def test_a_cut_stream_is_a_fault(body, size, data):
    stream = gzip.compress(body)[:-8]
    with pytest.raises(FaultError):
        inflate(stream[: data.draw(st.integers(1, len(stream) - 1))], "gzip", size)


@given(st.sampled_from([b"", b"\x1f\x8b\x08"]), st.binary(), SIZES)
def test_any_bytes_give_a_bounded_body_or_a_fault(start, data, size):
    try:
        assert len(inflate(start + data, "gzip", size, limit=100)) <= 100
    except FaultError:
        pass
