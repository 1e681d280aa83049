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
    ("<p>", " · ", "<br>", "</p>"),
    ("<div><div>", "</div><div>", "</div><div>", "</div></div>"),
    ("<table><tr><td>", "</td><td>", "</td></tr><tr><td>", "</td></tr></table>"),
)


def mark(kind: str, text: str) -> str:
    return f"<{kind}>{escape(text, quote=False)}</{kind}>" if text else ""


class PieceWriter(Inventor):
    def __init__(self, data: Path, choices: random.Random) -> None:
        weights = [language["weight"] for language in LANGUAGES.values()]
        super().__init__(data, choices, choices.choices(list(LANGUAGES), weights)[0])
        self.owner = self.organisation()
        self.brand = self._short_name()
        name = "".join(re.findall("[a-z]+", fold(self.brand))[: choices.randint(1, 3)]) or "firm"
        self.domain = f"{name}.{choices.choice(['com', 'org', 'net'])}"

    def _short_name(self) -> str:
        """A site often goes by the initials of its owner's name, or by a part of it."""
        words = self.owner.split()
        capitals = "".join(word[0] for word in words if word[0].isupper())
        if len(capitals) > 2 and self.flip(0.2):
            return capitals
        if len(words) > 2 and self.flip(0.25):
            part = self.random.choice([words[:2], words[-2:]])
            return " ".join(part) if all(word.istitle() for word in part) else self.owner
        return self.owner

    def place(self, rows: Rows, lines: list[str], record: dict[str, str] | None = None) -> str:
        address = self.address(record or self.record("STREET", "CITY"))
        if self.flip(0.25):
            address[0] = self.cue("address") + address[0]
        if self.flip(0.45):
            address = [self.pick(", ", ", ", ", ", " ", " ", " - ", " – ", ". ").join(address)]
        elif self.flip(0.06) and not self.forms.get("villages"):
            lines.append(escape(self.organisation()))  # whose building it is
        if lines and self.flip(0.2):
            address[0] = lines.pop() + self.pick(", ", " ", " - ", ": ", " — ") + address[0]
        lines += address
        lines += [self.phone()] if self.flip(0.6) else []
        lines += [self.cue("fax") + mark("FAX", self.number())] if self.flip(0.15) else []
        lines += [self.email()] if self.flip(0.25) else []
        return rows(lines) + (self.hours() if self.flip(0.3) else "")

    def address(self, record: dict[str, str]) -> list[str]:
        """Its lines."""
        street = [escape(self.street(record))]
        has_villages = self.forms.get("villages")
        if self.flip(0.3 if has_villages else 0.1):
            street.insert(self.flip(0.3), escape(self.filled("buildings")))
        if has_villages and self.flip(0.2):
            street.append(self.town())
        if self.habit("landmarks"):
            street += [escape(self.invented_street()), self.town()][: self.random.randint(1, 2)]
            street[1] = street[1].lower() if self.flip(0.3) else street[1]
        postcode = self.postcode(record if "ZIPCODE" in record else self.record("ZIPCODE"))
        if "postcode_prefix" in self.forms and self.flip(0.08):
            postcode = self.forms["postcode_prefix"] + self.pick("-", "-", " - ") + postcode
        layout = self.digits(self.phrase("short_layouts" if self.flip(0.06) else "layouts"))
        town = self.cased(record["CITY"]) if self.flip(0.6) else self.town()
        text = layout.format(
            STREET=f"<STREET>{self.pick(', ', '<br>', ',<br>').join(street)}</STREET>",
            CITY=mark("CITY", town.upper() if self.flip(0.04) else town),
            STATE=mark("STATE", self.state(record)) if "STATE" in layout else "",
            ZIPCODE=mark("ZIPCODE", postcode),
            box=mark("STREET", self.box()),
            district=self.filled("districts") if "district" in layout else "",
        )
        if self.flip(0.15):
            text += self.pick(", ", "<br>", " - ", " ") + mark("COUNTRY", self.country_name())
        return text.split("¶")

    def town_alone(self) -> str:
        """Firms without callers give no street."""
        record = self.record("CITY")
        wider = mark("COUNTRY", self.country_name())
        if any("STATE" in layout for layout in self.forms["layouts"]) and self.flip(0.7):
            wider = mark("STATE", self.state(record))
        return f"{mark('CITY', self.town())}, {wider}"

    def address_in_line(self) -> str:
        lines = self.address(self.record("STREET", "CITY"))
        return re.sub(",?<br>", ", ", self.pick(", ", ", ", ", ", " - ", " ").join(lines))

    def hours(self) -> str:
        if self.flip(0.3):
            return f"<p>{self.phrase('hours_prose').format(HOURS=self.short_hours())}</p>"
        start, inside, between, end = self.random.choice(_WEEKS)
        text = between.join(inside.join(row) for row in self.week())
        heading = f"<h4>{self.phrase('hours')}</h4>" if self.flip(0.7) else ""
        after = between + self.phrase("after_hours") if "<" in between and self.flip(0.3) else ""
        return f"{heading}{start}<HOURS>{text}</HOURS>{after}{end}"

    def short_hours(self) -> str:
        text = ", ".join(" ".join(row) for row in self.week()[:2])
        return mark("HOURS", text if self.language.get("capital_days") else text.lower())

    def prose(self, key: str) -> str:
        makers: dict[str, Callable[[], str]] = {
            "address": self.address_in_line,
            "TEL": lambda: mark("TEL", self.number()),
            "PER": self.person,
            "FUNC": lambda: mark("FUNC", self.listed("roles")),
            "CITY": lambda: mark("CITY", self.town()),
            "ORG": lambda: mark("ORG", self.owner),
            "firm": lambda: mark("ORG", self.organisation()),
            "EMAIL": lambda: mark("EMAIL", f"info@{self.domain}"),
            "OTHER_EMAIL": self.other_email,
            "G": lambda: self.fill("{G}"),
        }
        return re.sub(r"\{(\w+)}", lambda slot: makers[slot[1]](), self.phrase(key))

    def person(
        self,
        titled: float = 0.15,
        name: str = "",
        case: Callable[[str], str] = str,
        graduated: float = 0.03,
    ) -> str:
        """``titled`` is the chance of a title; where titles are the custom, it is higher."""
        title = ""
        if titled and self.flip(max(titled, self.language.get("titled", 0))):
            title = f"{self.phrase('name_titles') if self.flip(0.75) else self._any_titles()} "
        degree = self.pick(", ", ", ", " ") + self.phrase("degrees")
        degree *= self.flip(max(graduated, 0.12 * bool(title)))
        return title + mark("PER", case(name or self.name())) + degree

    def _any_titles(self) -> str:
        count = self.random.choice([1, 1, 1, 1, 2, 2, 3])
        words = self.random.choices(self.language["honorific"].split(), k=count)
        return " ".join(word.title() + "." * (len(word) < 5) for word in words)

    def phone(self) -> str:
        return (self.cue("phone") if self.flip(0.7) else "") + mark("TEL", self.number())

    def email(self) -> str:
        mailbox = self.pick("info", "office", re.sub("[^a-z]", "", fold(self.listed("surnames"))))
        cue = self.cue("email") if self.flip() else ""
        return cue + mark("EMAIL", f"{mailbox}@{self.domain}")

    def other_email(self) -> str:
        name = re.sub("[^a-z]", "", fold(self.listed("surnames"))) or "partner"
        return mark("EMAIL", f"{self.pick('info', 'office', 'service')}@{name}.com")

    def rows(self) -> Rows:
        start, between, end = self.random.choice(_ROWS)
        return lambda lines: start + between.join(lines) + end

    def cue(self, key: str) -> str:
        return self.phrase(key) + self.pick(": ", ": ", " ", ":<br>")
