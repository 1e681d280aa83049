"""Phone numbers: finding them in text, and writing them in E.164."""

from scrapy_webstruct.values.phones.finding import FoundNumber, find_numbers
from scrapy_webstruct.values.phones.normalizing import normalize_phone, phone_in_link
from scrapy_webstruct.values.phones.plans import Phone

__all__ = ["FoundNumber", "Phone", "find_numbers", "normalize_phone", "phone_in_link"]
