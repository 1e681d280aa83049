"""The main path in real Firefox, which Playwright cannot drive unless it has built it."""

import shutil

import pytest

from tests.review.jobs import serving
from tests.review.web.screen import BAKERY, BOX_OF_TEXT, PATIENCE, read_csv

marionette = pytest.importorskip("marionette_driver", reason="needs marionette-driver")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [
    pytest.mark.skipif(not FIREFOX, reason="needs firefox on the PATH"),
    # The driver leaves the sockets open with which it waits for the browser.
    pytest.mark.filterwarnings("ignore::ResourceWarning"),
]


@pytest.fixture
def firefox(tmp_path):
    """Its downloads go to ``tmp_path``."""
    preferences = {
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
    }
    browser = marionette.marionette.Marionette(
        bin=FIREFOX, port=0, headless=True, prefs=preferences, gecko_log=str(tmp_path / "log")
    )
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=800)
        yield browser
    finally:
        browser.cleanup()


def test_from_the_queue_through_a_row_to_the_export(firefox, demo_job, tmp_path):
    keys = marionette.keys.Keys

    def wait_until(condition):
        return marionette.Wait(firefox, PATIENCE / 1000).until(lambda _: condition())

    def shows(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent"
        wait_until(lambda: firefox.execute_script(script, [selector]) == text)

    def click(selector):
        wait_until(lambda: firefox.find_elements("css selector", selector))[0].click()

    def press(*texts):
        firefox.actions.sequence("key", "keyboard").send_keys("".join(texts)).perform()

    def drag_over(text):
        script = f"return ({BOX_OF_TEXT})(document.querySelector('iframe'), arguments[0])"
        left, top, right, bottom = map(round, firefox.execute_script(script, [text]))
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(left + 1, (top + bottom) // 2).pointer_down()
        mouse.pointer_move(right - 1, (top + bottom) // 2, duration=50).pointer_up().perform()

    with serving(shutil.copytree(demo_job, tmp_path / "job")) as client:
        firefox.navigate(f"{client.url}#queue")
        click(f"tbody a[href$='{BAKERY}']")
        shows("[data-cell=phone] b", "+493023125100")
        press("t", "1")
        shows("[data-cell=phone] b", "+493023125210")
        press("c")
        marked = "return document.querySelector('iframe').contentDocument.querySelector('.chosen')"
        wait_until(lambda: firefox.execute_script(f"{marked}?.textContent") == "Berlin")
        drag_over("Kreuzberg")
        press(keys.ENTER)
        shows("[data-cell=city] b", "Kreuzberg")
        press("e", keys.ENTER, "Brot@Morgenroth.test", keys.ENTER)
        shows("[data-cell=email] .evidence", "Entered by you")
        press("a")
        shows(".bar .state", "not checked")
        assert client.get("overview")["accepted"]["sites"] == 1
        click("#show-exports")
        click("[aria-label='table.csv']")
        table = tmp_path / "table.csv"
        row = wait_until(lambda: table.exists() and read_csv(table.read_text("utf-8-sig")))[0]
    shown = [row[name] for name in ("phone", "city", "email")]
    assert shown == ["+493023125210", "Kreuzberg", "brot@morgenroth.test"]
