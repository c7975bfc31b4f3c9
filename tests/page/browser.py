"""Debian's Chromium, kept from reaching for anything but our pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from web import Site

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PROJECTOR = {"width": 1280, "height": 720}
expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Chromium makes a socket in TMPDIR, and a test's own TMPDIR is too long for its name.
        environment = os.environ | {"TMPDIR": "/tmp"}
        program = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program, args=QUIET, env=environment)


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """An error in the page's script fails the test."""
    page = browser.new_page(viewport=PROJECTOR)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def site(lab):
    site = Site(lab)
    yield site
    site.close()
