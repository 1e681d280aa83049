"""Make up labelled pages from real organisations and word lists, in many layouts."""

import random
import re
from collections.abc import Callable
from html import escape
from pathlib import Path

import phonenumbers

from scrapy_webstruct.model.annotations import read_annotations
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.values.characters import fold
from training.sources import LANGUAGES, organisations, word_list

_STATE_BEFORE_POSTCODE = ("US", "CA", "AU", "IN")
_POSTCODE_LAST = ("GB", "IE", "NZ")
_ROWS = (
    ("<p>", "<br>", "</p>"),
    ("<p>", "<br>", "</p>"),
    ("<div><p>", "</p><p>", "</p></div>"),
    ("<div><div>", "</div><div>", "</div></div>"),
    ("<ul><li>", "</li><li>", "</li></ul>"),
    ("<address>", "<br>", "</address>"),
    ("<p>", " | ", "</p>"),
    ("<div>", " · ", "</div>"),
    ("<p>", " - ", "</p>"),
    ("<p>", ", ", "</p>"),
)


def generate_pages(data: Path, count: int) -> list[LabelledPage]:
    pages = []
    for number in range(count):
        writer = PageWriter(data, random.Random(number))
        page, spans = read_annotations(writer.page(), f"https://www.{writer.domain}/")
        pages.append(LabelledPage(f"generated-{number}", f"generated-{number}", page, spans))
    return pages


def mark(kind: str, text: str) -> str:
    return f"<{kind}>{escape(text, quote=False)}</{kind}>"


class PageWriter:
    def __init__(self, data: Path, choices: random.Random) -> None:
        self.data, self.random = data, choices
        self.code = choices.choice([*LANGUAGES, "en", "en", "en"])
        self.language = LANGUAGES[self.code]
        self.country = self.phrase("countries")
        self.owner = self.record("ORG")["ORG"]
        name = "".join(re.findall("[a-z]+", fold(self.owner))[: choices.randint(1, 3)]) or "firm"
        self.domain = f"{name}.{choices.choice(['com', 'org', 'net'])}"

    def page(self) -> str:
        owner, kind = mark("ORG", self.owner), self.random.random()
        if kind < 0.35:
            heading, body = self.phrase("team"), self.team()
        elif kind < 0.55:
            heading, body = self.phrase("contact"), self.branches()
        elif kind < 0.65:
            heading, body = self.phrase("contact"), self.departments()
        else:
            heading, body = self.phrase("contact"), self.place(self.rows(), [owner][: self.flip()])
        title = self.pick(f"{heading} | {owner}", f"{owner} - {heading}", heading)
        menu = "".join(f"<li><a>{self.phrase('menu')}</a></li>" for _ in range(2))
        prose = f"<p>{self.prose()}</p>" if self.flip(0.4) else ""
        numbers = f"<p>{self.digits(self.phrase('numbers'))}</p>" if self.flip(0.3) else ""
        footer = self.place(self.rows(), []) if kind < 0.35 and self.flip() else ""
        rights = f"© {self.random.randint(2009, 2026)} {owner}{self.pick('. ', ' | ', ' - ')}"
        footer += f"<p>{rights}{self.phrase('rights')}</p>" if self.flip() else ""
        return (
            f"<html><head><title>{title}</title></head><body><div><nav><ul>{menu}</ul></nav>"
            f"<h1>{heading}</h1>{body}{prose}{numbers}<footer>{footer}</footer></div></body></html>"
        )

    def team(self) -> str:
        layout = self.pick(
            "<div><h3>{PER}</h3><p>{FUNC}</p>{more}</div>",
            "<div><h4>{PER}</h4><span>{FUNC}</span>{more}</div>",
            "<div><div>{PER}</div><div>{FUNC}</div>{more}</div>",
            "<div><h5>{FUNC}</h5><p>{PER}</p>{more}</div>",
            "<p><strong>{PER}</strong><br>{FUNC}</p>{more}",
            "<p><b>{FUNC}:</b> {PER}</p>{more}",
            "<li>{PER}, {FUNC}{more}</li>",
            "<li>{PER} – {FUNC}</li>",
            "<li>{PER} ({FUNC})</li>",
            "<li>{FUNC}: {PER}</li>",
            "<tr><td>{PER}</td><td>{FUNC}</td><td>{more}</td></tr>",
            "<tr><td>{FUNC}</td><td>{PER}</td></tr>",
        )
        details = [write for write in (self.phone, self.email) if self.flip(0.25)]
        cards = "".join(
            layout.format(
                PER=self.person(),
                FUNC=self.role(),
                more="".join(f"<p>{write()}</p>" for write in details),
            )
            for _ in range(self.random.randint(2, 6))
        )
        outer = {"<li": "ul", "<tr": "table"}.get(layout[:3], "div")
        return f"<{outer}>{cards}</{outer}>"

    def branches(self) -> str:
        rows, heading = self.rows(), self.pick("h2", "h3", "h4", "strong")
        name, cards = self.phrase("branch"), []
        for _ in range(self.random.randint(2, 3)):
            record = self.record("STREET", "CITY")
            subject = mark("SUBJ", name.format(self.cased(record["CITY"])))
            cards.append(f"<div><{heading}>{subject}</{heading}>{self.place(rows, [], record)}</div>")
        return "".join(cards)

    def departments(self) -> str:
        layout = self.pick("<h3>{}</h3><p>{}</p>", "<p><b>{}</b><br>{}</p>", "<p>{}: {}</p>")
        write = self.random.choice([self.phone, self.email])
        names = (mark("SUBJ", self.listed("departments")) for _ in range(self.random.randint(2, 4)))
        return "".join(layout.format(name, write()) for name in names)

    def place(
        self, rows: Callable[[list[str]], str], lines: list[str], record: dict[str, str] | None = None
    ) -> str:
        street, town = self.address(record or self.record("STREET", "CITY"))
        if self.flip(0.25):
            street = f"{self.cue('address')}{street}"
        lines += [street, town] if self.flip(0.6) else [f"{street}{self.pick(', ', ', ', ' ')}{town}"]
        lines += [self.phone()] if self.flip(0.7) else []
        lines += [self.cue("fax") + mark("FAX", self.number())] if self.flip(0.2) else []
        lines += [self.email()] if self.flip(0.3) else []
        return rows(lines) + (self.hours() if self.flip(0.3) else "")

    def address(self, record: dict[str, str]) -> tuple[str, str]:
        street = self.cased(record["STREET"])
        if self.country == "PL" and not re.match(r"(?i)(ul|al|pl|os)\b", street) and self.flip(0.8):
            street = f"ul. {street}"
        elif self.flip(0.06):
            box = self.random.choice(word_list(self.data, f"po_box_words.{self.code}"))
            street = self.pick("P.O. Box", "PO Box") if self.code == "en" else box.title()
            street += f" {self.random.randint(1, 4000)}"
        elif self.country == "US" and self.flip(0.15):
            street += self.digits(self.pick(", Suite 1##", " Ste. 2#0", ", #th Floor", " Unit #"))
        city = mark("CITY", self.cased(record["CITY"]))
        postcode = mark("ZIPCODE", self.postcode(record["ZIPCODE"])) if "ZIPCODE" in record else ""
        state = mark("STATE", self.cased(record["STATE"])) if "STATE" in record else ""
        if self.country in _STATE_BEFORE_POSTCODE:
            town = f"{city}{self.pick(', ', ', ', ' ')}{state} {postcode}"
        elif self.country in _POSTCODE_LAST:
            parts = [city, state if self.flip() else "", postcode]
            town = self.pick(", ", "<br>", " ").join(filter(None, parts))
        elif self.country == "BR":
            town = f"{city}{self.pick(' - ', '/', ', ')}{state}{self.pick(', ', ' - CEP ')}{postcode}"
        else:
            shows_state = state and self.country in ("IT", "ES", "AR", "MX") and self.flip(0.6)
            town = f"{postcode} {city}" + (self.pick(f" ({state})", f", {state}") if shows_state else "")
        if self.flip(0.15):
            names = word_list(self.data, f"countries.{self.code}")
            codes = word_list(self.data, f"countries.{self.code}", 1)
            town += self.pick(", ", "<br>") + mark("COUNTRY", names[codes.index(self.country)])
        return mark("STREET", street), town

    def postcode(self, code: str) -> str:
        spaced = {"NL": (4, " "), "CA": (3, " "), "BR": (5, "-")}.get(self.country)
        return code[: spaced[0]] + spaced[1] + code[spaced[0] :] if spaced and code.isalnum() else code

    def hours(self) -> str:
        days, day_range = self.phrase("days").split(), self.phrase("day_range")
        times, rows = self.phrase("time_range"), []
        names = days if self.flip(0.3) else [day_range.format(days[0], days[4]), *days[5:]]
        for name in names[: self.random.choice([1, 2, 3] if len(names) == 3 else [5, 7])]:
            opens, closes = self.random.randint(7, 10), self.random.randint(4, 8)
            minutes = {key: self.pick("00", "00", "30") for key in "mn"}
            time = times.format(h=opens, H=f"{opens:02}", p=closes, P=closes + 12, **minutes)
            rows.append((name, self.phrase("closed") if name == days[6] else time))
        start, inside, between, end = self.random.choice(
            [
                ("<p>", ": ", "<br>", "</p>"),
                ("<p>", " ", ", ", "</p>"),
                ("<ul><li>", " ", "</li><li>", "</li></ul>"),
                ("<table><tr><td>", "</td><td>", "</td></tr><tr><td>", "</td></tr></table>"),
            ]
        )
        text = between.join(inside.join(row) for row in rows)
        return f"<h4>{self.phrase('hours')}</h4>{start}<HOURS>{text}</HOURS>{end}"

    def prose(self) -> str:
        return self.phrase("prose").format(
            address=", ".join(self.address(self.record("STREET", "CITY"))).replace("<br>", ", "),
            TEL=mark("TEL", self.number()),
            PER=self.person(),
            FUNC=self.role(),
            ORG=mark("ORG", self.owner),
            EMAIL=mark("EMAIL", f"info@{self.domain}"),
        )

    def person(self) -> str:
        title = self.random.choice(self.language["honorific"].split()).title()
        given = self.listed("given_names") if self.flip(0.95) else self.pick("A.", "J.", "M.")
        surnames = 2 if self.code in ("es", "pt") and self.flip() else 1
        # People move, so some names come from any language.
        source = f"surnames.{self.code if self.flip(0.8) else '*'}"
        family = self.random.choices(word_list(self.data, source), k=surnames)
        return (f"{title}. " if self.flip(0.1) else "") + mark("PER", " ".join([given, *family]))

    def role(self) -> str:
        titles = (self.listed("roles" if self.flip(0.65) else "job_titles") for _ in range(9))
        title = next((title for title in titles if len(title) < 40), self.listed("roles"))
        return mark("FUNC", title[0].upper() + title[1:])

    def phone(self) -> str:
        return (self.cue("phone") if self.flip(0.7) else "") + mark("TEL", self.number())

    def email(self) -> str:
        mailbox = self.pick("info", "office", re.sub("[^a-z]", "", fold(self.listed("surnames"))))
        return (self.cue("email") if self.flip() else "") + mark("EMAIL", f"{mailbox}@{self.domain}")

    def number(self) -> str:
        text = self.record("TEL")["TEL"]
        try:
            number = phonenumbers.parse(text, self.country)
        except phonenumbers.NumberParseException:
            return text
        forms = phonenumbers.PhoneNumberFormat
        text = phonenumbers.format_number(number, forms.NATIONAL if self.flip() else forms.INTERNATIONAL)
        return text.replace(" ", self.pick(" ", " ", " ", "-", "."))

    def record(self, *needed: str) -> dict[str, str]:
        records = organisations(self.data, self.country)
        while True:
            record = self.random.choice(records)
            if all(0 < len(record.get(key, "")) < 60 for key in needed):
                return record

    def rows(self) -> Callable[[list[str]], str]:
        start, between, end = self.random.choice(_ROWS)
        return lambda lines: start + between.join(lines) + end

    def cue(self, key: str) -> str:
        return self.phrase(key) + self.pick(": ", ": ", " ", ":<br>")

    def cased(self, text: str) -> str:
        return text.title() if text.isupper() and len(text) > 3 and self.flip(0.9) else text

    def digits(self, pattern: str) -> str:
        return re.sub("#", lambda _: str(self.random.randint(0, 9)), pattern)

    def listed(self, name: str) -> str:
        return self.random.choice(word_list(self.data, f"{name}.{self.code}"))

    def phrase(self, key: str) -> str:
        return str(self.random.choice(self.language[key]))

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def flip(self, chance: float = 0.5) -> bool:
        return self.random.random() < chance
