"""The sites that a crawl is given: URLs, files, or both."""

import datetime as dt
import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.grids import Cell
from scrapy_webstruct.inputs.mailboxes import mail_domain
from scrapy_webstruct.inputs.sitelist import ListFile, SiteList, read_site_list
from scrapy_webstruct.site.urls import BadAddress, read_address

_FILE_NAME = re.compile(
    r"^(?:\.{0,2}/(?!/)|~|[a-z]:\\)|\.(?:csv|tsv|txt|xls[xmb]?|ods|jsonl?|jl|ndjson)$", re.I
)
_TIME_TYPES: dict[str, Any] = {"date": dt.date, "datetime": dt.datetime, "time": dt.time}


def split_sites(sites: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[str]:
    """The spider's ``sites`` argument as single URLs and file names."""
    if not isinstance(sites, str | os.PathLike):
        return [os.fspath(each) for each in sites]
    text = os.fspath(sites)
    return [text] if is_file(text) else [each.strip() for each in text.split(",") if each.strip()]


def is_file(source: str) -> bool:
    """A folder named like a domain, as a job's may be, does not count."""
    return os.path.exists(source) and not os.path.isdir(source)


def read_inputs(
    sources: list[str], column: str | None = None, sheet: str | None = None
) -> SiteList:
    lists = []
    for are_files, group in groupby(sources, key=_names_a_file):
        if are_files:
            lists += [read_site_list(Path(source).expanduser(), column, sheet) for source in group]
        else:
            urls = list(group)
            lists.append(
                SiteList(
                    ["url"], [[url] for url in urls], [mail_domain(url) or url for url in urls]
                )
            )
    if not any(map(_names_a_file, sources)):
        _check_any_is_an_address(lists[0].addresses if lists else [])
    if sheet and not any(each.file.is_workbook for each in lists):
        raise InputError(f"--sheet {sheet}: no list is a workbook")
    return lists[0] if len(lists) == 1 else _joined(lists)


def _names_a_file(source: str) -> bool:
    return is_file(source) or ("://" not in source and _FILE_NAME.search(source) is not None)


def _check_any_is_an_address(sources: list[str]) -> None:
    for source in sources:
        try:
            read_address(source)
        except BadAddress:
            continue
        return
    shown = repr(sources[0][:200]) if sources else "''"
    raise InputError(f"{shown} is neither a file nor a web address")


def _joined(lists: list[SiteList]) -> SiteList:
    """Columns of the same name become one."""
    keys = [
        [(name, each.header[:index].count(name)) for index, name in enumerate(each.header)]
        for each in lists
    ]
    columns = list(dict.fromkeys(key for of_list in keys for key in of_list))
    joined = SiteList([name for name, _ in columns], [], [])
    joined.file.is_workbook = any(each.file.is_workbook for each in lists)
    for each, of_list in zip(lists, keys, strict=True):
        for row in each.rows:
            cells = dict(zip(of_list, row, strict=True))
            joined.rows.append([cells.get(key, "") for key in columns])
        joined.addresses += each.addresses
    return joined


def list_file_to_json(file: ListFile) -> str:
    return json.dumps(
        vars(file) | {"xlsx": b64encode(file.xlsx).decode(), "totals": cells_to_json(file.totals)}
    )


def list_file_from_json(text: str) -> ListFile:
    values = json.loads(text)
    decoded = {"xlsx": b64decode(values["xlsx"]), "totals": cells_from_json(values["totals"])}
    return ListFile(**values | decoded)


def cells_to_json(cells: object) -> str:
    """JSON in which a workbook's dates and times keep their types."""
    return json.dumps(cells, default=_tagged)


def cells_from_json(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_untagged)


def _tagged(cell: dt.date | dt.time | dt.timedelta) -> dict[str, object]:
    if isinstance(cell, dt.timedelta):
        return {"seconds": cell.total_seconds()}
    return {type(cell).__name__: cell.isoformat()}


def _untagged(tagged: dict[str, Any]) -> Cell:
    [(kind, value)] = tagged.items()
    if kind == "seconds":
        return dt.timedelta(seconds=value)
    cell: Cell = _TIME_TYPES[kind].fromisoformat(value)
    return cell
