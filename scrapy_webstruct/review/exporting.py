"""The outputs of the ``crawl`` command, written for all of a job or for the rows shown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from scrapy_webstruct.batch.outputs import Outputs
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.sitelist import ListFile, SiteList
from scrapy_webstruct.jobs.job import Job, Row
from scrapy_webstruct.site.reports import SiteReport

_TABLES = ("xlsx", "csv", "tsv")


class Export(NamedTuple):
    """``output`` is the argument of ``Outputs`` that takes the path."""

    title: str
    output: str
    formats: Sequence[str] = _TABLES
    layout: str | None = None
    fill_blanks: bool = False


EXPORTS = {
    "table": Export("Your list with our columns", "table"),
    "filled": Export("The same, with its blanks filled", "table", fill_blanks=True),
    "people": Export("A row for each person", "people"),
    "contacts": Export("All records", "contacts", ("xlsx", "csv", "jsonl", "json", "xml", "vcf")),
    "hubspot-companies": Export("HubSpot companies", "table", layout="hubspot"),
    "hubspot-contacts": Export("HubSpot contacts", "people", layout="hubspot"),
    "salesforce-accounts": Export("Salesforce accounts", "table", layout="salesforce"),
    "salesforce-contacts": Export("Salesforce contacts", "people", layout="salesforce"),
    "changes": Export("What the last refresh changed", "changes"),
}


class Shown(NamedTuple):
    """Rows of the list; and where a table of contacts is shown, the site and number of each."""

    positions: list[int]
    contacts: set[tuple[str, int]] | None = None


def export_named(name: str) -> Export:
    stem, _, suffix = name.partition(".")
    if stem not in EXPORTS or suffix not in EXPORTS[stem].formats:
        raise InputError(f"there is no export {name!r}")
    return EXPORTS[stem]


def write_export(folder: Path, export: Export, path: Path, shown: Shown | None) -> list[str]:
    """Gives notes for the user."""
    if shown and export.output not in ("contacts", "people"):
        shown = Shown(shown.positions)
    paths: dict[str, Any] = {"contacts": None, "table": None}
    paths[export.output] = str(path) if export.output == "contacts" else path
    with _PartOfJob(folder, shown) if shown else Job(folder) as job:
        outputs = Outputs.of_job(job, **paths, layout=export.layout, fill_blanks=export.fill_blanks)
        return [note.removeprefix(f"{path}: ") for note in outputs.write(job).notes]


class _PartOfJob(Job):
    def __init__(self, folder: Path, shown: Shown) -> None:
        super().__init__(folder)
        rows = list(super().rows())
        self._rows = [rows[position] for position in shown.positions if position < len(rows)]
        self._is_whole = shown.positions == list(range(len(rows)))
        self._contacts = shown.contacts

    def rows(self) -> Iterator[Row]:
        return iter(self._rows)

    def site_list(self) -> SiteList:
        """A workbook's formulas and totals would be wrong in a copy that lacks rows."""
        site_list = super().site_list()
        if not self._is_whole:
            file = site_list.file
            site_list.file = ListFile(file.delimiter, url_column=file.url_column)
        return site_list

    def report(self, site: str) -> SiteReport | None:
        report = super().report(site)
        if report is None or self._contacts is None:
            return report
        shown = [it for n, it in enumerate(report.records) if (site, n) in self._contacts]
        return replace(report, records=shown)

    def reports(self) -> Iterator[SiteReport]:
        sites = dict.fromkeys(row.site for row in self._rows if row.site)
        return filter(None, map(self.report, sites))
