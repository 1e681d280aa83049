"""The filled-in table: each row of the site list, followed by what its site gave."""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.blanks import Blanks
from scrapy_webstruct.exports.files import check_table_path, replacing, write_rows
from scrapy_webstruct.exports.sheets import Marked
from scrapy_webstruct.exports.workbook.copying import DAMAGE, can_be_copied, write_copy
from scrapy_webstruct.inputs.headings import DIFFERS, PREFIX
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site.row import COLUMNS, NETWORKS, SiteOutcome, cell_confidences

SURE = 0.7
"""A workbook tints the cells of a lower confidence."""

_URL_COLUMNS = {"final_url", "contact_form_url", "source_url", "social", *NETWORKS}
_LINKABLE = re.compile(r"https?://[!#-;=?-\[\]_a-z~]{1,2000}")
_NOT_A_COPY = (
    "only the list's values were carried over, not its other sheets, title, formulas, formats, "
    "links, comments or filter; that takes a single XLSX list with a row of headings"
)


class _Filling(NamedTuple):
    blanks: dict[int, object]
    ours: list[object]


def write_table(
    path: str | os.PathLike[str],
    site_list: SiteList,
    outcomes: Iterable[SiteOutcome],
    *,
    fill_blanks: bool = False,
) -> list[str]:
    """Write one row for each outcome, and give notes for the user."""
    path, file = Path(path), site_list.file
    check_table_path(path)
    names = [*COLUMNS, DIFFERS] if fill_blanks or DIFFERS in file.earlier_columns else [*COLUMNS]
    headings = our_headings(names, site_list.header)
    blanks = Blanks(site_list.header) if fill_blanks else None
    notes = []
    if blanks and not blanks.columns:
        notes.append("--fill-blanks knows none of the list's headings, such as Phone or E-mail")
    fillings = _fillings(site_list, outcomes, blanks, has_differs=DIFFERS in names)
    is_workbook = path.suffix.lower() == ".xlsx"
    if is_workbook and can_be_copied(file):
        return notes + _write_copy(
            path, site_list, dict(zip(names, headings, strict=True)), fillings
        )
    header = [*site_list.header, *headings]
    write_rows(path, "sites", header, _rows(site_list, fillings, len(headings)), site_list)
    return [*notes, _NOT_A_COPY] if is_workbook and file.is_workbook else notes


def our_headings(names: Iterable[str], own_headings: Sequence[str]) -> list[str]:
    taken = {re.sub(r"\s+", "_", heading.strip().casefold()) for heading in own_headings}
    headings = []
    for name in names:
        while name in taken:
            name = PREFIX + name
        headings.append(name)
    return headings


def marked(name: str, value: object, unsure: Container[str] = ()) -> object:
    """The value of one of our columns, with how a workbook shows it."""
    if name in unsure and value:
        return Marked(str(value), is_unsure=True)
    if name in _URL_COLUMNS and value and _LINKABLE.fullmatch(str(value)):
        return Marked(str(value), is_link=True)
    return value


def _fillings(
    site_list: SiteList, outcomes: Iterable[SiteOutcome], blanks: Blanks | None, has_differs: bool
) -> Iterator[_Filling]:
    for cells, outcome in zip(site_list.rows, outcomes, strict=True):
        row = outcome.row()
        unsure = {name for name, value in cell_confidences(row).items() if value < SURE}
        filled, differs = blanks.compare(cells, row) if blanks else ({}, "")
        yield _Filling(
            {
                index: Marked(value, is_unsure=name in unsure)
                for index, (name, value) in filled.items()
            },
            [marked(name, value, unsure) for name, value in row.items()] + [differs] * has_differs,
        )


def _rows(
    site_list: SiteList, fillings: Iterator[_Filling], width: int
) -> Iterator[Sequence[object]]:
    totals = defaultdict(list)
    for place, cells in site_list.file.totals:
        totals[place].append([*cells, *[""] * width])
    yield from totals.get(0, ())
    for place, (cells, filling) in enumerate(zip(site_list.rows, fillings, strict=True), start=1):
        yield [*(filling.blanks.get(*each) for each in enumerate(cells)), *filling.ours]
        yield from totals.get(place, ())


def _write_copy(
    path: Path, site_list: SiteList, headings: Mapping[str, str], fillings: Iterator[_Filling]
) -> list[str]:
    file = site_list.file
    free = count(file.free_column)
    places = [
        file.earlier_columns[name] if name in file.earlier_columns else next(free)
        for name in headings
    ]
    rows = (
        (
            number,
            {file.columns[index]: value for index, value in filling.blanks.items()}
            | dict(zip(places, filling.ours, strict=True)),
        )
        for number, filling in zip(file.rows, fillings, strict=True)
    )
    # An earlier heading stays as it is, since formulas and tables may refer to it.
    new = {
        place: heading
        for place, heading in zip(places, headings.values(), strict=True)
        if place >= file.free_column
    }
    with replacing(path.resolve()) as copy:
        try:
            return write_copy(copy, file, new, rows)
        except DAMAGE as error:
            raise InputError(
                f"{path}: the list's workbook cannot be copied ({error}); save it again in a "
                "spreadsheet program, or write the table as .csv"
            ) from None
