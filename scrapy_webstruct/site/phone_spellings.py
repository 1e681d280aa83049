"""Give a site's phone numbers one spelling each, before its records are compared."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from phonenumbers import country_code_for_region

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.values.phones import normalize_phone

SUBSCRIBER_DIGITS = 7


def with_full_numbers(contacts: list[Contact]) -> Iterator[Contact]:
    """Where one page left a number as shown and another gave it in E.164, use the latter."""
    full = {
        number[-SUBSCRIBER_DIGITS:]: number
        for contact in contacts
        for number in (*contact.phones, *contact.faxes)
        if re.fullmatch(r"\+\d+", number)
    }
    first_spelling: dict[str, str] = {}
    at_home = _numbers_at_home(contacts)

    def completed(number: str) -> str:
        if re.fullmatch(r"\+\d+", number):
            return at_home.get(number, number)
        digits = re.sub(r"\D", "", number).lstrip("0")
        match = full.get(digits[-SUBSCRIBER_DIGITS:], "")
        if match and match.endswith(digits):
            return match
        return first_spelling.setdefault(digits or number, number)

    for contact in contacts:
        phones, faxes = list(map(completed, contact.phones)), list(map(completed, contact.faxes))
        yield replace(contact, phones=phones, faxes=faxes)


def _numbers_at_home(contacts: list[Contact]) -> dict[str, str]:
    """Pages with no sign of their country may have given one number two country codes."""
    votes: Counter[str | None] = Counter()
    for contact in contacts:
        for proof in contact.evidence:
            votes[proof["value"]] += (
                proof["field"] == "country" and proof.get("inferred_from") != "phone"
            )
    readings: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for number in sorted({number for it in contacts for number in (*it.phones, *it.faxes)}):
        if phone := normalize_phone(number, ()):
            national = number.removeprefix(f"+{country_code_for_region(phone.region or '')}")
            readings[national].append((votes[phone.region], number))
    written = {
        p["value"]
        for it in contacts
        for p in it.evidence
        if p["text"].lstrip("(").startswith(("+", "00"))
    }
    return {
        number: max(alike)[1]
        for alike in readings.values()
        for count, number in alike
        if count < max(alike)[0] and number not in written
    }
