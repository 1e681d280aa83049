"""Lay made-up values out in many ways, between lines of real pages that hold no contact."""

import random
import re
from collections.abc import Callable
from html import escape
from pathlib import Path

from scrapy_webstruct.model.annotations import read_annotations
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.values.characters import fold
from training.filler import Filler
from training.invention import Inventor
from training.sources import LANGUAGES

Rows = Callable[[list[str]], str]

_STATE_BEFORE_POSTCODE = ("US", "CA", "AU", "IN")
_POSTCODE_LAST = ("GB", "IE", "NZ")
_ROWS = (
    ("<p>", "<br>", "</p>"),
    ("<p>", "<br>", "</p>"),
    ("<p>", ",<br>", "</p>"),
    ("<div><p>", "</p><p>", "</p></div>"),
    ("<p>", "</p><p>", "</p>"),
    ("<div><div>", "</div><div>", "</div></div>"),
    ("<ul><li>", "</li><li>", "</li></ul>"),
    ("<address>", "<br>", "</address>"),
    ("<p>", " | ", "</p>"),
    ("<div>", " · ", "</div>"),
    ("<p>", " - ", "</p>"),
    ("<p>", ", ", "</p>"),
    ("<div><span>", "</span> <span>", "</span></div>"),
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
    "<tr><td>{PER}</td><td>{FUNC}</td><td>{more}</td></tr>",
    "<tr><td>{FUNC}</td><td>{PER}</td></tr>",
)
_WEEKS = (
    ("<p>", ": ", "<br>", "</p>"),
    ("<p>", " ", ", ", "</p>"),
    ("<p>", " ", " · ", "</p>"),
    ("<p>", "<br>", "</p><p>", "</p>"),
    ("<ul><li>", " ", "</li><li>", "</li></ul>"),
    ("<table><tr><td>", "</td><td>", "</td></tr><tr><td>", "</td></tr></table>"),
)


def generate_pages(data: Path, filler: Filler, count: int) -> list[LabelledPage]:
    pages = []
    for number in range(count):
        writer = PageWriter(data, filler, random.Random(number))
        page, spans = read_annotations(writer.page(), f"https://www.{writer.domain}/")
        pages.append(LabelledPage(f"generated-{number}", f"generated-{number}", page, spans))
    return pages


def mark(kind: str, text: str) -> str:
    return f"<{kind}>{escape(text, quote=False)}</{kind}>" if text else ""


class PageWriter(Inventor):
    def __init__(self, data: Path, filler: Filler, choices: random.Random) -> None:
        super().__init__(data, choices, choices.choice([*LANGUAGES, "en", "en", "en"]))
        self.filler = filler
        self.owner = self.organisation()
        name = "".join(re.findall("[a-z]+", fold(self.owner))[: choices.randint(1, 3)]) or "firm"
        self.domain = f"{name}.{choices.choice(['com', 'org', 'net'])}"

    def page(self) -> str:
        owner = mark("ORG", self.owner)
        writers = (self.team, self.board, self.branches, self.departments, self.office)
        (write,) = self.random.choices(writers, (32, 6, 20, 12, 30))
        heading = self.phrase("team" if write in (self.team, self.board) else "contact")
        title = self.pick(f"{heading} | {owner}", f"{owner} - {heading}", heading)
        menu = "".join(f"<li><a>{self.phrase('menu')}</a></li>" for _ in range(2))
        parts = [f"<nav><ul>{menu}</ul></nav><h1>{heading}</h1>{self.noise(0.4)}{write()}"]
        parts += [f"<p>{self.prose(key)}</p>" for key in ("prose", "people") if self.flip(0.35)]
        parts += [f"<p>{self.digits(self.phrase('numbers'))}</p>"] if self.flip(0.3) else []
        footer = self.place(self.rows(), []) if write == self.team and self.flip() else ""
        rights = f"© {self.random.randint(2009, 2026)} {owner}{self.pick('. ', ' | ', ' - ')}"
        footer += f"<p>{rights}{self.phrase('rights')}</p>" if self.flip() else ""
        parts.append(self.pick("<footer>{}</footer>", "<div>{}</div>").format(footer))
        body = "".join(part + self.noise(0.5) for part in parts)
        for tag in ("div", "p", "span", "h3"):
            if self.flip(0.4):
                body = body.replace(f"<{tag}>", f'<{tag} class="{self.filler.style(self.random)}">')
        return f"<html><head><title>{title}</title></head><body><div>{body}</div></body></html>"

    def team(self) -> str:
        layout, titled = self.pick(*_CARDS), self.random.choice([0, 0, 0.1, 0.8])
        details = [write for write in (self.phone, self.email) if self.flip(0.25)]
        case = str.upper if self.flip(0.06) else str
        has_story, is_informal = self.flip(0.3), self.flip(0.04)
        cards = "".join(
            layout.format(
                PER=self.person(titled, self.listed("given_names") if is_informal else "", case),
                FUNC=mark("FUNC", case(self.role())),
                TEL=mark("TEL", self.number()),
                more="".join(f"<p>{write()}</p>" for write in details)
                + (self.filler.sentence(self.random) if has_story else ""),
            )
            for _ in range(self.random.randint(1, 6))
        )
        outer = {"<li": "ul", "<tr": "table"}.get(layout[:3], "div")
        return f"<{outer}>{cards}</{outer}>"

    def board(self) -> str:
        people = [self.person() for _ in range(self.random.randint(2, 5))]
        heading = self.pick("<h3>{}</h3>", "<p><b>{}:</b></p>")
        return heading.format(mark("FUNC", self.phrase("boards"))) + self.rows()(people)

    def branches(self) -> str:
        rows, name, cards = self.rows(), self.phrase("branch"), []
        heading = self.pick("<h2>{}</h2>", "<h3>{}</h3>", "<h4>{}</h4>", "<strong>{}:</strong>")
        for _ in range(self.random.randint(2, 3)):
            record = self.record("STREET", "CITY")
            subject = heading.format(mark("SUBJ", name.format(self.cased(record["CITY"]))))
            cards.append(f"<div>{subject}{self.place(rows, [], record)}</div>")
        return "".join(cards)

    def departments(self) -> str:
        layout = self.pick("<h3>{}</h3><p>{}</p>", "<p><b>{}</b><br>{}</p>", "<p>{}: {}</p>")
        write = self.random.choice([self.phone, self.email])
        names = (mark("SUBJ", self.listed("departments")) for _ in range(self.random.randint(2, 4)))
        return "".join(layout.format(name, write()) for name in names)

    def office(self) -> str:
        lines = [mark("ORG", self.owner)] if self.flip(0.6) else []
        return self.place(self.rows(), [*lines, self.person()] if self.flip(0.15) else lines)

    def place(self, rows: Rows, lines: list[str], record: dict[str, str] | None = None) -> str:
        street, town = self.address(record or self.record("STREET", "CITY"))
        if self.flip(0.25):
            street = f"{self.cue('address')}{street}"
        if self.flip(0.6):
            lines += [street, town]
        else:
            lines.append(street + self.pick(", ", ", ", " ") + town)
        lines += [self.phone()] if self.flip(0.6) else []
        lines += [self.cue("fax") + mark("FAX", self.number())] if self.flip(0.15) else []
        lines += [self.email()] if self.flip(0.25) else []
        return rows(lines) + (self.hours() if self.flip(0.3) else "")

    def address(self, record: dict[str, str]) -> tuple[str, str]:
        street = [escape(self.street(record))]
        if self.flip(0.25 if self.country in _POSTCODE_LAST else 0.1):
            street.insert(self.flip(0.3), escape(self.filled("buildings")))
        if self.country in _POSTCODE_LAST and self.flip(0.15):
            street.append(self.town())
        city = mark("CITY", self.cased(record["CITY"]) if self.flip(0.7) else self.town())
        postcode = mark("ZIPCODE", self.postcode(record) if self.flip(0.93) else "")
        state = mark("STATE", self.cased(record.get("STATE", "")))
        if self.country in _STATE_BEFORE_POSTCODE:
            town = f"{city}{self.pick(', ', ', ', ' ')}{state}{self.pick(*'   ', ', ')}{postcode}"
        elif self.country in _POSTCODE_LAST:
            parts = [city, state if self.flip() else "", postcode]
            town = self.pick(", ", "<br>", " ").join(filter(None, parts))
        elif self.country == "BR":
            town = city + self.pick(" - ", "/", ", ") + state + self.pick(", ", " - CEP ") + postcode
        else:
            town = f"{postcode}{self.pick(*'       ', ' - ')}{city}"
            if state and self.country in ("IT", "ES", "AR", "MX") and self.flip(0.6):
                town += self.pick(f" ({state})", f", {state}")
        if self.flip(0.15):
            town += self.pick(", ", "<br>", " - ", " ") + mark("COUNTRY", self.country_name())
        return f"<STREET>{self.pick(', ', '<br>', ',<br>').join(street)}</STREET>", town

    def hours(self) -> str:
        if self.flip(0.3):
            text = ", ".join(" ".join(row) for row in self.week()[:2])
            text = mark("HOURS", text if self.code in ("en", "de") else text.lower())
            return f"<p>{self.phrase('hours_prose').format(HOURS=text)}</p>"
        start, inside, between, end = self.random.choice(_WEEKS)
        text = between.join(inside.join(row) for row in self.week())
        heading = f"<h4>{self.phrase('hours')}</h4>" if self.flip(0.7) else ""
        after = between + self.phrase("after_hours") if "<" in between and self.flip(0.3) else ""
        return f"{heading}{start}<HOURS>{text}</HOURS>{after}{end}"

    def prose(self, key: str) -> str:
        makers: dict[str, Callable[[], str]] = {
            "address": lambda: re.sub(
                ",?<br>", ", ", ", ".join(self.address(self.record("STREET", "CITY")))
            ),
            "TEL": lambda: mark("TEL", self.number()),
            "PER": self.person,
            "FUNC": lambda: mark("FUNC", self.listed("roles")),
            "ORG": lambda: mark("ORG", self.owner),
            "EMAIL": lambda: mark("EMAIL", f"info@{self.domain}"),
        }
        return re.sub(r"\{(\w+)}", lambda slot: makers[slot[1]](), self.phrase(key))

    def person(self, titled: float = 0.15, name: str = "", case: Callable[[str], str] = str) -> str:
        words = self.random.choices(self.language["honorific"].split(), k=1 + self.flip(0.2))
        title = "".join(word.title() + (". " if len(word) < 5 else " ") for word in words)
        return (title if self.flip(titled) else "") + mark("PER", case(name or self.name()))

    def phone(self) -> str:
        return (self.cue("phone") if self.flip(0.7) else "") + mark("TEL", self.number())

    def email(self) -> str:
        mailbox = self.pick("info", "office", re.sub("[^a-z]", "", fold(self.listed("surnames"))))
        cue = self.cue("email") if self.flip() else ""
        return cue + mark("EMAIL", f"{mailbox}@{self.domain}")

    def noise(self, chance: float) -> str:
        return self.filler.lines(self.random) if self.flip(chance) else ""

    def rows(self) -> Rows:
        start, between, end = self.random.choice(_ROWS)
        return lambda lines: start + between.join(lines) + end

    def cue(self, key: str) -> str:
        return self.phrase(key) + self.pick(": ", ": ", " ", ":<br>")
