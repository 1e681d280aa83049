"""Read a list of sites from text, CSV, TSV, XLSX or JSON Lines, and find its URL column."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scrapy_webstruct import languages
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.grids import Cell, Grid, text_grid
from scrapy_webstruct.inputs.headings import (
    DIFFERS,
    NAMES_URL,
    columns_by_field,
    earlier_columns,
    heading_strength,
    is_address,
    is_profile_or_file,
)
from scrapy_webstruct.inputs.listfiles import decode_list, is_workbook, read_list_bytes, trim
from scrapy_webstruct.inputs.mailboxes import mail_domain, mailboxes_in
from scrapy_webstruct.inputs.workbooks import sheet_grids
from scrapy_webstruct.inputs.xlsx_parts import column_number
from scrapy_webstruct.site.row import COLUMNS
from scrapy_webstruct.site.urls import BadAddress, read_address

logger = logging.getLogger(__name__)

_ROWS_ABOVE_HEADER = 50
_LINKS_ABOVE_HEADER = 2
PLACEHOLDERS = languages.words("empty_cells") | {"-", "–", "?"}


@dataclass
class ListFile:
    """How a list stood in its file, so that the table can be a copy. Places count from 0."""

    delimiter: str = ""
    totals: list[tuple[int, list[Cell]]] = field(default_factory=list)
    """Each row of totals or units, with the number of the list's rows above it."""
    is_workbook: bool = False
    xlsx: bytes = b""
    """Empty unless the list is the sheet of one XLSX file, and has a header."""
    sheet: str = ""
    header_row: int = 0
    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    url_column: int = 0
    free_column: int = 0
    earlier_columns: dict[str, int] = field(default_factory=dict)
    """Ours, by name, where the list is a table that we filled."""


@dataclass
class SiteList:
    """Every row is as long as the header; ``addresses[i]`` is the site of ``rows[i]``."""

    header: list[str]
    rows: list[list[Cell]]
    addresses: list[str]
    file: ListFile = field(default_factory=ListFile, compare=False, repr=False)


class _NoUrlColumnError(InputError):
    """This sheet is not the list, though another may be."""


def read_site_list(
    path: str | os.PathLike[str], column: str | None = None, sheet: str | None = None
) -> SiteList:
    """``column`` is a heading in any letter case, a number from 1, or a spreadsheet's letter."""
    path = Path(path)
    data = read_list_bytes(path)
    try:
        return _from_file(data, path, column, sheet, by_mail=False)
    except _NoUrlColumnError:
        with suppress(_NoUrlColumnError):
            return _from_file(data, path, column, sheet, by_mail=True)
        raise


def _from_file(
    data: bytes, path: Path, column: str | None, sheet: str | None, *, by_mail: bool
) -> SiteList:
    if not is_workbook(data):
        return _from_grid(text_grid(decode_list(data, path), path), path, column, by_mail)
    misses: list[InputError] = []
    sheets = sheet_grids(data, path, only=sheet)
    for name, grid in sheets:
        try:
            site_list = _from_grid(grid, path, column, by_mail)
        except _NoUrlColumnError as miss:
            misses.append(miss)
            continue
        if others := ", ".join(_sheets_with_addresses(sheets)):
            logger.warning("%s: read the sheet %r only, not %s; see --sheet", path, name, others)
        file = site_list.file
        file.is_workbook, file.sheet = True, name
        if grid.sheet_width and file.header_row >= 0:
            file.xlsx = data
        return site_list
    raise misses[0] if misses else InputError(f"{path}: the workbook has no visible sheet")


def _sheets_with_addresses(sheets: Iterator[tuple[str, Grid]]) -> list[str]:
    try:
        return [repr(name) for name, grid in sheets if any(_Table(grid).addresses)]
    except InputError:
        return ["the later sheets"]


def _from_grid(grid: Grid, path: Path, column: str | None, by_mail: bool) -> SiteList:
    table = _Table(grid, by_mail)
    if not table.rows:
        raise _NoUrlColumnError(f"{path}: the list is empty")
    header = grid.header or table.take_header(column)
    header = header + [""] * (table.width - len(header))
    earlier = earlier_columns(header, [*COLUMNS, DIFFERS])
    if column:
        chosen = table.named_column(header, column, path)
        earlier = {name: index for name, index in earlier.items() if index != chosen}
    else:
        chosen = table.url_column(header, path, set(earlier.values()))
    if not table.rows:
        raise _NoUrlColumnError(f"{path}: no rows below the header")
    # Another column of addresses, such as "Account owner", may be anyone's.
    mail_column = columns_by_field(header).get("email", chosen)
    mail_column = chosen if mail_column in earlier.values() else mail_column
    if not any(header):
        header[chosen] = "url"
    used = [
        index
        for index, heading in enumerate(header)
        if (heading or any(row[index] != "" for row in table.rows))
        and index not in earlier.values()
    ]
    file = ListFile(
        delimiter=""
        if path.suffix.lower() != ".csv" and grid.delimiter in "\t "
        else grid.delimiter,
        header_row=table.header_row,
        columns=used,
        url_column=chosen,
        free_column=max(table.width, grid.sheet_width),
        earlier_columns=earlier,
    )
    headings = [header[index] or f"column_{place}" for place, index in enumerate(used, start=1)]
    site_list = SiteList(headings, [], [], file)
    for number, row, found in zip(table.numbers, table.rows, table.addresses, strict=True):
        cells = [row[index] for index in used]
        has_units = number == table.numbers[0] and row[chosen] == "" and _is_units_row(cells)
        if has_units or (chosen not in found and (number in grid.totals or _is_totals_row(cells))):
            file.totals.append((len(site_list.rows), cells))
            continue
        file.rows.append(number)
        site_list.rows.append(cells)
        link = grid.links.get((number, chosen), "")
        site_list.addresses.append(_site(found.get(chosen), row[chosen], link, row[mail_column]))
    return site_list


def _site(address: str | None, cell: Cell, link: str, mail_cell: Cell) -> str:
    if address:
        return mail_domain(address) or address
    try:
        read_address(_text(cell))
    except BadAddress:
        return next(filter(None, map(mail_domain, (link, cell, mail_cell))), _text(cell))
    return _text(cell)


def _is_units_row(cells: list[Cell]) -> bool:
    """Below the header, such as "(EUR)", "%" or "-"."""
    return all(re.fullmatch(r"[(\[].*[)\]]|\W*", _text(cell)) for cell in cells)


def _is_totals_row(cells: list[Cell]) -> bool:
    """Its only words are such as "Total:" or "Total (12 firms)". "Total Care Ltd" is a firm."""
    labels = [text for text in map(_folded, cells) if re.match(r"[^\W\d_]", text)]
    words = (re.split(r"[:(\d]", label)[0].strip() for label in labels)
    return bool(labels) and languages.words("totals_words").issuperset(words)


def _text(cell: Cell) -> str:
    return trim(str(cell))


def _folded(cell: Cell) -> str:
    return " ".join(_text(cell).casefold().split())


class _Table:
    """The rows of a grid that are not empty, and for each the addresses in it by column."""

    def __init__(self, grid: Grid, by_mail: bool = False) -> None:
        self.header_row = -1
        self.numbers: list[int] = []
        self._is_plain_list = grid.is_plain_list
        self.width = max(map(len, grid.rows), default=0)
        self.rows: list[list[Cell]] = []
        self.addresses: list[dict[int, str]] = []
        for number, row in enumerate(grid.rows):
            found = {}
            for index, cell in enumerate(row):
                # A link beats its text, which may be a name that only looks like an address.
                if (link := grid.links.get((number, index), "").strip()) and is_address(link):
                    found[index] = link
                elif isinstance(cell, str) and is_address(text := trim(cell)):
                    found[index] = text
                elif by_mail and mailboxes_in(cell):
                    found[index] = _text(cell)
            if found or any(map(_text, row)):
                self.rows.append(row + [""] * (self.width - len(row)))
                self.addresses.append(found)
                self.numbers.append(number)

    def take_header(self, column: str | None) -> list[str]:
        """Remove the header, the titles above it and its repeats below; [] if there is none."""
        number = self._header_number(column)
        if number is None:
            return []
        header, self.header_row = self.rows[number], self.numbers[number]
        kept = [index for index in range(number + 1, len(self.rows)) if self.rows[index] != header]
        self.rows = [self.rows[index] for index in kept]
        self.addresses = [self.addresses[index] for index in kept]
        self.numbers = [self.numbers[index] for index in kept]
        return [" ".join(_text(cell).split()) for cell in header]

    def _header_number(self, column: str | None) -> int | None:
        url_columns = {index for found in self.addresses for index in found}
        filled = [sum(bool(_text(cell)) for cell in row) for row in self.rows[:_ROWS_ABOVE_HEADER]]
        is_one_column = max(filled) == 1
        ranks: dict[int, tuple[bool, bool, int, int, int]] = {}
        links_above = 0
        for number, row in enumerate(self.rows[:_ROWS_ABOVE_HEADER]):
            if self.addresses[number]:
                links_above += 1
                continue
            headings = [_text(row[index]) for index in url_columns or range(self.width)]
            if url_columns and any(map(mailboxes_in, headings)):
                continue
            strength = max(map(heading_strength, headings))
            is_named = column is not None and _folded(column) in map(_folded, row)
            is_wide = is_one_column or filled[number] > 1
            if links_above:
                # Only a title block that cites its source has addresses above the header.
                is_clear = is_named or strength == NAMES_URL
                is_widest = filled[number] >= max(filled[:number])
                if ranks and max(ranks.values())[:3] >= (is_wide, is_named, strength):
                    continue
                if not (is_clear and is_wide and is_widest) or links_above > _LINKS_ABOVE_HEADER:
                    continue
            elif not (is_named or strength):
                is_blank = all(not text or text.casefold() in PLACEHOLDERS for text in headings)
                if is_blank or (self._is_plain_list and is_one_column):
                    continue
            order = number if is_one_column else -number
            ranks[number] = (is_wide, is_named, strength, filled[number], order)
        return max(ranks, key=ranks.__getitem__, default=None)

    def named_column(self, header: list[str], column: str, path: Path) -> int:
        name = _folded(column)
        matches = [index for index, heading in enumerate(header) if _folded(heading) == name]
        if len(matches) > 1:
            raise self._ambiguity(header, matches, path)
        if matches:
            return matches[0]
        if number := re.fullmatch(r"(?:column_)?([1-9][0-9]{0,3})", name):
            index = int(number[1]) - 1
        else:
            index = column_number(name.upper()) if re.fullmatch("[a-z]{1,2}", name) else self.width
        if index < self.width:
            return index
        raise _NoUrlColumnError(f"{path}: no column {column!r}; there are {self._listed(header)}")

    def url_column(self, header: list[str], path: Path, ours: set[int]) -> int:
        found: dict[int, list[str]] = {}
        for addresses in self.addresses:
            for index, address in addresses.items():
                if index not in ours:
                    found.setdefault(index, []).append(address)
        candidates = [
            index
            for index in sorted(found)
            if heading_strength(header[index]) or 2 * len(found[index]) >= self._filled(index)
        ] or sorted(found)
        own_sites = [
            index
            for index in candidates
            if heading_strength(header[index]) == NAMES_URL
            or 2 * sum(map(is_profile_or_file, found[index])) <= len(found[index])
        ] or candidates
        best = [index for index in own_sites if heading_strength(header[index])] or own_sites
        best = best or [
            i
            for i, text in enumerate(header)
            if heading_strength(text) == NAMES_URL and i not in ours
        ]
        if len(best) > 1:
            raise self._ambiguity(header, best, path)
        if not best:
            raise _NoUrlColumnError(
                f"{path}: no column holds web addresses; there are {self._listed(header)}"
            )
        return best[0]

    def _filled(self, index: int) -> int:
        return sum(
            _folded(row[index]) not in PLACEHOLDERS and row[index] != "" for row in self.rows
        )

    def _ambiguity(self, header: list[str], candidates: list[int], path: Path) -> InputError:
        return InputError(
            f"{path}: the web addresses could be in {self._listed(header, candidates)}; "
            "choose one with --column"
        )

    def _listed(self, header: list[str], indexes: list[int] | None = None) -> str:
        return ", ".join(
            f"{header[index][:60]!r} (column {index + 1})"
            if header[index]
            else f"column {index + 1}"
            for index in (indexes or range(self.width))[:30]
        )
