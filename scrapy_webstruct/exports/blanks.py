"""``--fill-blanks``: what goes into the list's own empty cells, and which full ones disagree."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from scrapy_webstruct.contacts.candidates.firms import without_legal_form
from scrapy_webstruct.contacts.items import ADDRESS_FIELDS, LIST_SEPARATOR
from scrapy_webstruct.inputs.grids import Cell
from scrapy_webstruct.inputs.headings import columns_by_field
from scrapy_webstruct.inputs.listfiles import trim
from scrapy_webstruct.inputs.mailboxes import mailboxes_in
from scrapy_webstruct.inputs.sitelist import PLACEHOLDERS
from scrapy_webstruct.site.row import NETWORKS
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.countries import country_code
from scrapy_webstruct.values.phones.normalizing import dialled_digits
from scrapy_webstruct.values.social import social_profile

_LONGEST_CELL = 300
_SHORTEST_NUMBER = 6
# A cell agrees with any value that the site shows, not only with the one that we chose.
_OTHERS = {"email": "other_emails", "phone": "other_phones"} | dict.fromkeys(NETWORKS, "social")


class Blanks:
    def __init__(self, header: Sequence[str]) -> None:
        self._header = header
        self.columns = columns_by_field(header)
        if "address" in self.columns and not self.columns.keys().isdisjoint({"city", "postcode"}):
            self.columns.setdefault("street", self.columns.pop("address"))

    def compare(
        self, cells: Sequence[Cell], row: Mapping[str, object]
    ) -> tuple[dict[int, tuple[str, str]], str]:
        """The field and value for each empty cell, by its place; and the cell ``differs``."""
        filled, differing = {}, []
        for name, index in self.columns.items():
            field = "street" if name == "address" else name
            if not (found := str(row[field])):
                continue
            own = trim(str(cells[index]))[:_LONGEST_CELL]
            if not own:
                filled[index] = field, _whole_address(row) if name == "address" else found
            elif own.casefold() not in PLACEHOLDERS:
                others = str(row[_OTHERS[name]]).split(LIST_SEPARATOR) if name in _OTHERS else []
                agrees = _COMPARISONS.get(name, _is_same_place)
                if not any(agrees(own, value) for value in (found, *others) if value):
                    differing.append(self._header[index])
        return filled, LIST_SEPARATOR.join(differing)


def _whole_address(row: Mapping[str, object]) -> str:
    parts = (str(row[name]) for name in ADDRESS_FIELDS)
    return ", ".join(filter(None, parts))


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _is_same_phone(own: str, found: str) -> bool:
    numbers = (dialled_digits(it.replace("(0)", "")) for it in re.split(r"[;,\n]| / (?=[+0])", own))
    tails = (number.lstrip("0") for number in numbers)
    return any(len(tail) >= _SHORTEST_NUMBER and found.endswith(tail) for tail in tails)


def _is_same_name(own: str, found: str) -> bool:
    short, long = sorted(map(without_legal_form, (own, found)), key=len)
    return _abbreviates(short, long) or short in long


def _is_same_place(own: str, found: str) -> bool:
    """One may be shorter: "14 Mill Rd" for "14 Mill Road, Unit 2"."""
    few, many = sorted((set(re.findall(r"\d+", it)) for it in (own, found)), key=len)
    short, long = sorted((re.sub(r"\d", "", _key(it)) for it in (own, found)), key=len)
    return few <= many and (short in long or _abbreviates(short, long))


def _abbreviates(short: str, long: Iterable[str]) -> bool:
    letters = iter(long)
    return short[:1] == next(letters, "") and all(letter in letters for letter in short[1:])


def _is_same_code(own: str, found: str) -> bool:
    """A spreadsheet drops leading zeros, and either may have a prefix or a ZIP+4."""
    short, long = sorted((_key(own), _key(found)), key=len)
    return long.startswith(short) or long.endswith(short)


def _is_same_profile(own: str, found: str) -> bool:
    profile = social_profile(own)
    return _key(found).endswith(_key(profile[1].rpartition("/")[2] if profile else own))


_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "organization": _is_same_name,
    "email": lambda own, found: found.lower() in mailboxes_in(own),
    "phone": _is_same_phone,
    "postcode": _is_same_code,
    "vat_id": _is_same_code,
    "country": lambda own, found: country_code(own) == found,
    **dict.fromkeys(NETWORKS, _is_same_profile),
}
