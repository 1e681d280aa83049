"""What the interface's tables show of a site, and the words by which a search finds it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from statistics import fmean
from typing import Any

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.inputs.grids import cell_text
from scrapy_webstruct.inputs.headings import columns_by_field
from scrapy_webstruct.jobs.job import Row as ListRow
from scrapy_webstruct.jobs.unaddressed import is_unaddressed
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.site.reports import Record, SiteReport
from scrapy_webstruct.site.row import cell_confidences
from scrapy_webstruct.values.characters import DASHES, fold

FIELDS = {
    "sites": (
        "organization", "email", "phone", "street", "city", "postcode", "country", "opening_hours",
    ),
    "contacts": (
        "organization", "person", "job_title", "department", "email", "phone", "street", "city",
        "other",
    ),
    "queue": ("organization", "cell", "value"),
    "pages": (),
}  # fmt: skip

Row = dict[str, Any]

_ROWS_SAMPLED = 1000
_LEAST_DIGITS = 4
_NUMBER = re.compile(rf"(?<!\w)[+(]*\d[\d ./(){DASHES}]*\d(?!\w)")


def search_terms(search: str) -> list[list[str]]:
    """Either list will do: the words as typed, or with each number as its bare digits."""

    def bare(number: re.Match[str]) -> str:
        return digits if len(digits := _digits(number[0])) >= _LEAST_DIGITS else number[0]

    text = fold(search)
    return [each.split() for each in dict.fromkeys((text, _NUMBER.sub(bare, text)))]


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, number.replace("(0)", ""))).lstrip("0")


def words_of(texts: Iterable[object]) -> str:
    """Each once, and each number also as its bare digits."""
    text = fold("\n".join(dict.fromkeys(map(str, texts))))
    return " ".join(dict.fromkeys([*text.split(), *map(_digits, _NUMBER.findall(text))]))


def own_columns(header: Sequence[str], rows: Iterable[ListRow]) -> list[int]:
    """The list's columns besides its addresses: the firm's name first, and empty ones last."""
    sample = list(islice(rows, _ROWS_SAMPLED))
    usable = (row for row in sample if not row.problem and row.address in row.cells)
    of_address = next((row.cells.index(row.address) for row in usable), None)
    of_name = columns_by_field(header).get("organization")
    filled = {place for row in sample for place, cell in enumerate(row.cells) if cell_text(cell)}
    columns = (place for place in range(len(header)) if place != of_address)
    return sorted(columns, key=lambda place: (place not in filled, place != of_name))


def site_row(site: str, row: Mapping[str, Any], state: str = "", more_words: str = "") -> Row:
    shown = [row.get(name, "") for name in ("reason", *FIELDS["sites"])]
    confidence = row.get("confidence", "")
    return {
        **row,
        "site": site,
        "confidence": None if confidence == "" else confidence,
        "url": "",
        "note": row.get("reason", ""),
        "state": state,
        "words": " ".join(
            dict.fromkeys(f"{words_of([_searchable(site), *shown])} {more_words}".split())
        ),
    }


def _searchable(site: str) -> str:
    return "" if is_unaddressed(site) else site


def queue_row(listed: Row) -> Row:
    """``listed`` is from ``site_row``. A site is as sure as its least sure cell."""
    # A job of format 1 has stored no cell's confidence, but the row's.
    cell, column, confidence = least_sure(listed) or ("", "", listed["confidence"])
    is_accepted = listed["state"] == "accepted"
    return listed | {
        "status": "accepted" if is_accepted else "empty" if confidence is None else "open",
        "confidence": confidence,
        "cell": cell,
        "value": listed.get(column, ""),
    }


def least_sure(row: Mapping[str, object]) -> tuple[str, str, float] | None:
    """The cell as the interface names it, its column in the table, and its confidence."""
    cells = cell_confidences({"cell_confidence": row.get("cell_confidence", "")})
    if not cells:
        return None
    column = min(cells, key=cells.__getitem__)
    return "hours" if column == "opening_hours" else column, column, cells[column]


def rows_of(site: OpenSite, report: SiteReport) -> dict[str, list[Row]]:
    """By table."""
    contacts = [_contact_row(report, *each) for each in enumerate(report.records)]
    words = " ".join(row["words"] for row in contacts)
    listed = site_row(site.key, site.row, site.state, words)
    return {
        "sites": [listed],
        "queue": [queue_row(listed)],
        "contacts": contacts,
        "pages": _page_rows(site, report),
    }


def _contact_row(report: SiteReport, number: int, record: Record) -> Row:
    row: Row = {}
    if isinstance(record, Contact):
        row = {name: getattr(record, name, None) or "" for name in FIELDS["contacts"]}
        row["email"] = next(iter(record.emails), "")
        row["phone"] = next(iter(record.phones), "")
    else:
        row["other"] = "; ".join(f"{k}: {', '.join(v)}" for k, v in record.entities.items())
    texts = [text for proof in record.evidence for text in (proof["text"], proof["value"])]
    return row | {
        "site": report.key,
        "number": number,
        "status": report.status,
        "confidence": round(record.confidence, 2),
        "words": words_of([_searchable(report.key), *texts, *row.values()]),
    }


def _page_rows(site: OpenSite, report: SiteReport) -> list[Row]:
    """A page is as certain as its least certain record."""
    least: dict[str | None, float] = {}
    for record in report.records:
        by_page = defaultdict(list)
        for proof in record.evidence:
            by_page[proof["url"]].append(proof["confidence"])
        for page, confidences in by_page.items():
            least[page] = min(round(fmean(confidences), 3), least.get(page, 1))
    states = {url: site.page_state(url) for url in site.urls}
    return [
        {
            "site": report.key,
            "status": "accepted" if state else "open" if url in least else "empty",
            "confidence": least.get(url),
            "url": url,
            "state": state,
            "words": fold(f"{report.key} {url}"),
        }
        for url, state in states.items()
    ]
