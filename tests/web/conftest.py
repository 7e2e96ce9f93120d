import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from kg import CookGraph
from kg.resources import bundled
from tests.servers import oxigraph
from tests.web.serving import HOSTILE, TOKEN, counting_endpoint, dinners, serving

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = int(os.environ.get("COOKGRAPH_TEST_PATIENCE_MS", 120_000))

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def _stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web") / "store"
    with CookGraph(folder) as graph:
        graph.ingest(*(bundled("cookbook") / f"{name}.md" for name in ("pound-cake", "omelette", "hummus")), HOSTILE)
    return folder


@pytest.fixture(scope="session")
def client(_stocked):
    """Of a read-only server with the default settings."""
    with serving(_stocked) as opened:
        yield opened


@pytest.fixture
def store(_stocked, tmp_path):
    """A copy of the store, free to change."""
    return shutil.copytree(_stocked, tmp_path / "store", ignore=shutil.ignore_patterns("*.pin"))


@pytest.fixture
def writable(store):
    with serving(store, token=TOKEN) as opened:
        yield opened


@pytest.fixture
def mock():
    with counting_endpoint() as url_and_requests:
        yield url_and_requests


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    """A client of a writable server, in front of a remote store of 240 dinners."""
    with oxigraph(tmp_path_factory.mktemp("remote")) as url:
        with CookGraph(url) as graph:
            graph.ingest(*dinners(), workers=1)
        with serving(url, token=TOKEN) as opened:
            yield opened


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    assert CHROMIUM, "CI must have Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog, a breach of the policy, or a request to another host."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce"), []
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    context.close()
    assert faults == []
