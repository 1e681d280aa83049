import datetime as dt

from scrapy_webstruct.jobs.job import Job
from tests.stored.expected import STATUSES, UNFINISHED, check_records, check_table, hosts_asked
from tests.stored.sites import PAGES, POLISH, TEAM, through
from tests.support.firms import read_table
from tests.support.server import Server, read_lines, run_cli


def test_the_list_settings_and_statuses(stored):
    with Job(stored / "job") as job:
        rows = list(job.rows())
        assert job.header == ["Firm", "Website", "Since", "Staff"]
        assert [row.site for row in rows] == [*STATUSES, *UNFINISHED, None, "oak.test"]
        assert rows[0].cells == ["Oak", "http://oak.test/", dt.date(2020, 1, 1), 1]
        assert rows[-2].cells == ["Łódź office", "no site", dt.datetime(2021, 2, 3, 4, 5), 2.5]
        assert job.settings["WEBSTRUCT_WORKERS"] == "0"
        assert {report.key: report.status for report in job.reports()} == STATUSES
        assert {site: row["status"] for site, row in job.summaries()} == STATUSES
        assert [job.report(site) for site in UNFINISHED] == [None, None]


def test_kept_pages_and_the_evidence_in_them(stored):
    with Job(stored / "job") as job:
        assert {page.url for page in job.pages("oak.test")} == {"http://oak.test/", TEAM}
        assert job.page_html(TEAM, "oak.test") == PAGES[TEAM]
        assert job.page_html("http://wrona.test/", "wrona.test") == POLISH.decode("cp1250")
        crawled = {site: job.crawled_report(site).records for site in STATUSES}
        assert "David Marsh" in [record.person for record in crawled["oak.test"]]
        proofs = [
            (site, proof)
            for site, records in crawled.items()
            for record in records
            for proof in record.evidence
            if proof["origin"] == "text"
        ]
        assert len(proofs) > 30
        for site, proof in proofs:
            assert job.page_html(proof["url"], site)[proof["start"] : proof["end"]] == proof["text"]


def test_the_crawl_goes_on_with_only_the_unfinished_sites(stored):
    outputs = ("-o", "out.jsonl", "--table", "out.csv")
    with Server(PAGES) as proxy:
        run_cli("crawl", "list.xlsx", "--job", "job", *outputs, cwd=stored, env=through(proxy))
    assert hosts_asked(proxy) == UNFINISHED
    check_records(read_lines(stored / "out.jsonl"), "job-contacts.jsonl")
    check_table(read_table(stored / "out.csv"), is_finished=True)
