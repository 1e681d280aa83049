"""Read GeoNames dumps, and pack their names for the gazetteer features."""

import csv
import os
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.toolkit._extras import gazetteer_library

GAZETTEER_FORMAT = "2s 1s 5s 2s 3s"
GAZETTEER_COLUMNS = ["country_code", "feature_class", "feature_code", "admin1_code", "admin2_code"]

_COLUMN_TYPES = {
    "geonameid": "int64",
    "main_name": str,
    "asciiname": str,
    "alternatenames": str,
    "latitude": float,
    "longitude": float,
    "feature_class": str,
    "feature_code": str,
    "country_code": str,
    "cc2": str,
    "admin1_code": str,
    "admin2_code": str,
    "admin3_code": str,
    "admin4_code": str,
    "population": "int64",
    "elevation": float,
    "dem": "int64",
    "timezone": str,
    "modification_date": str,
}


def read_geonames(filename: str | os.PathLike[str] | IO[bytes]) -> Any:
    """A file in the "geonames table" format, as a pandas ``DataFrame``."""
    pandas = gazetteer_library("pandas")
    try:
        # Only an empty cell is missing: NA is Namibia.
        return pandas.read_csv(
            filename,
            sep="\t",
            names=list(_COLUMN_TYPES),
            dtype=_COLUMN_TYPES,
            quoting=csv.QUOTE_NONE,
            keep_default_na=False,
            na_values=[""],
            encoding="utf-8-sig",
        )
    except ValueError as error:
        name = filename if isinstance(filename, str | os.PathLike) else filename.name
        raise InputError(f"{name} is not a GeoNames table: {str(error).strip()}") from None


def read_geonames_zipped(
    zip_filename: str | os.PathLike[str], geonames_filename: str | None = None
) -> Any:
    """The same from an archive; by default ``DE.txt`` from ``DE.zip``."""
    name = geonames_filename or Path(zip_filename).with_suffix(".txt").name
    try:
        with zipfile.ZipFile(zip_filename) as archive:
            if name not in archive.namelist():
                raise InputError(f"{zip_filename} holds no {name}; pass geonames_filename")
            with archive.open(name) as table:
                return read_geonames(table)
    except zipfile.BadZipFile as error:
        raise InputError(f"{zip_filename}: {error}") from None


def to_dawg(df: Any, columns: Sequence[str] | None = None, format: str | None = None) -> Any:
    """A ``CompletionDAWG`` of all names, or with ``columns`` and ``format`` a ``RecordDAWG``."""
    dawg = gazetteer_library("dawg")
    if columns is None and format is None:
        return dawg.CompletionDAWG(name for name, _ in _records(df, []))
    return dawg.RecordDAWG(format or GAZETTEER_FORMAT, _records(df, columns or GAZETTEER_COLUMNS))


def to_marisa(
    df: Any, columns: Sequence[str] = GAZETTEER_COLUMNS, format: str = GAZETTEER_FORMAT
) -> Any:
    """A ``RecordTrie`` from each name to these columns, packed in a ``struct`` format."""
    return gazetteer_library("marisa_trie").RecordTrie(format, _records(df, columns))


def _records(df: Any, columns: Sequence[str]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    table = df[["main_name", "asciiname", "alternatenames", *columns]].astype(object)
    for main, plain, others, *values in table.where(table.notna(), "").itertuples(index=False):
        record = tuple(value.encode() if isinstance(value, str) else value for value in values)
        names = (name.strip() for name in f"{main},{plain},{others}".split(","))
        for name in dict.fromkeys(filter(None, names)):
            yield name, record
