"""Write our cells into a sheet's rows, one row at a time."""

import re
from collections.abc import Iterator, Mapping
from string import digits
from typing import IO
from xml.sax.saxutils import escape

from lxml import etree

from scrapy_webstruct.exports.sheets import MOST_LINKS, Marked, cell_text
from scrapy_webstruct.exports.workbook.elements import Element
from scrapy_webstruct.exports.workbook.styles import Styles
from scrapy_webstruct.inputs.sitelist import ListFile
from scrapy_webstruct.inputs.xlsx_parts import column_letters, column_number

RowCells = tuple[int, Mapping[int, object]]
"""A row's number, and what to write into it by column."""

# It is matched on what lxml has written, where no attribute or text holds a bracket.
_CELL = re.compile(r"<((?:[\w.-]+:)?c)(?: [^>]*?)?(?:/>|>.*?</\1>)", re.DOTALL)
_NEEDS_ESCAPING = re.compile(r"[^ !#-%'-;=?-^`-~]")
# Excel would read _x0041_ as "A".
_CHARACTER_CODE = re.compile(r"_(?=x[0-9a-fA-F]{4}_)")


class DisorderError(Exception):
    """The sheet lacks a row where the list has one."""


class RowFiller:
    """``links`` gains the URL of each cell that is to be a link, up to a sheet's limit."""

    def __init__(self, file: ListFile, styles: Styles) -> None:
        self.links: dict[str, str] = {}
        self._styles = styles
        self._header_row = file.header_row
        self._own_columns = set(file.columns)
        # The column of addresses is often styled as links.
        self._model_column = max(self._own_columns - {file.url_column}, default=file.url_column)
        self._prefix = ""

    def copy(self, sheet: IO[bytes], rows: Iterator[RowCells], to: IO[bytes]) -> Element:
        """Write the filled rows, and give the rest of the sheet."""
        parser = etree.iterparse(sheet, tag="{*}row", resolve_entities=False, remove_comments=True)
        number, due = -1, next(rows, None)
        declared: list[str] = []
        for _, row in parser:
            if (parent := row.getparent()) is None or not str(parent.tag).endswith("sheetData"):
                continue
            declared = declared or [
                f' xmlns{f":{prefix}" if prefix else ""}="{name}"'
                for prefix, name in parent.nsmap.items()
            ]
            number = int(row.get("r", number + 2)) - 1
            if due and due[0] == number:
                xml, due = self._filled(row, *due), next(rows, None)
            else:
                xml = etree.tostring(row, encoding="unicode", with_tail=False)
            start, _, rest = xml.partition(">")
            for declaration in declared:
                start = start.replace(declaration, "")
            to.write(f"{start}>{rest}".encode())
            # The parser still needs this row, but none before it.
            row.clear(keep_tail=True)
            del parent[: parent.index(row)]
        if due or parser.root is None:
            raise DisorderError("its rows are not in order")
        return parser.root

    def _filled(self, row: Element, number: int, values: Mapping[int, object]) -> str:
        self._prefix = f"{row.prefix}:" if row.prefix else ""
        row.attrib.pop("spans", "")
        old = _cells_by_column(row, number)
        xml = etree.tostring(row, encoding="unicode", with_tail=False)
        cells = dict(zip(old, (match[0] for match in _CELL.finditer(xml)), strict=True))
        model = old[self._model_column].get("s", "0") if self._model_column in old else "0"
        for column, value in values.items():
            style = model
            if column in self._own_columns and column in old:
                if old[column].find("{*}f") is not None or old[column].get("t") == "e":
                    continue
                style = old[column].get("s", "0")
            cells[column] = self._cell(number, column, value, style)
        start = xml[: xml.index(">")].removesuffix("/")
        return f"{start}>{''.join([cells[it] for it in sorted(cells)])}</{self._prefix}row>"

    def _cell(self, row: int, column: int, value: object, model: str) -> str:
        x, place = self._prefix, f"{column_letters(column)}{row + 1}"
        is_link = is_unsure = False
        if isinstance(value, Marked):
            value, is_link, is_unsure = value
            if is_link := is_link and len(self.links) < MOST_LINKS:
                self.links[place] = value
        if value == "" and model == "0":
            return ""
        if row == self._header_row:
            style: object = model
        else:
            style = self._styles.like(model, isinstance(value, str), is_link, is_unsure)
        start = f'<{x}c r="{place}" s="{style}"'
        if value == "":
            return f"{start}/>"
        if not isinstance(value, str):
            return f"{start}><{x}v>{value}</{x}v></{x}c>"
        if len(value) > 1000 or _NEEDS_ESCAPING.search(value):
            value = escape(_CHARACTER_CODE.sub("_x005F_", cell_text(value)))
        return f'{start} t="inlineStr"><{x}is><{x}t>{value}</{x}t></{x}is></{x}c>'


def _cells_by_column(row: Element, number: int) -> dict[int, Element]:
    cells, column = {}, -1
    for cell in row.iterchildren("{*}c"):
        if place := cell.get("r"):
            column = column_number(place.rstrip(digits))
        else:
            column += 1
            cell.set("r", f"{column_letters(column)}{number + 1}")
        cells[column] = cell
    return cells
