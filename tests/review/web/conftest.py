import shutil

import pytest

from tests.review.jobs import serving
from tests.review.web.screen import PATIENCE, Screen, make_demo_job

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    playwright.expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--no-proxy-server"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE)
        errors, page = [], context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


@pytest.fixture(scope="module")
def demo_job(tmp_path_factory):
    return make_demo_job(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def screen(page, demo_job, tmp_path):
    """The review of the demo sites."""
    with serving(shutil.copytree(demo_job, tmp_path / "job")) as client:
        page.goto(client.url)
        yield Screen(page, client)
