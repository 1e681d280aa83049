"""Time review's tables on a job of invented sites.

    python benchmarks/review_table.py [--sites N] [--job FOLDER]

It starts the real command and asks as the interface does. A screen is 50 rows, so what the browser
draws does not grow with the job. The exit status is 1 if a median is above the target.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from sample_pages import word

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.jobs.job import is_job
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.reports import FAILURES, FOUND, KeptPage, SiteReport

TARGET_SECONDS = 0.5
ROUNDS = 5
QUERIES = {
    "sites": {"table": "sites"},
    "sites, searched": {"table": "sites", "search": "road bak"},
    "sites, filtered": {"table": "sites", "status": FOUND, "most": 0.8},
    "sites, sorted": {"table": "sites", "sort": "organization", "descending": 1},
    "contacts": {"table": "contacts"},
    "contacts, searched": {"table": "contacts", "search": "road bak"},
    "contacts, sorted": {"table": "contacts", "sort": "person"},
    "queue": {"table": "queue", "status": "open", "sort": "confidence"},
}


def contact(rng: random.Random, site: str, url: str, is_person: bool) -> tuple[Contact, str]:
    record = Contact(site.title(), url=url, site=site, confidence=rng.uniform(0.4, 1))
    record.emails, record.phones = [f"{word(rng)}@{site}"], [f"+44113{rng.randrange(10**7):07}"]
    if is_person:
        record.person, record.job_title = f"{word(rng)} {word(rng)}".title(), "Manager"
    else:
        record.street, record.city = f"{rng.randint(1, 99)} {word(rng).title()} Road", "Leeds"
    html = ""
    for field in ("organization", "person", "job_title", "street", "city", "emails", "phones"):
        if value := getattr(record, field):
            text = value if isinstance(value, str) else value[0]
            html += f"<p>{text}"
            place = {"url": url, "start": len(html) - len(text), "end": len(html), "xpath": None}
            facts = {"field": field, "value": text, "text": text, "origin": "text"}
            record.evidence.append(facts | place | {"confidence": record.confidence})
    return record, html


def make_job(folder: Path, count: int) -> None:
    """One site in five fails; the others have three records, each on a page of its own."""
    rng = random.Random(0)
    sites = [f"{word(rng)}{number}.test" for number in range(count)]
    with RunningJob(folder) as job:
        job.load(SiteList(["url"], [[site] for site in sites], sites))
        for number, site in enumerate(sites):
            report = SiteReport(site, rng.choice(FAILURES) if number % 5 == 4 else FOUND, home=site)
            for page in range(3 if report.status == FOUND else 0):
                url = f"https://{site}/{page}"
                record, html = contact(rng, site, url, is_person=page > 0)
                report.records.append(record)
                report.kept_pages.append(KeptPage.of(url, html, [record]))
            job.finish(report)


def ask(url: str, name: str, values: dict, *, posts: bool = False) -> tuple[float, dict]:
    request = Request(f"{url}api/{name}?{'' if posts else urlencode(values)}")
    if posts:
        request.data = json.dumps(values).encode()
        request.add_header("Origin", f"http://{urlsplit(url).netloc}")
    start = time.perf_counter()
    with build_opener(ProxyHandler({})).open(request) as response:
        answer = json.load(response)
    return time.perf_counter() - start, answer


def printed_url(review: subprocess.Popen) -> str:
    said = ""
    for line in review.stderr:
        if line.startswith("http:"):
            return line.strip()
        said += line
    sys.exit(said)


def measure(url: str, start: float) -> dict[str, float]:
    waits = []
    while True:
        seconds, answer = ask(url, "rows", QUERIES["sites"])
        if not waits:
            print(f"{'first screen of sites':<30}{time.perf_counter() - start:7.2f} s after start")
        waits.append(seconds)
        if not answer["indexing"]["running"]:
            break
        time.sleep(1.5)
    contacts = ask(url, "rows", QUERIES["contacts"])[1]["total"]
    print(f"{f'all {contacts:,} contacts':<30}{time.perf_counter() - start:7.2f} s after start")
    times = {"sites, until then": median(waits)}
    last = {"table": "sites", "sort": "city", "offset": max(answer["total"] - 50, 0)}
    for title, query in (QUERIES | {"sites, sorted, last screen": last}).items():
        times[title] = median(ask(url, "rows", query)[0] for _ in range(ROUNDS))
    sites = [{"site": it["site"]} for it in ask(url, "rows", QUERIES["queue"])[1]["rows"][:ROUNDS]]
    times["opening a site"] = median(ask(url, "site", site)[0] for site in sites)
    edits = (site | {"action": "enter", "column": "city", "text": "York"} for site in sites)
    return times | {"an edit": median(ask(url, "edit", edit, posts=True)[0] for edit in edits)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sites", type=int, default=50_000)
    parser.add_argument("--job", type=Path, help="keep the invented job here, and use it again")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = options.job or Path(temporary)
        if not is_job(folder):
            make_job(folder, options.sites)
        command = [sys.executable, "-m", "scrapy_webstruct", "review", folder, "--no-browser"]
        start = time.perf_counter()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as review:
            try:
                times = measure(printed_url(review), start)
                memory = psutil.Process(review.pid).memory_info().rss
            finally:
                review.terminate()
    for title, seconds in times.items():
        print(f"{title:<30}{seconds:7.2f} s")
    print(f"Medians; the target is {TARGET_SECONDS:g} s. The server holds {memory / 1e6:.0f} MB.")
    sys.exit(max(times.values()) > TARGET_SECONDS)


if __name__ == "__main__":
    main()
