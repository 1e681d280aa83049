"""Time and memory of writing a long list's table and people from a finished job.

    python benchmarks/outputs.py 100000

Every row is a site of its own, with a firm and its evidence; every second one has a person too.
The list is a styled workbook. Each output is written in a process of its own, which fails the
benchmark at two minutes of CPU or at 1 GB.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter

from scrapy_webstruct.batch.outputs import Outputs
from scrapy_webstruct.batch.runner import command_settings
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.inputs.sitelist import read_site_list
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.reports import SiteReport

MOST_SECONDS = 120
MOST_MEGABYTES = 1000
CASES = [
    {"table": "filled.xlsx", "fill_blanks": True, "people": "people.xlsx"},
    {"table": "companies.csv", "people": "contacts.csv", "layout": "hubspot"},
]


def word(number: int) -> str:
    return "".join("bacedifogu"[int(digit)] for digit in f"{number:05}").title()


def record(site: str, **fields: object) -> Contact:
    url = f"https://{site}/contact"
    place = {"url": url, "start": 0, "end": 9, "xpath": "/html/body/p", "origin": "text"}
    evidence = [
        {"field": name, "value": value, "text": value, "confidence": 0.9, **place}
        for name, values in fields.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return Contact(**fields, url=url, site=site, confidence=0.9, evidence=evidence)


def report(number: int) -> SiteReport:
    name = word(number)
    site = f"{name.lower()}.co.uk"
    place = {"street": f"{number % 200 + 1} Mill Road", "city": "Leeds", "postcode": "LS1 4AB"}
    channels = {"phones": [f"+441132{number:06}"], "emails": [f"info@{site}"]}
    records = [record(site, organization=f"{name} Ltd", country="GB", **place, **channels)]
    if number % 2:
        person = {"person": f"Anna {name}", "job_title": "Owner", "emails": [f"anna@{site}"]}
        records.append(record(site, **person))
    return SiteReport(site, "found", final_url=f"https://{site}/", pages=3, records=records)


def prepare(folder: Path, rows: int) -> None:
    with xlsxwriter.Workbook(folder / "list.xlsx", {"constant_memory": True}) as book:
        sheet, line = book.add_worksheet(), book.add_format({"bottom": 1})
        sheet.write_row(0, 0, ["Company", "Website", "Phone", "E-mail", "City", "Deal"], line)
        for number in range(rows):
            cells = [word(number), f"{word(number).lower()}.co.uk", "", "", "Leeds", number]
            sheet.write_row(number + 1, 0, cells, line)
    with RunningJob(folder / "job") as job:
        job.load(read_site_list(folder / "list.xlsx"))
        for number in range(rows):
            job.finish(report(number))


def write(folder: Path, table: str, people: str, **options: object) -> tuple[float, float, list]:
    settings = command_settings([], {})
    outputs = Outputs(None, folder / table, settings, [], people=folder / people, **options)
    start = time.process_time()
    with Job(folder / "job") as job:
        rows = list(outputs.write(job).rows_by_file.values())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - start, peak, rows


def main() -> None:
    is_within_limits = True
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, pool:
        pool.submit(prepare, Path(folder), int(sys.argv[1])).result()
        for case in CASES:
            seconds, megabytes, rows = pool.submit(write, Path(folder), **case).result()
            print(f"{case}: {rows} rows, {seconds:.0f} s of CPU, {megabytes:.0f} MB", flush=True)
            is_within_limits &= seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES
    sys.exit(not is_within_limits)


if __name__ == "__main__":
    main()
