"""The cells of a workbook. calamine gives the values; links and formats come from the XML."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetVisibleEnum,
)

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.grids import MAX_COLUMNS, Cell, Grid, check_size
from scrapy_webstruct.inputs.xlsx_parts import (
    STYLES_PART,
    WORKBOOK_PART,
    elements,
    positions,
    relation_id,
    relations,
    sheet_part,
    table_parts,
)

MAX_UNPACKED_BYTES = 500_000_000

_SUM_OF_A_COLUMN = re.compile(
    r"\s*(?:SUM|SUBTOTAL|AVERAGE|COUNTA?)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?(\d+)\)", re.I
)
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


@dataclass
class _Markup:
    """What calamine leaves out, by row and column."""

    links: dict[tuple[int, int], str] = field(default_factory=dict)
    digits: dict[tuple[int, int], int] = field(default_factory=dict)
    """How many digits a format such as 00000, usual for postcodes, pads a number to."""
    totals: set[int] = field(default_factory=set)
    width: int = 0


def sheet_grids(
    data: bytes, path: Path, *, hidden_too: bool = False, only: str | None = None
) -> Iterator[tuple[str, Grid]]:
    """Each sheet with its name, read only when it is asked for."""
    try:
        archive = _open_archive(data, path)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for sheet in _named(book.sheets_metadata, only, path):
                if hidden_too or only or sheet.visible == SheetVisibleEnum.Visible:
                    markup = _read_markup(archive, sheet.name, path) if archive else _Markup()
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    values = cells.to_python(skip_empty_area=False)
                    yield sheet.name, _grid(values, markup, path)
    except PasswordError:
        raise InputError(f"{path}: the workbook has a password; save it without one") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError) as error:
        raise InputError(f"{path}: not a readable workbook ({error})") from None


def _named(sheets: list[SheetMetadata], name: str | None, path: Path) -> list[SheetMetadata]:
    named = [it for it in sheets if not name or it.name.strip().lower() == name.strip().lower()]
    if name and not named:
        names = ", ".join(repr(sheet.name) for sheet in sheets)
        raise InputError(f"{path}: no sheet {name!r}; there are {names}")
    return named


def _open_archive(data: bytes, path: Path) -> zipfile.ZipFile | None:
    """None for the other formats that calamine reads, such as XLS and ODS."""
    if not data.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_UNPACKED_BYTES // 10**6} MB unpacked")
    return archive if WORKBOOK_PART in archive.namelist() else None


def _grid(values: list[list[Cell]], markup: _Markup, path: Path) -> Grid:
    check_size(path, len(values), len(values[0]) if values else 0)
    for row, cells in enumerate(values):
        for column, cell in enumerate(cells):
            if isinstance(cell, float) and cell.is_integer():
                digits = markup.digits.get((row, column))
                cells[column] = f"{int(cell):0{digits}}" if digits else int(cell)
    return Grid(values, links=markup.links, totals=markup.totals, sheet_width=markup.width)


def _read_markup(archive: zipfile.ZipFile, sheet_name: str, path: Path) -> _Markup:
    part = sheet_part(archive, sheet_name)
    targets = relations(archive, part)
    padded_styles = _padded_styles(archive)
    markup = _Markup()
    height = width = 0
    for element in elements(archive, part, "row", "hyperlink", "mergeCell"):
        if str(element.tag).endswith("mergeCell"):
            merged = (column + 1 for _, column in positions(element.get("ref", "")))
            markup.width = max(markup.width, *(end for end in merged if end < MAX_COLUMNS), 0)
        if link := targets.get(relation_id(element)):
            corners = positions(element.get("ref", "")) or [(height, 0)]
            for row in range(corners[0][0], min(corners[-1][0] + 1, height)):
                markup.links[row, corners[0][1]] = link
        for cell in element:
            if len(cell) and (place := positions(cell.get("r", ""))):
                row, column = place[0]
                height, width = max(height, row + 1), max(width, column + 1)
                if formula := _LINK_FORMULA.match(cell[0].text or ""):
                    markup.links[row, column] = formula[1]
                elif (total := _SUM_OF_A_COLUMN.match(cell[0].text or "")) and int(total[2]) <= row:
                    markup.totals.add(row)
                if digits := padded_styles.get(cell.get("s", "")):
                    markup.digits[row, column] = digits
        # calamine allocates the whole rectangle, so one far cell could exhaust the memory.
        check_size(path, height, width)
    markup.width = max(markup.width, width, 1)
    for name in table_parts(archive, part):
        for table in elements(archive, name, "table"):
            if table.get("totalsRowCount", "0") != "0":
                markup.totals.update(row for row, _ in positions(table.get("ref", ""))[1:])
    return markup


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    digits = {
        style.get("numFmtId"): len(code)
        for style in elements(archive, STYLES_PART, "numFmt")
        if re.fullmatch("0{2,30}", code := style.get("formatCode", ""))
    }
    return {
        str(number): digits[style.get("numFmtId")]
        for styles in elements(archive, STYLES_PART, "cellXfs")
        for number, style in enumerate(styles)
        if style.get("numFmtId") in digits
    }
