"""The filled-in table: each row of the site list, followed by what its site gave."""

import csv
import io
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.crawl.sheets import LIST_SEPARATOR, guard_formula, legal_text, write_xlsx
from scrapy_webstruct.crawl.sitelist import SiteList
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.values.languages import role_mailboxes

_ADDRESS = ("street", "city", "state", "postcode", "country")
_PREFIX = "found_"
_CSV_DELIMITERS = {".csv": ",", ".tsv": "\t"}
# A directory's thousands of numbers would overflow the cell; the contacts feed has them all.
_MOST_OTHER_VALUES = 50


@dataclass
class SiteOutcome:
    """``contacts`` are merged, with the main record first."""

    status: str
    reason: str = ""
    final_url: str = ""
    pages: int = 0
    contact_form_url: str = ""
    contacts: list[Contact] = field(default_factory=list)


def summarize(outcome: SiteOutcome) -> dict[str, object]:
    """Our columns for one site; "" where there is no value.

    What the main record lacks comes from the others, general ones before people's.
    """
    main = outcome.contacts[0] if outcome.contacts else Contact()
    records = [main, *sorted(outcome.contacts[1:], key=lambda contact: bool(contact.person))]
    place = next((contact for contact in records if contact.street), main)
    # Another branch's hours would be wrong for this address.
    here = [contact for contact in records if contact.street in (None, place.street)]
    timed = next((contact for contact in here if contact.hours or contact.opening_hours), main)
    emails = _distinct(email for contact in records for email in _general_first(contact))
    phones = _distinct(phone for contact in records for phone in contact.phones)
    profiles = _distinct(
        url for contact in records for urls in contact.social.values() for url in urls
    )
    return {
        "status": outcome.status,
        "reason": outcome.reason,
        "final_url": outcome.final_url,
        "pages": outcome.pages,
        "organization": next(filter(None, (contact.organization for contact in records)), ""),
        "email": emails[0] if emails else "",
        "phone": phones[0] if phones else "",
        **{name: getattr(place, name) or "" for name in _ADDRESS},
        "opening_hours": timed.opening_hours or timed.hours or "",
        "other_emails": _joined(emails[1:]),
        "other_phones": _joined(phones[1:]),
        "social": _joined(profiles),
        "contact_form_url": outcome.contact_form_url,
        "confidence": round(main.confidence, 2) if outcome.contacts else "",
        "source_url": main.url or "",
    }


def _general_first(contact: Contact) -> list[str]:
    roles = role_mailboxes()
    return sorted(contact.emails, key=lambda email: email.partition("@")[0] not in roles)


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


def _joined(values: list[str]) -> str:
    more = [f"and {len(values) - _MOST_OTHER_VALUES} more"] if values[_MOST_OTHER_VALUES:] else []
    return LIST_SEPARATOR.join(values[:_MOST_OTHER_VALUES] + more)


def check_table_path(path: str | os.PathLike[str]) -> None:
    """Raise InputError now for a path that ``write_table`` would fail on after the crawl."""
    path = Path(path)
    if path.suffix.lower() not in {*_CSV_DELIMITERS, ".xlsx"}:
        raise InputError(f"{path}: the table's name must end in .csv, .tsv or .xlsx")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    try:
        TemporaryFile(dir=path.resolve().parent).close()
        if path.exists():
            path.open("r+b").close()
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None


def write_table(
    path: str | os.PathLike[str], site_list: SiteList, outcomes: Iterable[SiteOutcome]
) -> None:
    """Write one row for each outcome. An older table stays whole until the new one is."""
    path = Path(path)
    check_table_path(path)
    header = [*site_list.header, *_our_headings(site_list.header)]
    rows = (
        [*cells, *summarize(outcome).values()]
        for cells, outcome in zip(site_list.rows, outcomes, strict=True)
    )
    with replacing(path.resolve()) as file:
        if delimiter := _CSV_DELIMITERS.get(path.suffix.lower()):
            _write_csv(file, delimiter, header, rows)
        else:
            write_xlsx(file, "sites", header, rows)


def _our_headings(own_headings: list[str]) -> Iterator[str]:
    taken = {re.sub(r"\s+", "_", heading.strip().casefold()) for heading in own_headings}
    for name in summarize(SiteOutcome("")):
        while name in taken:
            name = _PREFIX + name
        yield name


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_csv(
    file: IO[bytes], delimiter: str, header: list[str], rows: Iterable[Sequence[object]]
) -> None:
    # Without the byte-order mark, Excel takes the file for the local 8-bit encoding.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)
    text.detach()


def _csv_cell(cell: object) -> object:
    return guard_formula(legal_text(cell)) if isinstance(cell, str) else cell
