"""Phone numbers: finding them in text, and writing them in E.164."""

from scrapy_webstruct.values.phones.finding import FoundNumber, find_numbers
from scrapy_webstruct.values.phones.normalizing import (
    dialled_digits,
    normalize_phone,
    phone_in_link,
)
from scrapy_webstruct.values.phones.placeholders import is_placeholder_number
from scrapy_webstruct.values.phones.plans import Phone

__all__ = [
    "FoundNumber",
    "Phone",
    "dialled_digits",
    "find_numbers",
    "is_placeholder_number",
    "normalize_phone",
    "phone_in_link",
]
