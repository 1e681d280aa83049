"""One phone number as written, to E.164."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import parse_qs, unquote

from scrapy_webstruct.values.characters import DASHES, visible
from scrapy_webstruct.values.phones.placeholders import is_placeholder_number
from scrapy_webstruct.values.phones.plans import Phone, exit_code, parse

_MAX_LENGTH = 200
_SHORTEST_ABROAD = 10  # digits, with the country code
_CONTEXT = re.compile(r";phone-context=(\+[\d().-]{1,20})", re.IGNORECASE)
_NUMBER = re.compile(r"(?:\+[ (]{0,3})?\d(?:[ ./()·•-]{0,6}\d){4,}")
_VANITY = re.compile(r"(?:\+ ?)?(?:1[-. ]?\(?)?\d{3,4}\)?[-. ](?:[A-Z\d][-.]?){6,11}(?![a-z])")
_KEYPAD = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "22233344455566677778889999")
_CARRIER_BLANK = re.compile(r"(?<!\d)0 ?(?:xx|\*\*) ?(?=\d\d)", re.IGNORECASE)
_SHORT_TAIL = re.compile(r"(?<=\d)(?: ?[-/] ?| \()\d{1,4}$")
_NORTH_AMERICAN = re.compile(r"[2-9]\d\d\) ?\d{3}-\d{4}")
_DIGITS = re.compile(r"\d+")
_DASH = re.compile(f"[{DASHES}]")
# Here a number without its leading 0 is a local or a foreign one.
_ZERO_IS_WRITTEN = frozenset(
    {"AT", "AU", "BE", "CH", "DE", "FI", "FR", "GB", "IE", "NL", "NZ", "SE"}
)
# Here numbers have any length, so that a local one would pass for a whole one.
_ANY_LENGTH = frozenset({"AT", "DE", "FI", "SE"})
# Prefixes that are no longer dialled but still written.
_OLD_PREFIX = {"PL": re.compile(r"0(?=\d{9}$)"), "MX": re.compile(r"(?:01|04[45])(?=\d{10}$)")}
_PHONE_SCHEMES = ("tel", "callto", "fax", "sms", "phone")
_WHATSAPP = re.compile(
    r"(?:https?:)?//(?:www\.)?wa\.me/([^?#/]+)"
    r"|(?:(?:https?:)?//(?:api\.|web\.|www\.)?whatsapp\.com/|whatsapp://)send/?\?([^#]*)",
    re.IGNORECASE,
)


def normalize_phone(text: str, regions: Sequence[str]) -> Phone | None:
    """The first number in the text, read as dialled from the first region where it is valid."""
    number = _number_in(text[:_MAX_LENGTH])
    return _normalize(number, tuple(regions)) if number else None


def phone_in_link(href: str) -> str | None:
    """The number, as written, that a ``tel:``, ``callto:``, ``fax:`` or WhatsApp link calls."""
    href = href.strip()[:_MAX_LENGTH]
    scheme, _, rest = href.partition(":")
    if scheme.lower() in _PHONE_SCHEMES:
        written = re.split("[;,?]", unquote(rest))[0].strip("/ ")
        if (context := _CONTEXT.search(unquote(rest))) and not written.startswith("+"):
            written = f"{context[1]} {written}" if any(map(str.isdigit, written)) else written
        return written if _number_in(written) else None
    if whatsapp := _WHATSAPP.match(href):
        written = whatsapp[1] or parse_qs(whatsapp[2]).get("phone", [""])[0]
        digits = re.sub(r"\D", "", _number_in(unquote(written)) or "").removeprefix("00")
        if len(digits) >= 8:
            return digits if digits[0] == "0" else f"+{digits}"
    return None


def dialled_digits(text: str) -> str:
    """The digits of the first number in a text, with a keypad's in place of letters."""
    return "".join(_DIGITS.findall(_number_in(text[:_MAX_LENGTH]) or ""))


@lru_cache(maxsize=1024)
def _number_in(text: str) -> str | None:
    if not text.isascii():
        text = _DASH.sub("-", unicodedata.normalize("NFKC", visible(text)))
        text = "".join(str(unicodedata.decimal(c)) if c.isdecimal() else c for c in text)
    text = _CARRIER_BLANK.sub("0", " ".join(text.split()))
    plain, vanity = _NUMBER.search(text), _VANITY.search(text)
    if vanity and (not plain or vanity.start() <= plain.start() < plain.end() < vanity.end()):
        written = vanity[0].rstrip("-.")
        is_extension = plain and sum(map(str.isdigit, plain[0])) >= 10
        if not is_extension:
            return _dialled(written)
    return plain[0] if plain else None


def _dialled(vanity: str) -> str:
    digits = re.sub(r"\D", "", vanity.translate(_KEYPAD))
    # Letters beyond a North American number's length only finish the word.
    if re.match(r"(?:\+ ?)?1[-. (]+\d{3}\D", vanity):
        return f"+{digits[:11]}"
    return digits[:10] if re.match(r"\d{3}\D", vanity) else digits


@lru_cache(maxsize=4096)
def _normalize(number: str, regions: tuple[str, ...]) -> Phone | None:
    possible = None
    for phone in _readings(number, regions):
        if phone and phone.valid:
            return phone
        possible = possible or phone
    # "926-3590-4" and "2346093/94" name further lines by their last digits.
    if (shorter := _SHORT_TAIL.sub("", number)) != number and not possible:
        return next((p for p in _readings(shorter, regions) if p and p.valid), None)
    return possible


def _readings(number: str, regions: tuple[str, ...]) -> Iterator[Phone | None]:
    groups = _DIGITS.findall(number)
    digits = "".join(groups)
    if len(set(digits[-9:])) == 1 or is_placeholder_number(digits):
        return
    if number[0] == "+" or digits.startswith("00"):
        if digits.startswith("0011") and "AU" in regions:
            yield parse(f"+{digits[4:]}")
        international = digits.lstrip("0")
        yield parse(f"+{international}")
        # Countries without a trunk prefix get a "(0)" too, and Mexico keeps a former "1".
        if "(0)" in number:
            yield parse("+" + re.sub(r"\D", "", number.replace("(0)", "")).lstrip("0"))
        if international.startswith("521"):
            yield parse(f"+52{international[3:]}")
        if number[0] == "+" and regions:
            national = _national(digits, regions[0])  # a "+" before a national number
            yield national if national and national.valid else None
        return
    exits = {region: exit_code(digits, region) for region in regions}
    yield from (_national(digits, region) for region in regions if not exits[region])
    foreign = None
    # "011 44 …" spells out for any reader how to call from America.
    if code := next(filter(None, exits.values()), "011" if groups[0] == "011" else ""):
        foreign = _dialled_abroad(groups, code)
    elif len(digits) >= 11 and digits[0] != "0" and ")" not in number[:4]:
        foreign = parse(f"+{digits}", country_code=groups[0])
    elif _NORTH_AMERICAN.fullmatch(number):
        foreign = parse(f"+1{digits}")
    yield foreign if foreign and foreign.valid else None


def _dialled_abroad(groups: list[str], code: str) -> Phone | None:
    """Sheffield's 0114 and Delhi's 011 start as a call from America does; the grouping tells."""
    rest = "".join(groups).removeprefix(code)
    if groups[0] == code and len(groups) > 2 and len(rest) >= _SHORTEST_ABROAD:
        return parse(f"+{rest}", country_code=groups[1])
    return parse(f"+{rest}") if len(rest) > _SHORTEST_ABROAD else None


def _national(digits: str, region: str) -> Phone | None:
    region = region.upper()
    if region in _OLD_PREFIX and (prefix := _OLD_PREFIX[region].match(digits)):
        digits = digits[prefix.end() :]
    phone = parse(digits, region)
    if not phone or region not in _ZERO_IS_WRITTEN or digits[0] == "0":
        return phone
    has_country_code = len(digits) >= 10 and digits.replace("0", "") == phone.e164[1:].replace(
        "0", ""
    )
    if has_country_code or (region in ("AU", "IE") and digits.startswith(("13", "18"))):
        return phone
    if region in _ANY_LENGTH:
        whole = parse(f"+{digits}") if len(digits) >= 11 else None
        return whole if whole and whole.region == region else None
    return phone._replace(valid=False) if phone.valid and len(digits) >= 9 else None
