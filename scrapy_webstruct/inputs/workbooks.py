"""The cells of a workbook. calamine gives the values; links and formats come from the XML."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.grids import Cell, Grid, check_size

MAX_UNPACKED_BYTES = 500_000_000

_WORKBOOK_PART = "xl/workbook.xml"
_STYLES_PART = "xl/styles.xml"
_REFERENCE = re.compile(r"([A-Z]{1,3})([0-9]{1,9})")
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


@dataclass
class _Markup:
    """What calamine leaves out, by row and column."""

    links: dict[tuple[int, int], str] = field(default_factory=dict)
    digits: dict[tuple[int, int], int] = field(default_factory=dict)
    """How many digits a format such as 00000, usual for postcodes, pads a number to."""


def sheet_grids(data: bytes, path: Path, *, hidden_too: bool = False) -> Iterator[tuple[str, Grid]]:
    """Each sheet with its name, read only when it is asked for."""
    try:
        archive = _open_archive(data, path)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for sheet in book.sheets_metadata:
                if hidden_too or sheet.visible == SheetVisibleEnum.Visible:
                    markup = _read_markup(archive, sheet.name, path) if archive else _Markup()
                    values = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                    yield sheet.name, _grid(values, markup, path)
    except PasswordError:
        raise InputError(f"{path}: the workbook has a password; save it without one") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError) as error:
        raise InputError(f"{path}: not a readable workbook ({error})") from None


def column_number(letters: str) -> int:
    """0 for A, 26 for AA."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _open_archive(data: bytes, path: Path) -> zipfile.ZipFile | None:
    """None for the other formats that calamine reads, such as XLS and ODS."""
    if not data.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_UNPACKED_BYTES // 10**6} MB unpacked")
    return archive if _WORKBOOK_PART in archive.namelist() else None


def _grid(values: list[list[Cell]], markup: _Markup, path: Path) -> Grid:
    check_size(path, len(values), len(values[0]) if values else 0)
    for row, cells in enumerate(values):
        for column, cell in enumerate(cells):
            if isinstance(cell, float) and cell.is_integer():
                digits = markup.digits.get((row, column))
                cells[column] = f"{int(cell):0{digits}}" if digits else int(cell)
    return Grid(values, links=markup.links)


def _read_markup(archive: zipfile.ZipFile, sheet_name: str, path: Path) -> _Markup:
    sheets = {
        sheet.get("name"): _relation_id(sheet)
        for sheet in _elements(archive, _WORKBOOK_PART, "sheet")
    }
    target = _relations(archive, _WORKBOOK_PART)[sheets[sheet_name]]
    part = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    targets = _relations(archive, part)
    padded_styles = _padded_styles(archive)
    markup = _Markup()
    height = width = 0
    for element in _elements(archive, part, "row", "hyperlink"):
        if link := targets.get(_relation_id(element)):
            corners = _positions(element.get("ref", "")) or [(height, 0)]
            for row in range(corners[0][0], min(corners[-1][0] + 1, height)):
                markup.links[row, corners[0][1]] = link
        for cell in element:
            if len(cell) and (positions := _positions(cell.get("r", ""))):
                row, column = positions[0]
                height, width = max(height, row + 1), max(width, column + 1)
                if formula := _LINK_FORMULA.match(cell[0].text or ""):
                    markup.links[row, column] = formula[1]
                if digits := padded_styles.get(cell.get("s", "")):
                    markup.digits[row, column] = digits
        # calamine allocates the whole rectangle, so one far cell could exhaust the memory.
        check_size(path, height, width)
    return markup


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    digits = {
        style.get("numFmtId"): len(code)
        for style in _elements(archive, _STYLES_PART, "numFmt")
        if re.fullmatch("0{2,30}", code := style.get("formatCode", ""))
    }
    return {
        str(number): digits[style.get("numFmtId")]
        for styles in _elements(archive, _STYLES_PART, "cellXfs")
        for number, style in enumerate(styles)
        if style.get("numFmtId") in digits
    }


def _relations(archive: zipfile.ZipFile, part: str) -> dict[str | None, str]:
    folder, name = posixpath.split(part)
    relations = _elements(archive, f"{folder}/_rels/{name}.rels", "Relationship")
    return {relation.get("Id", ""): relation.get("Target", "") for relation in relations}


def _relation_id(element: etree._Element) -> str | None:
    return next((value for name, value in element.items() if name.endswith("}id")), None)


def _positions(references: str) -> list[tuple[int, int]]:
    return [
        (int(row) - 1, column_number(letters)) for letters, row in _REFERENCE.findall(references)
    ]


def _elements(archive: zipfile.ZipFile, part: str, *names: str) -> Iterator[etree._Element]:
    """Stream the elements with these names; each is emptied once the next is asked for."""
    if part not in archive.namelist():
        return
    with archive.open(part) as file:
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
            yield element
            element.clear()
