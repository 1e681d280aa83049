"""Write rows as CSV, TSV or XLSX, by the file's name. An old file stays until the new is whole."""

import csv
import io
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.sheets import (
    Marked,
    guard_formula,
    guard_own_cell,
    legal_text,
    write_xlsx,
)
from scrapy_webstruct.inputs.sitelist import SiteList

_CSV_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def check_table_path(path: str | os.PathLike[str]) -> None:
    """Raise InputError now for a path that ``write_rows`` would fail on after the crawl."""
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


def write_rows(
    path: Path,
    sheet_name: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    site_list: SiteList | None = None,
) -> int:
    """Gives their number. If they start with the cells of ``site_list``, a CSV follows its ways."""
    check_table_path(path)
    counter = count()
    rows = (row for row, _ in zip(rows, counter, strict=False))
    with replacing(path.resolve()) as file:
        if not (delimiter := _CSV_DELIMITERS.get(path.suffix.lower())):
            write_xlsx(file, sheet_name, header, rows)
            return next(counter)
        if site_list and delimiter == ",":
            delimiter = site_list.file.delimiter.strip(" ") or delimiter
        own = len(site_list.header) if site_list else 0
        # Without the byte-order mark, Excel takes the file for the local 8-bit encoding.
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        csv.writer(text, delimiter=delimiter).writerows(
            [*map(_own_cell, row[:own]), *map(_found_cell, row[own:])]
            for row in chain([header], rows)
        )
        text.detach()
    return next(counter)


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


def _own_cell(cell: object) -> object:
    return guard_own_cell(legal_text(cell)) if isinstance(cell, str) else _found_cell(cell)


def _found_cell(cell: object) -> object:
    if isinstance(cell, Marked):
        cell = cell.text
    return guard_formula(legal_text(cell)) if cell and isinstance(cell, str) else cell
