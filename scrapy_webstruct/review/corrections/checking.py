"""Check and normalise a value that a user has typed or marked."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.values.characters import visible
from scrapy_webstruct.values.countries import country_code
from scrapy_webstruct.values.emails import clean_email
from scrapy_webstruct.values.ids import clean_vat, find_ids
from scrapy_webstruct.values.phones import normalize_phone
from scrapy_webstruct.values.social import social_profile

_LONGEST_VALUE = 2000
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_EXTENSION = re.compile(r"(?:ext|x|#)[. ]{0,2}(\d{1,6})$", re.IGNORECASE)
_POSTCODE = re.compile(r"(?=.*\d)[A-Z0-9][A-Z0-9 -]{2,10}")
# Such as "00" and "(0)", which the normal form lacks.
_MOST_PREFIX_DIGITS = 4
_WORDED = ("organization", "person", "job_title", "department", "street", "city", "state")


class Value(NamedTuple):
    """``kind`` is a profile's network or a number's register."""

    value: str
    kind: str = ""
    extension: str = ""


def tidy(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", visible(text)).split())


def checked(name: str, text: str, regions: Sequence[str], host: str | None = None) -> Value:
    """``name`` is a field; a number is read as dialled from the first of ``regions`` that fits."""
    if not (text := tidy(text)):
        raise InputError("the value is empty")
    if len(text) > _LONGEST_VALUE:
        raise InputError(f"a value can have at most {_LONGEST_VALUE:,} characters")
    match name:
        case "phones" | "faxes":
            return _number(text, regions)
        case "emails":
            email = clean_email(text, host) if text.count("@") < 2 else None
            return Value(email or _refuse(text, "an e-mail address"))
        case "country":
            code = country_code(text) or country_code(text.upper())
            return Value(code or _refuse(text, "a country; use its name, or a code such as DE"))
        case "postcode":
            is_postcode = _POSTCODE.fullmatch(text.upper())
            return Value(text.upper() if is_postcode else _refuse(text, "a postcode"))
        case "social":
            network, url = social_profile(_with_scheme(text)) or ("", "")
            return Value(url or _refuse(text, "the address of a profile"), network)
        case "ids":
            return _register_number(text, next(iter(regions), None))
    if name in _WORDED and not any(
        map(str.isalnum if name == "organization" else str.isalpha, text)
    ):
        _refuse(text, f"a {name.replace('_', ' ')}: it has no letter")
    return Value(text)


def checked_url(text: str, base: str) -> str:
    """A path is one on the site at ``base``."""
    url = urljoin(base, "/") + tidy(text)[1:] if text.startswith("/") else _with_scheme(tidy(text))
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and "." in (parts.hostname or "")
    except ValueError:
        is_url = False
    is_plain = " " not in url and len(url) <= _LONGEST_VALUE
    return url if is_url and is_plain else _refuse(text, "a web address")


def _with_scheme(text: str) -> str:
    return text if "://" in text else f"https://{text}"


def _number(text: str, regions: Sequence[str]) -> Value:
    extension = _EXTENSION.search(text)
    number = text[: extension.start()] if extension else text
    is_price = any(unicodedata.category(character) == "Sc" for character in text)
    digits = sum(map(str.isdigit, number))
    if is_price or not (phone := normalize_phone(number, regions)):
        may_be_local = not is_price and digits > 6 and "+" not in number
        advice = "; write it with its country code, as in +44 113 496 0123" * may_be_local
        return Value(_refuse(text, f"a phone number{advice}"))
    if digits >= len(phone.e164) + _MOST_PREFIX_DIGITS:
        _refuse(text, "one phone number")
    return Value(phone.e164, extension=extension[1] if extension else "")


def _register_number(text: str, region: str | None) -> Value:
    if vat := clean_vat(text, region):
        return Value(vat, "vat")
    for found in find_ids(text, region):
        return Value(found.value, found.kind)
    return Value(_refuse(text, "a VAT number, or a register's name and number"))


def _refuse(text: str, what: str) -> str:
    raise InputError(f"“{text[:60]}” is not {what}")
