"""Lay made-up values out in many ways, between lines of real pages that hold no contact."""

import random
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from scrapy_webstruct.model.spans import LabelledPage, Span
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.page.tokens import Page
from training.filler import Filler
from training.matching import Record
from training.pieces import PieceWriter, mark

# A comment says whose record the values after it are.
_MAIN, _FIRST, _NOBODY = "<!--main-->", "<!--0-->", "<!--nobody-->"
_HOLDER = re.compile(r"<!--(\w+)-->")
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
_CARDS = (
    "<div><h3>{PER}</h3><p>{FUNC}</p>{more}</div>",
    "<div><h4>{PER}</h4><span>{FUNC}</span>{more}</div>",
    "<div><div>{PER}</div><div>{FUNC}</div>{more}</div>",
    "<div><a>{PER}</a><p>{FUNC}</p>{more}</div>",
    "<h2>{PER}</h2><h5>{FUNC}</h5>{more}",
    "<div><h5>{FUNC}</h5><p>{PER}</p>{more}</div>",
    "<p><b>{FUNC}</b><br>{PER}</p>{more}",
    "<p><strong>{PER}</strong><br>{FUNC}</p>{more}",
    "<p>{PER}<br><em>{FUNC}</em></p>{more}",
    "<p><b>{FUNC}:</b> {PER}</p>{more}",
    "<p>{FUNC}:<br>{PER}</p>{more}",
    "<div><strong>{PER}</strong> <span>{FUNC}</span>{more}</div>",
    "<h3>{PER} - {FUNC}</h3>{more}",
    "<h3>{PER}</h3>{more}",
    "<li>{PER}, {FUNC}{more}</li>",
    "<li>{PER} – {FUNC}</li>",
    "<li>{PER} ({FUNC})</li>",
    "<li>{FUNC}: {PER}</li>",
    "<li>{FUNC} - {PER} - {TEL}</li>",
    "<li>{PER}: {TEL}</li>",
    "<li>{PER} | {FUNC}</li>",
    "<p>{FUNC}</p><p>{PER}</p>",
    "<p>{PER}</p><p>{FUNC}</p>",
    "{FUNC}<br>{PER}<br>",
    "<h4>{FUNC}</h4><h3>{PER}</h3>{more}",
    "<div><h3>{PER}</h3><p>({FUNC})</p>{more}</div>",
    "<p>{FUNC} {PER}</p>{more}",
    "<tr><td>{PER}</td><td>{FUNC}</td><td>{more}</td></tr>",
    "<tr><td>{FUNC}</td><td>{PER}</td></tr>",
)


def generate_pages(
    data: Path, filler: Filler, seeds: range
) -> Iterator[tuple[LabelledPage, list[Record]]]:
    for seed in seeds:
        writer = PageWriter(data, filler, random.Random(seed))
        page, spans = read_annotations(writer.page(), f"https://www.{writer.domain}/")
        held = list(_with_holders(page, spans))
        # The CRF finds anyone's address, and the judges tell whose it is.
        kept = [s for holder, s in held if holder != "nobody" or s.type not in ("PER", "FUNC")]
        name = f"generated-{seed}"
        yield LabelledPage(name, name, page, kept), _records(page, held, writer.owner)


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
        if record.keys() & {"TEL", "FAX", "EMAIL", "STREET"} or record.keys() >= {"PER", "FUNC"}
    ]


def _listed(cards: str, layout: str) -> str:
    outer = {"<li": "ul", "<tr": "table"}.get(layout[:3], "div")
    return f"<{outer}>{cards}</{outer}>"


class PageWriter(PieceWriter):
    def __init__(self, data: Path, filler: Filler, choices: random.Random) -> None:
        super().__init__(data, choices)
        self.filler = filler
        self.holders = (f"<!--{number}-->" for number in count())

    def page(self) -> str:
        kinds = {
            self.team: 25, self.board: 5, self.branches: 17, self.departments: 11, self.office: 32,
            self.imprint: 10, self.directory: 5, self.columns: 2,
        }  # fmt: skip
        (write,) = self.random.choices(list(kinds), list(kinds.values()))
        heading = self.phrase("team" if write in (self.team, self.board) else "contact")
        owner, slogan = mark("ORG", self.brand), self.filled("slogans")
        title = self.pick(
            f"{heading} | {owner}", f"{owner} - {heading}", f"{owner} | {slogan}", owner,
            f"{slogan} – {owner}", f"{heading} - {self.domain}",
        )  # fmt: skip
        title = heading if self.flip(0.2) else title
        menu = "".join(f"<li><a>{self.phrase('menu')}</a></li>" for _ in range(2))
        parts = [f"<nav><ul>{menu}</ul></nav>"] if self.flip(0.7) else []
        parts.append(f"<h1>{heading if self.flip(0.8) else owner}</h1>{write()}")
        parts += [f"<p>{next(self.holders)}{self.prose('people')}</p>"] if self.flip(0.2) else []
        parts += [f"<p>{_NOBODY}{self.prose('asides')}</p>"] if self.flip(0.2) else []
        parts += [f"<p>{self.digits(self.phrase('numbers'))}</p>"] if self.flip(0.3) else []
        parts += [f"<p>{_NOBODY}{self.prose('stranger_prose')}</p>"] if self.flip(0.07) else []
        parts += [self.testimonial()] if self.flip(0.06) else []
        parts.append(self.footer(write, mark("ORG", self.owner) not in title))
        noise = self.random.choice([0, 0.7, 0.7])
        body = "".join(part + self.filler.lines(self.random) * self.flip(noise) for part in parts)
        for tag in ("div", "p", "span", "h3"):
            if self.flip(0.4):
                body = body.replace(f"<{tag}>", f'<{tag} class="{self.filler.style(self.random)}">')
        return f"{_NOBODY}<html><head><title>{title}</title></head><body>{body}</body></html>"

    def footer(self, above: Callable[[], str], needs_name: bool) -> str:
        text = ""
        if above in (self.team, self.board, self.columns) and self.flip():
            text = _MAIN + (
                self.place(self.rows(), []) if self.flip() else f"<p>{self.phone()}</p>"
            )
        elif above == self.branches and self.flip(0.3):
            text = f"<p>{_FIRST}{self.email()}</p>"
        between = self.pick(". ", " | ", " - ")
        if needs_name or self.flip(0.4):
            rights = f"© {self.random.randint(2009, 2026)} {mark('ORG', self.owner)}"
            text += f"<p>{_NOBODY}{rights}{between}{self.phrase('rights')}</p>"
        if self.flip(0.2):
            credit = f"{self.phrase('credits')} <a>{mark('ORG', self.organisation())}</a>"
            text += f"<p>{_NOBODY}{self.pick('', '© 2024 | ')}{credit}</p>"
        return self.pick("<footer>{}</footer>", "<div>{}</div>").format(text)

    def team(self) -> str:
        layout, titled = self.pick(*_CARDS), self.random.choice([0, 0, 0.1, 0.8])
        details = [write for write in (self.phone, self.email) if self.flip(0.3)]
        case = str.upper if self.flip(0.06) else str
        has_story, is_informal = self.flip(0.3), self.flip(0.04)
        cards = "".join(
            next(self.holders)
            + layout.format(
                PER=self.person(titled, self.listed("given_names") if is_informal else "", case),
                FUNC=mark("FUNC", case(self.role())),
                TEL=mark("TEL", self.number()),
                more="".join(f"<p>{write()}</p>" for write in details if self.flip(0.85))
                + (f"<p>{self.filler.sentence(self.random)}</p>" if has_story else ""),
            )
            for _ in range(self.random.randint(1, 6))
        )
        return _listed(cards, layout)

    def columns(self) -> str:
        holders = [next(self.holders) for _ in range(self.random.randint(2, 4))]
        writers = [self.person, lambda: mark("FUNC", self.role())]
        writers += [write for write in (self.phone, self.email) if self.flip()]
        rows = ("".join(f"<td>{holder}{write()}</td>" for holder in holders) for write in writers)
        return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"

    def board(self) -> str:
        people = [self.person() for _ in range(self.random.randint(2, 6))]
        heading = self.pick("<h3>{}</h3>", "<p><b>{}:</b></p>", "<p>{}</p>")
        role = heading.format(mark("FUNC", self.phrase("boards")))
        return (
            (self.team() if self.flip() else "") + next(self.holders) + role + self.rows()(people)
        )

    def branches(self) -> str:
        rows, name, cards = self.rows(), self.phrase("branch"), []
        heading, card = self.pick(*_HEADINGS), self.pick("<div>{}</div>", "<div>{}</div>", "{}")
        for _ in range(self.random.randint(2, 4)):
            record = self.record("STREET", "CITY")
            text = self.department() if self.flip(0.15) else name.format(self.cased(record["CITY"]))
            above, lines = heading.format(mark("SUBJ", text)), []
            if heading == "{}":
                above, lines = "", [above]
            cards.append(card.format(next(self.holders) + above + self.place(rows, lines, record)))
        return "".join(cards)

    def directory(self) -> str:
        rows, card = self.rows(), self.pick("<li><h3>{}</h3>{}</li>", "<div><b>{}</b>{}</div>")
        return "".join(
            next(self.holders) + card.format(mark("ORG", self.organisation()), self.place(rows, []))
            for _ in range(self.random.randint(3, 5))
        )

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
        main = _MAIN + self.place(self.rows(), []) if self.flip(0.4) else ""
        return main + _listed(cards, layout)

    def office(self) -> str:
        if self.flip(0.3):
            before, after = (self.filler.sentence(self.random) * self.flip(0.6) for _ in range(2))
            return f"<p>{_MAIN}{before} {self.prose('prose')} {after}</p>"
        lines = [mark("ORG", self.owner)] if self.flip(0.6) else []
        if self.flip(0.15):
            pieces = [
                f"© 2021 {mark('ORG', self.owner)}",
                *self.address(self.record("STREET", "CITY")),
            ]
            pieces += [self.phone()] * self.flip() + [self.phrase("menu"), self.phrase("rights")]
            return f"<p>{_MAIN}{self.pick(' | ', ' - ', ' · ', ' / ', '. ').join(pieces)}</p>"
        place = _MAIN + self.place(self.rows(), lines + [self.person()] * self.flip(0.15))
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
        people = [self.person() for _ in range(2)]
        role = mark("FUNC", self.phrase("boards"))
        heads = f"<p>{next(self.holders)}{role}: {', '.join(people)}</p>"
        details = f"<h2>{self.language['contact'][0]}</h2>{rows([self.phone(), self.email()])}"
        return (
            _MAIN + address + heads + _MAIN + details + (self.stranger() if self.flip(0.8) else "")
        )

    def stranger(self) -> str:
        heading = self.pick("<h2>{}</h2>", "<p><b>{}:</b></p>").format(self.phrase("strangers"))
        address = self.address(self.record("STREET", "CITY"))
        lines = [mark("ORG", self.organisation()), *address, *[self.phone()] * self.flip(0.7)]
        return _NOBODY + heading + self.rows()(lines)

    def testimonial(self) -> str:
        who = f"<p>{self.pick('', '– ')}{self.person()}{self.pick(', ', '<br>')}{self.role()}</p>"
        quote = f"<p>“{self.phrase('quotes')}”</p>"
        return _NOBODY + self.pick("<blockquote>{}</blockquote>", "<div>{}</div>").format(
            quote + who
        )
