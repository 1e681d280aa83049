"""Invented shop pages to train on."""

import random

from scrapy_webstruct import toolkit as webstruct

PRODUCTS = ["Oak Table", "Linen Shirt", "Copper Kettle", "Wool Blanket", "Clay Vase", "Desk Lamp"]
UNSEEN = b"<h2>Willow Basket</h2><p>Price: 31.50 EUR</p><p>Ships in 3 days</p>"
UNSEEN_ENTITIES = [("Willow Basket", "PRODUCT"), ("31.50 EUR", "PRICE")]


def shop_page(number):
    """A GATE page of one of four sites."""
    choose = random.Random(number)
    offers = "".join(
        f"<h2><PRODUCT>{name}</PRODUCT></h2>"
        f"<p>Price: <PRICE>{choose.randint(5, 99)}.{choose.randint(10, 99)} EUR</PRICE></p>"
        f"<p>Ships in {choose.randint(2, 9)} days</p>"
        for name in choose.sample(PRODUCTS, 1 + number % 3)
    )
    return f'<base href="https://www.shop{number % 4}.com/"><h1>Our Range</h1>{offers}'.encode()


def shop_trees(count=12):
    loader = webstruct.GateLoader(known_entities={"PRODUCT", "PRICE"})
    return [loader.loadbytes(shop_page(number)) for number in range(count)]


def tokenize(html, **options):
    """Tokens and tags of a page with GATE's ORG, PER and CITY tags."""
    tree = webstruct.GateLoader(known_entities={"ORG", "PER", "CITY"}).loadbytes(html)
    return webstruct.HtmlTokenizer(**options).tokenize_single(tree)


def words(html_tokens):
    return [token.token for token in html_tokens]
