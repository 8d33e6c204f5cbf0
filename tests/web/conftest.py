import pytest

from tests.support.stocked import dashboard


@pytest.fixture
def client(newsroom):
    with dashboard(newsroom) as opened:
        yield opened
