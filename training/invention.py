"""Make up the values of one language and country, from real organisations and word lists."""

import random
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

import phonenumbers

from training.sources import LANGUAGES, address_forms, organisations, own_towns, word_list

_HOUSE_NUMBER = re.compile(r"(?i)^\d+\w?,? |,? (?:n[or.º°]+:? ?)?\d+\w?\.?$")
_NUMBERS_OF_A_KIND = 60


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


@cache
def valid_numbers(country: str) -> list[str]:
    """Landlines and mobiles: the numbering plan's examples, with other digits at their ends."""
    choices, numbers = random.Random(country), []
    for kind in (phonenumbers.PhoneNumberType.FIXED_LINE, phonenumbers.PhoneNumberType.MOBILE):
        example = phonenumbers.example_number_for_type(country, kind)
        digits = phonenumbers.national_significant_number(example)
        for _ in range(_NUMBERS_OF_A_KIND):
            for kept in range(1, len(digits) + 1):
                end = "".join(choices.choices("0123456789", k=len(digits) - kept))
                number = f"+{example.country_code}{digits[:kept]}{end}"
                if phonenumbers.is_valid_number_for_region(phonenumbers.parse(number), country):
                    numbers.append(number)
                    break
    return numbers


class Inventor:
    def __init__(self, data: Path, choices: random.Random, code: str, country: str = "") -> None:
        self.data, self.random, self.code = data, choices, code
        countries = LANGUAGES[code]["countries"]
        self.country = country if country in countries else choices.choice(countries)
        self.forms = address_forms(self.country)
        self.language = LANGUAGES[code] | self.forms
        self.spelt: Callable[[str], str] = unaccented if self.habit("unaccented") else str
        # A site writes all its names in one way.
        self.is_surname_first = self.habit("surname_first")
        self.has_capital_surnames = self.habit("surname_in_capitals", 0.02)

    def organisation(self) -> str:
        return self.filled("firms") if self.flip(0.3) else self.cased(self.record("ORG")["ORG"])

    def name(self) -> str:
        # People move, so some names come from any language.
        own = self.language.get("names", self.code)
        part = own if self.flip(0.75) else self.pick(self.code, "*", "*", "*")
        given = self.listed("given_names", part)
        family = self.listed("surnames", part)
        if self.habit("second_surname", 0.03):
            family += f" {self.listed('surnames', own)}"
        elif self.flip(0.06):
            family += f"-{self.listed('surnames', own)}"
        if self.flip(0.07):
            given += self.pick(" ", " ", "-") + self.listed("given_names", own)
        elif self.flip(0.06):
            given += f" {self.listed('given_names', own)[0]}."
        elif self.habit("initials", 0.03):
            second = f"{self.listed('given_names', own)[0]}."
            given = f"{given[0]}." + self.pick("", "", second, f" {second}")
        if self.has_capital_surnames:
            family = family.upper()
        return f"{family} {given}" if self.is_surname_first else f"{given} {family}"

    def role(self) -> str:
        if self.flip(0.2):
            return self.phrase("titles").title() if self.flip(0.15) else self.phrase("titles")
        titles = (self.listed("roles" if self.flip(0.6) else "job_titles") for _ in range(9))
        title = next((title for title in titles if len(title) < 45), self.listed("roles"))
        if self.flip(0.15):
            between = self.pick(", ", " / ", " | ", self.phrase("joiner"), self.phrase("joiner"))
            title += between + self.listed(self.pick("roles", "roles", "departments"))
        return title.title() if title.islower() and self.flip(0.1) else title[0].upper() + title[1:]

    def department(self) -> str:
        return self.phrase("sections") if self.flip(0.25) else self.listed("departments")

    def street(self, record: dict[str, str]) -> str:
        street = self.cased(record["STREET"])
        if self.flip(0.06):
            return self.box()
        if "streets" in self.forms and self.habit("own_streets"):
            street = self.invented_street()
        else:
            for chance, pattern, replacement in self.forms.get("street_edits", ()):
                if self.flip(chance):
                    street = re.sub(pattern, self.digits(replacement), street)
                    break
        bare = _HOUSE_NUMBER.sub("", street)
        return bare if self.flip(0.06) and len(bare) > 7 and not re.search(r"\d", bare) else street

    def invented_street(self) -> str:
        return self.filled("streets").replace("№", "#")

    def box(self) -> str:
        word = self.phrase("boxes" if "boxes" in self.forms else "box")
        return f"{word} {self.random.randint(1, self.random.choice([400, 4000, 4000, 90000]))}"

    def postcode(self, record: dict[str, str]) -> str:
        code = record.get("ZIPCODE", "")
        place, gap = self.forms.get("postcode_gap", (0, ""))
        return code[:place] + gap + code[place:] if code.isalnum() and self.flip(0.85) else code

    def state(self, record: dict[str, str]) -> str:
        if "STATE" in record:
            return self.cased(record["STATE"])
        if self.forms.get("state_codes") and self.flip(0.8):
            return self.record("STATE")["STATE"]
        if word_list(self.data, f"regions.{self.country}"):
            return self.listed("regions", self.country)
        names, countries = (word_list(self.data, "regions", column) for column in (0, 1))
        return self.pick(*(n for n, c in zip(names, countries, strict=True) if c == self.country))

    def town(self) -> str:
        large = own_towns(self.country)
        return self.pick(*large) if large and self.flip(0.3) else self.listed("towns", self.country)

    def country_name(self) -> str:
        codes = word_list(self.data, f"countries.{self.code}", 1)
        return self.spelt(word_list(self.data, f"countries.{self.code}")[codes.index(self.country)])

    def number(self) -> str:
        text = self.record("TEL")["TEL"]
        try:
            number = phonenumbers.parse(text, self.country)
        except phonenumbers.NumberParseException:
            return text
        forms = phonenumbers.PhoneNumberFormat
        form = forms.NATIONAL if self.flip() else forms.INTERNATIONAL
        text = phonenumbers.format_number(number, form)
        if form == forms.INTERNATIONAL and self.flip(0.1):
            code, _, rest = text.partition(" ")
            return self.pick(f"{code} (0){rest}", f"({code}) {rest}")
        return text.replace(" ", self.pick(" ", " ", " ", " ", " ", "-", ".", ""))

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
        if self.habit("invented_records"):
            return self._invented_record(needed)
        records = organisations(self.data, self.country)
        while True:
            record = self.random.choice(records)
            if all(0 < len(record.get(key, "")) < 75 for key in needed):
                return record

    def _invented_record(self, needed: tuple[str, ...]) -> dict[str, str]:
        makers: dict[str, Callable[[], str]] = {
            "ORG": lambda: self.filled("firms"),
            "STREET": self.invented_street,
            "CITY": self.town,
            "ZIPCODE": lambda: self.filled("postcodes"),
            "TEL": lambda: self.random.choice(valid_numbers(self.country)),
        }
        return {key: makers[key]() for key in (*needed, "ZIPCODE")}

    def filled(self, key: str) -> str:
        return self.fill(self.phrase(key))

    def fill(self, pattern: str) -> str:
        names = self.language.get("names", self.code)
        makers: dict[str, Callable[[], str]] = {
            "G": lambda: self.listed("given_names", names),
            "S": lambda: self.listed("surnames", names),
            "L": lambda: self.pick(*"AABBCDEF"),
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
        return self.spelt(self.random.choice(word_list(self.data, f"{name}.{part or self.code}")))

    def phrase(self, key: str) -> str:
        return self.spelt(self.random.choice(self.language[key]))

    def habit(self, key: str, usual: float = 0) -> bool:
        """Flip by the chance that the country or language gives."""
        return self.flip(self.language.get(key, usual))

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def flip(self, chance: float = 0.5) -> bool:
        return self.random.random() < chance
