from dataclasses import replace

from scrapy.settings import Settings

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.inputs.sources import read_inputs
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.reports import SiteReport
from tests.support.firms import PROSE, card, firm, links, mailbox, read_table
from tests.support.redis_server import needs_redis, redis_server
from tests.support.server import Page, Server, html, run_cli

FRONT = html(f"{PROSE}{links(contact='Contact')}<footer>Phone: +44 20 7946 0123</footer>")
PARTIAL = SiteReport("oak.test", "found", "lost", pages=1, records=[Contact(phones=["+4420"])])


def test_a_site_that_lost_a_page_is_retried(tmp_path):
    with Server({"/": FRONT, "/contact": Page(status=503)}) as oak, Server(firm("ash")) as ash:
        command = ("crawl", oak.url, ash.url, "--job", "job", "--table", "table.csv")
        options = {"cwd": tmp_path, "settings": {"RETRY_ENABLED": False}}
        assert "A retry could mend 1 site: " in run_cli(*command, **options).stderr
        oak.pages["/contact"], hits = html(card("oak")), len(ash.hits)
        assert "A retry" not in run_cli(*command, "--retry-failed", **options).stderr
    row, _ = read_table(tmp_path / "table.csv")
    assert (row["status"], row["reason"], row["email"]) == ("found", "", mailbox("oak"))
    assert len(ash.hits) == hits


def check_a_retry_never_loses_what_was_found(queue):
    queue.load(read_inputs(["oak.test"]))
    whole = replace(PARTIAL, reason="", pages=2)
    dead = SiteReport("oak.test", "unreachable", "timed out")
    for report, kept in ((PARTIAL, PARTIAL), (dead, PARTIAL), (whole, whole)):
        assert queue.progress() == (0, 1)
        queue.take()
        queue.finish(report)
        assert list(queue.reports()) == [kept]
        queue.retry_failed()
    assert queue.progress() == (1, 1)


def test_a_jobs_retry_never_loses_what_was_found(tmp_path):
    with RunningJob(tmp_path) as job:
        check_a_retry_never_loses_what_was_found(job)


@needs_redis
def test_a_shared_lists_retry_never_loses_what_was_found():
    from scrapy_webstruct.jobs.shared_list import SharedList

    with redis_server() as url, SharedList(Settings({"REDIS_URL": url}), "firms", 30) as shared:
        check_a_retry_never_loses_what_was_found(shared)
