import browser
import pytest


@pytest.fixture(scope="module")
def chromium():
    """One browser for a file's tests. It cannot outlast the file, since a process can run only one Playwright."""
    with browser.chromium() as started:
        yield started
