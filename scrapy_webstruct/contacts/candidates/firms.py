"""Compare the names of organisations, whatever their legal form."""

import re
from functools import cache, lru_cache

from scrapy_webstruct.contacts.layout import keys_of
from scrapy_webstruct.contacts.mentions import Mention, key_of

_BETWEEN_WORDS = re.compile(r"[\s,]+")


def is_owner(mention: Mention, owner: Mention | None) -> bool:
    if not owner:
        return False
    one, other = without_legal_form(mention.text), without_legal_form(owner.text)
    return one in other or other in one


@lru_cache(maxsize=4096)
def without_legal_form(name: str) -> str:
    """The key of a name, less the "Ltd" or "GmbH & Co. KG" at its end."""
    if not (key := key_of(name)).endswith(_legal_forms()):
        return key
    parts, forms = list(map(key_of, _BETWEEN_WORDS.split(name))), keys_of("legal_forms")
    while len(parts) > 1:
        tails = ["".join(parts[-size:]) for size in range(1, len(parts))[:5]]
        sizes = [size for size, tail in enumerate(tails, 1) if not tail or tail in forms]
        if not sizes:
            break
        del parts[-sizes[-1] :]
    return "".join(parts)


@cache
def _legal_forms() -> tuple[str, ...]:
    return tuple(filter(None, keys_of("legal_forms")))
