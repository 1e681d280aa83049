"""The filled-in table: each row of the site list, followed by what its site gave."""

import csv
import io
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.sheets import guard_formula, legal_text, write_xlsx
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site.row import SiteOutcome, summarize

_PREFIX = "found_"
_CSV_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def check_table_path(path: str | os.PathLike[str]) -> None:
    """Raise InputError now for a path that ``write_table`` would fail on after the crawl."""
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


def write_table(
    path: str | os.PathLike[str], site_list: SiteList, outcomes: Iterable[SiteOutcome]
) -> None:
    """Write one row for each outcome. An older table stays whole until the new one is."""
    path = Path(path)
    check_table_path(path)
    header = [*site_list.header, *_our_headings(site_list.header)]
    rows = (
        [*cells, *summarize(outcome).values()]
        for cells, outcome in zip(site_list.rows, outcomes, strict=True)
    )
    with replacing(path.resolve()) as file:
        if delimiter := _CSV_DELIMITERS.get(path.suffix.lower()):
            _write_csv(file, delimiter, header, rows)
        else:
            write_xlsx(file, "sites", header, rows)


def _our_headings(own_headings: list[str]) -> Iterator[str]:
    taken = {re.sub(r"\s+", "_", heading.strip().casefold()) for heading in own_headings}
    for name in summarize(SiteOutcome("")):
        while name in taken:
            name = _PREFIX + name
        yield name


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


def _write_csv(
    file: IO[bytes], delimiter: str, header: list[str], rows: Iterable[Sequence[object]]
) -> None:
    # Without the byte-order mark, Excel takes the file for the local 8-bit encoding.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)
    text.detach()


def _csv_cell(cell: object) -> object:
    return guard_formula(legal_text(cell)) if isinstance(cell, str) else cell
