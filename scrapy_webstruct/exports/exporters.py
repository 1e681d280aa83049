"""Feed exporters that show our items cleanly and keep spreadsheets from running text."""

import codecs
import csv
import datetime as dt
import io
import json
import os
import pickle
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from python_calamine import CalamineError, CalamineWorkbook
from scrapy import exporters
from scrapy.crawler import Crawler
from scrapy.utils.serialize import ScrapyJSONEncoder

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, LIST_SEPARATOR, Contact, EntityGroup
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.sheets import guard_formula, legal_text, write_xlsx

FEED_EXPORTERS = {
    "csv": f"{__name__}.CsvExporter",
    "vcf": f"{__name__}.VCardExporter",
    "xlsx": f"{__name__}.XlsxExporter",
    "xml": f"{__name__}.XmlExporter",
}

MIXED_COLUMNS = [*(it.name for it in fields(Contact) if it.name != "evidence"), "entities"]

_OUR_ITEMS = (Contact, EntityGroup)
_SHEET_NAME = "items"


def _holds_our_items(value: object) -> bool:
    members = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(member, _OUR_ITEMS) for member in members)


def _pruned(value: Any) -> Any:
    """Plain data without empty values and without characters that a file cannot hold."""
    if isinstance(value, _OUR_ITEMS):
        value = asdict(value)
    if isinstance(value, Mapping):
        pairs = ((key, _pruned(member)) for key, member in value.items())
        return {key: member for key, member in pairs if member not in (None, [], {})}
    if isinstance(value, list | tuple):
        return [_pruned(member) for member in value if member is not None]
    return legal_text(value) if isinstance(value, str) else value


def _cell(value: Any) -> Any:
    """One value as a cell: lists of text are joined, and anything deeper is JSON."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple) and all(isinstance(member, str) for member in value):
        return legal_text(LIST_SEPARATOR.join(value))
    if value is None or isinstance(value, int | float | Decimal | dt.date | dt.time | dt.timedelta):
        return value
    if isinstance(value, (*_OUR_ITEMS, Mapping, list, tuple, set)):
        return json.dumps(_pruned(value), cls=ScrapyJSONEncoder, ensure_ascii=False)
    return legal_text(str(value))


def _labelled(values: Mapping[str, list[str]]) -> list[str]:
    return [f"{label}: {value}" for label, members in values.items() for value in members]


def _flat(item: Contact | EntityGroup, asked_for: Iterable[str] | None) -> dict[str, Any]:
    """One of our items as a row. Evidence and single entity types are columns only on request."""
    row = dict(ItemAdapter(item))
    if isinstance(item, Contact):
        row["social"] = [url for urls in item.social.values() for url in urls]
        row["ids"] = _labelled(item.ids)
    else:
        row["entities"] = _labelled(item.entities)
        row |= {name: item.entities[name] for name in asked_for or () if name in item.entities}
    if "evidence" not in (asked_for or ()):
        del row["evidence"]
    return {name: _cell(value) for name, value in row.items()}


def file_being_extended(file: IO[bytes]) -> Path | None:
    name = getattr(file, "name", None)
    if isinstance(name, str) and os.path.isfile(name) and file.tell():
        return Path(name)
    return None


def _may_have_own_types(model: object) -> bool:
    if not model:
        return False
    # The bundled model's crawls do without NumPy in this process.
    from scrapy_webstruct.model.file import is_model_file, load_model

    if not (isinstance(model, str | Path) and is_model_file(model)):
        return True  # A toolkit pipeline does not list its types.
    return not FIELD_OF_TYPE.keys() >= set(load_model(model).types)


class CsvExporter(exporters.CsvItemExporter):
    """Scrapy's CSV, with the formula guard on our items. If they begin it, it gets Excel's BOM."""

    def __init__(self, file: io.BytesIO, **kwargs: Any) -> None:
        super().__init__(file, **kwargs)
        self._file = file
        self._is_first_item = True
        self._model: object = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: io.BytesIO, **kwargs: Any) -> Self:
        exporter = cls(file, **kwargs)
        exporter._model = crawler.settings["WEBSTRUCT_MODEL"]
        return exporter

    def export_item(self, item: Any) -> None:
        if isinstance(item, _OUR_ITEMS):
            row = _flat(item, self.fields_to_export)
            item = {n: guard_formula(v) if isinstance(v, str) else v for n, v in row.items()}
            if self._is_first_item:
                self._begin_our_feed(item)
        self._is_first_item = False
        super().export_item(item)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if "serializer" not in field and _holds_our_items(value):
            return guard_formula(_cell(value))
        return super().serialize_field(field, name, value)

    def _begin_our_feed(self, row: dict[str, Any]) -> None:
        path = file_being_extended(self._file)
        earlier = self._headings_of(path) if path else None
        # Under the first item's columns alone, the other kind would be blank rows.
        if not self.fields_to_export and (
            earlier == MIXED_COLUMNS or (earlier != list(row) and _may_have_own_types(self._model))
        ):
            self.fields_to_export = MIXED_COLUMNS
        columns = self.fields_to_export or list(row)
        if earlier == list(columns.values() if isinstance(columns, Mapping) else columns):
            self.fields_to_export = columns
            self.include_headers_line = False
        elif not path and self._needs_bom():
            self.stream.write("\ufeff")

    def _needs_bom(self) -> bool:
        is_stdout = getattr(self._file, "name", None) == "<stdout>"
        return codecs.lookup(self.stream.encoding).name == "utf-8" and not is_stdout

    def _headings_of(self, path: Path) -> list[str]:
        with path.open(encoding=self.encoding, errors="replace", newline="") as old:
            line = old.readline(100_000).lstrip("\ufeff")
        return next(csv.reader([line], self.csv_writer.dialect), [])


class XmlExporter(exporters.XmlItemExporter):
    """Scrapy's XML, in which our items have no empty fields and are always well-formed."""

    def export_item(self, item: Any) -> None:
        super().export_item(_xml_data(item) if isinstance(item, _OUR_ITEMS) else item)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        return _xml_data(value) if _holds_our_items(value) else value


def _xml_data(value: Any) -> Any:
    return _with_element_names(_pruned(value))


def _with_element_names(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_element_names(member) for member in value]
    if isinstance(value, dict):
        return {_element_name(key): _with_element_names(member) for key, member in value.items()}
    return value


def _element_name(key: str) -> str:
    """A user's entity type may be any text."""
    name = re.sub(r"[^-.0-9A-Z_a-zÀ-ÖØ-öø-˿Ͱ-ͽͿ-\u1fff\u3001-\ud7ff]", "_", key)
    return name if name[:1].isalpha() else f"_{name}"


class XlsxExporter(exporters.BaseItemExporter):
    """A workbook with a column for every field of any item; rows wait on disk until the end."""

    def __init__(self, file: IO[bytes], **kwargs: Any) -> None:
        super().__init__(dont_fail=True, **kwargs)
        self._file = file
        self._extended = file_being_extended(file)
        self._earlier_rows = _rows_of_earlier_feed(self._extended) if self._extended else []
        asked_for = self.fields_to_export or ()
        headings = asked_for.values() if isinstance(asked_for, Mapping) else asked_for
        self._columns = dict.fromkeys(headings)

    def start_exporting(self) -> None:
        self._spool = TemporaryFile()  # noqa: SIM115 - closed by finish_exporting
        for row in self._earlier_rows:
            self._keep(row)

    def export_item(self, item: Any) -> None:
        if isinstance(item, _OUR_ITEMS):
            item = _flat(item, self.fields_to_export)
        self._keep({str(name): _cell(value) for name, value in self.get_serialized_fields(item)})

    def finish_exporting(self) -> None:
        # A zip file needs to seek, which a feed's stream may not allow.
        with self._spool, TemporaryFile() as workbook:
            write_xlsx(workbook, _SHEET_NAME, list(self._columns), self._kept_rows())
            if self._extended:
                self._file.truncate(0)
            workbook.seek(0)
            shutil.copyfileobj(workbook, self._file)

    def _keep(self, row: dict[str, Any]) -> None:
        self._columns |= dict.fromkeys(row)
        pickle.dump(row, self._spool)

    def _kept_rows(self) -> Iterator[list[Any]]:
        end = self._spool.tell()
        self._spool.seek(0)
        while self._spool.tell() < end:
            row = pickle.load(self._spool)
            yield [row.get(name) for name in self._columns]


def _rows_of_earlier_feed(path: Path) -> list[dict[str, Any]]:
    """A workbook cannot be appended to, so one that we wrote is written anew with its rows."""
    refusal = InputError(f"{path}: can only add to a workbook that a feed wrote; overwrite it (-O)")
    try:
        with CalamineWorkbook.from_path(path) as book:
            if book.sheet_names != [_SHEET_NAME]:
                raise refusal
            header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python() or [[]]
    except CalamineError:
        raise refusal from None
    return [dict(zip(map(str, header), row, strict=True)) for row in rows]


class VCardExporter(exporters.BaseItemExporter):
    """One card for each Contact. Other items have no place in an address book."""

    def __init__(self, file: IO[bytes], **kwargs: Any) -> None:
        super().__init__(dont_fail=True, **kwargs)
        self._file = file

    def export_item(self, item: Any) -> None:
        if isinstance(item, Contact):
            # Scrapy imports every format's exporter, and names need the model's word lists.
            from scrapy_webstruct.exports.vcard import to_vcard

            self._file.write(to_vcard(item))
