"""Corrected pages as WebAnnotator files: the page's own source, with a span around each label."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterable
from html import escape
from pathlib import Path
from urllib.parse import quote

from scrapy_webstruct.exports.files import replacing
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.model.training.colors import type_colors
from scrapy_webstruct.page.tokens import Page

# What a page says in WebAnnotator's own words must not be read back as a label.
_OWN_WORDS = re.compile(r"(?<=wa)-(?=(?:id|type)\s*=)|(?:(?<=<wa)|(?<=</wa))-", re.IGNORECASE)
_TEXT_ONLY = ("textarea", "xmp", "title")


def folder_of(folder: Path, site: str) -> Path:
    return folder / _file_name(site)


def path_of(folder: Path, site: str, url: str) -> Path:
    name = _file_name(url, url.rstrip("/").rpartition("/")[2])
    return folder_of(folder, site) / f"{name}.html"


def write_page(path: Path, page: Page, spans: list[Span]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        # The byte-order mark overrules whatever encoding the page declares.
        file.write(annotate(page, spans).encode("utf-8-sig", "replace"))


def annotate(page: Page, spans: list[Span]) -> str:
    source = _OWN_WORDS.sub("_", page.html)
    kinds = list(dict.fromkeys(span.type for span in spans))
    holders = [page.tree.tags[element] for element in page.runs.elements]
    title = holders.index("title") if page.title else None
    in_body: list[tuple[int, int, str]] = []
    in_title: list[tuple[int, int, str]] = []
    for number, span in enumerate(spans):
        foreground, background = type_colors(kinds.index(span.type))
        kind = escape(span.type)
        tag = (
            f'<span wa-id="{number}" wa-type="{kind}" wa-subtypes="" class="WebAnnotator_{kind}"'
            f' style="color:{foreground}; background-color:{background};">'
        )
        for run, start, end in _pieces(page, span):
            if run == title:
                in_title.append((start, end, tag))
            elif holders[run] not in _TEXT_ONLY:
                in_body.append((start, end, tag))
    # Even a page without labels gets a colour, by which readers know the format.
    trailer = [
        f'<wa-color id="WA-color-{index}" bg="{background}" fg="{foreground}"'
        f' class="WebAnnotator_{escape(kind)}" type="{escape(kind)}"></wa-color>'
        for index, kind in enumerate(kinds or ["ORG"])
        for foreground, background in [type_colors(index)]
    ]
    if title is not None and in_title:
        offset = page.runs.offsets[title]
        marked = _wrapped(source, in_title, offset, offset + len(page.runs.sources[title]))
        trailer.append(f"<wa-title>{marked}</wa-title>")
    html = _wrapped(source, in_body, 0, len(source))
    ends = [match.start() for match in re.finditer("</html", html, re.IGNORECASE)]
    cut = ends[-1] if ends else len(html)
    return _origin_note(page.url) + html[:cut] + "".join(trailer) + html[cut:]


def _pieces(page: Page, span: Span) -> Iterable[tuple[int, int, int]]:
    """Each run of text that a span covers, with the covered part of the source."""
    run = bisect_right(page.run_ends, span.start)
    while run < len(page.run_starts) and page.run_starts[run] < span.end:
        start, end = max(span.start, page.run_starts[run]), min(span.end, page.run_ends[run])
        if start < end:
            yield run, *page.source_range(start, end)
        run += 1


def _wrapped(source: str, pieces: list[tuple[int, int, str]], position: int, stop: int) -> str:
    parts = []
    for start, end, tag in pieces:
        parts += [source[position:start], tag, source[start:end], "</span>"]
        position = end
    return "".join(parts) + source[position:stop]


def _origin_note(url: str | None) -> str:
    if not url or not url.startswith(("http://", "https://")):
        return ""
    url = quote(url, safe="%/:?=&#@+,;~", errors="replace")
    return f"<!-- saved from url=({len(url):04}){url} -->\n"


def _file_name(key: str, readable: str = "") -> str:
    digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:10]
    words = re.sub(r"[^a-z0-9]+", "-", (readable or key).lower()).strip("-")[:60]
    return f"{words or 'page'}-{digest}"
