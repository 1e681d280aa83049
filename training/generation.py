"""Lay made-up values out in many ways, between lines of real pages that hold no contact."""

import random
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path

from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.languages import languages
from scrapy_webstruct.model.spans import LabelledPage, Span
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.page.tokens import Page
from training.filler import Filler
from training.matching import Record
from training.people import FIRST, MAIN, NOBODY, PeopleWriter, listed
from training.pieces import mark

_HOLDER = re.compile(r"<!--(\w+)-->")
_MARKUP_OR_WORD = re.compile(r"(<[^>]*>|&#?\w+;|[\w.-]+@[\w.-]+)|\w+")
_HEADINGS = ("<h2>{}</h2>", "<h3>{}</h3>", "<h4>{}</h4>", "<strong>{}:</strong>", "<p>{}</p>", "{}")
_DEPARTMENTS = (
    "<h3>{}</h3><p>{}</p>",
    "<div><h4>{}</h4><p>{}</p></div>",
    "<p><b>{}</b><br>{}</p>",
    "<p>{}<br>{}</p>",
    "<p>{}: {}</p>",
    "<li>{} – {}</li>",
    "<tr><td>{}</td><td>{}</td></tr>",
)
_ENTRIES = (
    "<li><h3>{}</h3>{}</li>",
    "<div><b>{}</b>{}</div>",
    "<div><h4><a>{}</a></h4>{}</div>",
    "<p><strong>{}</strong></p>{}",
    "<h2>{}</h2>{}",
)
_SHARE_OF_UNKNOWN_LANGUAGE = 0.05


def generate_pages(
    data: Path, filler: Filler, seeds: range
) -> Iterator[tuple[LabelledPage, list[Record]]]:
    for seed in seeds:
        writer = PageWriter(data, filler, random.Random(seed))
        html = writer.page()
        if writer.flip(_SHARE_OF_UNKNOWN_LANGUAGE):
            html = _in_unknown_language(html, writer.random)
        page, spans = read_annotations(html, f"https://www.{writer.domain}/{writer.path}")
        held = list(_with_holders(page, spans))
        # The CRF finds anyone's address, and the judges tell whose it is.
        kept = [s for holder, s in held if holder != "nobody" or s.type not in ("PER", "FUNC")]
        name = f"generated-{seed}"
        yield LabelledPage(name, name, page, kept), _records(page, held, writer.owner)


def _in_unknown_language(html: str, choices: random.Random) -> str:
    """With its letters swapped, no word list knows a page's words, and only its layout is left."""
    swaps = {}
    for letters in ("aeiouy", "bcdfghjklmnpqrstvwxz"):
        swapped = "".join(choices.sample(letters, len(letters)))
        swaps |= str.maketrans(letters + letters.upper(), swapped + swapped.upper())
    return _MARKUP_OR_WORD.sub(lambda found: found[1] or found[0].translate(swaps), html)


def _with_holders(page: Page, spans: list[Span]) -> Iterator[tuple[str, Span]]:
    holders = {comment.start(): comment[1] for comment in _HOLDER.finditer(page.html)}
    starts = list(holders)
    for span in spans:
        yield holders[starts[bisect_right(starts, page.source_index(span.start)) - 1]], span


def _records(page: Page, held: list[tuple[str, Span]], owner: str) -> list[Record]:
    found: dict[str, dict[str, list[str]]] = {}
    for holder, (kind, start, end, _) in held:
        found.setdefault(holder, {}).setdefault(kind, []).append(page.text[start:end])
    found.pop("nobody", None)
    # Several names under one role are a record each.
    each = [r | {"PER": [name]} for r in found.values() for name in r.get("PER", ())]
    return [
        {"ORG": [owner]} | record
        for record in [*each, *(r for r in found.values() if "PER" not in r)]
        if record.keys() & {"TEL", "FAX", "EMAIL", "STREET", "PER"}
    ]


class PageWriter(PeopleWriter):
    path = ""

    def page(self) -> str:
        of_staff = {self.team: 27, self.board: 5, self.biographies: 3, self.columns: 2}
        kinds = of_staff | {
            self.profile: 3, self.branches: 15, self.departments: 10, self.office: 32,
            self.imprint: 10, self.directory: 4,
        }  # fmt: skip
        (write,) = self.random.choices(list(kinds), list(kinds.values()))
        main, owner = write(), mark("ORG", self.brand)
        headings = self.pick("team", "team_headings") if write in of_staff else "contact"
        heading = escape(self.profiled or self.phrase(headings))
        title = self.title(heading, owner)
        menu = "".join(f"<li><a>{self.phrase('menu')}</a></li>" for _ in range(2))
        parts = [f"<nav><ul>{menu}</ul></nav>"] if self.flip(0.7) else []
        parts.append(
            main if self.profiled else f"<h1>{self.pick(*[heading] * 4, owner)}</h1>{main}"
        )
        asides = {
            lambda: f"<p>{next(self.holders)}{self.prose('people')}</p>": 0.2,
            lambda: f"<p>{NOBODY}{self.prose('asides')}</p>": 0.2,
            lambda: f"<p>{self.digits(self.phrase('numbers'))}</p>": 0.3,
            lambda: f"<p>{NOBODY}{self.prose('stranger_prose')}</p>": 0.07,
            self.partner: 0.06, self.testimonials: 0.1, self.service_cards: 0.12, self.byline: 0.04,
        }  # fmt: skip
        for aside, probability in asides.items():
            if self.flip(probability):
                parts.insert(len(parts) - self.flip(0.15), aside())
        is_of_staff = write in of_staff or bool(self.profiled)
        parts.append(self.footer(write, is_of_staff, mark("ORG", self.owner) not in title))
        noise = self.random.choice([0, 0.7, 0.7])
        body = "".join(part + self.filler.lines(self.random) * self.flip(noise) for part in parts)
        for tag in ("div", "p", "span", "h3"):
            if self.flip(0.4):
                body = body.replace(f"<{tag}>", f'<{tag} class="{self.filler.style(self.random)}">')
        self.path = heading.lower().replace(" ", "-") if self.flip(0.75) else ""
        return f"{NOBODY}<html><head><title>{title}</title></head><body>{body}</body></html>"

    def title(self, heading: str, owner: str) -> str:
        slogan = self.filled("slogans")
        return self.pick(
            f"{heading} | {owner}", f"{owner} - {heading}", f"{owner} | {slogan}", owner,
            f"{slogan} – {owner}", f"{heading} - {self.domain}", heading, heading,
            f"{owner}{self.pick(' ', ', ', ' - ')}{self.pick(slogan, self.town())}",
        )  # fmt: skip

    def footer(self, above: Callable[[], str], is_of_staff: bool, needs_name: bool) -> str:
        text = ""
        if is_of_staff and self.flip():
            text = MAIN + (self.place(self.rows(), []) if self.flip() else f"<p>{self.phone()}</p>")
        elif above == self.branches and self.flip(0.3):
            text = f"<p>{FIRST}{self.email()}</p>"
        between = self.pick(". ", " | ", " - ")
        if needs_name or self.flip(0.4):
            rights = f"© {self.random.randint(2009, 2026)} {mark('ORG', self.owner)}"
            text += f"<p>{NOBODY}{rights}{between}{self.phrase('rights')}</p>"
        if self.flip(0.2):
            credit = f"{self.phrase('credits')} <a>{mark('ORG', self.organisation())}</a>"
            text += f"<p>{NOBODY}{self.pick('', '© 2024 | ')}{credit}</p>"
        return self.pick("<footer>{}</footer>", "<div>{}</div>").format(text)

    def branches(self) -> str:
        rows, name, cards = self.rows(), self.phrase("branch"), []
        heading, card = self.pick(*_HEADINGS), self.pick("<div>{}</div>", "<div>{}</div>", "{}")
        firm = (mark("ORG", self.owner) + self.pick(" – ", " - ", " | ")) * self.flip(0.1)
        for _ in range(self.random.randint(2, 4)):
            record = self.record("STREET", "CITY")
            text = self.department() if self.flip(0.15) else name.format(self.cased(record["CITY"]))
            text = self.phrase("head_office") if self.flip(0.1) else text
            above, lines = heading.format(firm + mark("SUBJ", text)), []
            if heading == "{}":
                above, lines = "", [above]
            cards.append(card.format(next(self.holders) + above + self.place(rows, lines, record)))
        return "".join(cards)

    def sister(self) -> str:
        form = self.pick(*languages()[self.code]["legal_forms"][:3]).upper()
        return f"{self.brand} {self.pick(self.town(), self.country_name())} {form}"

    def directory(self, name: Callable[[], str] | None = None) -> str:
        rows, card, domain, cards = self.rows(), self.pick(*_ENTRIES), self.domain, ""
        for _ in range(self.random.randint(3, 7)):
            firm = (name or self.organisation)()
            self.domain = domain if name else f"{key_of(firm)[:15]}.com"
            cards += next(self.holders) + card.format(mark("ORG", firm), self.place(rows, []))
        self.domain = domain
        return cards

    def departments(self) -> str:
        layout = self.pick(*_DEPARTMENTS)
        details = self.random.choice([[self.phone], [self.email], [self.phone, self.email]])
        details = [self.person] * self.flip(0.2) + details + [self.short_hours] * self.flip(0.15)
        cards = "".join(
            next(self.holders)
            + layout.format(
                mark("SUBJ", self.department()), "<br>".join(write() for write in details)
            )
            for _ in range(self.random.randint(2, 4))
        )
        main = MAIN + self.place(self.rows(), []) if self.flip(0.4) else ""
        return main + listed(cards, layout)

    def office(self) -> str:
        if self.flip(0.3):
            before, after = (self.filler.sentence(self.random) * self.flip(0.6) for _ in range(2))
            return f"<p>{MAIN}{before} {self.prose('prose')} {after}</p>"
        lines = [mark("ORG", self.owner)] if self.flip(0.6) else []
        if self.flip(0.07):
            details = [self.town_alone(), self.phone(), *[self.email()] * self.flip(0.8)]
            self.random.shuffle(details)
            return MAIN + self.pick(self.rows()(lines + details), f"<p>{' '.join(details)}</p>")
        if self.flip(0.15):
            pieces = [
                f"© 2021 {mark('ORG', self.owner)}",
                *self.address(self.record("STREET", "CITY")),
            ]
            pieces += [self.phone()] * self.flip() + [self.phrase("menu"), self.phrase("rights")]
            return f"<p>{MAIN}{self.pick(' | ', ' - ', ' · ', ' / ', '. ').join(pieces)}</p>"
        place = MAIN + self.place(self.rows(), lines + [self.person()] * self.flip(0.15))
        if self.flip(0.1):
            box = {
                "STREET": self.box(),
                "CITY": self.town(),
                "ZIPCODE": self.record().get("ZIPCODE", ""),
            }
            place += self.rows()([self.phrase("address"), *self.address(box)])
        return place + (self.stranger() if self.flip(0.1) else "")

    def imprint(self) -> str:
        rows = self.rows()
        address = rows([mark("ORG", self.owner), *self.address(self.record("STREET", "CITY"))])
        heads = self.board_in_a_line(4)
        details = f"<h2>{self.language['contact'][0]}</h2>{rows([self.phone(), self.email()])}"
        others = self.officer() * self.flip(0.3) + self.stranger() * self.flip(0.8)
        if self.flip(0.25):
            others += f"<h2>{self.phrase('group_headings')}</h2>{self.directory(self.sister)}"
        return MAIN + address + heads + MAIN + details + others

    def stranger(self) -> str:
        heading = self.pick("<h2>{}</h2>", "<p><b>{}:</b></p>").format(self.phrase("strangers"))
        address = self.address(self.record("STREET", "CITY"))
        lines = [mark("ORG", self.organisation()), *address, *[self.phone()] * self.flip(0.7)]
        return NOBODY + heading + self.rows()(lines)

    def officer(self) -> str:
        """An outside data protection officer."""
        heading = self.pick("<h2>{}</h2>", "<h3>{}</h3>", "<p><b>{}:</b></p>")
        lines = [self.person()] * self.flip(0.8) + [mark("ORG", self.organisation())]
        lines += self.address(self.record("STREET", "CITY")) * self.flip(0.7)
        lines += [self.phone()] * self.flip(0.6) + [self.other_email()]
        return NOBODY + heading.format(self.phrase("officer_headings")) + self.rows()(lines)

    def partner(self) -> str:
        return f"<p>{NOBODY}{self.prose('partner_prose')}</p>"
