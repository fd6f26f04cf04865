import pytest

from spiders_project.arguments import Arguments
from spiders_project.inputs.url_list import read_urls


@pytest.fixture
def read_file(tmp_path):
    """Saves text, bytes or a workbook, and reads it as the urls spider does."""

    def read(content, name="list.txt", **arguments):
        path = tmp_path / name
        if hasattr(content, "save"):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_urls(Arguments.parse("urls", {"file": path, **arguments}))

    return read


@pytest.fixture
def urls_in_file(read_file):
    return lambda *words, **arguments: list(read_file(*words, **arguments))
