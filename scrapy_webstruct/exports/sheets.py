"""Write cells to CSV and XLSX so that text stays text."""

import datetime as dt
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

# Excel takes a sheet with more for damaged.
MOST_LINKS = 65_530
UNSURE_COLOR = "FFE699"
LINK_COLOR = "0563C1"

_XLSX_ROWS = 1_048_576
_XLSX_CELL_CHARACTERS = 32_767
_XLSX_EXACT_INTEGERS = 10**15
_EARLIEST_XLSX_YEAR = 1900
_DATE_FORMATS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA_START = re.compile(r"[\t\r]|[\s\x00]*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?|-|\+[0-9]+ ext\. [0-9]+")
# After its first sign, text can compute only with an operator, a call or a reference.
_SIGNED_TEXT = re.compile(r"[+\-@](?![A-Za-z]{1,3}[0-9]+\b)(?:[\w .,;:/()?'–-]|(?<=[,;/] )\+)*+")
_CALL = re.compile(r"(?<!\w)[^\W\d][\w.]*+\s*+\(")
# Where the list separator is a semicolon, Excel starts a new cell there in spite of quotes.
_CALL_AFTER_SEMICOLON = re.compile(r';(?="?[=+\-@][^;]*[(|!])')


class Marked(NamedTuple):
    """A cell's text, which a workbook shows as a link or with a tint."""

    text: str
    is_link: bool = False
    is_unsure: bool = False


def cell_text(text: str) -> str:
    """As much of it as a workbook's cell can hold."""
    return legal_text(text)[:_XLSX_CELL_CHARACTERS]


def legal_text(text: str) -> str:
    """Drop the characters that XML forbids; a lone surrogate cannot be encoded anywhere."""
    return _ILLEGAL.sub("", text)


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. A plain number needs none."""
    if _FORMULA_START.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        text = "'" + text
    return _CALL_AFTER_SEMICOLON.sub(";'", text)


def guard_own_cell(text: str) -> str:
    """The same for a cell of the user's list, where ``+44 113 496 0000`` and ``@name`` stay."""
    is_inert = _SIGNED_TEXT.fullmatch(text) and not _CALL.search(text)
    return text if is_inert else guard_formula(text)


def write_xlsx(
    file: IO[bytes], name: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Stream rows to a workbook in constant memory; a full sheet is continued on the next."""
    with TemporaryDirectory() as scratch:
        book = _Workbook(file, scratch)
        try:
            rows = iter(rows)
            book.add_sheet(name, header, islice(rows, _XLSX_ROWS - 1))
            for number, row in enumerate(rows, start=2):
                rest = islice(rows, _XLSX_ROWS - 2)
                book.add_sheet(f"{name} {number}", header, chain([row], rest))
        finally:
            book.close()


class _Workbook:
    def __init__(self, file: IO[bytes], scratch: str) -> None:
        import xlsxwriter  # here, as Scrapy imports the exporter of every format for any crawl

        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        self._book = xlsxwriter.Workbook(file, options)
        self._heading = self._book.add_format({"bold": True, "num_format": "@"})
        # With the text format, a cell also stays text after someone edits it.
        self._text = self._book.add_format({"num_format": "@"})
        tint, link = (
            {"bg_color": f"#{UNSURE_COLOR}"},
            {"font_color": f"#{LINK_COLOR}", "underline": 1},
        )
        self._unsure = self._book.add_format({"num_format": "@", **tint})
        self._link = self._book.add_format({"num_format": "@", **link})
        self._dates = {
            kind: self._book.add_format({"num_format": pattern})
            for kind, pattern in _DATE_FORMATS.items()
        }

    def add_sheet(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for column, heading in enumerate(header):
            sheet.set_column(column, column, 22)
            _write_text(sheet, 0, column, heading, self._heading)
        for row, cells in enumerate(rows, start=1):
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    self._write_cell(sheet, row, column, cell)

    def close(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def _write_cell(self, sheet: Any, row: int, column: int, cell: object) -> None:
        if isinstance(cell, Marked):
            if cell.is_link and sheet.hlink_count < MOST_LINKS:
                sheet.write_url(row, column, cell.text, self._link)
            else:
                style = self._unsure if cell.is_unsure else self._text
                _write_text(sheet, row, column, cell.text, style)
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif _is_storable_number(cell):
            sheet.write_number(row, column, cell)
        elif _is_storable_date(cell):
            sheet.write_datetime(row, column, cell, self._dates[type(cell)])
        else:
            _write_text(sheet, row, column, str(cell), self._text)


def _is_storable_number(cell: object) -> bool:
    if isinstance(cell, int):
        return abs(cell) < _XLSX_EXACT_INTEGERS
    return isinstance(cell, float | Decimal) and math.isfinite(cell)


def _is_storable_date(cell: object) -> bool:
    return (
        type(cell) in _DATE_FORMATS
        and getattr(cell, "tzinfo", None) is None
        and getattr(cell, "year", _EARLIEST_XLSX_YEAR) >= _EARLIEST_XLSX_YEAR
    )


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    text = cell_text(text)
    if text.startswith("<r>") and text.endswith("</r>"):
        # Older XlsxWriters take such a string for their own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
