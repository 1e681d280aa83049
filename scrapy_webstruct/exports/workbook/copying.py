"""Copy a workbook part by part, and widen its filter and tables over our columns."""

import io
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import chain, count
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

from scrapy_webstruct.exports.sheets import MOST_LINKS
from scrapy_webstruct.exports.workbook.elements import Element, add, child, parse, to_bytes
from scrapy_webstruct.exports.workbook.rows import DisorderError, RowCells, RowFiller
from scrapy_webstruct.exports.workbook.styles import Styles
from scrapy_webstruct.inputs import xlsx_parts as parts
from scrapy_webstruct.inputs.sitelist import ListFile

DAMAGE = (BadZipFile, zlib.error, etree.XMLSyntaxError, DisorderError)

_CONTENT_TYPES = "[Content_Types].xml"
_PLAIN_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_NO_RELATIONS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
)
# By a word in their parts' names. An .xlsx file may hold no macro; any change voids a signature.
_NOT_CARRIED = {"vbaProject": "macros", "_xmlsignatures": "digital signature"}
_BEFORE_LINKS = """sheetData sheetCalcPr sheetProtection protectedRanges scenarios autoFilter
    sortState dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting
    dataValidations"""
_NARROW = {"status", "pages", "state", "postcode", "country", "confidence"}
_ROWS_GO_HERE = "rows go here"


def can_be_copied(file: ListFile) -> bool:
    if not file.xlsx:
        return False
    with ZipFile(io.BytesIO(file.xlsx)) as archive:
        return {parts.STYLES_PART, _CONTENT_TYPES} <= set(archive.namelist())


def write_copy(
    to: IO[bytes], file: ListFile, headings: Mapping[int, str], rows: Iterator[RowCells]
) -> list[str]:
    """``headings`` are the new ones, by column. Gives notes on what could not be carried over."""
    with ZipFile(io.BytesIO(file.xlsx)) as archive, TemporaryFile() as filled:
        styles = Styles(parse(archive, parts.STYLES_PART))
        filler = RowFiller(file, styles)
        part = parts.sheet_part(archive, file.sheet)
        with archive.open(part) as source:
            sheet = filler.copy(source, chain([(file.header_row, headings)], rows), filled)
        copy = _Copy(archive, file, part, sheet)
        copy.changed[parts.STYLES_PART] = styles.root
        copy.widen(headings)
        copy.link(filler.links, {*headings, *file.earlier_columns.values()})
        copy.leave_out_what_cannot_be_carried()
        copy.save(to, filled)
    return copy.notes


class _Copy:
    def __init__(self, archive: ZipFile, file: ListFile, part: str, sheet: Element) -> None:
        self._archive, self._file, self._part, self._sheet = archive, file, part, sheet
        self._names = list(dict.fromkeys(archive.namelist()))
        self.changed: dict[str, Element] = {}
        self.notes: list[str] = []
        self._book = self._edited(parts.WORKBOOK_PART)
        # Formulas may count the cells that were filled.
        calculation = child(
            self._book, "calcPr", "sheets functionGroups externalReferences definedNames"
        )
        calculation.set("fullCalcOnLoad", "1")

    def _edited(self, part: str) -> Element:
        if part not in self.changed:
            self.changed[part] = parse(self._archive, part)
        return self.changed[part]

    def widen(self, added: Mapping[int, str]) -> None:
        if not added:
            return
        last = max(added)
        self._set_widths(added)
        for size in self._sheet.findall("{*}dimension"):
            corners = parts.positions(size.get("ref", "")) or [(0, 0)]
            bottom, right = max(corners[-1][0], *self._file.rows, 0), max(corners[-1][1], last)
            size.set("ref", f"A1:{parts.column_letters(right)}{bottom + 1}")
        for found in self._sheet.findall("{*}autoFilter"):
            if self._heads_the_list(found) and parts.positions(found.get("ref", ""))[-1][1] < last:
                found.set("ref", _ending_at(found.get("ref", ""), last))
                self._widen_filter_name(last)
        for part in parts.table_parts(self._archive, self._part):
            if self._heads_the_list(table := self._edited(part)):
                self._widen_table(table, added)

    def _heads_the_list(self, element: Element) -> bool:
        corners = parts.positions(element.get("ref", ""))
        return (
            len(corners) == 2
            and corners[0][0] == self._file.header_row
            and corners[0][1] <= self._file.url_column <= corners[1][1]
        )

    def _set_widths(self, added: Mapping[int, str]) -> None:
        columns = child(self._sheet, "cols", "sheetPr dimension sheetViews sheetFormatPr")
        first, last = min(added) + 1, max(added) + 1
        for old in list(columns):
            start, end = int(old.get("min", 0)), int(old.get("max", 0))
            if end > last:
                columns.append(beyond := deepcopy(old))
                beyond.set("min", str(max(start, last + 1)))
            if start >= first:
                columns.remove(old)
            else:
                old.set("max", str(min(end, first - 1)))
        for column, heading in added.items():
            width = max(len(heading) + 4, 13 if heading.rpartition("_")[2] in _NARROW else 26)
            add(columns, "col", min=column + 1, max=column + 1, width=width, customWidth=1)
        columns[:] = sorted(columns, key=lambda it: int(it.get("min", 0)))

    def _widen_filter_name(self, last: int) -> None:
        sheets = [sheet.get("name") for sheet in self._book.iterfind("{*}sheets/{*}sheet")]
        ours = ("_xlnm._FilterDatabase", str(sheets.index(self._file.sheet)))
        for name in self._book.iter("{*}definedName"):
            if (name.get("name"), name.get("localSheetId")) == ours:
                name.text = _ending_at(name.text or "", last)

    def _widen_table(self, table: Element, added: Mapping[int, str]) -> None:
        is_beside = parts.positions(table.get("ref", ""))[1][1] + 1 == min(added)
        if not is_beside or table.get("tableType", "worksheet") != "worksheet":
            self.notes.append(f"the new columns are not part of the table {table.get('name')!r}")
            return
        for ranged in (table, *table.findall("{*}autoFilter")):
            ranged.set("ref", _ending_at(ranged.get("ref", ""), max(added)))
        columns = child(table, "tableColumns", "autoFilter sortState")
        ids = count(max((int(column.get("id", 0)) for column in columns), default=0) + 1)
        for heading in added.values():
            add(columns, "tableColumn", id=next(ids), name=heading)
        columns.set("count", str(len(columns)))

    def link(self, urls: Mapping[str, str], our_columns: set[int]) -> None:
        part = parts.relations_part(self._part)
        if part not in self._names:
            self._names.append(part)
            self.changed[part] = etree.fromstring(_NO_RELATIONS)
        relations = self._edited(part)
        links = child(self._sheet, "hyperlinks", _BEFORE_LINKS)
        stale, our_rows = set(), set(self._file.rows)
        for link in list(links):
            for row, column in parts.positions(link.get("ref", ""))[:1]:
                if (row in our_rows and column in our_columns) or link.get("ref") in urls:
                    stale.add(parts.relation_id(link))
                    links.remove(link)
        stale -= set(map(parts.relation_id, links))
        relations[:] = [relation for relation in relations if relation.get("Id") not in stale]
        taken = {relation.get("Id") for relation in relations}
        ids = (name for number in count(1) if (name := f"rId{number}") not in taken)
        first_sheet = next(self._book.iterfind("{*}sheets/{*}sheet"))
        id_name = next(name for name in first_sheet.attrib if name.endswith("}id"))
        kind = f"{etree.QName(id_name).namespace}/hyperlink"
        room = max(0, MOST_LINKS - len(links))
        for (place, url), name in zip(list(urls.items())[:room], ids, strict=False):
            add(links, "hyperlink", ref=place).set(id_name, name)
            add(relations, "Relationship", Id=name, Type=kind, Target=url, TargetMode="External")
        if len(urls) >= room:
            self.notes.append(f"a sheet holds {MOST_LINKS:,} links; the later URLs are plain text")
        if not len(links):
            self._sheet.remove(links)

    def leave_out_what_cannot_be_carried(self) -> None:
        for entry in list(self._edited(_CONTENT_TYPES)):
            if entry.get("PartName") == f"/{parts.WORKBOOK_PART}":
                entry.set("ContentType", _PLAIN_WORKBOOK)
        for word, thing in _NOT_CARRIED.items():
            if not any(word in name for name in self._names):
                continue
            self.notes.append(f"the workbook's {thing} could not be carried over")
            self._names = [name for name in self._names if word not in name]
            for part in (_CONTENT_TYPES, "_rels/.rels", parts.relations_part(parts.WORKBOOK_PART)):
                entries = self._edited(part)
                entries[:] = [it for it in entries if word not in " ".join(it.values())]

    def save(self, to: IO[bytes], rows: IO[bytes]) -> None:
        child(self._sheet, "sheetData", "cols")[:] = [etree.Comment(_ROWS_GO_HERE)]
        head, _, tail = to_bytes(self._sheet).partition(f"<!--{_ROWS_GO_HERE}-->".encode())
        is_huge = rows.tell() + len(head) + len(tail) > ZIP64_LIMIT
        rows.seek(0)
        with ZipFile(to, "w", ZIP_DEFLATED, compresslevel=3) as copy:
            for name in self._names:
                with copy.open(name, "w", force_zip64=is_huge) as part:
                    if name == self._part:
                        part.write(head)
                        shutil.copyfileobj(rows, part)
                        part.write(tail)
                    elif name in self.changed:
                        part.write(to_bytes(self.changed[name]))
                    else:
                        with self._archive.open(name) as original:
                            shutil.copyfileobj(original, part)


def _ending_at(cell_range: str, column: int) -> str:
    return re.sub(r"(:\$?)[A-Z]+(?=\$?\d+$)", rf"\g<1>{parts.column_letters(column)}", cell_range)
