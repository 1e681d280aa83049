"""Corrected pages whose details a later crawl found changed.

Marks index a page as it was, so that copy is set aside under an address of its own. The page's
real address is then read like any other, and of the copy only the user's edits count for good.
"""

from collections.abc import Iterable
from itertools import count

from scrapy_webstruct.review.corrections.sheet import Sheet, marks_of
from scrapy_webstruct.review.corrections.sheet_records import records_of
from scrapy_webstruct.site.reports import Record

_COPY = "#as-corrected-"
# By these a new record is merged with the corrected one.
_IDENTIFYING = ("ORG", "PER", "STREET")


def values_of(records: Iterable[Record]) -> set[tuple[str, str]]:
    return {(mark.type, mark.value) for record in records for mark in marks_of(record)}


def is_copy(url: str) -> bool:
    return _COPY in url


def set_aside(sheet: Sheet, url: str) -> str:
    """Gives the address of the copy."""
    copy = next(name for n in count(1) if (name := f"{url}{_COPY}{n}") not in sheet.pages)
    sheet.pages[copy] = sheet.pages.pop(url)
    for mark in sheet.marks_on(url):
        mark.url = copy
    return copy


def drop_outdated(sheet: Sheet, fresh: list[Record]) -> None:
    """What the site no longer shows stays a label of the copy, but leaves its records."""
    shown = values_of(fresh)
    shown |= {(m.type, m.value) for m in sheet.marks if m.is_edited}
    copied = [mark for mark in sheet.marks if is_copy(mark.url)]
    gone = {mark for mark in copied if (mark.type, mark.value) not in shown}
    # Who has left takes the corrected title along. The main record is also the firm's.
    people = [mark for mark in copied if mark.type == "PER"]
    left = {number for mark in people if mark in gone for number in mark.records} - {0}
    left -= {number for mark in people if mark not in gone for number in mark.records}
    for mark in copied:
        mark.records = [] if mark in gone else [it for it in mark.records if it not in left]


def without_edited(fresh: list[Record], sheet: Sheet) -> list[Record]:
    """A value that the user has placed must not come back to the record that the model chose."""
    placed = {
        (mark.url.partition(_COPY)[0], mark.type, mark.value)
        for mark in sheet.marks
        if mark.is_edited and mark.records and is_copy(mark.url) and mark.type not in _IDENTIFYING
    }
    if not placed:
        return fresh
    rest = Sheet.of(fresh)
    rest.marks = [mark for mark in rest.marks if (mark.url, mark.type, mark.value) not in placed]
    return records_of(rest)
