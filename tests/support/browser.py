"""Opening a page in headless Chromium, with no network."""

import html
import json
import re
import shutil
import subprocess

import pytest

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
WIDTHS = {"desktop": 1280, "phone": 375}
FITS = "document.documentElement.scrollWidth <= innerWidth"

# The page sits in a frame, since a headless window is never narrower than 500 pixels.
_FRAME = """<iframe style="border: 0" width="{width}" height="900" src="{page}"
onload='document.body.textContent = JSON.stringify(this.contentWindow.eval({script}))'></iframe>"""


def evaluate(page, script, width=WIDTHS["desktop"]):
    """The value of a JavaScript expression in the page, once it has loaded."""
    frame = page.with_name("frame.html")
    frame.write_text(_FRAME.format(width=width, page=page.as_uri(), script=html.escape(json.dumps(script))), "utf-8")
    options = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options += ["--disable-background-networking", f"--user-data-dir={page.parent / 'profile'}", "--dump-dom"]
    shown = subprocess.run(["chromium", *options, frame.as_uri()], capture_output=True, encoding="utf-8", timeout=120)
    return json.loads(html.unescape(re.search("<body>(.*)</body>", shown.stdout, re.DOTALL)[1]))
