import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from scrapy_webstruct.batch.progress import print_freshness
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.sources import read_inputs
from scrapy_webstruct.jobs.ages import read_age, timestamp
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.corrections.site import CorrectedSite
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.reports import EXCLUDED, KeptPage, SiteReport, unpack
from tests.jobs.visits import DOWN, HOME, NEW_PHONE, PHONE, SITE, TEAM, found, office, person

LONG_AGO = "2020-01-02T03:04:05Z"
FIRST = found(office(), person(), crawled_at=LONG_AGO)


@pytest.fixture
def job(tmp_path):
    with RunningJob(tmp_path) as running:
        running.load(read_inputs([SITE]))
        running.finish(FIRST)
        yield running


def refreshed(job, report):
    job.refresh()
    job.finish(report)
    job.end_refresh()
    return job.report(SITE)


def test_ages():
    assert [read_age(text) for text in ("30d", " 2 W", "1.5h", "0s", "999999999w")] == [
        timedelta(days) for days in (30, 14, 1 / 16, 0, 36_500)
    ]
    for text in ("", "30", "d", "-1d", "1m", "1e3d", "nand", "30 days ago", "٣d"):
        with pytest.raises(InputError, match="such as 30d"):
            read_age(text)


def test_only_old_and_undated_sites_are_due_and_the_summary_has_the_ages(tmp_path, capsys):
    days = {"a.test": 2, "b.test": 29, "c.test": 31}
    with RunningJob(tmp_path) as job:
        job.load(read_inputs([*days, "d.test"]))
        for site, age in days.items():
            job.put(SiteReport(site, "no_contacts", crawled_at=timestamp(timedelta(age))))
        job.put(SiteReport("d.test", "no_contacts"))
        assert job.summary("d.test")["crawled_at"] == ""
        print_freshness(4, job.kept_sites())
        job.refresh(timedelta(30))
        assert [target.key for target in iter(job.take, None)] == ["c.test", "d.test"]
    assert capsys.readouterr().err == (
        "Fetched 0 sites\n"
        "Kept 4 sites from earlier runs, crawled 2 days to 31 days ago (1 of unknown age)\n"
    )


def test_a_refresh_goes_on_until_it_is_ended(job):
    assert not job.refresh()
    job.finish(DOWN)
    assert job.refresh()
    assert (job.progress(), job.earlier_report(SITE)) == ((1, 1), FIRST)
    job.end_refresh()
    assert not job.refresh()
    assert (job.progress(), job.earlier_report(SITE)) == ((0, 1), None)


def test_a_failure_keeps_the_details_and_their_date_and_is_retried(job):
    assert refreshed(job, DOWN) == FIRST
    row = job.summary(SITE)
    assert (row["status"], row["phone"], row["crawled_at"]) == ("found", PHONE, LONG_AGO)
    assert row["reason"] == f"kept earlier details on {timestamp()[:10]}: timed out"
    assert job.count_failed() == job.setbacks == 1
    job.retry_failed()
    job.finish(found(office(NEW_PHONE)))
    row = job.summary(SITE)
    assert (row["phone"], row["reason"], job.earlier_report(SITE)) == (NEW_PHONE, "", FIRST)
    assert row["crawled_at"] > LONG_AGO


def test_an_empty_site_is_believed_the_second_time(job):
    empty = SiteReport(SITE, "no_contacts", pages=1)
    assert [refreshed(job, empty), refreshed(job, empty)] == [FIRST, empty]


def test_the_people_of_a_lost_page_stay_with_their_page(job):
    def pages(*urls):
        return [KeptPage.of(url, f"<p>{url}</p>", []) for url in urls]

    refreshed(job, replace(FIRST, kept_pages=pages(HOME, TEAM)))
    for _ in range(2):
        report = refreshed(job, found(office(NEW_PHONE), lost=TEAM, kept_pages=pages(HOME)))
        assert report.records == [office(NEW_PHONE), person()]
        assert job.page_html(TEAM, SITE) == f"<p>{TEAM}</p>"
    assert refreshed(job, found(office())).records == [office()]


def test_a_lost_page_with_the_main_record_keeps_all(job):
    assert refreshed(job, found(person(), lost=HOME)) == FIRST


def test_who_left_a_page_that_was_read_is_gone_in_spite_of_another_loss(job):
    new = found(office(), person("Cy Moss"), lost=f"{HOME}about")
    assert refreshed(job, new) == new


def test_what_may_be_a_neighbours_is_not_kept(tmp_path):
    with RunningJob(tmp_path) as job:
        job.load(read_inputs([SITE]))
        job.finish(FIRST)
        job.load(read_inputs([SITE, f"{SITE}/view/ash", f"{SITE}/view/elm"]))
        job.finish(DOWN)
        assert (job.report(SITE), job.earlier_report(SITE)) == (DOWN, None)


def test_a_refresh_does_not_erase_an_excluded_site(job):
    assert refreshed(job, SiteReport(SITE, "blocked", EXCLUDED)) == FIRST
    assert not job.count_failed()


def test_a_correction_stays_and_gets_the_new_date(job):
    site = CorrectedSite(FIRST.records)
    site.assign(site.cards[0], "city", "York")
    job.correct(SITE, None, site.added)
    report = refreshed(job, found(office("+441134960999")))
    assert [(it.city, it.phones) for it in report.records] == [("York", ["+441134960999"])]
    assert job.summary(SITE)["crawled_at"] == report.crawled_at > LONG_AGO


def test_people_are_left_out_of_the_earlier_report_and_erased_from_it(job):
    def stored():
        with closing(sqlite3.connect(job.folder / "job.sqlite")) as db:
            return unpack(db.execute("SELECT earlier FROM visits").fetchone()[0])

    refreshed(job, found(office()))
    job.leave_out(Omissions(no_people=True))
    assert job.earlier_report(SITE).records == [office()]
    assert "Ann Reed" in stored()
    assert job.erase() == [SITE]
    assert "Ann Reed" not in stored()
