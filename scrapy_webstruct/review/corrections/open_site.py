"""One site as the user sees it: its records after all statements, its row and its pages."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections.checking import Value, checked
from scrapy_webstruct.review.corrections.edit import AcceptedPage, Edit, digest_of
from scrapy_webstruct.review.corrections.marks import Mark, labels_of, marks_on
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.corrections.rows import cells_of, holder_of
from scrapy_webstruct.site.corrections.site import CorrectedSite
from scrapy_webstruct.site.corrections.statements import AcceptRow, Statement
from scrapy_webstruct.site.reports import SiteReport
from scrapy_webstruct.values.countries import region_of_host
from scrapy_webstruct.values.phones import normalize_phone
from scrapy_webstruct.values.sites import site_of


class Pages(Protocol):
    def urls(self, site: str) -> list[str]: ...
    def current(self, site: str, url: str) -> str | None: ...
    def copy(self, site: str, accepted: AcceptedPage) -> str: ...
    def parsed(self, html: str, url: str) -> Page: ...
    def tagged(self, page: Page) -> list[Span]: ...


class OpenSite:
    """``found`` is the report before any statement, and ``row`` is as the exports have it.

    An edit adds statements to ``records`` and pages to ``newly_accepted``; ``row`` stays as it was.
    """

    def __init__(
        self,
        found: SiteReport,
        edits: Sequence[Edit],
        row: Callable[[], Mapping[str, object]],
        pages: Pages | None,
        region: str | None = None,
    ) -> None:
        self.key, self.found, self.edits = found.key, found, edits
        self.statements: list[Statement] = [it for edit in edits for it in edit.statements]
        self.accepted_pages = {page.url: page for edit in edits for page in edit.pages}
        self.newly_accepted: dict[str, AcceptedPage] = {}
        self._row, self._pages, self._region = row, pages, region
        self._parsed: dict[str, Page | None] = {}
        self._marks: dict[tuple[str, int], list[Mark]] = {}

    def without_edits(self) -> "OpenSite":
        return OpenSite(self.found, [], self._row, self._pages, self._region)

    @cached_property
    def records(self) -> CorrectedSite:
        return CorrectedSite(self.found.records, self.statements)

    @cached_property
    def version(self) -> str:
        """Records are known by their places, which hold only for one reading of the site."""
        return digest_of(ascii([vars(record) for record in self.found.records]))[:12]

    @cached_property
    def row(self) -> Mapping[str, object]:
        return self._row()

    @cached_property
    def cells(self) -> dict[str, str]:
        return cells_of(self.row)

    def holder(self, column: str) -> Card | None:
        return holder_of(column, self.cells, self.records.live_cards())

    @property
    def state(self) -> str:
        """Empty, "corrected", "accepted", or "changed" since it was accepted."""
        accepted = [it.cells for it in self.statements if isinstance(it, AcceptRow)]
        if accepted:
            return "accepted" if accepted[-1].items() <= self.cells.items() else "changed"
        return "corrected" if self.statements else ""

    @cached_property
    def urls(self) -> list[str]:
        """The job's pages, and accepted ones that it no longer has."""
        kept = self._pages.urls(self.key) if self._pages else []
        return list(dict.fromkeys([*kept, *self.accepted_pages]))

    def html(self, url: str) -> str | None:
        if not self._pages or url not in self.urls:
            return None
        html = self._pages.current(self.key, url)
        return self._pages.copy(self.key, self.accepted_pages[url]) if html is None else html

    def page(self, url: str) -> Page | None:
        if url not in self._parsed:
            html = self.html(url)
            self._parsed[url] = self._pages.parsed(html, url) if self._pages and html else None
        return self._parsed[url]

    def accepted_copy(self, url: str) -> tuple[Page, list[Span]]:
        """The page as it was when it was accepted, and its labels."""
        assert self._pages
        accepted = self.accepted_pages[url]
        page = self._pages.parsed(self._pages.copy(self.key, accepted), url)
        spans = (Span(kind, *page.text_range(start, end)) for kind, start, end in accepted.labels)
        return page, [span for span in spans if span.start < span.end]

    def page_state(self, url: str) -> str:
        """A page is no longer accepted once a crawl has found another text on it."""
        if accepted := self.accepted_pages.get(url):
            if accepted.digest == digest_of(self.html(url) or ""):
                return accepted.state
            page = self.page(url)
            return accepted.state if page and page.text == self.accepted_copy(url)[0].text else ""
        return ""

    def marks(self, url: str) -> list[Mark]:
        key = url, len(self.records.added)
        if key not in self._marks:
            if not (self._pages and (page := self.page(url))):
                return []
            tagged = (
                self.accepted_copy(url)[1] if self.page_state(url) else self._pages.tagged(page)
            )
            self._marks[key] = marks_on(page, self.records, tagged, self._normalised)
        return self._marks[key]

    def labels(self, url: str) -> list[Span]:
        page = self.page(url)
        return labels_of(page, self.marks(url)) if page else []

    def accept_labels(self, url: str, spans: Sequence[Span], state: str = "accepted") -> None:
        page = self.page(url)
        assert page
        labels = [(span.type, *page.source_range(span.start, span.end)) for span in spans]
        self.newly_accepted[url] = AcceptedPage(url, digest_of(page.html), labels, state)

    def checked(self, name: str, text: str, card: Card | None = None) -> Value:
        regions = [card.value("country") if card else "", *self._regions]
        return checked(name, text, list(dict.fromkeys(filter(None, regions))), self._host)

    def _normalised(self, name: str, text: str) -> str:
        try:
            return self.checked(name, text).value
        except InputError:
            return text

    @cached_property
    def _host(self) -> str:
        return (site_of(self.found.final_url) or self.key).partition("/")[0].partition(":")[0]

    @cached_property
    def _regions(self) -> list[str | None]:
        cards = self.records.cards[:3]
        phones = (normalize_phone(card.value("phones"), ()) for card in cards)
        return [
            self.cells["country"],
            *(card.value("country") for card in cards),
            *(phone.region for phone in phones if phone),
            region_of_host(self._host),
            self._region,
        ]
