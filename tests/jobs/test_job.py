import datetime as dt
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from scrapy_webstruct.batch.outputs import Outputs
from scrapy_webstruct.contacts.items import Contact, EntityGroup
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.inputs.sources import read_inputs
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.jobs.job_file import FILE_NAME
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.reports import KeptPage, SiteReport
from tests.support.firms import emails_in, read_table
from tests.support.server import read_lines

CONTACT = Contact(emails=["info@a.test"], url="http://a.test/", site="a.test", confidence=0.75)


def listed(*addresses):
    return SiteList(["url"], [[address] for address in addresses], list(addresses))


def due(job):
    return [target.key for target in iter(job.take, None)]


def test_sites_that_a_stopped_run_left_behind_come_last(tmp_path):
    with RunningJob(tmp_path) as job:
        job.load(listed("a.test", "b.test", "c.test", "d.test", "e.test"))
        assert [job.take().key for _ in range(3)] == ["a.test", "b.test", "c.test"]
        job.finish(SiteReport("c.test", "no_contacts"))
        assert job.progress() == (1, 5)
    with RunningJob(tmp_path) as job:
        assert due(job) == ["d.test", "e.test", "a.test", "b.test"]
        for key in ("a.test", "a.test", "e.test"):
            job.finish(SiteReport(key, "no_contacts"))
        assert job.progress() == (3, 5)


def test_what_was_stored_is_read_back(tmp_path):
    cells = ["007", 1.5, True, dt.date(2020, 1, 2), dt.datetime(2020, 1, 2, 3), dt.time(9, 30)]
    cells.append(dt.timedelta(hours=30))
    site_list = SiteList(list("abcdefg"), [cells] * 4, ["a.test", "oops", "www.a.test", "b.test"])
    page = "<p>Grüße \ud800\r\n\0</p>"
    records = [CONTACT, EntityGroup({"PRICE": ["9 €"]}, confidence=0.9)]
    kept = [KeptPage.of("http://a.test/", page, records)]
    with RunningJob(tmp_path) as running, Job(tmp_path) as job:
        running.load(site_list)
        running.finish(SiteReport("a.test", "found", pages=1, records=records, kept_pages=kept))
        assert job.site_list() == site_list
        assert [row.site for row in job.rows()] == ["a.test", None, "a.test", "b.test"]
        assert [each.status for each in job.outcomes()] == ["found", "invalid_url", "found", ""]
        assert job.report("a.test").records == records
        assert [(key, summary["email"]) for key, summary in job.summaries()] == [
            ("a.test", "info@a.test")
        ]
        assert job.pages() == job.pages("a.test") == [("a.test", "http://a.test/", 0.75)]
        assert job.page_html("http://a.test/") == page
        assert job.page_html("http://b.test/") is None


def test_only_unfinished_sites_are_due_again(tmp_path):
    with RunningJob(tmp_path) as job:
        job.load(listed("a.test", "b.test", "c.test", "d.test"))
        assert len(due(job)) == 4
        for key, status in (("a.test", "found"), ("b.test", "unreachable"), ("d.test", "found")):
            job.finish(SiteReport(key, status))
    with RunningJob(tmp_path) as job:
        job.load(listed("new.test", "a.test", "b.test", "c.test"))
        assert job.progress() == (2, 4)
        assert [report.key for report in job.reports()] == ["a.test", "b.test"]
        job.retry_failed()
        assert due(job) == ["b.test", "c.test", "new.test"]


def test_a_site_that_turns_out_to_share_its_host_is_done_again(tmp_path):
    with RunningJob(tmp_path) as job:
        job.load(listed("host.test/a"))
        job.finish(SiteReport("host.test/a", "found"))
        job.load(listed("host.test/a", "host.test/b"))
        assert due(job) == ["host.test/a", "host.test/b"]


def test_one_writer_at_a_time(tmp_path):
    with RunningJob(tmp_path), pytest.raises(InputError, match="in use by another process"):
        RunningJob(tmp_path)
    RunningJob(tmp_path).close()


@pytest.mark.parametrize("open_job", [Job, RunningJob])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("user_version = 99", "has format 99"),
        ("application_id = 0", "not a job"),
        (None, "damaged"),
    ],
)
def test_a_job_that_cannot_be_used_is_left_alone(tmp_path, open_job, change, message):
    RunningJob(tmp_path).close()
    path = tmp_path / FILE_NAME
    if change:
        with closing(sqlite3.connect(path)) as db:
            db.execute(f"PRAGMA {change}")
    else:
        path.write_bytes(b"something else" * 100)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        open_job(tmp_path)
    assert path.read_bytes() == before


def test_reading_creates_no_job(tmp_path):
    with pytest.raises(InputError, match="not a job"):
        Job(tmp_path)
    assert not list(tmp_path.iterdir())


def test_files_and_urls_join_by_column_name(tmp_path):
    (tmp_path / "one.csv").write_text("name,url\nA,a.test\n")
    (tmp_path / "two.csv").write_text("website,name\nb.test,B\n")
    joined = read_inputs([str(tmp_path / "one.csv"), "c.test", str(tmp_path / "two.csv")])
    assert joined == SiteList(
        ["name", "url", "website"],
        [["A", "a.test", ""], ["", "c.test", ""], ["B", "", "b.test"]],
        ["a.test", "c.test", "b.test"],
    )


def test_a_correction_takes_the_place_of_the_records_until_it_is_taken_back(tmp_path):
    mended = Contact(emails=["sales@b.test"], url="http://b.test/", site="b.test", confidence=1.0)
    with RunningJob(tmp_path) as running, Job(tmp_path) as job:
        running.load(listed("a.test", "b.test", "c.test"))
        running.finish(SiteReport("a.test", "found", records=[CONTACT]))
        running.finish(SiteReport("b.test", "needs_javascript", "built by scripts"))
        job.correct("a.test", [])
        job.correct("b.test", [mended])
        Outputs.of_job(job, str(tmp_path / "out.jsonl"), tmp_path / "table.csv").write(job)
        rows = [(row["status"], row["email"]) for row in read_table(tmp_path / "table.csv")]
        assert rows == [("no_contacts", ""), ("found", "sales@b.test"), ("", "")]
        assert emails_in(read_lines(tmp_path / "out.jsonl")) == ["sales@b.test"]
        assert [summary["email"] for _, summary in job.summaries()] == ["", "sales@b.test"]
        assert job.crawled_report("a.test").records == [CONTACT]
        job.correct("a.test", None)
        assert job.report("a.test").records == [CONTACT]
        with pytest.raises(InputError, match="no finished site"):
            job.correct("c.test", [mended])


def test_sites_stay_finished_when_a_release_knows_more_words_and_site_builders(tmp_path):
    site_list = listed("a.test/kontakt", "a.test", "oak.weebly.com", "ash.weebly.com")
    with RunningJob(tmp_path) as job, pytest.MonkeyPatch.context() as earlier:
        earlier.setattr("scrapy_webstruct.site.scope.names_a_page", lambda segment: False)
        earlier.setattr("scrapy_webstruct.inputs.targets.site_of", lambda host: host[-10:])
        job.load(site_list)
        keys = due(job)
        for key in keys:
            job.finish(SiteReport(key, "found", records=[CONTACT]))
    assert keys == site_list.addresses
    with RunningJob(tmp_path) as job:
        job.load(site_list)
        assert due(job) == []
        assert [job.row_report(row).records for row in job.rows()] == [[CONTACT]] * 4
    with RunningJob(tmp_path / "collected") as job:
        job.load(site_list, known_keys=keys)
        assert due(job) == keys


@pytest.mark.parametrize(("kind", "has_log"), [("nfs4", False), ("cifs", False), ("ext4", True)])
def test_a_job_on_a_network_share_has_no_write_ahead_log(tmp_path, monkeypatch, kind, has_log):
    RunningJob(tmp_path).close()  # It was begun on a local disk.
    mounts = [
        SimpleNamespace(mountpoint=str(path), fstype=fstype, opts="rw")
        for path, fstype in [(tmp_path, kind), ("/", "nfs"), (f"{tmp_path}x", "nfs")]
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with RunningJob(tmp_path) as job, Job(tmp_path) as reader:
        job.load(SiteList(["url"], [["a.test"]], ["a.test"]))
        job.finish(SiteReport("a.test", "found"))
        assert reader.report("a.test").status == "found"
        assert (tmp_path / f"{FILE_NAME}-shm").exists() == has_log
