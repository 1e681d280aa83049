"""Which country a name, host, language or address points to."""

import re
from functools import cache, lru_cache

from scrapy_webstruct.languages import by_code, languages, words
from scrapy_webstruct.values.characters import DASHES, fold
from scrapy_webstruct.values.states import countries_of_state

# What is needed for these is loaded with the model, and for any other on first use.
USUAL_REGIONS = ("US", "GB", "CA", "AU", "IN", "DE", "AT", "FR", "ES", "IT", "NL", "PT", "BR", "PL")
# Country domains that are sold to the whole world for what they spell.
_VANITY_DOMAINS = {
    "ac", "ai", "am", "as", "bz", "cc", "cd", "cf", "co", "cx", "dj", "fm", "ga", "gd", "gg", "gl",
    "gq", "im", "io", "la", "ly", "me", "ml", "ms", "nu", "pw", "sc", "sh", "so", "st", "sx", "tk",
    "tm", "to", "tv", "vc", "ws",
}  # fmt: skip
_LOCAL_SECOND_LEVELS = ("com", "co", "org", "net", "edu", "gov", "gob", "ac")
_REGION_OF_DOMAIN = {
    "uk": "GB", "gov": "US", "edu": "US", "mil": "US", "nyc": "US", "cat": "ES", "eus": "ES",
    "gal": "ES", "berlin": "DE", "hamburg": "DE", "bayern": "DE", "koeln": "DE", "nrw": "DE",
    "wien": "AT", "tirol": "AT", "swiss": "CH", "paris": "FR", "bzh": "FR", "alsace": "FR",
    "london": "GB", "scot": "GB", "wales": "GB", "cymru": "GB", "amsterdam": "NL", "frl": "NL",
    "brussels": "BE", "vlaanderen": "BE", "quebec": "CA", "kiwi": "NZ", "xn--p1ai": "RU",
}  # fmt: skip
_THREE_LETTER_CODES = {
    "ARG": "AR", "AUS": "AU", "AUT": "AT", "BEL": "BE", "BRA": "BR", "CAN": "CA", "CHE": "CH",
    "CHL": "CL", "CHN": "CN", "COL": "CO", "CZE": "CZ", "DEU": "DE", "DNK": "DK", "ESP": "ES",
    "FIN": "FI", "FRA": "FR", "GBR": "GB", "GER": "DE", "IND": "IN", "IRL": "IE", "ITA": "IT",
    "JPN": "JP", "LUX": "LU", "MEX": "MX", "NLD": "NL", "NOR": "NO", "NZL": "NZ", "POL": "PL",
    "PRT": "PT", "SGP": "SG", "SWE": "SE", "ZAF": "ZA", "HUN": "HU", "ROU": "RO", "TUR": "TR",
}  # fmt: skip
_COUNTRY_OF_PREFIX = {"A": "AT", "B": "BE", "D": "DE", "E": "ES", "F": "FR", "I": "IT", "L": "LU",
                      "P": "PT", "FL": "LI", "H": "HU", "N": "NO", "S": "SE"}  # fmt: skip
# Among countries of one form, the likeliest comes first.
_POSTCODES = {
    "US": r"\d{5}(?:[- ]\d{4})?",
    "GB": r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}",
    "CA": r"[ABCEGHJ-NPRSTVXY]\d[A-Z][ -]?\d[A-Z]\d",
    "DE": r"(?!00)\d{5}",
    "FR": r"(?!00)\d\d ?\d{3}",
    "ES": r"(?:0[1-9]|[1-4]\d|5[0-2])\.?\d{3}",
    "IT": r"\d{5}",
    "MX": r"\d{5}",
    "NL": r"[1-9]\d{3} ?[A-Z]{2}",
    "PL": r"\d\d(?: ?- ?| )\d{3}",
    "PT": r"[1-9]\d{3}(?: ?- ?| )\d{3}",
    "BR": r"\d\d\.?\d{3} ?-? ?\d{3}",
    "IE": r"(?:[AC-FHKNPRTV-Y]\d\d|D6W) ?[AC-FHKNPRTV-Y\d]{4}|DUBLIN \d\d?W?",
    "IN": r"[1-9]\d\d ?\d{3}",
    "AU": r"\d{4}",
    "CH": r"[1-9]\d{3}",
    "AT": r"[1-9]\d{3}",
    "BE": r"[1-9]\d{3}",
    "NZ": r"\d{4}",
    "ZA": r"\d{4}",
    "AR": r"[A-Z]\d{4} ?[A-Z]{3}|[A-Z]?[1-9]\d{3}",
    "LU": r"[1-9]\d{3}",
    "DK": r"[1-9]\d{3}",
    "NO": r"\d{4}",
    "SE": r"[1-9]\d\d ?\d\d",
    "CZ": r"[1-7]\d\d ?\d\d",
    "FI": r"\d{5}",
    "HU": r"[1-9]\d{3}",
    "RO": r"\d{6}",
    "TR": r"(?:0[1-9]|[1-7]\d|8[01])\d{3}",
    "SG": r"\d{6}",
    "CO": r"\d{6}",
    "CL": r"\d{7}",
    "JP": r"\d{3}-\d{4}",
}
_ANY_POSTCODE = re.compile(r"(?=.*\d)[A-Z\d]{2,8}(?:[ -][A-Z\d]{1,5})?")
_PREFIXED = re.compile(r"([A-Z]{1,2})(?: ?- ?| )(\d{2}.*)")


def country_code(name: str) -> str | None:
    """The ISO 3166-1 alpha-2 code for a country's name or code."""
    code = name.strip(" .,()\n").upper()
    if code in _codes():
        return code
    return _THREE_LETTER_CODES.get(code) or _countries_by_name().get(_key(name))


def region_of_host(host: str) -> str | None:
    """The country of a host's top-level domain, unless that is sold worldwide."""
    *others, last = host.lower().partition(":")[0].rstrip(".").split(".")
    is_local = len(others) > 1 and others[-1] in _LOCAL_SECOND_LEVELS
    if not others or (last in _VANITY_DOMAINS and not is_local):
        return None
    return _REGION_OF_DOMAIN.get(last) or (last.upper() if last.upper() in _codes() else None)


@lru_cache(maxsize=256)
def regions_of_language(lang_attribute: str) -> list[str]:
    """The region that a tag such as ``de-CH`` names, then its language's usual ones."""
    language, *subtags = re.split("[-_]", lang_attribute.strip().lower())
    named = [code for tag in subtags[:2] if len(tag) == 2 and (code := country_code(tag))]
    return list(dict.fromkeys([*named, *by_code().get(language, {}).get("regions", ())]))


def countries_of_address(postcode: str | None, state: str | None) -> list[str]:
    """The countries that fit a postcode's form and a state's name or code, likeliest first."""
    by_postcode = [*_countries_of_postcode(postcode[:40])] if postcode else []
    by_state = countries_of_state(state) if state else []
    return [code for code in by_state if code in by_postcode] or by_postcode or by_state


def is_postcode(text: str, country: str | None = None) -> bool:
    """Whether the text has the form of a postcode: of that country, or of any that we know."""
    countries = _countries_of_postcode(text[:40])
    if country is None:
        return bool(countries)
    if country.upper() in _POSTCODES:
        return country.upper() in countries
    return bool(countries or _ANY_POSTCODE.fullmatch(text.strip().upper()))


@lru_cache(maxsize=1024)
def _countries_of_postcode(text: str) -> list[str]:
    postcode = re.sub(f"[{DASHES}]", "-", " ".join(text.upper().split())).strip(".,")
    if prefixed := _PREFIXED.fullmatch(postcode):
        country = _COUNTRY_OF_PREFIX.get(prefixed[1], prefixed[1])
        if country in _codes() and re.fullmatch(_POSTCODES.get(country, r"\d{4,5}"), prefixed[2]):
            return [country]
    return [country for country, form in _postcode_forms() if form.fullmatch(postcode)]


@cache
def _postcode_forms() -> list[tuple[str, re.Pattern[str]]]:
    return [(country, re.compile(form)) for country, form in _POSTCODES.items()]


def _key(name: str) -> str:
    parts = [part for part in fold(name[:80]).split() if part not in words("ampersand_words")]
    return "".join(filter(str.isalpha, "".join(parts)))


def _entries() -> list[str]:
    return [entry for language in languages().values() for entry in language["countries"]["names"]]


@cache
def _countries_by_name() -> dict[str, str]:
    return {_key(entry[3:]): entry[:2] for entry in _entries()}


@cache
def _codes() -> frozenset[str]:
    return frozenset(entry[:2] for entry in _entries())
