"""What the interface shows of one page: its marks, and the site's records beside it."""

from typing import Any

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections.sheet import Mark, Sheet
from scrapy_webstruct.review.corrections.sheet_records import LIST_TYPES, rebuilt
from scrapy_webstruct.review.workspace import Workspace
from scrapy_webstruct.site.reports import Record

_MOST_OTHER_RECORDS = 50
_MOST_OTHER_PAGES = 200
_ORDER = {kind: place for place, kind in enumerate(FIELD_OF_TYPE)}
_TYPE_OF_COLUMN = {name: kind for kind, name in FIELD_OF_TYPE.items()} | {
    "email": "EMAIL",
    "phone": "TEL",
    "opening_hours": "HOURS",
}


def find_value(sheet: Sheet, url: str, column: str, value: str, person: str) -> Mark | None:
    """The best evidence for a cell of the table; ``url`` and ``person`` are those of its row."""
    kind = _TYPE_OF_COLUMN.get(column)
    theirs = {n for m in sheet.marks if (m.type, m.value) == ("PER", person) for n in m.records}
    marks = [m for m in sheet.marks if m.type == kind and m.records]
    # The table shows opening hours in another spelling than the page.
    marks = [m for m in marks if m.value == value or kind == "HOURS"]

    def merit(mark: Mark) -> tuple[bool, bool, bool, int]:
        is_theirs = not theirs.isdisjoint(mark.records)
        return is_theirs, mark.origin == "text", mark.url == url, -min(mark.records)

    return max(marks, key=merit, default=None)


def page_view(workspace: Workspace, site: str, url: str, chosen: Mark | None) -> dict[str, Any]:
    sheet, report = workspace.sheet(site), workspace.report(site)
    urls = workspace.urls(site, sheet)
    url = url or next(iter(urls), "")
    editor = workspace.editor(site, url, sheet)
    listed = dict.fromkeys([*urls[:_MOST_OTHER_PAGES], *([url] if editor else [])])
    return {
        "site": site,
        "url": url,
        "status": report.status,
        "reason": report.reason,
        "is_kept": editor is not None,
        "state": sheet.pages.get(url, ""),
        "pages": [{"url": each, "state": sheet.pages.get(each, "")} for each in listed],
        "marks": [_mark_view(editor.page, mark) for mark in editor.marks] if editor else [],
        "records": _record_views(sheet, url),
        "chosen": chosen and chosen.id,
        "can_undo": workspace.can_undo(site),
    }


def _mark_view(page: Page, mark: Mark) -> dict[str, Any]:
    start, end = page.text_range(mark.start, mark.end)
    return {
        "id": mark.id,
        "type": mark.type,
        "start": start,
        "end": end if mark.origin == "text" else start,
        "value": mark.value,
        "origin": mark.origin,
        "confidence": mark.confidence,
        "records": mark.records,
        "is_edited": mark.is_edited,
    }


def _record_views(sheet: Sheet, url: str) -> list[dict[str, Any]]:
    """Those of this page in its order, then some of the others."""
    here, elsewhere = [], []
    for number, marks in enumerate(sheet.marks_by_record()):
        own = [mark for mark in marks if mark.type != "ORG" or len(mark.records) == 1]
        if starts := [mark.start for mark in own if mark.url == url]:
            here.append((min(starts), number, marks))
        elif own:
            elsewhere.append((0, number, marks))
    shown = sorted(here, key=lambda each: each[:2]) + elsewhere[:_MOST_OTHER_RECORDS]
    return [
        _record_view(number, rebuilt(sheet.originals[number], marks), marks, url)
        | {"is_here": place < len(here)}
        for place, (_, number, marks) in enumerate(shown)
    ]


def _record_view(number: int, records: list[Record], marks: list[Mark], url: str) -> dict[str, Any]:
    contact = next((record for record in records if isinstance(record, Contact)), None)
    values: dict[tuple[str, str], dict[str, Any]] = {}
    in_order = sorted(
        marks, key=lambda m: (_ORDER.get(m.type, 99), m.url != url, m.origin != "text")
    )
    for mark in in_order:
        is_single = mark.type in FIELD_OF_TYPE and mark.type not in LIST_TYPES
        is_beaten = (
            contact and is_single and getattr(contact, FIELD_OF_TYPE[mark.type]) != mark.value
        )
        if mark.url == url or not is_beaten:
            view = {"type": mark.type, "value": mark.value, "url": mark.url, "mark": mark.id}
            values.setdefault((mark.type, mark.value), view | {"is_exported": not is_beaten})
    names = [contact.person, contact.department, contact.organization] if contact else []
    return {
        "number": number,
        "title": next(filter(None, names), None) or in_order[0].value,
        "confidence": records[0].confidence if records else None,
        "values": list(values.values()),
    }
