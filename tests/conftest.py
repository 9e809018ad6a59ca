import pytest

from tests import pages


@pytest.fixture
def open_page():
    return pages.open_page
