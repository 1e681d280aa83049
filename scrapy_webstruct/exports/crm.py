"""The table and the people as a CRM's importer takes them. Each layout is a file in layouts/."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.files import write_rows
from scrapy_webstruct.inputs.grids import Cell
from scrapy_webstruct.inputs.headings import columns_by_field
from scrapy_webstruct.inputs.listfiles import trim
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.languages import languages
from scrapy_webstruct.site.reports import FOUND
from scrapy_webstruct.site.row import SiteOutcome, site_name
from scrapy_webstruct.site.scope import Scope

_FOLDER = Path(__file__).with_name("layouts")

Fields = Mapping[str, object]


@dataclass
class ImportFile:
    """``columns`` has our field for each heading. ``kept`` are taken over from the list."""

    columns: dict[str, str]
    required: list[str]
    """A row needs one of these."""
    kept: list[str] = field(default_factory=list)


class Layout(NamedTuple):
    table: ImportFile
    people: ImportFile


class Written(NamedTuple):
    rows: int
    left_out: int


def load_layout(name: str) -> Layout:
    paths = {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}
    if name.lower() not in paths:
        raise InputError(f"--layout {name}: must be {' or '.join(paths)}")
    files = tomllib.loads(paths[name.lower()].read_text("utf-8"))
    return Layout(ImportFile(**files["table"]), ImportFile(**files["people"]))


def write_companies(
    path: str | os.PathLike[str],
    site_list: SiteList,
    outcomes: Iterable[SiteOutcome],
    layout: Layout,
) -> Written:
    records = (
        (cells, _company(name, outcome)) for cells, name, outcome in _named(site_list, outcomes)
    )
    return _write(Path(path), "companies", layout.table, site_list, records)


def write_contacts(
    path: str | os.PathLike[str],
    site_list: SiteList,
    outcomes: Iterable[SiteOutcome],
    layout: Layout,
) -> Written:
    def records() -> Iterator[tuple[list[Cell], Fields]]:
        for cells, name, outcome in _named(site_list, outcomes):
            if people := outcome.people():
                company = _company(name, outcome)
                yield from ((cells, {**company, **person.row()}) for person in people)

    return _write(Path(path), "contacts", layout.people, site_list, records())


def _named(
    site_list: SiteList, outcomes: Iterable[SiteOutcome]
) -> Iterator[tuple[list[Cell], str, SiteOutcome]]:
    """The list's own name for a firm is the one that the CRM may already know."""
    column = columns_by_field(site_list.header).get("organization")
    for cells, outcome in zip(site_list.rows, outcomes, strict=True):
        yield cells, "" if column is None else trim(str(cells[column])), outcome


def _company(own_name: str, outcome: SiteOutcome) -> Fields:
    """Nothing for a row with neither details nor a site of its own, such as a parked one."""
    if not (site := site_name(outcome)) and outcome.status != FOUND:
        return {}
    row = outcome.row()
    # A CRM would take all tenants of one host for one company.
    is_tenant = bool(outcome.final_url) and Scope.around(outcome.final_url).is_on_shared_host()
    return row | {
        "organization": own_name
        or row["organization"]
        or (outcome.final_url if is_tenant else site),
        "site": "" if is_tenant else site,
        "country": _country_names().get(str(row["country"]), ""),
    }


@cache
def _country_names() -> dict[str, str]:
    return {entry[:2]: entry[3:] for entry in reversed(languages()["en"]["countries"]["names"])}


def _write(
    path: Path,
    sheet_name: str,
    file: ImportFile,
    site_list: SiteList,
    records: Iterable[tuple[list[Cell], Fields]],
) -> Written:
    wanted = {heading.casefold() for heading in file.kept}
    kept = [index for index, it in enumerate(site_list.header) if it.casefold() in wanted]
    left_out = 0

    def rows() -> Iterator[list[object]]:
        nonlocal left_out
        seen = set()
        for cells, fields in records:
            row = [*(cells[i] for i in kept), *(fields.get(it, "") for it in file.columns.values())]
            mark = blake2b(ascii(row).encode(), digest_size=16).digest()
            if mark in seen or not any(fields.get(file.columns[it]) for it in file.required):
                left_out += 1
            else:
                seen.add(mark)
                yield row

    header = [*(site_list.header[index] for index in kept), *file.columns]
    return Written(write_rows(path, sheet_name, header, rows()), left_out)
