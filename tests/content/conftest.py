import pytest

from tests.support import ClaudeSession


@pytest.fixture
def session(home):
    return ClaudeSession(home)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "data" / "record.db"
