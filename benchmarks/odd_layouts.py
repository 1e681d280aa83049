"""Invented pages in layouts that a general model misreads, each with its labels and records.

Every page is another firm's, with other names, places and text. The same seed gives the same page.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

from sample_pages import word

Record = dict[str, list[str]]

_TRADES = (
    "hull", "rigging", "dye", "kiln", "grain", "timber", "ballast", "loom", "cask", "orchard",
    "glaze", "forge", "quarry", "net", "mast", "wool", "malt", "slate", "hive", "press",
)  # fmt: skip
_RANKS = ("hand", "lead", "grader", "fitter", "keeper", "checker", "runner", "setter", "tester")
_GIVEN_NAMES = ("Ann", "David", "Helen", "Peter", "Sarah", "James", "Laura", "Mark")
_WAYS = ("wynd", "staithe", "garth", "reach", "fold", "bank", "loke", "brae", "croft", "rise")
_SENTENCES = (
    "We have served the region for three generations.",
    "Most orders leave our yard within two working days.",
    "Ask us for a quote; the first visit is free.",
    "Our spring catalogue is out, with 40 new lines.",
    "Parking is behind the main building.",
    "We use cookies to count visits.",
    "Read what our customers say about us.",
    "Prices include delivery on the mainland.",
    "All work carries a five-year guarantee.",
)
_MENU = ("Home", "About", "Services", "Prices", "News", "Careers", "Gallery", "Shop", "Contact")


class Sample(NamedTuple):
    """``annotated`` has the labels as GATE tags."""

    url: str
    annotated: str
    records: list[Record]


class _Firm:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.word = word(self.rng, 4)
        self.name = f"{self.word.title()} {self.rng.choice(['Ltd', 'Works Ltd', 'Group Ltd'])}"
        self.records: list[Record] = []

    def entries(self) -> range:
        return range(self.rng.randint(2, 5))

    def record(self, **values: str) -> list[str]:
        self.records.append({kind: [text] for kind, text in {"ORG": self.name, **values}.items()})
        return [f"<{kind}>{text}</{kind}>" for kind, text in values.items()]

    def number(self) -> str:
        return f"01{self.rng.choice([13, 14, 15, 16, 17, 18])} 496 0{self.rng.randint(100, 999)}"

    def proper(self) -> str:
        return word(self.rng, self.rng.randint(2, 4))

    def role(self) -> str:
        return f"{self.rng.choice(_TRADES)} {self.rng.choice(_RANKS)}"

    def person(self) -> str:
        return f"{self.rng.choice(_GIVEN_NAMES)} {self.proper().title()}"

    def title(self) -> str:
        return f"{self.rng.choice(['Sales', 'Office', 'Project', 'Account'])} Manager"

    def postcode(self) -> str:
        area, unit = self.rng.choice(["LS", "NG", "BS", "RG"]), self.rng.choices("ABDEFGHJ", k=2)
        return f"{area}{self.rng.randint(1, 20)} {self.rng.randint(1, 9)}{''.join(unit)}"


def _roster(firm: _Firm) -> str:
    """A table of people, the role first and the surname in capitals before the given name."""
    rows = []
    for _ in firm.entries():
        name = f"{firm.proper().upper()}, {firm.proper().title()}"
        role, person, phone = firm.record(FUNC=firm.role(), PER=name, TEL=firm.number())
        bay = f"Bay {firm.rng.randint(1, 30)}"
        rows.append(
            f"<tr><td class=cr>{role}<td class=cw>{person}<td class=cb>{bay}<td class=cx>{phone}"
        )
    return f"<table class=rota>{''.join(rows)}</table>"


def _depots(firm: _Firm) -> str:
    """Addresses backwards and in lower case, and a fax that only an icon tells from the phone."""
    items = []
    for _ in firm.entries():
        street = f"{firm.proper()} {firm.rng.choice(_WAYS)} {firm.rng.randint(1, 90)}"
        city, postcode, street, phone, fax = firm.record(
            CITY=firm.proper(),
            ZIPCODE=firm.postcode(),
            STREET=street,
            TEL=firm.number(),
            FAX=firm.number(),
        )
        items.append(
            f"<li><div class=dp-a>{city} / {postcode} / {street}</div>"
            f"<div class=ic-ring>{phone}</div><div class=ic-print>{fax}</div></li>"
        )
    return f"<ul class=depots>{''.join(items)}</ul>"


def _tiles(firm: _Firm) -> str:
    """Cards in lower case, with a department's name above each person's."""
    cards = []
    for _ in firm.entries():
        given, family = firm.proper(), firm.proper()
        unit, person, role, email = firm.record(
            SUBJ=f"{firm.rng.choice(_TRADES)} {firm.rng.choice(['shed', 'floor', 'desk'])}",
            PER=f"{given} {family}",
            FUNC=firm.role(),
            EMAIL=f"{given[0]}{family}@{firm.word}.test",
        )
        cards.append(
            f"<div class=tile><div class=tk>{unit}</div><div><span class=tv>{person}</span> ~ "
            f"<span class=tq>{role}</span></div><div class=tm>{email}</div></div>"
        )
    return "".join(cards)


def _captions(firm: _Firm) -> str:
    """One run of paragraphs, in which a number stands above the name that it belongs to."""
    lines = [f"<p>Switchboard: {firm.record(TEL=firm.number())[0]}</p>"]
    for _ in firm.entries():
        phone, person, role = firm.record(TEL=firm.number(), PER=firm.person(), FUNC=firm.title())
        lines.append(f"<p class=dial>Tel: {phone}</p><p class=who>{person}, {role}</p>")
    return "".join(lines)


def _desks(firm: _Firm) -> str:
    """Each person's card ends in the number of a shared desk, which is not theirs."""
    cards = []
    for _ in firm.entries():
        person, role, own = firm.record(PER=firm.person(), FUNC=firm.title(), TEL=firm.number())
        [desk] = firm.record(TEL=firm.number())
        cards.append(
            f"<div class=card><h3>{person}</h3><p>{role}</p><p>Tel: {own}</p>"
            f"<p class=cover>Out of hours: {desk}</p></div>"
        )
    return "".join(cards)


def _tickets(firm: _Firm) -> str:
    """Beside a venue's address stands the number of an agency that sells its tickets."""
    street = f"{firm.rng.randint(1, 90)} {firm.proper().title()} Road"
    town = firm.rng.choice(["Leeds", "Bristol", "Reading", "Nottingham"])
    street, town, postcode, email = firm.record(
        STREET=street, CITY=town, ZIPCODE=firm.postcode(), EMAIL=f"info@{firm.word}.test"
    )
    [agency] = firm.record(TEL=firm.number())
    return (
        f"<div class=venue><p>{street}<br>{town} {postcode}</p><p>{email}</p></div>"
        f"<div class=agent><p>To book, call {agency}</p></div>"
    )


LAYOUTS: dict[str, Callable[[_Firm], str]] = {"roster": _roster, "depots": _depots, "tiles": _tiles}
# In these the values are plain, and only which belong together is odd.
GROUPINGS: dict[str, Callable[[_Firm], str]] = {
    "captions": _captions,
    "desks": _desks,
    "tickets": _tickets,
}


def sample(layout: str, seed: int) -> Sample:
    firm = _Firm(seed)
    rng, url, name = firm.rng, f"https://{firm.word}.test/contact", f"<ORG>{firm.name}</ORG>"
    menu = "".join(f"<li><a href=/{item}>{item}</a>" for item in rng.sample(_MENU, 5))
    before, after = (f"<p>{' '.join(rng.sample(_SENTENCES, 3))}</p>" for _ in range(2))
    heading = rng.choice(["Get in touch", "Contact", "Who and where", "Find us"])
    html = (
        f"<!doctype html><html lang=en-GB><head><link rel=canonical href={url}>"
        f"<title>{heading} | {name}</title></head><body><nav><ul>{menu}</ul></nav>"
        f"<main><h1>{heading}</h1>{before}{(LAYOUTS | GROUPINGS)[layout](firm)}{after}</main>"
        f"<footer>© {rng.randint(2018, 2026)} {name}</footer></body></html>"
    )
    return Sample(url, html, firm.records)
