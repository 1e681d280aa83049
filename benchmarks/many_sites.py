"""Crawl simulated sites through three kills and an outage, and check every row.

python benchmarks/many_sites.py 1000 10000
"""

import argparse
import csv
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from simulated_sites import (
    FAULTS,
    MOST_SITES,
    SimulatedSites,
    email_of,
    fault_of,
    phone_of,
    place_of,
)

KILL_AT = (0.25, 0.5, 0.75)
OUTAGE_AT, OUTAGE_SECONDS = 0.55, 30
TARGET_SITES = 10_000
TARGET_RATE = 40
TARGET_MEGABYTES = 1000
TARGET_GROWTH = 1.5
COMMAND = ["crawl", "sites.csv", "-o", "contacts.jsonl", "--table", "table.csv", "--job", "job"]
SIMULATION = ["--allow-private", "-s", "TWISTED_DNS_RESOLVER=simulated_dns.Resolver"]


@dataclass
class Run:
    sites: int
    seconds: float = 0.0
    peak_megabytes: float = 0.0
    refusals: int = 0
    main_cpu: dict[int, float] = field(default_factory=dict)
    worker_cpu: dict[int, float] = field(default_factory=dict)
    mistakes: list[str] = field(default_factory=list)

    def sample(self, main: psutil.Process) -> None:
        with suppress(psutil.Error):
            workers = main.children(recursive=True)
            resident = sum(each.memory_info().rss for each in (main, *workers))
            self.peak_megabytes = max(self.peak_megabytes, resident / 1e6)
            self.main_cpu[main.pid] = sum(main.cpu_times()[:2])
            self.worker_cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in workers}


def write_list(folder: Path, sites: SimulatedSites, count: int) -> None:
    rows = (f"{number},{sites.url_of(number)}\n" for number in range(count))
    (folder / "sites.csv").write_text("number,website\n" + "".join(rows))


def start_command(folder: Path, *arguments: str, **options) -> subprocess.Popen:
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    paths = (str(Path(__file__).parent), environment.get("PYTHONPATH"))
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    command = [sys.executable, "-m", "scrapy_webstruct", *arguments]
    return subprocess.Popen(command, cwd=folder, env=environment, **options)


def ask_job(folder: Path, query: str) -> list[int]:
    uri = f"{(folder / 'job' / 'job.sqlite').as_uri()}?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(uri, uri=True)) as db:
        return [value for (value,) in db.execute(query)]
    return []


def crawl(
    folder: Path, sites: SimulatedSites, run: Run, kill_at: float | None, deadline: float
) -> None:
    with start_command(folder, *COMMAND, *SIMULATION) as process:
        main = psutil.Process(process.pid)
        try:
            while process.poll() is None:
                if time.monotonic() > deadline:
                    sys.exit("the crawl took too long")
                run.sample(main)
                if kill_at is not None:
                    share = sum(ask_job(folder, "SELECT count(*) FROM reports")) / run.sites
                    if kill_at > OUTAGE_AT and share >= OUTAGE_AT and not sites.down_until:
                        sites.down_until = time.monotonic() + OUTAGE_SECONDS
                    if share >= kill_at and not sites.is_down:
                        return
                time.sleep(0.2)
        finally:
            process.kill()
    if process.returncode or kill_at is not None:
        sys.exit(f"the crawl ended by itself with status {process.returncode}")


def measure(count: int) -> Run:
    run = Run(count)
    sites = SimulatedSites()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_list(folder, sites, count)
        hits_when_finished: dict[int, int] = {}
        start = time.monotonic()
        for kill_at in (*KILL_AT, None):
            crawl(folder, sites, run, kill_at, deadline=start + 600 + count / 4)
            for number in ask_job(folder, "SELECT position FROM sites WHERE NOT is_due"):
                hits_when_finished.setdefault(number, sites.hits[number])
        run.seconds = time.monotonic() - start - OUTAGE_SECONDS
        run.refusals = sites.refusals
        run.mistakes = wrong_rows(folder, count) + wrong_records(folder, count)
    run.mistakes += [
        f"site {number} was fetched again after it was finished"
        for number, hits in hits_when_finished.items()
        if sites.hits[number] != hits
    ]
    return run


def wrong_rows(folder: Path, count: int) -> list[str]:
    with (folder / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    mistakes = [f"{len(rows)} rows for {count} sites"] if len(rows) != count else []
    for number, row in enumerate(rows):
        for column, value in expected_row(number).items():
            if row[column] != value:
                mistakes.append(
                    f"row {number}: {column} is {row[column]!r}, not {value!r} ({row['reason']})"
                )
    return mistakes


def expected_row(number: int) -> dict[str, str]:
    values = {"email": email_of(number), "phone": phone_of(number), **place_of(number)}
    values |= {"country": "GB", "opening_hours": "Mo-Fr 09:00-17:00"}
    values |= {"other_emails": "", "other_phones": ""}
    outcome = {"status": "found", "pages": "3", "reason": ""}
    if fault := fault_of(number):
        values, outcome = dict.fromkeys(values, ""), {"status": FAULTS[fault], "pages": "0"}
    return {"number": str(number), **outcome, **values}


def wrong_records(folder: Path, count: int) -> list[str]:
    with (folder / "contacts.jsonl").open(encoding="utf-8") as file:
        seen = Counter(" ".join(json.loads(line)["emails"]) for line in file)
    expected = Counter(email_of(number) for number in range(count) if not fault_of(number))
    return [f"lost the record of {email}" for email in expected - seen] + [
        f"{extra} too many records with the e-mails {emails!r}"
        for emails, extra in (seen - expected).items()
    ]


def missed_targets(runs: list[Run]) -> list[str]:
    """Judged from 10,000 sites on; in a short crawl, the last silent site's wait sets the rate."""
    smallest = min(runs, key=lambda run: run.sites)
    missed = []
    for run in runs:
        if run.sites >= TARGET_SITES and run.sites / run.seconds < TARGET_RATE:
            missed.append(f"under {TARGET_RATE} sites a second")
        if run.peak_megabytes >= min(TARGET_MEGABYTES, TARGET_GROWTH * smallest.peak_megabytes):
            missed.append(f"too much memory at {run.sites:,} sites")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sites", nargs="*", type=int, default=[1000, TARGET_SITES])
    counts = parser.parse_args().sites
    if not all(500 <= count <= MOST_SITES for count in counts):
        parser.error(f"the number of sites must be from 500 to {MOST_SITES:,}")
    runs = [measure(count) for count in counts]
    print(
        "| Sites | Seconds | Sites/s | Peak MB | CPU ms a site: main | workers | 503s | Mistakes |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for run in runs:
        main_ms, worker_ms = (
            1000 * sum(seconds.values()) / run.sites for seconds in (run.main_cpu, run.worker_cpu)
        )
        print(
            f"| {run.sites:,} | {run.seconds:.0f} | {run.sites / run.seconds:.1f} "
            f"| {run.peak_megabytes:.0f} | {main_ms:.0f} | {worker_ms:.0f} | {run.refusals} "
            f"| {len(run.mistakes)} |"
        )
    problems = [each for run in runs for each in run.mistakes[:10]] + missed_targets(runs)
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
