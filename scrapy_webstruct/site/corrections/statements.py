"""A correction, as it is stored. It names values and records, so it holds for any later reading.

``record`` is a number that an earlier ``Identify`` gave. A ``field`` is a contact's, or the name of
one of the user's own types. Jobs and reviews store these classes by their names and fields.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias, get_args

from scrapy_webstruct.contacts.items import ADDRESS_FIELDS, Evidence

# The cells of a part of the row come from one record.
PARTS = {
    "address": ADDRESS_FIELDS,
    "country": ("country",),
    "hours": ("hours",),
    "person": ("person", "job_title"),
}


@dataclass(frozen=True)
class Identify:
    """Gives a number to a record as it was found; one that the user made has no ``values``.

    Of the channels, ``values`` has only those that no other record shared. ``proofs`` are enough
    to bring the record back if a later reading misses it. It ``is_main`` if it came first, and the
    site had no other place.
    """

    record: int
    fingerprint: str
    values: dict[str, list[str]]
    proofs: list[Evidence]
    is_main: bool


@dataclass(frozen=True)
class Name:
    """The site's name is ``value`` and not ``old``, in its row and all its own records.

    ``record`` is there to bear it if a reading has none.
    """

    record: int
    value: str
    old: str
    proofs: list[Evidence]


@dataclass(frozen=True)
class Set:
    """A field that has one value; an empty one clears it."""

    record: int
    field: str
    value: str
    proofs: list[Evidence]


@dataclass(frozen=True)
class Add:
    """``kind`` is a profile's network or a number's register. ``is_only``: no other has it."""

    record: int
    field: str
    value: str
    proofs: list[Evidence]
    kind: str = ""
    is_only: bool = False


@dataclass(frozen=True)
class Remove:
    """Without a record, from the whole site."""

    record: int | None
    field: str
    value: str


@dataclass(frozen=True)
class Drop:
    record: int


@dataclass(frozen=True)
class Choose:
    """One of ``PARTS`` comes from this record."""

    part: str
    record: int


@dataclass(frozen=True)
class Fill:
    """A cell has this value for as long as a record has it.

    An empty one keeps the cell empty, and None leaves it to the model again.
    """

    column: str
    value: str | None


@dataclass(frozen=True)
class AcceptRow:
    """These cells were right. Each stays for as long as the site shows its value."""

    cells: dict[str, str]


@dataclass(frozen=True)
class AcceptValues:
    """These values of a page were right, by field."""

    url: str
    values: dict[str, list[str]]


@dataclass(frozen=True)
class Label:
    """A mention that belongs to no record."""

    proof: Evidence


@dataclass(frozen=True)
class Unlabel:
    """This text is no mention. Where it was a value's evidence, ``instead`` takes its place."""

    proof: Evidence
    instead: Evidence | None = None


Statement: TypeAlias = (
    Identify | Name | Set | Add | Remove | Drop | Choose | Fill | AcceptRow | AcceptValues | Label
    | Unlabel
)  # fmt: skip

_BY_NAME = {each.__name__: each for each in get_args(Statement)}


def to_json(statements: Iterable[Statement]) -> str:
    return json.dumps([[type(it).__name__, vars(it)] for it in statements], ensure_ascii=False)


def from_json(text: str) -> list[Statement]:
    return [_BY_NAME[name](**values) for name, values in json.loads(text)]


def texts_of(statements: Iterable[Statement]) -> Iterator[str]:
    """Every value, text and address that they hold."""
    left: list[object] = [vars(it) for it in statements]
    while left:
        each = left.pop()
        if isinstance(each, str):
            yield each
        elif isinstance(each, dict | list):
            left += each.values() if isinstance(each, dict) else each
