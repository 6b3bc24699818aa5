"""Make the README's picture: the top of the demo's report, beside one of its studies. It needs Chromium."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import corpusdb

WIDTH, HEIGHT = 720, 870  # of each half, in pixels

picture = Image.new("RGB", (2 * WIDTH + 2, HEIGHT), "silver")
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    db = corpusdb.connect(Path(folder) / "demo.duckdb")
    db.demo()
    db.report("demo", report := Path(folder) / "report.html")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    for left, anchor in ((0, ""), (WIDTH + 2, "#study-1")):
        page.goto(report.as_uri() + anchor)
        picture.paste(Image.open(io.BytesIO(page.screenshot())), (left, 0))
picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(Path(__file__).with_name("report.png"), optimize=True)
