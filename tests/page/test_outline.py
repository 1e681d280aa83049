import pytest

from scrapy_webstruct.page.outline import Outline
from tests.support.firms import PROSE, card
from tests.support.server import html

LINK = '<a href="/contact">Contact</a>'


@pytest.mark.parametrize(
    "before",
    [
        "<div>" * 6000,
        f"<p {' '.join(f'a{n}=1' for n in range(150_000))}>",
        "<form><noscript><svg><textarea></textarea>" * 5000,
    ],
    ids=["deep", "attributes", "nested"],
)
def test_links_after_hostile_markup(before):
    assert Outline(before + LINK).links[-1][:2] == ("/contact", "Contact")


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Please wait while your request is being verified...</h1>",
        "<h1>Bitte warten Sie, während Ihre Anfrage überprüft wird</h1>",
        "The requested URL was rejected. Please consult with your administrator.",
        "<script></script><noscript>Enable JavaScript. Your support ID is: 123.</noscript>",
        "<h1>Access Denied</h1>Reference&#32;&#35;18&#46;5f3a1b02&#46;1700000000&#46;9c1d",
        '<meta http-equiv="refresh" content="5; URL=/?bm-verify=AAQ">',
        '<script>window.gokuProps = {"key": "x"}</script><div id="challenge-container"></div>',
        "<p>Making sure you’re not a bot!</p>",
    ],
)
def test_bot_walls(body):
    assert Outline(html(body)).is_bot_wall()


@pytest.mark.parametrize(
    "body",
    [
        f"{card('oak')}<form><textarea></textarea>Are you a human? 2 + 3 = <input></form>",
        f'{PROSE}<script src="/TSPD/08ab?type=9"></script>',
        '<div id="root"></div><script src="https://a.sdk.awswaf.com/challenge.js"></script>',
        "<p>One moment, please: we are moving to 4 Mill Road.</p>",
    ],
)
def test_pages_that_are_no_walls(body):
    assert not Outline(html(body)).is_bot_wall()
