"""Compare the names of organisations, whatever their legal form, and with domains."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from scrapy_webstruct.contacts.layout import keys_of
from scrapy_webstruct.contacts.mentions import Mention, key_of
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.sites import registered_domain

_WORD = re.compile(r"[^\W_]+")
_LONG_WORD = re.compile(r"\w{3,}")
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


def has_legal_form(name: str) -> bool:
    return without_legal_form(name) != key_of(name)


@cache
def _legal_forms() -> tuple[str, ...]:
    return tuple(filter(None, keys_of("legal_forms")))


def initials_of(name: str) -> str:
    return fold("".join([word[0] for word in _LONG_WORD.findall(name) if word[0].isupper()]))


@lru_cache(maxsize=4096)
def domain_label(host: str) -> str:
    """The key of "birch-lane" in www.birch-lane.co.uk."""
    return key_of((registered_domain(host) or host.removeprefix("www.")).partition(".")[0])


class Likeness(NamedTuple):
    """How alike a name and a domain's label are; -1 where there is no domain."""

    of_domain: float  # the share of the label that the name's words explain
    of_name: float  # and the other way round
    by_initials: float
    word_count: int


@lru_cache(maxsize=4096)
def domain_likeness(name: str, label: str) -> Likeness:
    words, core = _WORD.findall(fold(name)), without_legal_form(name)
    if not label:
        return Likeness(-1, -1, -1, len(words))
    shared = sum([len(word) for word in set(words) if len(word) > 1 and word in label])
    initials = "".join([word[0] for word in words if len(word) > 2])
    return Likeness(
        1.0 if label in core or shared > len(label) else shared / len(label),
        shared / len(core) if shared < len(core) else float(shared > 0),
        len(initials) > 1 and initials in label,
        len(words),
    )
