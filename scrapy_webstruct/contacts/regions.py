"""Tell the country that a page's numbers and addresses belong to."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from scrapy_webstruct.contacts.mentions import NUMBERS, Mention
from scrapy_webstruct.languages import languages
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.countries import (
    countries_of_address,
    country_code,
    is_postcode,
    region_of_host,
    regions_of_language,
)
from scrapy_webstruct.values.phones import normalize_phone
from scrapy_webstruct.values.states import countries_of_state
from scrapy_webstruct.values.towns import country_of_town

_INTERNATIONAL = re.compile(r"\W*?(?:\+|00)")
_MOST_REGIONS = 4
_MORE_THAN_LANGUAGE = 2.9  # votes
_DOMAIN_AND_NUMBER = 7
_CLEAR_LEAD = 3  # words
_LABELS = ("generic_titles", "phone_cues", "email_cues")
_SAMPLE = 1500  # characters in which the language is sought


class Country(NamedTuple):
    """``source`` is "address", "phone" or "site"."""

    code: str
    source: str
    confidence: float


def page_regions(page: Page, mentions: list[Mention], default: str | None) -> dict[str, float]:
    """The votes of the address, domains, other numbers and language; the likeliest first."""
    votes: dict[str, float] = {}

    def vote(regions: list[str | None] | list[str], weight: float) -> None:
        for rank, region in enumerate({region: None for region in regions if region}):
            votes[region] = votes.get(region, 0) + weight * (0.6 + 0.4 / (1 + rank))

    numbers = [m for n in mentions if n.type in NUMBERS for m in (n, *n.links)]
    phones = [normalize_phone(m.text, ()) for m in numbers[:40] if _INTERNATIONAL.match(m.text)]
    vote([phone.region for phone in phones if phone and phone.valid], 3)
    vote([region_of_host(page.host or "")], 4)
    vote([default], 3.5)
    vote([region_of_host(m.key.rpartition("@")[2]) for m in mentions if m.type == "EMAIL"][:3], 2)
    vote(regions_of_language(_language(page)[:20]), 1.5)
    if postcode := next((m for m in mentions if m.type == "ZIPCODE" and m.confidence > 0.5), None):
        near = {m.type: m.text for m in mentions if abs(m.start - postcode.start) < 50}
        fitting = countries_of_address(postcode.text, near.get("STATE"))
        vote(fitting, 5 if len(fitting) == 1 else 1)
        vote([country_code(near.get("COUNTRY", ""))], 5)
    ranked = sorted(votes, key=votes.__getitem__, reverse=True)
    return {region: votes[region] for region in ranked[:_MOST_REGIONS] if votes[region] > 0.99}


def record_country(
    parts: dict[str, str], dialled: list[str], votes: dict[str, float]
) -> Country | None:
    """That of a record's address, else of its numbers, and only then the page's."""
    if named := country_code(parts.get("COUNTRY", "")):
        return Country(named, "address", 0.98)
    postcode, state = parts.get("ZIPCODE"), parts.get("STATE")
    if state == parts.get("CITY"):
        state = None  # the town again, which some other country may have as a state
    fitting = countries_of_address(postcode, state)
    if not postcode and votes.keys().isdisjoint(fitting) and _are_clear(votes, dialled):
        fitting = []  # a town that is a state's namesake, such as Paraná in Argentina

    def fits(region: str) -> bool:
        return is_postcode(postcode, region) if postcode else not fitting or region in fitting

    if postcode and state and len(fitting) == 1:
        return Country(fitting[0], "address", 0.98)
    # The namesakes of great towns are told by their state or their postcode.
    if (of_town := country_of_town(parts.get("CITY", ""))) and fits(of_town):
        states = countries_of_state(state) if state else []
        if of_town in states or not states:
            return Country(of_town, "address", 0.98 if of_town in (*dialled, *votes) else 0.9)
    for region in filter(fits, dialled):
        return Country(region, "address" if [region] == fitting else "phone", 0.97)
    for region in filter(fits, votes):
        if [region] != fitting and votes[region] >= _MORE_THAN_LANGUAGE:
            return Country(region, "site", 0.9)
        if parts and (fitting or len(votes) < _MOST_REGIONS):
            return Country(
                region, "address" if fitting else "site", 0.95 if [region] == fitting else 0.7
            )
    if len(fitting) == 1:
        return Country(fitting[0], "address", 0.85)
    return Country(dialled[0], "phone", 0.8) if dialled else None


def _are_clear(votes: dict[str, float], dialled: list[str]) -> bool:
    return bool(dialled) and votes.get(dialled[0], 0) > _DOMAIN_AND_NUMBER


def _language(page: Page) -> str:
    """Templates leave ``lang="en"`` on any page, so the page's words can overrule that."""
    root = page.tree.attributes(1) if len(page.tree) > 1 else {}
    declared = root.get("lang") or root.get("xml:lang") or ""
    if declared[:2].lower() not in ("", "en"):
        return declared
    of_word = _languages_of_word()
    used = of_word.keys() & page.lower_text[:_SAMPLE].replace(":", " ").split()
    counts = Counter([code for word in sorted(used) for code in of_word[word]])
    best, count = counts.most_common(1)[0] if counts else (declared, 0)
    return best if count >= _CLEAR_LEAD + (counts["en"] if declared else 0) else declared


@cache
def _languages_of_word() -> dict[str, list[str]]:
    """A contact page may have no sentence, but it has its headings and cues."""
    found: dict[str, list[str]] = {}
    for code, language in languages().items():
        labels = [word for key in _LABELS for word in language.get(key, ()) if len(word) > 4]
        for word in {*language.get("function_words", ()), *labels}:
            found.setdefault(word, []).append(code)
    return found
