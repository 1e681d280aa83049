"""Read a folder of training pages: annotated ones, or plain ones with a ``labels.jsonl``."""

import json
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.annotations import read_annotations
from scrapy_webstruct.model.projection import project
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.sites import site_of

LABELS_FILE = "labels.jsonl"

_SUFFIXES = (".html", ".htm", ".xhtml")
_MAX_PAGE_BYTES = 10_000_000
_TYPE = re.compile(r"\w[\w.-]*")


def read_folder(
    folder: str | os.PathLike[str], types: Collection[str] | None = None
) -> list[LabelledPage]:
    """``types`` keeps only those entity types."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if (folder / LABELS_FILE).exists():
        pages = [read_labelled_page(folder, label, types) for label in read_labels(folder)]
    else:
        pages = [read_annotated_page(path, folder, types) for path in page_files(folder)]
    if not pages:
        raise InputError(f"{folder} holds no pages ({', '.join(_SUFFIXES)})")
    return pages


def page_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.is_file()
    )


def read_annotated_page(
    path: Path, folder: Path, types: Collection[str] | None = None, url: str | None = None
) -> LabelledPage:
    """Its site is that of its own URL where it names one, else its subfolder, else its name."""
    html = _read_html(path)
    url = url or _own_url(html)
    try:
        page, spans = read_annotations(html, url, types)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    name = path.relative_to(folder)
    return LabelledPage(name.as_posix(), site_of(url or "") or name.parts[0], page, spans)


def read_labels(folder: Path) -> Iterator[dict[str, Any]]:
    """Each line of the labels file, checked, with ``records`` that map types to lists of text."""
    path = folder / LABELS_FILE
    for number, line in enumerate(decode_html(path.read_bytes()).split("\n"), 1):
        if line.strip():
            try:
                yield _checked(json.loads(line))
            except json.JSONDecodeError as error:
                raise InputError(f"{path}, line {number}: not JSON ({error.msg})") from None
            except (InputError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: {error}") from None


def read_labelled_page(
    folder: Path, label: dict[str, Any], types: Collection[str] | None = None
) -> LabelledPage:
    name, url = label["id"], label.get("url")
    paths = (folder / f"{name}{suffix}" for suffix in (*_SUFFIXES, ""))
    if not (path := next(filter(Path.is_file, paths), None)):
        raise InputError(f"{folder / LABELS_FILE} names {name}, but there is no {name}.html")
    page = Page(_read_html(path), url)
    records = [
        {kind: values for kind, values in record.items() if types is None or kind in types}
        for record in label["records"]
    ]
    spans, _, missing = project(page, records)
    return LabelledPage(name, site_of(url or "") or name, page, spans, missing)


def _checked(label: object) -> dict[str, Any]:
    if not isinstance(label, dict) or not isinstance(label.get("id"), str | int):
        raise InputError('expected an object with an "id"')
    if not isinstance(label.get("url"), str | None):
        raise InputError('"url" must be text')
    records = label.get("records")
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError('expected "records", a list of objects that map types to values')
    checked = [{kind: _texts(kind, values) for kind, values in r.items()} for r in records]
    return label | {"id": str(label["id"]).strip(), "records": checked}


def _texts(kind: str, values: object) -> list[str]:
    if not _TYPE.fullmatch(kind):
        raise InputError(f"the type {kind!r} must be one word")
    listed = [v for v in (values if isinstance(values, list) else [values]) if v not in (None, "")]
    if not all(isinstance(value, str | int | float) for value in listed):
        raise InputError(f"the values of {kind} must be text")
    return [str(value) for value in listed]


def _read_html(path: Path) -> str:
    if path.stat().st_size > _MAX_PAGE_BYTES:
        raise InputError(f"{path} is over the limit of {_MAX_PAGE_BYTES:,} bytes")
    return decode_html(path.read_bytes())


def _own_url(html: str) -> str | None:
    """From the note that browsers save, a base tag or a canonical link."""
    patterns = (
        r"<!-- saved from url=\(\d+\)(https?://\S+)",
        r"""<base\s[^<>]{0,200}?href=["']?(https?://[^\s"'>]+)""",
        r"""<link\s(?=[^<>]{0,500}canonical)[^<>]{0,200}?href=["']?(https?://[^\s"'>]+)""",
    )
    matches = (re.search(pattern, html[:200_000], re.IGNORECASE) for pattern in patterns)
    return next((match[1] for match in matches if match), None)
