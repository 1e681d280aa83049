"""A job with its corrections: all that the interface reads and changes."""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.model.file import is_model_file, load_model, save_model
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.review.corrections import annotated, entity_types
from scrapy_webstruct.review.corrections.edit import Edit, digest_of
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.corrections.page_edits import PageEditor
from scrapy_webstruct.review.corrections.store import MIGRATED, UNPUBLISHED, Reading, Store
from scrapy_webstruct.review.index import Index
from scrapy_webstruct.review.reading import KeptPages, SiteReader, config_of, on_pages
from scrapy_webstruct.site.corrections.restating import restated
from scrapy_webstruct.site.corrections.rows import report_of
from scrapy_webstruct.site.corrections.statements import texts_of
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.reports import Record, SiteReport
from scrapy_webstruct.site.row import COLUMNS

MODEL_FILE = "model.crf"
PAGES_FOLDER = "pages"

T = TypeVar("T")


def is_withheld(site: str, job: Job, store: Store) -> bool:
    """Whether the job or the corrections hold something of this site that is now left out."""
    if not job.has_unerased:
        return False
    omissions, edits, reading = job.omissions, store.edits(site), store.reading(site)
    return (
        job.is_withheld(site)
        or omissions.forbid_texts(page.url for edit in edits for page in edit.pages)
        or omissions.forbid_pages(("", html) for html in store.pages(site))
        or omissions.forbid_texts(texts_of(it for edit in edits for it in edit.statements))
        or any(omissions.of_record(it) != it for it in (reading.records if reading else ()))
    )


class Workspace:
    """``home`` holds all that review writes, but for the job's copy of the statements.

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
        self.config = config_of(job)
        self.finished_sites: list[str] = []
        self._unaddressed = job.unaddressed_rows()
        known = {*store.sites(), *job.corrected_sites()}
        self._withheld = {site for site in known if is_withheld(site, job, store)}
        # A job may come from anyone, so a pipeline that it names is never imported or unpickled.
        self.crawl_model = job.settings.get("WEBSTRUCT_MODEL")
        self.base_path = self.crawl_model if is_model_file(self.crawl_model or "") else None
        self._use_current_model()

    def load(self) -> None:
        """List the sites, after catching up with a crash or a crawl since the last review."""
        self.catch_up()
        self.index.add_list(self.job.rows(), self._unaddressed)
        for site, summary in self.job.summaries():
            if self.index.has(site):
                self.finished_sites.append(site)
                self.index.add_summary(site, summary)
        for site in self.edited_sites():
            self.update_index(self.open(site))

    def catch_up(self) -> None:
        """Bring the job and the corrections into line, where only one of them has changed."""
        in_job, stored = self.job.corrected_sites(), set(self.store.sites())
        unpublished = set(self.store.sites_with(UNPUBLISHED))
        for site in self.job.reported_sites():
            is_known = site in stored or site in unpublished
            is_in_line = is_known and in_job.get(site, False) and site not in unpublished
            if is_in_line or not (is_known or site in in_job) or site in self._withheld:
                continue
            if not is_known:
                self._take_over(site)
            if self._reading(site, self.crawled(site)) is None:
                self.store.set_reading(site, None)
                if self.model_path.exists():
                    self.read_again(site)
            self._publish(site)

    def _take_over(self, site: str) -> None:
        """A correction that only the job has: after ``erase``, or if ``home`` was deleted."""
        corrected, statements = self.report(site), self.job.statements(site)
        if statements is None and self.store.fact(MIGRATED, ""):
            self._set_reading(site, corrected.records)
        elif said := restated(self.crawled(site), corrected) if statements is None else statements:
            self.store.push(site, Edit(None, said, [], "earlier"), {})

    def report(self, site: str) -> SiteReport:
        """With its corrections, as the exports have it."""
        return self.job.report(site) or self._blank(site)

    def crawled(self, site: str) -> SiteReport:
        return self.job.crawled_report(site) or self._blank(site)

    def _blank(self, site: str) -> SiteReport:
        """A row without an address is not stored until something is said of it."""
        if site not in self._unaddressed:
            raise InputError(f"the job has no finished site {site!r}")
        return self._unaddressed[site].report(site)

    def _reading(self, site: str, crawled: SiteReport) -> list[Record] | None:
        """The records that stand in for the crawl's, unless a crawl has found others since."""
        reading = self.store.reading(site)
        return reading.records if reading and reading.digest == _digest(crawled) else None

    def row(self, report: SiteReport) -> dict[str, object]:
        """As the table has it."""
        outcome = report.outcome()
        if not self.config.merge:
            outcome.contacts = merge_contacts(outcome.contacts)
        return outcome.row()

    def open(self, site: str) -> OpenSite:
        if self.is_locked(site):
            return OpenSite(self.report(site), [], partial(self._stored_row, site), None)
        found = self.crawled(site)
        if (records := self._reading(site, found)) is not None:
            found = found.with_records(records)
        return self._with_edits(found)

    def _with_edits(self, found: SiteReport) -> OpenSite:
        edits, row = self.store.edits(found.key), partial(self._stored_row, found.key)
        return OpenSite(found, edits, row, self._pages, self.config.region)

    def _stored_row(self, site: str) -> dict[str, object]:
        stored = self.job.summary(site) if self.config.merge else None
        return stored if stored and tuple(stored) == COLUMNS else self.row(self.report(site))

    def is_locked(self, site: str) -> bool:
        return site in self._withheld or self.job.is_withheld(site)

    def edit(
        self, site: str, url: str | None, change: Callable[[OpenSite], T]
    ) -> tuple[OpenSite, T]:
        """Gives the site as it is then. ``url`` is the page that is open.

        A change that raises an error stores nothing.
        """
        opened = self._open_to_change(site)
        before = self._with_edits(opened.found)
        records = opened.records
        known = len(records.refuted)
        result = change(opened)
        if self.job.omissions:
            corrected, leave_out = report_of(records, opened.found)[0], self.job.omissions.of_report
            if leave_out(corrected) != corrected and leave_out(opened.found) == opened.found:
                raise InputError("this job's --no-people or --exclude leaves that out")
        # The labels of an accepted page follow later corrections.
        refuted = records.refuted[known:]
        touched = {url, *texts_of(records.added), *(proof["url"] for proof in refuted)}
        for each in opened.accepted_pages.keys() - opened.newly_accepted.keys():
            is_open = each in touched and opened.page_state(each)
            if is_open and opened.labels(each) != before.labels(each):
                opened.accept_labels(each, opened.labels(each))
        if not (records.added or opened.newly_accepted):
            return before, result
        if site in self._unaddressed and site not in self.finished_sites:
            self.job.store_unaddressed(site)
            self.finished_sites.append(site)
        edit = Edit(url, records.added, list(opened.newly_accepted.values()))
        return self._push(opened, edit), result

    def _open_to_change(self, site: str) -> OpenSite:
        if self.is_locked(site):
            raise InputError(
                "this site holds something that the job leaves out; run scrapy-webstruct erase "
                "on the job to correct it"
            )
        return self.open(site)

    def _push(self, site: OpenSite, edit: Edit) -> OpenSite:
        sources = {page.digest: site.html(page.url) or "" for page in edit.pages}
        self.store.push(site.key, edit, sources)
        urls = None if edit.source == "files" else [page.url for page in edit.pages]
        return self._publish(site.key, urls)

    def undo(self, site: str) -> tuple[OpenSite, str | None]:
        """Gives the site as it is then, and the page that was open at that edit."""
        self._open_to_change(site)
        edit = self.store.undo(site)
        return self._publish(site, [page.url for page in edit.pages]), edit.url

    def adopt(self, site: str, labels: Mapping[str, list[Span]]) -> None:
        """Take the labels of a site's annotated files in place of the model's."""
        crawled = self.crawled(site)
        row = partial(self.row, crawled)
        opened = OpenSite(crawled, [], row, self._pages, self.config.region)
        for url, spans in labels.items():
            PageEditor(opened, url).adopt(spans)
        self._set_reading(site, report_of(opened.records, crawled)[0].records)
        self._push(opened, Edit(None, [], list(opened.newly_accepted.values()), "files"))
        for kind in {span.type for spans in labels.values() for span in spans}:
            self._know_type(kind)

    def read_again(self, site: str) -> None:
        """Let the current model read the site's kept pages, but for what has been accepted."""
        opened = self.open(site)
        if opened.state == "accepted" or not self.job.pages(site) or self.is_locked(site):
            return
        settled = {url for url in opened.urls if opened.page_state(url)}
        pages = {url: opened.html(url) or "" for url in opened.urls if url not in settled}
        if not pages:
            return
        records = self.reader.site(pages, on_pages(opened.found.records, settled))
        if records != opened.found.records:
            self._set_reading(site, records)
            self._publish(site, [])

    def _set_reading(self, site: str, records: list[Record]) -> None:
        crawled = self.crawled(site)
        is_other = records != crawled.records
        self.store.set_reading(site, Reading(_digest(crawled), records) if is_other else None)

    def _publish(self, site: str, urls: Iterable[str] | None = None) -> OpenSite:
        """Bring the job, and the annotated files of these pages or of all, up to date."""
        crawled = self.crawled(site)
        records = self._reading(site, crawled)
        opened = self._with_edits(crawled if records is None else crawled.with_records(records))
        self.job.correct(site, records, opened.statements)
        path_of = partial(annotated.path_of, self.pages_folder, site)
        wanted = set(map(path_of, opened.accepted_pages))
        for path in set(annotated.folder_of(self.pages_folder, site).glob("*.html")) - wanted:
            path.unlink()
        for url in opened.accepted_pages if urls is None else urls:
            if url in opened.accepted_pages:
                annotated.write_page(path_of(url), *opened.accepted_copy(url))
        self.store.set_facts(site, {UNPUBLISHED: ""})
        self.update_index(opened)
        return opened

    def update_index(self, site: OpenSite) -> None:
        if self.index.has(site.key):
            self.index.update(site, self.report(site.key))

    def edited_sites(self) -> list[str]:
        finished = set(self.finished_sites) - self._withheld
        return [site for site in self.store.edited_sites() if site in finished]

    def keep_model(self, model: Model | None) -> None:
        """None goes back to the crawl's model."""
        if model:
            save_model(model, self.model_path, quickly=True)
        else:
            self.model_path.unlink(missing_ok=True)
        self._use_current_model()

    def _use_current_model(self) -> None:
        path = self.model_path if self.model_path.exists() else self.base_path
        self.reader = SiteReader(path, self.config)
        self._pages = KeptPages(self.job, self.store, self.reader)
        for kind in load_model(path).types:
            self._know_type(kind)

    def types(self) -> list[entity_types.EntityType]:
        return entity_types.all_types(self.store.types())

    def add_type(self, name: str) -> None:
        self._know_type(entity_types.checked_name(name, self.types()))

    def remove_type(self, name: str) -> None:
        for site in map(self.open, self.edited_sites()):
            labelled = {it[0] for page in site.accepted_pages.values() for it in page.labels}
            if name in labelled or any(name in card.values for card in site.records.live_cards()):
                raise InputError(f"{name} is still used on {site.key}")
        self.store.remove_type(name)

    def _know_type(self, name: str) -> None:
        if all(each.name != name for each in self.types()):
            self.store.add_type(name, entity_types.free_key(name, self.types()))


def _digest(crawled: SiteReport) -> str:
    """It is stored, so it must stay as it is."""
    return digest_of(ascii([record.evidence for record in crawled.records]))
