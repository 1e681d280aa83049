"""The cells of a delimited text or JSON Lines file."""

import csv
import datetime as dt
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.headings import NAMES_URL, heading_strength, is_address
from scrapy_webstruct.inputs.listfiles import trim

Cell = str | int | float | bool | dt.date | dt.time | dt.timedelta

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000

_DELIMITERS = "\t,;| "
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 500
_GAP = re.compile(" {2,}")
_JSON_START = re.compile(r'\s*(?:\{|\[\s*["{\[\]])')


@dataclass
class Grid:
    rows: list[list[Cell]]
    header: list[str] | None = None
    """The headings, where the format itself tells them from the rows."""
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    """Hyperlink targets by row and column."""
    is_plain_list: bool = False
    delimiter: str = ""
    totals: set[int] = field(default_factory=set)
    """The rows that add up those above them."""
    sheet_width: int = 0
    """With formulas and merged cells that show nothing. Known only of an XLSX file."""


def check_size(path: Path, rows: int, columns: int) -> None:
    sizes = (rows, columns, rows * columns)
    limits = {"rows": MAX_ROWS, "columns": MAX_COLUMNS, "cells": MAX_CELLS}
    for size, (unit, limit) in zip(sizes, limits.items(), strict=True):
        if size > limit:
            raise InputError(f"{path}: over the limit of {limit:,} {unit} for a site list")


def text_grid(text: str, path: Path) -> Grid:
    if path.suffix.lower() in {".json", ".jsonl", ".jl", ".ndjson"} or _JSON_START.match(text):
        return _json_grid(text, path)
    if re.match(r"\s*<(?:!doctype|html|table|\?xml)", text, re.IGNORECASE):
        raise InputError(f"{path}: this is HTML or XML; save the list as CSV or XLSX")
    if hint := re.match(r'"?sep=([^"\n])"?[,;\t]*\n', text, re.IGNORECASE):
        return Grid(
            _bounded(_split(text[hint.end() - 1 :], hint[1], path), path), delimiter=hint[1]
        )
    if "\n" not in text.strip():
        entries = [entry for entry in re.split(r"[\s,;]+", text) if entry]
        if all(map(is_address, entries)):
            return Grid(_bounded(([entry] for entry in entries), path), is_plain_list=True)
    delimiter = _find_delimiter(text[:_SAMPLE_CHARACTERS])
    if delimiter in (None, " ") and _is_aligned(text[:_SAMPLE_CHARACTERS]):
        return Grid(_bounded((_GAP.split(line) for [line] in _lines(text)), path))
    if delimiter:
        return Grid(_bounded(_split(text, delimiter, path), path), delimiter=delimiter)
    is_plain_list = path.suffix.lower() not in {".csv", ".tsv"}
    return Grid(_bounded(_lines(text), path), is_plain_list=is_plain_list)


def _bounded(rows: Iterable[list[Any]], path: Path) -> list[list[Cell]]:
    kept: list[list[Cell]] = []
    width = 0
    for row in rows:
        if any(cell != "" for cell in row):
            kept.append(row)
            width = max(width, len(row))
            check_size(path, len(kept), width)
    return kept


def _lines(text: str) -> Iterator[list[str]]:
    for line in map(trim, io.StringIO(text)):
        if not line.startswith("#"):
            line = re.split(r"\s#\s", line, maxsplit=1)[0].rstrip()
            is_quoted = len(line) > 1 and line[0] == line[-1] and line[0] in "\"'"
            yield [line[1:-1] if is_quoted else line]


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _split(text: str, delimiter: str, path: Path) -> Iterator[list[str]]:
    lines = io.StringIO(text).readlines()
    reader = _reader(lines, delimiter)
    start = 0
    try:
        for row in reader:
            if reader.line_num > start + 1:
                # Stray quotes within a line are harmless; one left open would swallow rows.
                record = "".join(lines[start : reader.line_num])
                record = re.sub(rf'" +(?=[{re.escape(delimiter)}\n])', '"', record)
                list(_reader([record], delimiter, strict=True))
            start = reader.line_num
            if not _is_comment(row):
                yield row
    except csv.Error:
        raise InputError(
            f"{path}, line {start + 1}: a quotation mark is not closed, or a cell is longer than "
            f"{csv.field_size_limit():,} characters"
        ) from None


def _is_comment(row: list[str]) -> bool:
    return len(row) == 1 and row[0].startswith("#")


def _find_delimiter(sample: str) -> str | None:
    """The delimiter that lays bare the most addresses; None if the lines are best left whole."""
    best, best_fit = None, _fit(list(islice(_lines(sample), _SAMPLE_ROWS)))
    for delimiter in _DELIMITERS:
        try:
            rows = list(islice(_reader(io.StringIO(sample), delimiter), _SAMPLE_ROWS))
        except csv.Error:
            continue
        rows = [row for row in rows if row and not row[0].startswith("# ")]
        fit = _fit(rows)
        if delimiter == " ":
            is_table = (
                not best and fit.addresses > best_fit.addresses and fit.even_rows == len(rows)
            )
        else:
            is_table = fit.has_header or 2 * fit.even_rows > len(rows)
            is_table = is_table or fit.addresses > 2 * best_fit.addresses
        if is_table and fit > best_fit:
            best, best_fit = delimiter, fit
    return best


def _is_aligned(sample: str) -> bool:
    """Whether runs of spaces set the columns apart, as in a printed table."""
    lines = list(islice(_lines(sample), _SAMPLE_ROWS))
    return _fit([_GAP.split(line) for [line] in lines]).addresses > 2 * _fit(lines).addresses


class _Fit(NamedTuple):
    addresses: int
    """Rows in which a cell is an address."""
    has_header: bool
    even_rows: int
    """Rows of the commonest width above one."""


def _fit(rows: list[list[str]]) -> _Fit:
    addresses = sum(any(is_address(trim(cell)) for cell in row) for row in rows)
    split = [row for row in rows if len(row) > 1]
    has_header = any(heading_strength(cell) == NAMES_URL for row in split[:10] for cell in row)
    return _Fit(addresses, has_header, max(Counter(map(len, split)).values(), default=0))


def _json_grid(text: str, path: Path) -> Grid:
    records = list(islice(_json_records(text, path), MAX_ROWS + 1))
    if not any(isinstance(record, dict) for record in records):
        rows = (record if isinstance(record, list) else [record] for record in records)
        cells = _bounded(([_json_cell(value) for value in row] for row in rows), path)
        return Grid(cells, is_plain_list=True)
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path}: some entries are JSON objects and some are not")
    records = [{trim(key): value for key, value in record.items()} for record in records]
    header = list(dict.fromkeys(key for record in records for key in record))
    check_size(path, len(records), len(header))
    return Grid([[_json_cell(record.get(key)) for key in header] for record in records], header)


def _json_records(text: str, path: Path) -> Iterator[Any]:
    """Values one after the other, on one line each or not; a lone array stands for its members."""
    decoder = json.JSONDecoder(strict=False)
    gap = re.compile(r"(?:[\s,]|(?:#|//).*)*+")
    position = first = _end_of(gap, text, 0)
    while position < len(text):
        try:
            value, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, position) + 1
            cause = error if isinstance(error, ValueError) else "nested too deeply"
            raise InputError(f"{path}, line {line}: not valid JSON ({cause})") from None
        is_first, position = position == first, _end_of(gap, text, end)
        if is_first and position == len(text) and isinstance(value, list):
            yield from value
        else:
            yield value


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _json_cell(value: Any) -> Cell:
    if isinstance(value, str | int | float):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def cell_text(cell: Cell) -> str:
    """The same for a workbook as for a CSV."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)
