import pytest

from tests.importers.support import read_all, write


@pytest.fixture
def load(tmp_path):
    """Write one file and read it as one source."""

    def load(name, content, **options):
        [result] = read_all(write(tmp_path, {name: content}) / name, **options)
        return result

    return load
