"""The example project, run as its README says, and the add-on's processes in real crawls."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import psutil
import pytest
from lxml import etree

from example_project.demo_sites import serve_demo_sites

PROJECT = Path(__file__).parents[1] / "example_project"
CRAWL = [sys.executable, "-m", "scrapy", "crawl"]
ENVIRONMENT = os.environ | {"no_proxy": "127.0.0.1", "COLUMNS": "120"}
NO_DELAY = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=False"]


def run(*command, cwd=PROJECT):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, timeout=120)
    log = done.stderr.decode()
    assert done.returncode == 0, log
    assert "ERROR" not in log, log
    return done.stdout.decode()


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def sites():
    with serve_demo_sites() as urls:
        yield urls


def test_the_contacts_spider_writes_every_format(sites, tmp_path):
    paths = {suffix: tmp_path / f"contacts.{suffix}" for suffix in ("jsonl", "json", "csv", "xml")}
    feeds = [argument for path in paths.values() for argument in ("-O", path)]
    run(*CRAWL, "contacts", "-a", f"sites={','.join(sites.values())}", *feeds, *NO_DELAY)

    records = json_lines(paths["jsonl"])
    places = [record for record in records if record["postcode"]]
    assert sorted((place["postcode"], *place["phones"][:1]) for place in places) == [
        ("10969", "+493023125100"),
        ("13187", "+493023125210"),
        ("20457", "+494066969320"),
        ("33201", "+34985000012"),
        ("69001", "+33465710218"),
        ("97212", "+15035550142"),
        ("97401", "+15415550177"),
        ("LS1 4AB", "+441134960123"),
    ]
    people = {record["person"]: record["emails"] for record in records}
    assert people["Thomas Lane"] == ["thomas@birchlane.test"]

    streets = [record["street"] or "" for record in records]
    assert json.loads(paths["json"].read_bytes()) == records
    assert [row["street"] for row in csv_rows(paths["csv"])] == streets
    assert [item.findtext("street", "") for item in etree.parse(paths["xml"]).getroot()] == streets
    for suffix in ("csv", "xml"):
        assert not any(mark in paths[suffix].read_bytes() for mark in (b"None", b"['", b"{'"))


def test_an_ordinary_spider_gains_contacts(sites, tmp_path):
    run(*CRAWL, "titles", "-a", f"sites={sites['joinery']}", "-O", tmp_path / "a.jsonl", *NO_DELAY)
    items = json_lines(tmp_path / "a.jsonl")
    assert "Kitchens | Birch & Lane Joinery" in [item.get("title") for item in items]
    assert ["info@birchlane.test"] in [item.get("emails") for item in items]


def test_the_demo_shows_records_of_every_site(tmp_path):
    shown = run(sys.executable, PROJECT / "demo.py", cwd=tmp_path)
    for name in ("birchlane", "morgenroth", "heronbleu", "junipercreek", "faronorte"):
        assert f"@{name}.test" in shown
    sheet = openpyxl.load_workbook(tmp_path / "demo/leads-filled.xlsx").active
    assert (sheet["D3"].value, sheet["F8"].value) == ("info@birchlane.test", "=SUM(F3:F7)")


def test_a_script_without_a_main_guard_runs_once(sites, tmp_path):
    (tmp_path / "script.py").write_text(
        "import multiprocessing\n"
        "from scrapy.crawler import CrawlerProcess\n"
        "from scrapy_webstruct import ContactSpider\n"
        "multiprocessing.set_start_method('spawn')\n"
        "print('started')\n"
        "process = CrawlerProcess({'ADDONS': {'scrapy_webstruct.Addon': 500},\n"
        "    'WEBSTRUCT_WORKERS': 2, 'DOWNLOAD_DELAY': 0,\n"
        "    'FEEDS': {'a.jsonl': {'format': 'jsonl'}}})\n"
        f"process.crawl(ContactSpider, sites={sites['bistro']!r})\n"
        "process.start()\n"
    )
    assert run(sys.executable, "script.py", cwd=tmp_path) == "started\n"
    assert json_lines(tmp_path / "a.jsonl")[0]["emails"] == ["bonjour@heronbleu.test"]


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_leaves_no_process(sites, presses):
    settings = ["-s", "WEBSTRUCT_WORKERS=2", "-s", "DOWNLOAD_DELAY=0.5", "-L", "DEBUG"]
    command = [*CRAWL, "titles", "-a", f"sites={sites['joinery']}", *settings]
    options = {"cwd": PROJECT, "env": ENVIRONMENT, "stderr": subprocess.PIPE, "process_group": 0}
    with psutil.Popen(command, **options) as crawl:
        assert any(b"Scraped from" in line for line in crawl.stderr)
        workers = crawl.children()
        for _ in range(presses):
            os.killpg(crawl.pid, signal.SIGINT)
            time.sleep(0.05)
        # Workers share this pipe, so it ends only when they all have.
        log = crawl.communicate(timeout=60)[1]
    assert b"Received SIGINT" in log
    assert presses == 2 or b"Traceback" not in log
    assert len(workers) == 2
    assert not any(worker.is_running() for worker in workers)
