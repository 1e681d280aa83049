import signal
import threading
import time
from contextlib import ExitStack

import openpyxl
import pytest
from typer.testing import CliRunner

from scrapy_webstruct.batch.commands import open_shared_list
from scrapy_webstruct.batch.runner import command_settings
from scrapy_webstruct.cli import build_app
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.inputs.sitelist import SiteList, read_site_list
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.privacy import Exclusions
from scrapy_webstruct.site.reports import SiteReport
from tests.support.firms import card, emails_in, firm, mailbox, read_table
from tests.support.redis_server import needs_redis, redis_server, restartable_redis
from tests.support.server import Background, Page, Server, cli_command, html, read_lines, run_cli

pytestmark = needs_redis


@pytest.fixture
def redis_url():
    with redis_server() as url:
        yield url


def shared_list(url, lease=30):
    flags = {"REDIS_URL": url, "WEBSTRUCT_REDIS_LEASE": lease}
    return open_shared_list(command_settings([], flags), "contacts")


def listed(*addresses):
    return SiteList(["url"], [[address] for address in addresses], list(addresses))


def test_workers_share_a_list_and_redo_a_dead_workers_site(redis_url, tmp_path):
    names = [f"firm{letter}" for letter in "abcdefgh"]
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(firm(name))) for name in names]
        stuck = servers[2]
        stuck.pages["/"] = [Page(delay=200), stuck.pages["/"]]
        (tmp_path / "list.txt").write_text("".join(f"{server.url}\n" for server in servers))
        settings = {"CONCURRENT_REQUESTS": 1, "DOWNLOAD_TIMEOUT": 100, "WEBSTRUCT_REDIS_LEASE": 4}

        def worker(*arguments):
            command = cli_command("crawl", "--redis", redis_url, *arguments, settings=settings)
            return stack.enter_context(Background(command, tmp_path))

        first = worker("list.txt")
        first.wait_for(lambda: stuck.paths)
        second = worker()
        shared = stack.enter_context(shared_list(redis_url))
        second.wait_for(lambda: shared.progress() == (7, 8))
        early = run_cli("collect", "--redis", redis_url, cwd=tmp_path, status=1)
        assert "only 7 of 8" in early.stderr
        assert stuck.paths == ["/"]
        first.signal(signal.SIGKILL)
        assert second.process.wait(120) == 0, second.output
    assert [server.paths.count("/") for server in servers] == [1, 1, 2, 1, 1, 1, 1, 1]
    run_cli("collect", "--redis", redis_url, "-o", "out.jsonl", "--table", "t.csv", cwd=tmp_path)
    assert emails_in(read_lines(tmp_path / "out.jsonl")) == list(map(mailbox, names))
    assert [row["email"] for row in read_table(tmp_path / "t.csv")] == list(map(mailbox, names))


def test_a_lease_lasts_while_its_worker_lives_and_ends_when_it_leaves(redis_url):
    with shared_list(redis_url) as other:
        with shared_list(redis_url, lease=3) as worker:
            worker.load(listed("a.test"))
            assert worker.take().key == "a.test"
            time.sleep(3.5)
            assert other.take() is None
        assert other.take().key == "a.test"


def test_retry_failed(redis_url):
    with shared_list(redis_url) as worker:
        worker.load(listed("a.test", "b.test"))
        for status in ("found", "unreachable"):
            worker.finish(SiteReport(worker.take().key, status))
        assert not worker.may_get_more()
        worker.retry_failed()
        assert [target.key for target in iter(worker.take, None)] == ["b.test"]


def test_lists_that_cannot_be_used(redis_url):
    with shared_list(redis_url) as worker:
        with pytest.raises(InputError, match="holds no list"):
            worker.site_list()
        worker.load(listed("a.test"))
        worker.load(listed("a.test"))
        assert worker.progress() == (0, 1)
        with pytest.raises(InputError, match="another list"):
            worker.load(listed("b.test"))
        worker._redis.hset("webstruct:{contacts}:facts", "version", 99)
        with pytest.raises(InputError, match="has format 99"):
            worker.site_list()
    with shared_list(f"{redis_url}.gone") as worker, pytest.raises(WebstructError, match="Redis"):
        worker.progress()


def invoke(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def finish_all(worker):
    for target in iter(worker.take, None):
        ann = Contact(person="Ann Reed", street="14 Mill Row", emails=[f"ann@{target.key}"])
        worker.finish(SiteReport(target.key, "found", records=[ann]))


def test_an_edited_list_gives_its_new_cells(redis_url, tmp_path):
    with shared_list(redis_url) as worker:
        worker.load(listed("a.test"))
        finish_all(worker)
        worker.load(SiteList(["url", "note"], [["a.test", "called"]], ["a.test"]))
    invoke("collect", "--redis", redis_url, "--table", tmp_path / "t.csv")
    [row] = read_table(tmp_path / "t.csv")
    assert (row["note"], row["status"]) == ("called", "found")


def test_collect_gives_the_workbook_back_without_its_file(redis_url, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Spring leads"], ["Firm", "Website"], ["A", "a.test"]):
        book.active.append(row)
    book.save(path := tmp_path / "leads.xlsx")
    with shared_list(redis_url) as worker:
        worker.load(read_site_list(path))
        finish_all(worker)
    path.unlink()
    invoke("collect", "--redis", redis_url, "--table", tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert (sheet["A1"].value, sheet["C3"].value) == ("Spring leads", "found")


@pytest.mark.parametrize("part", ["targets", "queue", "leases", "statuses", "reports", "facts"])
def test_a_lost_key_spares_the_table_and_a_worker_makes_up_for_it(redis_url, tmp_path, part):
    (table := tmp_path / "t.csv").write_text("old")
    with shared_list(redis_url) as worker:
        worker.load(listed("a.test", "b.test", "c.test"))
        worker.finish(SiteReport(worker.take().key, "found"))
        worker.take()
        worker._redis.delete(f"webstruct:{{contacts}}:{part}")
    with pytest.raises(WebstructError, match="Redis has lost"):
        invoke("collect", "--redis", redis_url, "--table", table)
    assert table.read_text() == "old"
    with shared_list(redis_url) as worker:
        if part == "facts":
            with pytest.raises(WebstructError, match="new --redis-key"):
                worker.load(listed("a.test", "b.test", "c.test"))
            return
        while worker.may_get_more():
            finish_all(worker)
    invoke("collect", "--redis", redis_url, "--table", table)
    assert [row["status"] for row in read_table(table)] == ["found"] * 3


def test_options_that_come_late_reach_running_workers_and_can_be_erased(redis_url, tmp_path):
    with shared_list(redis_url) as worker, shared_list(redis_url) as other:
        worker.load(listed("a.test", "b.test", "c.test"))
        first = worker.take()
        worker.finish(SiteReport(first.key, "found", records=[Contact(person="Ann Reed")]))
        other.leave_out(Omissions(True, {"never.txt": Exclusions({"b.test": {""}})}))
        finish_all(worker)
        reports = {report.key: report for report in worker.reports()}
        assert reports["b.test"].status == "blocked"
        assert [key for key in reports if "Ann" in repr(reports[key])] == ["a.test"]
        done = invoke("collect", "--redis", redis_url, "-o", tmp_path / "out.jsonl")
        assert "scrapy-webstruct erase --redis" in done.stderr
        assert "Ann" not in (tmp_path / "out.jsonl").read_text()
        invoke("erase", "--redis", redis_url)
        assert "Ann" not in repr(list(worker.reports()))
        assert not worker.has_unerased()


def test_a_plain_worker_obeys_the_lists_options_and_outlasts_a_restart(tmp_path):
    is_down = threading.Event()
    staff = (
        "<h1>Team</h1><div><h3>Helen Marsh</h3><p>Managing Director</p>"
        '<a href="mailto:helen.marsh@oak-joinery.co.uk">helen.marsh@oak-joinery.co.uk</a></div>'
    )
    with (
        restartable_redis() as redis,
        Server({"/": lambda hit: is_down.wait(100) and html(card("oak") + staff)}) as oak,
        Server(firm("fir")) as fir,
        Server(firm("elm")) as elm,
    ):
        with shared_list(redis.url) as first:
            never = Exclusions({fir.host: {""}})
            first.load(listed(oak.url, fir.url, elm.url), Omissions(True, {"never.txt": never}))
        settings = {"CONCURRENT_REQUESTS": 1, "DOWNLOAD_TIMEOUT": 100}
        command = cli_command("crawl", "--redis", redis.url, "-o", "out.jsonl", settings=settings)
        with Background(command, tmp_path) as worker:
            worker.wait_for(lambda: oak.paths)
            redis.stop()
            is_down.set()
            worker.wait_for(lambda: "waiting for Redis" in worker.output)
            redis.start()
            assert worker.process.wait(120) == 0, worker.output
        with shared_list(redis.url) as reader:
            assert "marsh" not in repr(list(reader.reports())).lower()
    assert "Traceback" not in worker.output
    assert (oak.paths.count("/"), fir.connections) == (1, 0)
    assert emails_in(read_lines(tmp_path / "out.jsonl")) == [mailbox("elm"), mailbox("oak")]
