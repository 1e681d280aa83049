"""Finding one's way in an XLSX file: its parts, their relations, and references to cells."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from zipfile import ZipFile

from lxml import etree

WORKBOOK_PART = "xl/workbook.xml"
STYLES_PART = "xl/styles.xml"

_REFERENCE = re.compile(r"([A-Z]{1,3})\$?([0-9]{1,9})")


@cache
def column_number(letters: str) -> int:
    """0 for A, 26 for AA."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


@cache
def column_letters(number: int) -> str:
    before, last = divmod(number, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def positions(references: str) -> list[tuple[int, int]]:
    """The row and column, from 0, of a cell or of a range's corners."""
    return [
        (int(row) - 1, column_number(letters)) for letters, row in _REFERENCE.findall(references)
    ]


def sheet_part(archive: ZipFile, sheet_name: str) -> str:
    sheets = {it.get("name"): relation_id(it) for it in elements(archive, WORKBOOK_PART, "sheet")}
    return resolved(WORKBOOK_PART, relations(archive, WORKBOOK_PART)[sheets[sheet_name]])


def table_parts(archive: ZipFile, sheet: str) -> list[str]:
    """The parts of the ranges that Excel has formatted as tables."""
    return [
        resolved(sheet, relation.get("Target", ""))
        for relation in elements(archive, relations_part(sheet), "Relationship")
        if relation.get("Type", "").endswith("/table")
    ]


def resolved(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target)).lstrip("/")


def relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def relations(archive: ZipFile, part: str) -> dict[str | None, str]:
    found = elements(archive, relations_part(part), "Relationship")
    return {relation.get("Id", ""): relation.get("Target", "") for relation in found}


def relation_id(element: etree._Element) -> str | None:
    return next((value for name, value in element.items() if name.endswith("}id")), None)


def elements(archive: ZipFile, part: str, *names: str) -> Iterator[etree._Element]:
    """Stream the elements with these names; each is emptied once the next is asked for."""
    if part not in archive.namelist():
        return
    with archive.open(part) as file:
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
            yield element
            element.clear()
