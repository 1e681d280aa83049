"""Read a list of sites from text, CSV, TSV, XLSX or JSON Lines, and find its URL column."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scrapy_webstruct import languages
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.grids import Cell, Grid, text_grid
from scrapy_webstruct.inputs.headings import (
    NAMES_URL,
    heading_strength,
    is_address,
    is_profile_or_file,
)
from scrapy_webstruct.inputs.listfiles import decode_list, is_workbook, read_list_bytes, trim
from scrapy_webstruct.inputs.workbooks import column_number, sheet_grids

logger = logging.getLogger(__name__)

_ROWS_ABOVE_HEADER = 50
_LINKS_ABOVE_HEADER = 2
_PLACEHOLDERS = languages.words("empty_cells") | {"-", "–", "?"}


@dataclass
class SiteList:
    """Every row is as long as the header; ``addresses[i]`` is the URL cell of ``rows[i]``."""

    header: list[str]
    rows: list[list[Cell]]
    addresses: list[str]


class _NoUrlColumnError(InputError):
    """This sheet is not the list, though another may be."""


def read_site_list(path: str | os.PathLike[str], column: str | None = None) -> SiteList:
    """``column`` is a heading in any letter case, a number from 1, or a spreadsheet's letter."""
    path = Path(path)
    data = read_list_bytes(path)
    if is_workbook(data):
        return _from_workbook(sheet_grids(data, path), path, column)
    return _from_grid(text_grid(decode_list(data, path), path), path, column)


def _from_workbook(sheets: Iterator[tuple[str, Grid]], path: Path, column: str | None) -> SiteList:
    misses: list[InputError] = []
    for name, grid in sheets:
        try:
            site_list = _from_grid(grid, path, column)
        except _NoUrlColumnError as miss:
            misses.append(miss)
            continue
        if others := _sheets_with_addresses(sheets):
            logger.warning("%s: read the sheet %r only, not %s", path, name, ", ".join(others))
        return site_list
    raise misses[0] if misses else InputError(f"{path}: the workbook has no visible sheet")


def _sheets_with_addresses(sheets: Iterator[tuple[str, Grid]]) -> list[str]:
    try:
        return [repr(name) for name, grid in sheets if any(_Table(grid).addresses)]
    except InputError:
        return ["the later sheets"]


def _from_grid(grid: Grid, path: Path, column: str | None) -> SiteList:
    table = _Table(grid)
    if not table.rows:
        raise _NoUrlColumnError(f"{path}: the list is empty")
    header = grid.header or table.take_header(column)
    header = header + [""] * (table.width - len(header))
    chosen = table.named_column(header, column, path) if column else table.url_column(header, path)
    if not table.rows:
        raise _NoUrlColumnError(f"{path}: no rows below the header")
    if not any(header):
        header[chosen] = "url"
    used = [
        index
        for index, heading in enumerate(header)
        if heading or any(row[index] != "" for row in table.rows)
    ]
    return SiteList(
        header=[header[index] or f"column_{place}" for place, index in enumerate(used, start=1)],
        rows=[[row[index] for index in used] for row in table.rows],
        addresses=[
            found.get(chosen) or _text(row[chosen])
            for row, found in zip(table.rows, table.addresses, strict=True)
        ],
    )


def _text(cell: Cell) -> str:
    return trim(str(cell))


def _folded(cell: Cell) -> str:
    return " ".join(_text(cell).casefold().split())


class _Table:
    """The rows of a grid that are not empty, and for each the addresses in it by column."""

    def __init__(self, grid: Grid) -> None:
        self._is_plain_list = grid.is_plain_list
        self.width = max(map(len, grid.rows), default=0)
        self.rows: list[list[Cell]] = []
        self.addresses: list[dict[int, str]] = []
        for number, row in enumerate(grid.rows):
            found = {}
            for index, cell in enumerate(row):
                # What a cell shows outranks its link, which copying often leaves stale.
                if isinstance(cell, str) and is_address(text := trim(cell)):
                    found[index] = text
                elif is_address(link := grid.links.get((number, index), "").strip()):
                    found[index] = link
            if found or any(map(_text, row)):
                self.rows.append(row + [""] * (self.width - len(row)))
                self.addresses.append(found)

    def take_header(self, column: str | None) -> list[str]:
        """Remove the header, the titles above it and its repeats below; [] if there is none."""
        number = self._header_number(column)
        if number is None:
            return []
        header = self.rows[number]
        kept = [index for index in range(number + 1, len(self.rows)) if self.rows[index] != header]
        self.rows = [self.rows[index] for index in kept]
        self.addresses = [self.addresses[index] for index in kept]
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
                is_blank = all(not text or text.casefold() in _PLACEHOLDERS for text in headings)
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

    def url_column(self, header: list[str], path: Path) -> int:
        found: dict[int, list[str]] = {}
        for addresses in self.addresses:
            for index, address in addresses.items():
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
        best = best or [i for i, text in enumerate(header) if heading_strength(text) == NAMES_URL]
        if len(best) > 1:
            raise self._ambiguity(header, best, path)
        if not best:
            raise _NoUrlColumnError(
                f"{path}: no column holds web addresses; there are {self._listed(header)}"
            )
        return best[0]

    def _filled(self, index: int) -> int:
        return sum(
            _folded(row[index]) not in _PLACEHOLDERS and row[index] != "" for row in self.rows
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
