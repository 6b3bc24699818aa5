"""The system's Chromium, for the tests that load our pages."""

import shutil
from contextlib import contextmanager

import pytest

FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
]  # fmt: skip


@contextmanager
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def opened(browser, path, **device):
    """A page in a new profile. It must raise no error, and ask for nothing but itself."""
    faults = []
    with browser.new_context(**device) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        yield page
    assert not faults
