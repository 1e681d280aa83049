import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from scrapy_webstruct.errors import PageTooLargeError, WebstructError
from scrapy_webstruct.workers.pool import (
    PageTimeoutError,
    WorkerError,
    WorkerPool,
    WorkerStartError,
)
from tests.support.fake_extractors import ObedientExtractor, UnloadableExtractor

ROOT = Path(__file__).parents[2]


def pid_of(future):
    return int(future.result(60).contacts[0].site)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def pool():
    with WorkerPool(ObedientExtractor(), 1, 60) as pool:
        yield pool


@pytest.mark.parametrize("workers", [0, 2])
def test_each_page_gets_its_own_result(workers):
    pages = [f"page {number}" * 10 ** (number % 7) for number in range(21)]
    with WorkerPool(ObedientExtractor(), workers, 60) as pool:
        futures = [pool.submit(page, "https://firm.test/", "latin-1") for page in pages]
        assert [future.result(60).html for future in futures] == pages
        assert isinstance(pool.submit("too large").exception(60), PageTooLargeError)
    contact = futures[0].result().contacts[0]
    assert (contact.url, contact.hours) == ("https://firm.test/", "latin-1")
    assert (pid_of(futures[0]) == os.getpid()) == (workers == 0)


@pytest.mark.parametrize(("page", "cause"), [("die", "signal 9"), ("exit", "exit status 7")])
def test_a_death_costs_only_its_page(pool, page, cause):
    before, fatal, after = map(pool.submit, ["before", page, "after"])
    with pytest.raises(WorkerError, match=cause):
        fatal.result(60)
    assert pid_of(before) != pid_of(after)


def test_a_worker_killed_while_idle_costs_no_page(pool):
    pid = pid_of(pool.submit("first"))
    os.kill(pid, signal.SIGKILL)
    assert pool.submit("second").result(60).html == "second"


def test_the_time_limit_is_for_a_page_and_not_for_its_wait(tmp_path):
    with WorkerPool(ObedientExtractor(), 1, 1) as pool:
        before, stuck, after = (pool.submit(p, str(tmp_path / "x")) for p in ["a", "spin", "b"])
        with pytest.raises(PageTimeoutError, match="1 s"):
            stuck.result(60)
        assert after.result(60).html == "b"
        assert is_gone(pid_of(before))


def test_a_worker_survives_sigint_errors_and_its_own_output(pool):
    pid = pid_of(pool.submit("first"))
    os.kill(pid, signal.SIGINT)
    with pytest.raises(WebstructError, match="UnpicklableError: salt and pepper"):
        pool.submit("odd error").result(60)
    assert pid_of(pool.submit("print")) == pid


def test_workers_have_one_blas_thread(pool):
    assert pool.submit("threads").result(60).html == "1"


@pytest.mark.parametrize(("page", "workers"), [("work", 2), ("nap", 1)])
def test_workers_are_added_only_where_their_cpu_time_holds_pages_up(monkeypatch, page, workers):
    monkeypatch.setattr("scrapy_webstruct.workers.pool._LAG_SECONDS", 0.1)
    with WorkerPool(ObedientExtractor(), 1, 600, most_workers=2) as pool:
        for future in [pool.submit(page) for _ in range(40)]:
            future.result(60)
        assert len(pool._workers) == workers


def test_no_worker_is_added_while_no_page_waits(monkeypatch):
    monkeypatch.setattr("scrapy_webstruct.workers.pool._LAG_SECONDS", 0.3)
    with WorkerPool(ObedientExtractor(), 1, 600, most_workers=2) as pool:
        assert len({pid_of(pool.submit("work")) for _ in range(30)}) == len(pool._workers) == 1


def test_a_cancelled_page_is_not_run(pool):
    pid = pid_of(pool.submit("first"))
    os.kill(pid, signal.SIGSTOP)
    pool.submit("held up")
    was_cancelled = pool.submit("die").cancel()
    os.kill(pid, signal.SIGCONT)
    assert was_cancelled
    assert pid_of(pool.submit("after")) == pid


def test_closing_ends_the_workers_and_fails_what_is_left():
    pool = WorkerPool(ObedientExtractor(), 1, 600)
    pid = pid_of(pool.submit("first"))
    futures = [pool.submit("sleep"), pool.submit("waiting")]
    pool.close()
    pool.close()
    futures.append(pool.submit("late"))
    assert all(isinstance(future.exception(0), WorkerError) for future in futures)
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("dies", "cause", "attempts"), [(False, "the weights are gone", 1), (True, "status 3", 3)]
)
def test_a_model_that_cannot_be_loaded_is_not_tried_for_ever(tmp_path, dies, cause, attempts):
    log = tmp_path / "log"
    with WorkerPool(UnloadableExtractor(log, dies=dies), 1, 60) as pool:
        futures = [pool.submit("page") for _ in range(10)]
        with pytest.raises(WorkerStartError, match=f"cannot load the model: .*{cause}"):
            pool.wait_until_ready()
        assert all(isinstance(future.exception(60), WorkerStartError) for future in futures)
    assert log.read_text().count("attempt") == attempts


def test_a_model_that_cannot_be_pickled_names_the_way_out():
    with pytest.raises(WorkerStartError, match="WEBSTRUCT_WORKERS=0"):
        WorkerPool(lambda: None, 1, 60)


@pytest.mark.parametrize("page", ["idle", "sleep", "spin"])
def test_no_worker_outlives_a_killed_script_without_a_main_guard(tmp_path, page):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "queue.py").write_text("raise SystemExit('not the standard library')")
    marker = tmp_path / "marker"
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "from scrapy_webstruct.workers.pool import WorkerPool\n"
        "from tests.support.fake_extractors import ObedientExtractor\n"
        "pool = WorkerPool(ObedientExtractor(), 1, 600)\n"
        "pid = pool.submit('first').result().contacts[0].site\n"
        f"pool.submit({page!r}, {str(marker)!r})\n"
        "print(pid, flush=True)\n"
        "input()\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], cwd=tmp_path / "work", **pipes) as parent:
        pid = int(parent.stdout.readline())
        wait_for(lambda: page != "spin" or marker.exists())
        assert not is_gone(pid)
        parent.kill()
    wait_for(lambda: is_gone(pid))
