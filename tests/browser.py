"""The system's Chromium and Firefox, for the tests that load our pages."""

import json
import shutil
import time
from contextlib import contextmanager

import pytest

FLAGS = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]  # fmt: skip


@contextmanager
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def firefox(folder):
    """Firefox under Marionette, since Playwright drives only its own build. Downloads go to `folder`."""
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not binary:
        pytest.skip("firefox is not installed")
    preferences = {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
    }
    marionette = pytest.importorskip("marionette_driver.marionette").Marionette(
        bin=binary, port=0, app="fxdesktop", headless=True, prefs=preferences, gecko_log=str(folder / "gecko.log")
    )
    try:
        marionette.start_session()
        yield FirefoxPage(marionette)
    finally:
        marionette.cleanup()


class FirefoxPage:
    """As much of Playwright's page as the round trips need."""

    def __init__(self, marionette):
        self.marionette = marionette
        self.goto, self.reload = marionette.navigate, marionette.refresh

    def click(self, selector):
        self.marionette.find_element("css selector", selector).click()

    def fill(self, selector, text):
        self.marionette.find_element("css selector", selector).send_keys(text)

    def drag_and_drop(self, source, target):
        source, target = (self.marionette.find_element("css selector", each) for each in (source, target))
        mouse = self.marionette.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=source).pointer_down().pointer_move(0, 0, 100, target).pointer_up().perform()

    def evaluate(self, expression):
        return self.marionette.execute_script(f"return {expression}")


def texts(page, selector):
    """The text of each visible element that fits, in either browser."""
    found = f"[...document.querySelectorAll({json.dumps(selector)})]"
    return page.evaluate(f"{found}.filter((each) => each.checkVisibility()).map((each) => each.textContent)")


def until(condition, seconds=30):
    """The condition's value, once that is true."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "It did not happen in time."
        time.sleep(0.05)
    return value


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
