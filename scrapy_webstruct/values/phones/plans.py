"""Check digits against the world's numbering plans."""

import re
from functools import lru_cache
from typing import NamedTuple

import phonenumbers

from scrapy_webstruct.values.countries import USUAL_REGIONS


class Phone(NamedTuple):
    """``valid`` is False for a number of a possible length that no numbering plan has."""

    e164: str
    region: str | None
    valid: bool


@lru_cache(maxsize=4096)
def parse(digits: str, region: str | None = None, country_code: str | None = None) -> Phone | None:
    """``digits`` start with "+", or are dialled from ``region``."""
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None
    if country_code not in (None, str(number.country_code)):
        return None
    home = phonenumbers.region_code_for_number(number)
    is_valid = home is not None and phonenumbers.is_valid_number_for_region(number, home)
    if not is_valid:
        ordinary = phonenumbers.PhoneNumberType.FIXED_LINE_OR_MOBILE
        length = phonenumbers.is_possible_number_for_type_with_reason(number, ordinary)
        if length != phonenumbers.ValidationResult.IS_POSSIBLE:
            return None
    e164 = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return Phone(e164, None if home == "001" else home, is_valid)


def exit_code(digits: str, region: str) -> str:
    """The prefix for calls abroad from a region, if the digits start with it."""
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region.upper())
    found = plan and re.match(plan.international_prefix or "(?!)", digits)
    return found[0] if found else ""


def load_usual_plans() -> None:
    """Read and compile the likeliest countries' plans now, so that the first pages need not."""
    for region in USUAL_REGIONS:
        if example := phonenumbers.example_number(region):
            parse(phonenumbers.national_significant_number(example), region)
    # A number that no plan has is tried in all regions that share its country code.
    for digits in ("+12000000000", "+442000000", "+61000000", "+39200000"):
        parse(digits)
