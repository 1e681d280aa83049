"""Read the file of ``--exclude``: text, CSV or a workbook."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from scrapy_webstruct import languages
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.headings import heading_strength
from scrapy_webstruct.inputs.listfiles import decode_list, is_workbook, read_list_bytes, trim
from scrapy_webstruct.site.privacy import Exclusions

# A line goes on past a line break that stands within a quoted cell.
_LINE = re.compile(r'^(?:(?<![^\n,;\t])"(?:[^"]|""){0,2000}+"(?![^\n,;\t])|.)*+', re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)#")
_WORD = re.compile(r"[^\s,;|\"<>“”(){}]+")


def read_exclusions(path: str | os.PathLike[str]) -> Exclusions:
    """Entries may stand in any column. Below the header, a line that names none is an error."""
    path = Path(path)
    data = read_list_bytes(path)
    exclusions = Exclusions()
    sheets = _sheets(data, path) if is_workbook(data) else [_lines(data, path)]
    misses = [miss for lines in sheets if (miss := _add_lines(exclusions, lines))]
    if misses and exclusions == Exclusions():
        raise misses[0]
    return exclusions


def _add_lines(exclusions: Exclusions, lines: Iterator[tuple[str, str]]) -> InputError | None:
    """Gives back the error of text without any entry, which may be only a sheet of notes."""
    has_entries = False
    unusable = None
    for place, line in lines:
        line = _COMMENT.split(trim(line), maxsplit=1)[0]
        words = _WORD.findall(line)
        if sum(map(exclusions.add, words)):
            has_entries, unusable = True, None
        elif words and not has_entries and _is_header(words):
            unusable = None
        elif words:
            unusable = InputError(f"{place}: {line[:80]!r} is no domain, URL or e-mail address")
            if has_entries:
                raise unusable
    return unusable


def _is_header(words: list[str]) -> bool:
    mail_headings = languages.words("email_headings")
    return any(heading_strength(word) or word.casefold() in mail_headings for word in words)


def _lines(data: bytes, path: Path) -> Iterator[tuple[str, str]]:
    number = 1
    for match in _LINE.finditer(decode_list(data, path)):
        yield f"{path}, line {number}", match[0]
        number += 1 + match[0].count("\n")


def _sheets(data: bytes, path: Path) -> Iterator[Iterator[tuple[str, str]]]:
    from scrapy_webstruct.inputs.workbooks import sheet_grids

    for name, grid in sheet_grids(data, path, hidden_too=True):
        for (row, _), link in grid.links.items():
            if row < len(grid.rows):
                grid.rows[row].append(link)
        yield (
            (f"{path}, sheet {name!r}, row {number}", ",".join(map(str, cells)))
            for number, cells in enumerate(grid.rows, start=1)
        )
