import pytest

from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.spider.front.parking import FOR_SALE, PLACEHOLDER, SUSPENDED, parking_reason
from tests.support.firms import PROSE, links
from tests.support.server import html

URL = "http://www.elm-bakery.com/"
MENU = links(a="Bread", b="Cakes", c="Prices", d="News", e="Contact")


def reason(body, title="Welcome", url=URL):
    page = html(body, title)
    return parking_reason(Outline(page), page, url, URL)


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (
            FOR_SALE,
            [
                "Elm-Bakery.com may be for sale! Write to sales@elm-bakery.com",
                "Diese Domain steht zum Verkauf.",
                "Ce nom de domaine est à vendre",
                "¡Este dominio está en venta!",
                "Il dominio elm-bakery.com è in vendita",
                "Deze domeinnaam is te koop",
                "Este domínio está à venda",
                "Ta domena jest na sprzedaż",
                '<script>window.onload=function(){window.location.href="/lander"}</script>',
            ],
        ),
        (
            SUSPENDED,
            [
                "This Account has been suspended. Write to webmaster@elm-bakery.com",
                "Diese Domain wurde gesperrt.",
                "Ce site a été suspendu",
                "Esta cuenta ha sido suspendida",
                "Questo account è stato sospeso",
                "Dit account is opgeschort",
                "Esta conta foi suspensa",
                "Konto zostało zawieszone",
            ],
        ),
        (
            PLACEHOLDER,
            [
                "<h1>It works!</h1>",
                f"<h1>Apache2 Ubuntu Default Page</h1>{PROSE * 60}",
                "The domain elm-bakery.com is parked",
                "Coming soon. Site owner? Log in to your control panel.",
                "Hier entsteht eine neue Internetpräsenz.",
                "Ce nom de domaine a été enregistré chez Nuagerie",
                "Página por defecto del servidor",
                "Questo dominio è stato registrato con Nuvolino",
                "Deze domeinnaam is gereserveerd",
                "Este domínio foi registado",
                "Domena została zarejestrowana",
            ],
        ),
    ],
)
def test_parked_pages(expected, texts):
    assert {text: reason(text) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Coming soon</h1><p>Call 0113 496 0123, or come to 4 Mill Road.</p>",
        "<h1>Under construction</h1><p>Elm Bakery, 0113 496 0123. Web hosting by Cirro.</p>",
        "<h1>Your domain for sale? We find buyers</h1><p>hello@elm-bakery.com</p>",
        f"{MENU}<h1>Names</h1><p>oak.test: buy this domain. ash.test: buy this domain.</p>",
        f"<h1>How it works</h1>{PROSE}",
        f"{PROSE * 60}<p>If your account has been suspended, call us.</p>",
    ],
)
def test_real_firms(body):
    assert reason(body) is None


def test_a_markets_menu_does_not_make_it_the_firms_site():
    assert reason(f"{MENU}<h1>Buy this domain</h1>", url="http://names.test/d/1") == FOR_SALE
