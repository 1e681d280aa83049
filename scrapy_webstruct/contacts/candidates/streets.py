"""Mend the bounds of a street, once the page's owner and country are known."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from scrapy_webstruct.contacts.candidates.firms import domain_label, has_legal_form
from scrapy_webstruct.contacts.mentions import Mention, key_of, text_mention
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.countries import is_postcode

_AFTER_NAME = re.compile(r"^(?: [^\d,]{1,14},)?[-\s–—|:,·•/.]*")
_POSTCODE_LABEL = re.compile(r"(?<=\w)[.,]? [A-Z]\.? ?[A-Z]{1,2}\.?:? ?$")
_LIKELY = 0.4
_HOUSE_NUMBER = re.compile(
    r"\.?,? (?:[nN]\.?[º°o]?\.? ?)?\d{1,5}[a-zA-Z]?(?:-\d{1,4})?(?=[,\n]| [-–—|·]| \d{4}|\Z)"
)


def with_house_numbers(page: Page, values: list[Mention], regions: list[str]) -> Iterator[Mention]:
    """A street without a number takes the one after it, unless that is a postcode here."""
    taken = None
    for value, following in zip_longest(values, values[1:]):
        if value is taken:
            continue
        lacks_number = value.type == "STREET" and not value.has_digit()
        if number := lacks_number and _HOUSE_NUMBER.match(page.text, value.end):
            is_free = not following or following.start >= number.end()
            if is_free or _is_no_postcode(following, regions):
                taken = None if is_free else following
                value = _moved(page, value, value.start, number.end())
        yield value


def _is_no_postcode(mention: Mention, regions: list[str]) -> bool:
    return mention.type == "ZIPCODE" and bool(regions) and not is_postcode(mention.text, regions[0])


def _moved(page: Page, street: Mention, start: int, end: int) -> Mention:
    moved = text_mention(page, "STREET", start, end, street.tagged)
    return moved.with_confidence(street.confidence)


def without_firm(page: Page, street: Mention, names: list[str]) -> Mention:
    """A street that has taken in the firm's name before it, less that name."""
    size = _length_of_firm(page, street.text, names) if street.type == "STREET" else 0
    rest = _AFTER_NAME.sub("", street.text[size:]) if size else street.text
    is_apart = size + len(rest) < len(street.text)
    if not (is_apart and re.search(r"\d", rest) and re.search(r"[^\W\d]{3}", rest)):
        return street
    return _moved(page, street, street.end - len(rest), street.end)


def _length_of_firm(page: Page, street: str, names: list[str]) -> int:
    first = re.split(r",| [-–|·] ", street, maxsplit=1)[0]
    # "Mill Road 4" stays whole on the site of a firm called Mill.
    for name in sorted(names, key=len, reverse=True):
        if street.lower().startswith(name.lower()) and (" " in name or len(first) == len(name)):
            return len(name)
    is_legal_name = has_legal_form(first) and not re.search(r"\d", first)
    return len(first) if is_legal_name or key_of(first) == domain_label(page.host or "") else 0


def with_postcodes_freed(
    page: Page, values: list[Mention], doubts: list[Mention]
) -> Iterator[Mention]:
    """A street may have taken in the postcode after it, with its label: "Km 1. CP 11540"."""
    postcodes = {m.end: m for m in doubts if m.type == "ZIPCODE" and m.confidence >= _LIKELY}
    for value in values:
        postcode = postcodes.get(value.end) if value.type == "STREET" else None
        if postcode and (label := _POSTCODE_LABEL.search(page.text, value.start, postcode.start)):
            yield _moved(page, value, value.start, label.start())
            yield postcode
        else:
            yield value
