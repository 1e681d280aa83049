import shutil

import pytest

from tests.review.jobs import serving
from tests.review.web.screen import PATIENCE, Screen, make_demo_job

# Playwright drives a Firefox that it has not built itself through WebDriver BiDi.
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="module")
def launch():
    """Gives a browser by its name, and starts each only once."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    playwright.expect.set_options(timeout=PATIENCE)
    started = {}

    def browser(name):
        if not (path := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
            pytest.skip(f"needs {name} on the PATH")
        if name not in started:
            options = {"args": ["--no-proxy-server"]}
            if name == "firefox":
                options = {
                    "channel": "moz-firefox",
                    "firefox_user_prefs": {"network.proxy.type": 0},
                }
            started[name] = getattr(driver, name).launch(executable_path=path, **options)
        return started[name]

    with playwright.sync_playwright() as driver:
        yield browser
        for each in started.values():
            each.close()


@pytest.fixture
def page(launch, request):
    browser = launch(getattr(request, "param", "chromium"))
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
