import pytest

from tests.api.records import Rows


@pytest.fixture
def made():
    rows = Rows()
    yield rows
    rows.db.close()
