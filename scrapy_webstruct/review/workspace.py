"""A job with its corrections: all that the interface reads and changes."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from scrapy.settings import Settings

from scrapy_webstruct.components.config import Config, setting_name
from scrapy_webstruct.components.filtering import filtered
from scrapy_webstruct.components.filtering import records_of as page_records
from scrapy_webstruct.contacts.extractor import ContactExtractor
from scrapy_webstruct.contacts.items import Contact, Entity
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.model.file import is_model_file, load_model, save_model
from scrapy_webstruct.model.spans import LabelledPage, Span
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections import annotated, entity_types, outdated
from scrapy_webstruct.review.corrections.edits import PageEditor
from scrapy_webstruct.review.corrections.sheet import Mark, Sheet
from scrapy_webstruct.review.corrections.sheet_records import merged, records_of, renewed
from scrapy_webstruct.review.corrections.store import UNPUBLISHED, Store
from scrapy_webstruct.review.index import Index
from scrapy_webstruct.site.reports import INVALID_URL, Record, SiteReport, contacts_among

NOT_CRAWLED = "not_crawled"
MODEL_FILE = "model.crf"
PAGES_FOLDER = "pages"

_CRAWL_DIGEST = "crawl digest"
_READING = ("region", "scope", "min_confidence", "max_bytes", "cloaked_emails", "merge")
_FILTERING = ("min_confidence", "types")


class _OpenPage(Page):
    """Remembers where marks stand, as each edit asks that of all of them."""

    def __init__(self, html: str, url: str) -> None:
        super().__init__(html, url)
        self._text_ranges: dict[tuple[int, int], tuple[int, int]] = {}

    def text_range(self, source_start: int, source_end: int) -> tuple[int, int]:
        key = source_start, source_end
        if key not in self._text_ranges:
            self._text_ranges[key] = super().text_range(*key)
        return self._text_ranges[key]


def is_withheld(site: str, job: Job, store: Store) -> bool:
    """Whether the job or the corrections hold something of this site that is now left out."""
    if not job.has_unerased:
        return False
    omissions, sheets = job.omissions, store.history(site)
    records = (record for sheet in sheets for record in sheet.originals)
    return (
        job.is_withheld(site)
        or omissions.forbid_pages(store.pages(site))
        or omissions.shown_in(mark.value for sheet in sheets for mark in sheet.marks)
        or any(omissions.of_record(record) != record for record in records)
    )


class Workspace:
    """``home`` holds all that review writes, but for the job's corrected records.

    Hold ``lock`` for any call that reads or changes corrections. A withheld site shows only its
    filtered records, and nothing that is stored of it is changed.
    """

    def __init__(self, name: str, job: Job, store: Store, home: Path) -> None:
        self.name = name
        self.job = job
        self.store = store
        self.pages_folder = home / PAGES_FOLDER
        self.model_path = home / MODEL_FILE
        self.lock = threading.RLock()
        self.index = Index()
        self.finished_sites: list[str] = []
        self.config = self._config_of(_READING)
        self._filters = replace(
            self._config_of(_FILTERING),
            no_people=job.omissions.no_people,
            exclude=job.omissions.exclusions,
        )
        self._withheld = {site for site in store.sites() if is_withheld(site, job, store)}
        # A job may come from anyone, so a pipeline that it names is never imported or unpickled.
        self.crawl_model = job.settings.get("WEBSTRUCT_MODEL")
        self.base_path = self.crawl_model if is_model_file(self.crawl_model or "") else None
        self._parsed = lru_cache(maxsize=4)(_OpenPage)
        self._use_current_model()

    def load(self) -> None:
        """List the sites, and catch up with a crash or with a crawl since the last review."""
        summaries = dict(self.job.summaries())
        self.finished_sites = list(summaries)
        self.index.add_sites(self._listed(summaries).items())
        self.catch_up()

    def catch_up(self) -> None:
        """Add what later crawls found on the sites that review has changed."""
        finished = set(self.job.reported_sites())
        for site in dict.fromkeys([*self.store.sites(), *self.store.sites_with(_CRAWL_DIGEST)]):
            if site not in finished or is_withheld(site, self.job, self.store):
                continue
            digest = self.store.fact(_CRAWL_DIGEST, site)
            if self.store.fact(UNPUBLISHED, site):
                self._publish(site, self.urls(site, self.sheet(site)))
            if digest and digest != self._crawl_digest(site):
                self._renew(site)
            elif self.store.sheet(site):
                self.update_index(site)

    def corrected_sites(self) -> list[str]:
        return [site for site in self.store.sites() if site not in self._withheld]

    def _stored_sheet(self, site: str) -> Sheet | None:
        return None if site in self._withheld else self.store.sheet(site)

    def can_undo(self, site: str) -> bool:
        return site not in self._withheld and self.store.can_undo(site)

    def _listed(self, summaries: dict[str, Any]) -> dict[str, Mapping[str, Any]]:
        rows: dict[str, Mapping[str, Any]] = {}
        for row in self.job.rows():
            if row.site is None:
                rows[row.address or "(empty)"] = {"status": INVALID_URL, "reason": row.problem}
            else:
                rows[row.site] = summaries.get(row.site) or {"status": NOT_CRAWLED}
        return rows

    def update_index(self, site: str) -> None:
        sheet = self._stored_sheet(site) or Sheet()
        self.index.update(self.report(site), self.urls(site, sheet), sheet.pages)

    def report(self, site: str) -> SiteReport:
        if report := self.job.report(site):
            return report
        raise InputError(f"the job has no finished site {site!r}")

    def sheet(self, site: str) -> Sheet:
        return self._stored_sheet(site) or Sheet.of(self.report(site).records)

    def urls(self, site: str, sheet: Sheet) -> list[str]:
        if site in self._withheld:
            return []
        return list(dict.fromkeys([*(entry.url for entry in self.job.pages(site)), *sheet.pages]))

    def page(self, site: str, url: str, sheet: Sheet) -> Page | None:
        if site in self._withheld:
            return None
        if url in sheet.pages:
            html = self.store.page_html(site, url)
        else:
            html = self.job.page_html(url, site)
        return None if html is None else self._parsed(html, url)

    def editor(self, site: str, url: str, sheet: Sheet) -> PageEditor | None:
        """None if the job did not keep the page."""
        if (page := self.page(site, url, sheet)) is None:
            return None
        editor = PageEditor(sheet, page, site, self.config.region)
        if url not in sheet.pages:
            editor.add_loose(self._entities(page))
        return editor

    def edit(self, site: str, url: str, change: Callable[[PageEditor], Mark | None]) -> Mark | None:
        sheet = self.sheet(site)
        if not (editor := self.editor(site, url, sheet)):
            raise InputError("the job did not keep this page, so it cannot be corrected")
        sheet.pages[url] = "accepted" if sheet.pages.get(url) == "accepted" else "edited"
        mark = change(editor)
        if self.store.sheet(site) is None:
            self.store.start(site, self.sheet(site))
        self.store.push(site, sheet, url, editor.page.html)
        self._publish(site, [url])
        return mark

    def undo(self, site: str) -> str:
        if site in self._withheld:
            raise InputError("there is nothing to undo on this site")
        url = self.store.undo(site)
        self._publish(site, [url])
        return url

    def adopt(self, site: str, labels: Mapping[str, list[Span]]) -> None:
        """Take the labels of a site's annotated files, but where the user has edited them here."""
        sheet, sources = self.sheet(site), {}
        dropped = [url for url, state in sheet.pages.items() if state == "annotated"]
        for url in dropped:
            del sheet.pages[url]
        fresh, hints = self._fresh_records(site, sheet)
        sheet = renewed(sheet, fresh, hints, merges=self.config.merge)
        for url, spans in labels.items():
            if url not in sheet.pages and (page := self.page(site, url, sheet)):
                PageEditor(sheet, page, site).adopt(spans)
                sources[url] = page.html
        self.store.start(site, sheet, sources)
        self._publish(site, list(dict.fromkeys([*dropped, *sources])))
        for kind in {span.type for spans in labels.values() for span in spans}:
            self._know_type(kind)

    def read_again(self, site: str) -> None:
        """Let the current model read the site's kept pages, but for the corrected ones."""
        if self.urls(site, self.store.sheet(site) or Sheet()):
            self._renew(site)

    def _renew(self, site: str) -> None:
        sheet = self.store.sheet(site)
        copies = self._set_aside_outdated(site, sheet) if sheet else {}
        hints: list[Contact] = []
        if self.job.pages(site):
            fresh, hints = self._fresh_records(site, sheet or Sheet())
        else:
            crawled = self.job.crawled_report(site)
            fresh = crawled.records if crawled else []
        if sheet:
            outdated.drop_outdated(sheet, fresh)
            fresh = outdated.without_edited(fresh, sheet)
            sources = {copy: self.store.page_html(site, url) or "" for url, copy in copies.items()}
            self.store.start(site, renewed(sheet, fresh, hints, merges=self.config.merge), sources)
            self._publish(site, [*copies, *sources])
        else:
            records = merged(fresh, hints) if self.config.merge else fresh
            is_changed = self._set_records(site, records)
            if is_changed or self.store.fact(_CRAWL_DIGEST, site):
                digest = self._crawl_digest(site) if is_changed else ""
                self.store.set_facts(site, {_CRAWL_DIGEST: digest})
            self.update_index(site)

    def _set_aside_outdated(self, site: str, sheet: Sheet) -> dict[str, str]:
        """Gives each corrected page that now has other details, with the address of its copy."""
        copies = {}
        for url in {page.url for page in self.job.pages(site)}.intersection(sheet.pages):
            old, new = self.store.page_html(site, url) or "", self.job.page_html(url, site) or ""
            if old != new:
                before, after = (outdated.values_of(self.read(html, url)) for html in (old, new))
                if before != after:
                    copies[url] = outdated.set_aside(sheet, url)
        return copies

    def read(self, html: str, url: str) -> list[Record]:
        return self._kept(page_records(self._extractor.extract(html, url=url)))

    def _kept(self, records: Iterable[Record]) -> list[Record]:
        return [kept for record in records if (kept := filtered(record, self._filters))]

    def _fresh_records(self, site: str, sheet: Sheet) -> tuple[list[Record], list[Contact]]:
        """The records and the hints of the pages that are not corrected."""
        records, hints = [], []
        for url in self.urls(site, sheet):
            if url not in sheet.pages:
                result = self._extractor.extract(self.job.page_html(url, site) or "", url=url)
                records += self._kept(page_records(result))
                hints += contacts_among(self._kept(result.hints))
        return records, hints

    def corrected_pages(self, site: str) -> list[LabelledPage]:
        sheet = self._stored_sheet(site) or Sheet()
        pages = filter(None, (self.page(site, url, sheet) for url in sheet.pages))
        return [
            LabelledPage(url, site, page, annotated.spans_of(page, sheet.marks_on(url)))
            for page in pages
            for url in [page.url or ""]
        ]

    def keep_model(self, model: Model | None) -> None:
        """None goes back to the crawl's model."""
        if model:
            save_model(model, self.model_path)
        else:
            self.model_path.unlink(missing_ok=True)
        self._use_current_model()

    def types(self) -> list[entity_types.EntityType]:
        return entity_types.all_types(self.store.types())

    def add_type(self, name: str) -> None:
        self._know_type(entity_types.checked_name(name, self.types()))

    def remove_type(self, name: str) -> None:
        for site in self.store.sites():
            if any(mark.type == name for mark in self.sheet(site).marks):
                raise InputError(f"{name} is still used on {site}")
        self.store.remove_type(name)

    def _know_type(self, name: str) -> None:
        if all(each.name != name for each in self.types()):
            self.store.add_type(name, entity_types.free_key(name, self.types()))

    def _publish(self, site: str, urls: list[str]) -> None:
        """Bring the job, and the annotated files of these pages, up to date."""
        sheet = self.sheet(site)
        self._set_records(site, records_of(sheet))
        for url in urls:
            path = annotated.path_of(self.pages_folder, site, url)
            if url in sheet.pages and (page := self.page(site, url, sheet)):
                annotated.write_page(path, page, annotated.spans_of(page, sheet.marks_on(url)))
            else:
                path.unlink(missing_ok=True)
        self.store.set_facts(site, {UNPUBLISHED: "", _CRAWL_DIGEST: self._crawl_digest(site)})
        self.update_index(site)

    def _set_records(self, site: str, records: list[Record]) -> bool:
        """A correction that changes nothing is not kept, as it would hide a later crawl's find."""
        crawled = self.job.crawled_report(site)
        is_changed = not (crawled and crawled.records == records)
        self.job.correct(site, records if is_changed else None)
        return is_changed

    def _crawl_digest(self, site: str) -> str:
        report = self.job.crawled_report(site)
        evidence = [record.evidence for record in report.records] if report else None
        return hashlib.sha256(ascii(evidence).encode()).hexdigest()

    def _use_current_model(self) -> None:
        path = self.model_path if self.model_path.exists() else self.base_path
        config = self.config
        self._extractor = extractor = ContactExtractor(
            path,
            region=config.region,
            scope=config.scope,
            min_confidence=config.min_confidence,
            max_bytes=config.max_bytes,
            cloaked_emails=config.cloaked_emails,
        )

        @lru_cache(maxsize=4)
        def entities(page: Page) -> list[Entity]:
            return extractor.extract(page.html, url=page.url).entities

        self._entities = entities
        for kind in load_model(path).types:
            self._know_type(kind)

    def _config_of(self, fields: tuple[str, ...]) -> Config:
        names = set(map(setting_name, fields))
        given = {name: value for name, value in self.job.settings.items() if name in names}
        return Config.from_settings(Settings({"WEBSTRUCT_MERGE": True, **given}))
