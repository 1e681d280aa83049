"""One site's values as marks on its pages. All corrections are changes to such a sheet."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact, EntityGroup, Evidence, Origin
from scrapy_webstruct.site.reports import Record, pack, unpack

# A page that came with annotations counts as corrected, until its file changes.
PageState = Literal["edited", "accepted", "annotated"]

EXTRA_FIELDS = ("social", "ids")
_TYPE_OF_FIELD = {name: kind for kind, name in FIELD_OF_TYPE.items()}


@dataclass(eq=False)
class Mark:
    """One mention. ``start`` and ``end`` index the page's source.

    ``records`` are places in the sheet's list. A firm's name is in many, a town in prose in none.
    """

    url: str
    type: str
    start: int
    end: int
    text: str
    value: str
    origin: Origin = "text"
    xpath: str | None = None
    confidence: float = 1.0
    records: list[int] = field(default_factory=list)
    kind: str = ""  # the network of a profile, or the register of a number
    is_edited: bool = False

    @property
    def id(self) -> str:
        return f"{self.type}:{self.start}:{self.end}:{self.value}"

    @property
    def is_label(self) -> bool:
        """Whether a model can learn it: links, markup and profiles are found by rules."""
        return self.origin == "text" and not self.kind

    def repeats(self, other: "Mark") -> bool:
        return (self.type, self.value) == (other.type, other.value)

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


@dataclass
class Sheet:
    """``originals`` are the records before any edit; they give what no mark can.

    ``overruled`` holds the types and values that the user took out of a record.
    """

    originals: list[Record] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    pages: dict[str, PageState] = field(default_factory=dict)
    overruled: list[list[str]] = field(default_factory=list)

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        sheet = cls(list(records))
        sheet.add_marks(
            (number, mark)
            for number, record in enumerate(sheet.originals)
            for mark in marks_of(record)
        )
        return sheet

    def add_marks(self, numbered: Iterable[tuple[int, Mark]]) -> None:
        known = {(mark.url, mark.id): mark for mark in self.marks}
        for number, mark in numbered:
            kept = known.setdefault((mark.url, mark.id), mark)
            if kept is mark:
                self.marks.append(mark)
            if number not in kept.records:
                kept.records.append(number)

    def put_first(self, numbers: list[int]) -> None:
        order = list(dict.fromkeys([*numbers, *range(len(self.originals))]))
        new_number = {old: new for new, old in enumerate(order)}
        self.originals = [self.originals[old] for old in order]
        for mark in self.marks:
            mark.records = [new_number[old] for old in mark.records]

    def marks_on(self, url: str) -> list[Mark]:
        return sorted((m for m in self.marks if m.url == url), key=lambda m: (m.start, -m.end))

    def marks_by_record(self) -> list[list[Mark]]:
        found: list[list[Mark]] = [[] for _ in self.originals]
        for mark in self.marks:
            for number in mark.records:
                found[number].append(mark)
        return found

    def to_bytes(self) -> bytes:
        return pack(json.dumps(self, default=vars))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        values = json.loads(unpack(data))
        values["originals"] = [
            EntityGroup(**record) if "entities" in record else Contact(**record)
            for record in values["originals"]
        ]
        values["marks"] = [Mark(**mark) for mark in values["marks"]]
        return cls(**values)


def marks_of(record: Record) -> Iterator[Mark]:
    for proof in record.evidence:
        if proof["origin"] == "inferred":
            continue
        mark = Mark(
            proof["url"] or "",
            proof["field"],
            proof["start"],
            proof["end"],
            proof["text"],
            proof["value"],
            proof["origin"],
            proof["xpath"],
            proof["confidence"],
        )
        if isinstance(record, Contact):
            _fit_to_contact(mark, proof, record)
        yield mark


def _fit_to_contact(mark: Mark, proof: Evidence, contact: Contact) -> None:
    mark.type = _TYPE_OF_FIELD.get(proof["field"], proof["field"])
    held = getattr(contact, proof["field"], None)
    if isinstance(held, dict):
        mark.kind = next((kind for kind in held if mark.value in held[kind]), "other")
    elif mark.type in ("TEL", "FAX") and held and mark.value not in held:
        # Merging completes a number from another page, but leaves its evidence as it was.
        digits = "".join(filter(str.isdigit, mark.value)).lstrip("0")
        mark.value = next((number for number in held if number.endswith(digits)), mark.value)
