import signal
import time
from contextlib import ExitStack

import pytest

from scrapy_webstruct.batch.commands import open_shared_list
from scrapy_webstruct.batch.runner import command_settings
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site.reports import SiteReport
from tests.support.firms import emails_in, firm, mailbox, read_table
from tests.support.redis_server import needs_redis, redis_server
from tests.support.server import Background, Page, Server, cli_command, read_lines, run_cli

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
        worker._redis.hset("webstruct:{contacts}:facts", "version", 2)
        with pytest.raises(InputError, match="has format 2"):
            worker.site_list()
    with shared_list(f"{redis_url}.gone") as worker, pytest.raises(WebstructError, match="Redis"):
        worker.progress()
