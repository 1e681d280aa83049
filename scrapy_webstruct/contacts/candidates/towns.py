"""Mend a town, state or country that was judged to be one of the others."""

from collections.abc import Iterator
from itertools import zip_longest

from scrapy_webstruct.contacts.mentions import Mention, text_mention
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.countries import country_code
from scrapy_webstruct.values.states import countries_of_state


def with_places_mended(page: Page, values: list[Mention], regions: list[str]) -> Iterator[Mention]:
    taken = None
    for value, following in zip_longest(values, values[1:]):
        if value is taken:
            continue
        if following and regions[:1] == ["DE"] and _is_river(page, value, following):
            taken = following
            town = text_mention(page, "CITY", value.start, following.end + 1, value.tagged)
            value = town.with_confidence(value.confidence)
        elif value.type == "STATE" and _is_only_a_country(value.text):
            value = value.with_confidence(value.confidence)
            value.type = "COUNTRY"
        yield value


def _is_river(page: Page, town: Mention, state: Mention) -> bool:
    """It tells a German town from its namesakes: "Halle (Saale)"."""
    around = page.text[town.end : state.start], page.text[state.end : state.end + 1]
    is_in_brackets = (town.type, state.type, *around) == ("CITY", "STATE", " (", ")")
    return is_in_brackets and not countries_of_state(state.text)


def _is_only_a_country(text: str) -> bool:
    """Two letters may be the code of a province that no list has."""
    code = country_code(text)
    return bool(code) and code != text and not countries_of_state(text)
