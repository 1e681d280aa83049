"""Mend the bounds of a street, once the page's owner and country are known."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from scrapy_webstruct.contacts.mentions import Mention, text_mention
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.countries import is_postcode

_AFTER_NAME = re.compile(r"^(?: [^\d,]{1,14},)?[-\s–—|:,·•/.]*")
_HOUSE_NUMBER = re.compile(r",? (?:[nN]\.?[º°o]?\.? ?)?\d{1,5}[a-zA-Z]?(?=[,\n]| [-–—|·]|\Z)")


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


def without_owner(page: Page, street: Mention, owner: Mention | None) -> Mention:
    """A street that has taken in the name before it, less that name."""
    size = len(owner.text) if owner else 0
    if not owner or street.type != "STREET" or street.text[:size].lower() != owner.text.lower():
        return street
    rest = _AFTER_NAME.sub("", street.text[size:])
    is_apart = size + len(rest) < len(street.text)
    # "Mill Road 4" stays whole on the site of a firm called Mill.
    is_street = re.search(r"\d", rest) and re.search(r"[^\W\d]{3}", rest)
    if not (is_apart and is_street and " " in owner.text):
        return street
    return _moved(page, street, street.end - len(rest), street.end)
