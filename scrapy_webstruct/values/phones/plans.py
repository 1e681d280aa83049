"""Check digits against the world's numbering plans."""

import re
from functools import lru_cache
from typing import NamedTuple

import phonenumbers
from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, PhoneMetadata

from scrapy_webstruct.languages import languages


class Phone(NamedTuple):
    """``valid`` is False for a number of a possible length that no numbering plan has."""

    e164: str
    region: str | None
    valid: bool


@lru_cache(maxsize=4096)
def parse(digits: str, region: str | None = None, country_code: str | None = None) -> Phone | None:
    """``digits`` start with "+", or are dialled from ``region``."""
    phone = None if country_code else _ordinary(digits, region)
    return phone or _any_number(digits, region, country_code)


def load_usual_plans() -> None:
    """Read and compile the likeliest countries' plans now, so that the first pages need not."""
    for language in languages().values():
        for region in language["regions"]:
            if plan := _plan_of(region):
                for form in (plan.general_form, *(form for _, form in plan.kinds)):
                    re.compile(form)
    # A number that no plan has is tried in all regions that share its country code.
    for digits in ("+12000000000", "+442000000", "+61000000", "+39200000"):
        _any_number(digits, None, None)


def _any_number(digits: str, region: str | None, country_code: str | None) -> Phone | None:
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


def _ordinary(digits: str, region: str | None) -> Phone | None:
    """A valid fixed, mobile or free number, plainly written, without the slow general parser."""
    if digits[0] == "+":
        codes = (digits[1:end] for end in (2, 3, 4) if digits[1:end].isdigit() and digits[1] != "0")
        code = next((code for code in codes if int(code) in COUNTRY_CODE_TO_REGION_CODE), "")
        plan = _plan_of(COUNTRY_CODE_TO_REGION_CODE[int(code)][0]) if code else None
        national = digits[1 + len(code) :]
    else:
        plan, national = _plan_of(region or ""), digits
        if plan and plan.way_abroad.match(digits):
            return None
    if not plan:
        return None
    if trunk := plan.trunk_prefix.match(national):
        if trunk.lastindex:
            return None  # it may have to be rewritten
        national = national[trunk.end() :]
    for lengths, form in plan.kinds:
        if len(national) in lengths and re.fullmatch(form, national):
            is_valid = re.fullmatch(plan.general_form, national)
            return Phone(f"+{plan.code}{national}", plan.region, True) if is_valid else None
    return None


class _Plan(NamedTuple):
    region: str
    code: int
    way_abroad: re.Pattern[str]
    trunk_prefix: re.Pattern[str]
    general_form: str
    kinds: list[tuple[tuple[int, ...], str]]  # lengths, and a pattern to compile if needed


@lru_cache(maxsize=512)
def _plan_of(region: str) -> _Plan | None:
    """Only for a region that has the first claim on all numbers of its country code."""
    data = PhoneMetadata.metadata_for_region(region)
    if not data or not data.country_code or data.leading_digits or not data.general_desc:
        return None
    if phonenumbers.region_code_for_country_code(data.country_code) != region:
        return None
    general = data.general_desc
    form = general.national_number_pattern or ""
    kinds = [
        (kind.possible_length or general.possible_length, kind.national_number_pattern)
        for kind in (data.fixed_line, data.mobile, data.toll_free)
        if kind and kind.national_number_pattern
    ]
    way_abroad = re.compile(f"{data.country_code}|{data.international_prefix}")
    trunk_prefix = re.compile(data.national_prefix_for_parsing or "(?!)")
    return _Plan(region, data.country_code, way_abroad, trunk_prefix, form, kinds)
