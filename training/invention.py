"""Make up the values of one language and country, from real organisations and word lists."""

import random
import re
from collections.abc import Callable
from pathlib import Path

import phonenumbers

from training.sources import LANGUAGES, address_forms, organisations, word_list

_POSTCODE_GAPS = {"NL": (4, " "), "CA": (3, " "), "BR": (5, "-")}
_STATES_AS_CODES = ("US", "CA", "AU", "IT", "BR")


class Inventor:
    def __init__(self, data: Path, choices: random.Random, code: str, country: str = "") -> None:
        self.data, self.random, self.code = data, choices, code
        self.language = LANGUAGES[code]
        is_known = country in self.language["countries"]
        self.country = country if is_known else self.phrase("countries")
        self.forms = address_forms(self.country)

    def organisation(self) -> str:
        return self.filled("firms") if self.flip(0.3) else self.cased(self.record("ORG")["ORG"])

    def name(self) -> str:
        # People move, so some names come from any language.
        code = self.code if self.flip(0.75) else "*"
        given = self.listed("given_names", code)
        family = [self.listed("surnames", code)]
        if self.flip(0.5 if self.code in ("es", "pt") else 0.03):
            family.append(self.listed("surnames"))
        elif self.flip(0.06):
            family[0] += f"-{self.listed('surnames')}"
        if self.flip(0.07):
            given += self.pick(" ", " ", "-") + self.listed("given_names")
        elif self.flip(0.06):
            given += f" {self.listed('given_names')[0]}."
        elif self.flip(0.15 if self.code == "nl" else 0.03):
            given = f"{given[0]}."
        return " ".join([given, *family])

    def role(self) -> str:
        if self.flip(0.2):
            return self.phrase("titles")
        titles = (self.listed("roles" if self.flip(0.6) else "job_titles") for _ in range(9))
        title = next((title for title in titles if len(title) < 45), self.listed("roles"))
        if self.flip(0.15):
            between = self.pick(", ", " / ", " | ", self.phrase("joiner"), self.phrase("joiner"))
            title += between + self.listed(self.pick("roles", "roles", "departments"))
        return title[0].upper() + title[1:]

    def department(self) -> str:
        return self.phrase("sections") if self.flip(0.25) else self.listed("departments")

    def street(self, record: dict[str, str]) -> str:
        street = self.cased(record["STREET"])
        if self.flip(0.06):
            return self.box()
        if "streets" in self.forms and self.flip(0.7 if self.country == "BR" else 0.4):
            return self.fill(self.pick(*self.forms["streets"])).replace("№", "#")
        if self.country == "PL" and not re.match(r"(?i)(ul|al|pl|os)\b", street) and self.flip(0.8):
            return f"ul. {street}"
        if self.country == "US" and self.flip(0.15):
            street += self.digits(self.pick(", Suite 1##", " Ste. 2#0", ", #th Floor", " Unit #"))
        elif self.country in ("FR", "GB", "IN") and self.flip(0.2):
            street = re.sub(r"^(\d+) ", r"\1, ", street)
        elif self.code == "de" and self.flip(0.4):
            street = re.sub("(?<=[sS]tr)a(ß|ss)e", ".", street)
        return street

    def box(self) -> str:
        return f"{self.phrase('box')} {self.random.randint(1, 4000)}"

    def postcode(self, record: dict[str, str]) -> str:
        code = record.get("ZIPCODE", "")
        place, gap = _POSTCODE_GAPS.get(self.country, (0, ""))
        return code[:place] + gap + code[place:] if code.isalnum() and self.flip(0.85) else code

    def state(self, record: dict[str, str]) -> str:
        if "STATE" in record:
            return self.cased(record["STATE"])
        if self.country in _STATES_AS_CODES and self.flip(0.8):
            return self.record("STATE")["STATE"]
        names, countries = (word_list(self.data, "regions", column) for column in (0, 1))
        return self.pick(*(n for n, c in zip(names, countries, strict=True) if c == self.country))

    def town(self) -> str:
        return self.listed("towns", self.country)

    def country_name(self) -> str:
        codes = word_list(self.data, f"countries.{self.code}", 1)
        return word_list(self.data, f"countries.{self.code}")[codes.index(self.country)]

    def number(self) -> str:
        text = self.record("TEL")["TEL"]
        try:
            number = phonenumbers.parse(text, self.country)
        except phonenumbers.NumberParseException:
            return text
        forms = phonenumbers.PhoneNumberFormat
        form = forms.NATIONAL if self.flip() else forms.INTERNATIONAL
        gap = self.pick(" ", " ", " ", "-", ".")
        return phonenumbers.format_number(number, form).replace(" ", gap)

    def week(self) -> list[tuple[str, str]]:
        """Days and their times."""
        days, times = self.phrase("days").split(), self.phrase("time_range")
        if self.flip(0.3):
            names = days[: self.random.choice([5, 6, 7])]
        elif self.flip(0.1):
            names = [self.phrase("every_day")]
        else:
            last = days[self.random.choice([2, 3, 4, 4, 4, 4, 5])]
            names = [self.phrase("day_range").format(days[0], last), *days[5:]]
            names = names[: self.random.randint(1, 3)]
        rows = []
        for name in names:
            opens, closes = self.random.randint(7, 10), self.random.randint(4, 8)
            minutes = {key: self.pick("00", "00", "30") for key in "mn"}
            time = times.format(h=opens, H=f"{opens:02}", p=closes, P=closes + 12, **minutes)
            rows.append((name, self.phrase("closed") if name == days[6] else time))
        return rows

    def record(self, *needed: str) -> dict[str, str]:
        records = organisations(self.data, self.country)
        while True:
            record = self.random.choice(records)
            if all(0 < len(record.get(key, "")) < 75 for key in needed):
                return record

    def filled(self, key: str) -> str:
        return self.fill(self.phrase(key))

    def fill(self, pattern: str) -> str:
        makers: dict[str, Callable[[], str]] = {
            "G": lambda: self.listed("given_names"),
            "S": lambda: self.listed("surnames"),
            "T": self.town,
            "N": lambda: self.listed("street_names"),
        }
        return re.sub(r"\{(\w)}", lambda slot: makers[slot[1]](), self.digits(pattern))

    def cased(self, text: str) -> str:
        return text.title() if text.isupper() and len(text) > 3 and self.flip(0.9) else text

    def digits(self, pattern: str) -> str:
        first = re.sub("(?<![#0-9])#", lambda _: str(self.random.randint(1, 9)), pattern)
        return re.sub("#", lambda _: str(self.random.randint(0, 9)), first)

    def listed(self, name: str, part: str = "") -> str:
        return self.random.choice(word_list(self.data, f"{name}.{part or self.code}"))

    def phrase(self, key: str) -> str:
        return str(self.random.choice(self.language[key]))

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def flip(self, chance: float = 0.5) -> bool:
        return self.random.random() < chance
