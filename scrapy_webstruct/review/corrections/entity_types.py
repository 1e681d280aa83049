"""The types that text can be labelled with, and their keys."""

import unicodedata
from collections.abc import Mapping
from string import ascii_lowercase
from typing import NamedTuple

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.site.corrections.cards import CONTACT_FIELDS


class EntityType(NamedTuple):
    name: str
    title: str
    key: str
    hue: int
    is_own: bool = False


_CONTACT_TYPES = (
    EntityType("ORG", "Organization", "o", 220),
    EntityType("PER", "Person", "p", 325),
    EntityType("FUNC", "Job title", "j", 285),
    EntityType("SUBJ", "Department", "d", 255),
    EntityType("TEL", "Phone", "t", 140),
    EntityType("FAX", "Fax", "f", 95),
    EntityType("EMAIL", "E-mail", "e", 185),
    EntityType("STREET", "Street", "s", 28),
    EntityType("CITY", "City", "c", 48),
    EntityType("STATE", "State", "r", 68),
    EntityType("ZIPCODE", "Postcode", "z", 2),
    EntityType("COUNTRY", "Country", "y", 345),
    EntityType("HOURS", "Hours", "h", 165),
)
_COMMAND_KEYS = "aknu"
_LONGEST_NAME = 30
_OTHER_BUILT_IN = ("Profile", "Register no.", "Telephone", "Organisation", "opening_hours")


def all_types(own: Mapping[str, str]) -> list[EntityType]:
    """``own`` maps the user's types to their keys."""
    added = (
        EntityType(name, name, key, (203 + 97 * place) % 360, True)
        for place, (name, key) in enumerate(own.items())
    )
    return [*_CONTACT_TYPES, *added]


def checked_name(name: str, types: list[EntityType]) -> str:
    name = unicodedata.normalize("NFC", "_".join(name.upper().split()))
    built_in = [text for each in _CONTACT_TYPES for text in (each.name, each.title)]
    if _key(name) in map(_key, (*built_in, *CONTACT_FIELDS, *_OTHER_BUILT_IN)):
        raise InputError(f"{name} is built in; choose another name")
    # Some scripts write their vowels as marks.
    is_word = all(c == "_" or unicodedata.category(c)[0] in "LMN" for c in name)
    if not (name[:1].isalpha() and is_word and len(name) <= _LONGEST_NAME):
        raise InputError(
            f"a type's name starts with a letter, and has up to {_LONGEST_NAME} letters or digits"
        )
    if any(each.name == name for each in types):
        raise InputError(f"there is a type {name} already")
    return name


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def free_key(name: str, types: list[EntityType]) -> str:
    """A letter of the name if one is free; capitals when the small letters are used up."""
    taken = {*_COMMAND_KEYS, *(each.key for each in types)}
    letters = [c for c in name.lower() if c in ascii_lowercase] + list(ascii_lowercase)
    return next((c for c in letters + [c.upper() for c in letters] if c not in taken), "")
