"""The requests that the interface makes. Each method takes their arguments and runs in a thread."""

import math
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse, Response

from scrapy_webstruct.batch.outputs import Outputs
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.review.corrections.edits import PageEditor
from scrapy_webstruct.review.corrections.sheet import Mark
from scrapy_webstruct.review.index import FIELDS, Query
from scrapy_webstruct.review.learning import Learning
from scrapy_webstruct.review.tasks import Task
from scrapy_webstruct.review.web.display import POLICY, display
from scrapy_webstruct.review.web.views import find_value, page_view
from scrapy_webstruct.review.workspace import Workspace

Json = dict[str, Any]

_EXPORTS = (
    "table.xlsx",
    "table.csv",
    "contacts.xlsx",
    "contacts.csv",
    "contacts.jsonl",
    "contacts.vcf",
)
_LARGEST_NUMBER = 10**9


class Arguments:
    def __init__(self, values: Mapping[str, object]) -> None:
        self._values = values

    def text(self, name: str, default: str | None = None) -> str:
        value = self._values.get(name, default)
        if not isinstance(value, str):
            raise InputError(f"the request needs the text {name!r}")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        try:
            value = float(self._values.get(name, default))  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not abs(value) < _LARGEST_NUMBER:
            raise InputError(f"the request needs the number {name!r}")
        return value

    def integer(self, name: str, default: int | None = None) -> int:
        return int(self.number(name, default))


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
                self._workspace.update_index(site)

    def overview(self, _: Arguments) -> Json:
        with self._workspace.lock:
            types = [each._asdict() for each in self._workspace.types()]
        return {"name": self._workspace.name, "types": types, "exports": _EXPORTS}

    def rows(self, given: Arguments) -> Json:
        if (table := given.text("table")) not in FIELDS:
            raise InputError(f"there is no table {table!r}")
        query = Query(
            search=given.text("search", ""),
            status=given.text("status", ""),
            least=given.number("least", 0),
            most=given.number("most", 1),
            sort=given.text("sort", ""),
            descending=bool(given.text("descending", "")),
            offset=given.integer("offset", 0),
        )
        indexing = self._indexing.state()
        return self._workspace.index.search(table, query) | {"indexing": indexing}

    def page(self, given: Arguments) -> Json:
        site, url = given.text("site"), given.text("url", "")
        cell = [given.text(name, "") for name in ("column", "value", "person")]
        with self._workspace.lock:
            mark = find_value(self._workspace.sheet(site), url, *cell)
            return page_view(self._workspace, site, mark.url if mark else url, mark)

    def frame(self, given: Arguments) -> Response:
        site = given.text("site")
        with self._workspace.lock:
            page = self._workspace.page(site, given.text("url"), self._workspace.sheet(site))
        if page is None:
            raise InputError("the job did not keep this page")
        return HTMLResponse(display(page), headers={"Content-Security-Policy": POLICY})

    def edit(self, given: Arguments) -> Json:
        site, url = given.text("site"), given.text("url")
        with self._workspace.lock:
            mark = self._workspace.edit(site, url, lambda editor: self._change(editor, given))
            return page_view(self._workspace, site, url, mark)

    def _change(self, editor: PageEditor, given: Arguments) -> Mark | None:
        action = given.text("action")
        if action == "label":
            return editor.label(self._type(given), given.integer("start"), given.integer("end"))
        if action == "accept":
            editor.accept()
        elif action == "remove_record":
            editor.remove(given.integer("record"))
        elif action == "remove_value":
            editor.remove(given.integer("record"), given.text("type"), given.text("value"))
        elif action == "delete":
            editor.delete(editor.find(given.text("mark")))
        else:
            return self._change_mark(editor, editor.find(given.text("mark")), given)
        return None

    def _change_mark(self, editor: PageEditor, mark: Mark, given: Arguments) -> Mark:
        match given.text("action"):
            case "retype":
                return editor.retype(mark, self._type(given))
            case "resize":
                return editor.resize(mark, given.integer("start", 0), given.integer("end", 0))
            case "move":
                return editor.move(mark, given.integer("record"))
            case "move_to_new":
                return editor.move(mark, editor.new_record())
            case "move_out":
                return editor.move(mark, None)
        raise InputError(f"there is no action {given.text('action')!r}")

    def _type(self, given: Arguments) -> str:
        name = given.text("type")
        if all(each.name != name for each in self._workspace.types()):
            raise InputError(f"there is no type {name!r}")
        return name

    def undo(self, given: Arguments) -> Json:
        site = given.text("site")
        with self._workspace.lock:
            return page_view(self._workspace, site, self._workspace.undo(site), None)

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
        if (name := given.text("name")) not in _EXPORTS:
            raise InputError(f"there is no export {name!r}")
        path = Path(mkdtemp(prefix="webstruct-"), name)
        contacts, table = (None, path) if name.startswith("table") else (str(path), None)
        try:
            with Job(self._workspace.job.folder) as job:
                Outputs.of_job(job, contacts, table).write(job)
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        cleaning = BackgroundTask(shutil.rmtree, path.parent)
        return FileResponse(path, filename=name, background=cleaning)
