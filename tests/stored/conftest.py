import shutil

import pytest

from tests.stored.expected import FORMAT_1


@pytest.fixture
def stored(tmp_path):
    """A copy, as merely opening a database may change it."""
    return shutil.copytree(FORMAT_1, tmp_path / "stored")
