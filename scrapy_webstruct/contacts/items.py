"""What extraction gives back."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

Origin = Literal["text", "link", "markup", "inferred", "entered"]

LIST_SEPARATOR = "; "  # between the values of one cell
CHANNEL_FIELDS = ("phones", "faxes", "emails")
ADDRESS_FIELDS = ("street", "city", "state", "postcode")
FIELD_OF_TYPE = {
    "ORG": "organization",
    "PER": "person",
    "FUNC": "job_title",
    "SUBJ": "department",
    "TEL": "phones",
    "FAX": "faxes",
    "EMAIL": "emails",
    "STREET": "street",
    "CITY": "city",
    "STATE": "state",
    "ZIPCODE": "postcode",
    "COUNTRY": "country",
    "HOURS": "hours",
}

_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlist = 60, 3
_NOT_IN_REPR = ("hours", "social", "ids", "url", "confidence", "evidence")


class Evidence(TypedDict):
    """Where one value was found. ``start`` and ``end`` index the decoded source of ``url``."""

    field: str
    value: str
    text: str
    url: str | None
    start: int
    end: int
    xpath: str | None
    origin: Origin
    confidence: float
    inferred_from: NotRequired[str]
    extension: NotRequired[str]
    cells: NotRequired[list[str]]
    preference: NotRequired[float]


@dataclass(frozen=True, slots=True)
class Entity:
    """One mention on a page. ``start`` and ``end`` index the decoded source."""

    type: str
    text: str
    origin: Origin
    start: int
    end: int
    xpath: str | None
    confidence: float

    def __reduce__(self) -> tuple[Any, ...]:
        """A frozen dataclass's own way is several times slower."""
        place = self.start, self.end, self.xpath
        return Entity, (self.type, self.text, self.origin, *place, self.confidence)


@dataclass
class Contact:
    """One place, department or person."""

    organization: str | None = None
    person: str | None = None
    job_title: str | None = None
    department: str | None = None
    phones: list[str] = field(default_factory=list)
    faxes: list[str] = field(default_factory=list)
    emails: list[str] = field(default_factory=list)
    street: str | None = None
    city: str | None = None
    state: str | None = None
    postcode: str | None = None
    country: str | None = None
    hours: str | None = None
    opening_hours: str | None = None
    social: dict[str, list[str]] = field(default_factory=dict)
    ids: dict[str, list[str]] = field(default_factory=dict)
    url: str | None = None
    site: str | None = None
    confidence: float = 0.0
    evidence: list[Evidence] = field(default_factory=list)

    def __repr__(self) -> str:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        shown = (name for name, value in values.items() if value and name not in _NOT_IN_REPR)
        listed = ", ".join(f"{name}={_SHORT.repr(values[name])}" for name in shown)
        return f"{type(self).__name__}({listed})"

    def as_row(self) -> dict[str, Any]:
        """Its fields but the evidence, for a data frame. Parquet cannot hold an empty dict."""
        row = {each.name: getattr(self, each.name) for each in fields(self)}
        del row["evidence"]
        return row | {
            "social": [url for urls in self.social.values() for url in urls],
            "ids": [f"{kind}:{number}" for kind, numbers in self.ids.items() for number in numbers],
        }


@dataclass
class EntityGroup:
    """Entities of a user's own types that stand together; ``entities`` maps type to texts."""

    entities: dict[str, list[str]] = field(default_factory=dict)
    url: str | None = None
    site: str | None = None
    confidence: float = 0.0
    evidence: list[Evidence] = field(default_factory=list)


@dataclass
class Result:
    """All that one page gave. A field, such as ``entities``, may be worked out when first read."""

    html: str = field(repr=False)
    entities: list[Entity] = field(default_factory=list)
    contacts: list[Contact] = field(default_factory=list)
    groups: list[EntityGroup] = field(default_factory=list)
    # What is no record by itself, but may tell a site its name or its hours.
    hints: list[Contact] = field(default_factory=list, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    if not TYPE_CHECKING:  # or type checkers would allow any name

        def __getattr__(self, name):
            if find := finder_of(self, name):
                setattr(self, name, find())
                vars(self).pop(f"_find_{name}", None)
            return object.__getattribute__(self, name)


def defer(result: Result, name: str, find: Callable[[], object]) -> None:
    """Have a field worked out when it is first read."""
    delattr(result, name)
    vars(result)[f"_find_{name}"] = find


def finder_of(result: Result, name: str) -> Any:
    """What ``defer`` was given; None once the field has a value."""
    return None if name in vars(result) else vars(result).get(f"_find_{name}")
