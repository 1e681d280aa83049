"""Read a folder of training pages: annotated ones, or plain ones with a ``labels.jsonl``."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.model.training.projection import project
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.sites import site_of

LABELS_FILE = "labels.jsonl"
# Pages of any site link to these.
COMMON_DOMAINS = frozenset(
    {
        "addthis.com", "facebook.com", "flickr.com", "fonts.com", "fonts.net", "google.com",
        "googleapis.com", "linkedin.com", "paypal.com", "pinterest.com", "twitter.com",
        "youtube.com",
    }
)  # fmt: skip

_SUFFIXES = (".html", ".htm", ".xhtml")
_MAX_PAGE_BYTES = 10_000_000
_LINKED_HOST = re.compile(r"\s*(?:(?:https?:)?//|mailto:[^@]*@|(?=www\.))([\w.-]+)", re.IGNORECASE)
_TYPE = re.compile(r"\w[\w.-]*")
# A number stays as it is written, since a page shows 31.50 and not 31.5. NaN is no value.
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def read_folder(
    folder: str | os.PathLike[str], types: Collection[str] | None = None
) -> list[LabelledPage]:
    """``types`` keeps only those entity types."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if labels_file(folder):
        pages = [read_labelled_page(folder, label, types) for label in read_labels(folder)]
    else:
        pages = [read_annotated_page(path, folder, types) for path in page_files(folder)]
    if not pages and (path := labels_file(folder)):
        raise InputError(f"{path} is empty")
    if not pages:
        raise InputError(f"{folder} holds no pages ({', '.join(_SUFFIXES)})")
    return pages


def labels_file(folder: Path) -> Path | None:
    return next((p for p in sorted(folder.iterdir()) if p.name.lower() == LABELS_FILE), None)


def page_files(folder: Path) -> list[Path]:
    """All pages but hidden ones, and the frames that a browser saves in ``PAGE_files``."""
    pages = [p for p in folder.rglob("*") if p.suffix.lower() in _SUFFIXES and p.is_file()]
    resources = {page.with_name(f"{page.stem}_files") for page in pages}
    return sorted(
        page
        for page in pages
        if resources.isdisjoint(page.parents)
        and not any(part.startswith(".") for part in page.relative_to(folder).parts)
    )


def read_annotated_page(
    path: Path, folder: Path, types: Collection[str] | None = None, url: str | None = None
) -> LabelledPage:
    """Its site is that of its URL, else its subfolder, else the one it links to most."""
    html = _read_html(path)
    url = url or own_url(html)
    try:
        page, spans = read_annotations(html, url, types)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    name = path.relative_to(folder)
    site = site_of(url or "")
    if not site and len(name.parts) == 1:
        site = _most_linked_site(page)
    return LabelledPage(name.as_posix(), site or name.parts[0], page, spans)


def _most_linked_site(page: Page) -> str | None:
    links = (page.tree.attributes(element).get("href", "") for element in range(len(page.tree)))
    hosts = (match[1] for match in map(_LINKED_HOST.match, links) if match)
    # The suffix list makes each host under googleapis.com a site.
    own = (host for host in hosts if ".".join(host.split(".")[-2:]) not in COMMON_DOMAINS)
    counts = Counter(filter(None, map(site_of, own)))
    return counts.most_common(1)[0][0] if counts else None


def read_labels(folder: Path) -> Iterator[dict[str, Any]]:
    """Each line of the labels file, checked, with ``records`` that map types to lists of text."""
    path = labels_file(folder) or folder / LABELS_FILE
    line_of_id: dict[str, int] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", decode_html(path.read_bytes())), 1):
        if not line.strip():
            continue
        try:
            label = _checked(_JSON.decode(line))
            if (first := line_of_id.setdefault(label["id"], number)) != number:
                raise InputError(f"the id {label['id']!r} is also in line {first}")
        except json.JSONDecodeError as error:
            problem = f"each line must be one JSON object ({error.msg}: column {error.colno})"
            raise InputError(f"{path}, line {number}: {problem}") from None
        except (InputError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        yield label


def read_labelled_page(
    folder: Path, label: dict[str, Any], types: Collection[str] | None = None
) -> LabelledPage:
    name, url = label["id"], label.get("url")
    paths = (folder / f"{name}{suffix}" for suffix in (*_SUFFIXES, ".HTML", ".HTM", ""))
    if not (path := next(filter(Path.is_file, paths), None)):
        raise InputError(f"{folder / LABELS_FILE} names {name!r}, but there is no such page")
    page = Page(_read_html(path), url)
    records = [
        {kind: values for kind, values in record.items() if types is None or kind in types}
        for record in label["records"]
    ]
    spans, _, missing = project(page, records)
    return LabelledPage(name, site_of(url or "") or name, page, spans, missing)


def _checked(label: object) -> dict[str, Any]:
    if not isinstance(label, dict) or not isinstance(label.get("id"), str):
        raise InputError('expected an object with an "id"')
    if not isinstance(label.get("url"), str | None):
        raise InputError('"url" must be text')
    records = label.get("records")
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError('expected "records", a list of objects that map types to values')
    checked = [{kind: _texts(kind, values) for kind, values in r.items()} for r in records]
    return label | {"id": label["id"].strip(), "records": checked}


def _texts(kind: str, values: object) -> list[str]:
    if not _TYPE.fullmatch(kind):
        raise InputError(f"the type {kind!r} must be one word")
    listed = [v for v in (values if isinstance(values, list) else [values]) if v not in (None, "")]
    if not all(isinstance(value, str) for value in listed):
        raise InputError(f"the values of {kind} must be text")
    return list(map(str, listed))


def _read_html(path: Path) -> str:
    if path.stat().st_size > _MAX_PAGE_BYTES:
        raise InputError(f"{path} is over the limit of {_MAX_PAGE_BYTES:,} bytes")
    return decode_html(path.read_bytes())


def own_url(html: str) -> str | None:
    """From the note that browsers save, a base tag (Firefox makes it a comment) or a canonical."""
    patterns = (
        r"<!-- saved from url=\(\d+\)(https?://\S+)",
        r"""<(?:!--\s{0,9})?base\s[^<>]{0,200}?href=["']?(https?://[^\s"'>]+)""",
        r"""<link\s(?=[^<>]{0,500}canonical)[^<>]{0,200}?href=["']?(https?://[^\s"'>]+)""",
    )
    matches = (re.search(pattern, html[:200_000], re.IGNORECASE) for pattern in patterns)
    return next((match[1] for match in matches if match), None)
