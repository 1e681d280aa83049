"""Write one made-up address, week, person or number as HTML, with its values marked."""

import random
import re
from collections.abc import Callable
from html import escape
from pathlib import Path

from scrapy_webstruct.values.characters import fold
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
_WEEKS = (
    ("<p>", ": ", "<br>", "</p>"),
    ("<p>", " ", ", ", "</p>"),
    ("<p>", " ", " · ", "</p>"),
    ("<p>", "<br>", "</p><p>", "</p>"),
    ("<ul><li>", " ", "</li><li>", "</li></ul>"),
    ("<table><tr><td>", "</td><td>", "</td></tr><tr><td>", "</td></tr></table>"),
)


def mark(kind: str, text: str) -> str:
    return f"<{kind}>{escape(text, quote=False)}</{kind}>" if text else ""


class PieceWriter(Inventor):
    def __init__(self, data: Path, choices: random.Random) -> None:
        super().__init__(data, choices, choices.choice([*LANGUAGES, "en", "en", "en"]))
        self.owner = self.organisation()
        name = "".join(re.findall("[a-z]+", fold(self.owner))[: choices.randint(1, 3)]) or "firm"
        self.domain = f"{name}.{choices.choice(['com', 'org', 'net'])}"

    def place(self, rows: Rows, lines: list[str], record: dict[str, str] | None = None) -> str:
        street, town = self.address(record or self.record("STREET", "CITY"))
        if self.flip(0.25):
            street = f"{self.cue('address')}{street}"
        if self.flip(0.55):
            lines += [street, town]
        else:
            lines.append(street + self.pick(", ", ", ", " ", " ") + town)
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
            town = (
                city + self.pick(" - ", "/", ", ") + state + self.pick(", ", " - CEP ") + postcode
            )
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
            "CITY": lambda: mark("CITY", self.town()),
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

    def rows(self) -> Rows:
        start, between, end = self.random.choice(_ROWS)
        return lambda lines: start + between.join(lines) + end

    def cue(self, key: str) -> str:
        return self.phrase(key) + self.pick(": ", ": ", " ", ":<br>")
