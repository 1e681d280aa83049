"""The requests that the interface makes. Each method takes their arguments and runs in a thread."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from urllib.parse import quote

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse, Response

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.cell_edits import FIELD_OF_LIST
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.exporting import EXPORTS, Shown, export_named, write_export
from scrapy_webstruct.review.index import Query
from scrapy_webstruct.review.learning import Learning
from scrapy_webstruct.review.listing import FIELDS, own_columns
from scrapy_webstruct.review.tasks import Task
from scrapy_webstruct.review.web.actions import Done, act
from scrapy_webstruct.review.web.arguments import Arguments, Json
from scrapy_webstruct.review.web.display import POLICY, display
from scrapy_webstruct.review.web.views import (
    contact_value,
    first_to_check,
    page_showing,
    site_view,
)
from scrapy_webstruct.review.workspace import Workspace


class Api:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._learning = Learning(workspace)
        self._indexing = Task()
        self._indexing.start("Listing contacts and pages", self._fill_index)

    def close(self) -> None:
        self._indexing.stop()
        self._learning.task.stop()

    def _fill_index(self) -> None:
        sites = self._workspace.finished_sites
        for count, site in enumerate(sites):
            self._indexing.report(count / len(sites))
            with self._workspace.lock:
                self._workspace.update_index(self._workspace.open(site))

    def overview(self, _: Arguments) -> Json:
        workspace = self._workspace
        with workspace.lock:
            types = [each._asdict() for each in workspace.types()]
            header = workspace.job.header
            own = own_columns(header, workspace.job.rows())
        counts = {
            name: workspace.index.search(Query(table, status="accepted"))["total"]
            for name, table in (("sites", "queue"), ("pages", "pages"))
        }
        return {
            "name": workspace.name,
            "types": types,
            "header": header,
            "own_columns": own,
            "exports": [[name, it.title, it.formats] for name, it in EXPORTS.items()],
            "accepted": counts,
        }

    def rows(self, given: Arguments) -> Json:
        indexing = self._indexing.state()
        found = self._workspace.index.search(_query(given), given.integer("offset", 0))
        return found | {"indexing": indexing}

    def site(self, given: Arguments) -> Json:
        """At a page, at a cell of the row or of a ``contact``, or at the least sure cell."""
        column = given.text("column", "")
        with self._workspace.lock:
            site = self._workspace.open(given.text("site"))
            # A crawl may have visited it since the tables were made.
            self._workspace.update_index(site)
            value = None
            if given.has("contact"):
                value = contact_value(site, given.integer("contact"), column)
            column = column if column in (*site.cells, *FIELD_OF_LIST) else first_to_check(site)
            url = given.text("url", "") or page_showing(site, column, value)
            shown = value[0] if value else given.integer("record", -1)
            view = site_view(self._workspace, site, url, shown)
        return view | {"column": column, "value": value}

    def frame(self, given: Arguments) -> Response:
        with self._workspace.lock:
            page = self._workspace.open(given.text("site")).page(given.text("url"))
        if page is None:
            raise InputError("the job did not keep this page")
        return HTMLResponse(display(page), headers={"Content-Security-Policy": POLICY})

    def edit(self, given: Arguments) -> Json:
        workspace, site, url = self._workspace, given.text("site"), given.text("url", "")
        with workspace.lock:
            types = [each.name for each in workspace.types()]
            edited, done = workspace.edit(site, url, lambda opened: act(opened, given, types))
            return self._view_after(edited, url, done, given.integer("near", -1))

    def undo(self, given: Arguments) -> Json:
        site = given.text("site")
        with self._workspace.lock:
            return self._view_after(*self._workspace.undo(site), Done(), given.integer("near", -1))

    def _view_after(self, site: OpenSite, url: str | None, done: Done, near: int) -> Json:
        """``near`` is a record that was on the screen."""
        url = url or next(iter(site.urls), "")
        name, start = done.mark or ("", 0)
        marks = (it for it in site.marks(url) if it.field == name and it.start <= start <= it.end)
        mark = max(marks, key=lambda it: (it.start < it.end, it.start), default=None)
        if done.value:
            near = done.value[0]
        elif mark and mark.cards:
            near = site.records.cards.index(mark.cards[0])
        view = site_view(self._workspace, site, url, near)
        return view | {"note": done.note, "mark": mark and mark.id, "value": done.value}

    def add_type(self, given: Arguments) -> Json:
        with self._workspace.lock:
            self._workspace.add_type(given.text("name"))
        return self.overview(given)

    def remove_type(self, given: Arguments) -> Json:
        with self._workspace.lock:
            self._workspace.remove_type(given.text("name"))
        return self.overview(given)

    def learning(self, _: Arguments) -> Json:
        return self._learning.state()

    def learn(self, given: Arguments) -> Json:
        steps: dict[str, Callable[[], None]] = {
            "train": self._learning.train,
            "keep": self._learning.keep,
            "discard": self._learning.discard,
            "give_up": self._learning.give_up,
            "read_again": self._learning.read_again,
            "stop": self._learning.task.stop,
        }
        if (step := given.text("step")) not in steps:
            raise InputError(f"there is no step {step!r}")
        steps[step]()
        return self._learning.state()

    def export(self, given: Arguments) -> Response:
        """With the arguments of ``rows``, only of the rows that they give."""
        export = export_named(name := given.text("name"))
        shown = self._shown(_query(given)) if given.has("table") else None
        path = Path(mkdtemp(prefix="webstruct-"), name)
        try:
            notes = write_export(self._workspace.job.folder, export, path, shown)
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        cleaning = BackgroundTask(shutil.rmtree, path.parent)
        headers = {"X-Notes": quote("; ".join(notes), errors="replace")}
        return FileResponse(path, filename=name, background=cleaning, headers=headers)

    def _shown(self, query: Query) -> Shown:
        self._indexing.wait()
        index = self._workspace.index
        contacts = index.contacts(query) if query.table == "contacts" else None
        return Shown(index.positions(query), contacts)


def _query(given: Arguments) -> Query:
    if (table := given.text("table")) not in FIELDS:
        raise InputError(f"there is no table {table!r}")
    return Query(
        table,
        search=given.text("search", ""),
        status=given.text("status", ""),
        least=given.number("least", 0),
        most=given.number("most", 1),
        sort=given.text("sort", ""),
        descending=given.has("descending"),
    )
