import asyncio
import json
import os
import re
import signal
import sys
import time

import pandas
import psutil
import pytest
from jupyter_client.manager import start_new_kernel

from scrapy_webstruct import WebstructError, crawl_sites, crawl_sites_async
from scrapy_webstruct.site.row import COLUMNS
from tests.support.firms import firm, mailbox
from tests.support.server import QUICK, ROOT, Background, Page, Server, environment, run

NOT_PRIVATE = {name: value for name, value in QUICK.items() if "PRIVATE" not in name}
MANUAL = "".join((ROOT / name).read_text("utf-8") for name in ("README.md", "docs/python.md"))


@pytest.fixture
def birch():
    with Server(firm("birch")) as server:
        yield server


@pytest.fixture
def silent():
    with Server({"/": Page(delay=600)}) as server:
        yield server


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_input_has_its_result_and_the_manuals_examples_run(birch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    listed = [birch.url, None, float("nan"), pandas.NA, 42, "gone.test", f"{birch.url}/"]
    shown = []

    results = crawl_sites(
        iter(listed),
        settings=NOT_PRIVATE | {"RETRY_TIMES": 0},
        allow_private=True,
        progress=lambda *counts: shown.append(counts),
    )
    monkeypatch.setattr("scrapy_webstruct.crawl_sites", lambda sites: results)
    pandas.DataFrame({"website": list(map(str, listed))}).to_csv("firms.csv")
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), names)

    assert list(names["table"]["status"]) == list(names["filled"]["found_status"])
    statuses = ["found", *["invalid_url"] * 4, "unreachable", "found"]
    assert [site.status for site in results] == statuses
    assert [site.reason for site in results[1:4]] == ["no address"] * 3
    assert all(tuple(site.row) == COLUMNS for site in results)
    assert birch.paths.count("/contact") == 1
    assert shown[-1] == (2, 2)
    rows = pandas.read_parquet("sites.parquet")
    assert list(rows["email"]) == [mailbox("birch"), *[""] * 5, mailbox("birch")]
    assert (rows["confidence"].dtype, rows["pages"].dtype) == ("float64", "int64")
    assert list(pandas.read_parquet("contacts.parquet")["phones"][0]) == ["+442079460123"]


def test_a_script_without_a_guard_calls_twice_and_keeps_its_state(birch, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import asyncio, logging, signal, sys, psutil
from scrapy_webstruct import crawl_sites

def state():
    return [*map(signal.getsignal, (signal.SIGINT, signal.SIGTERM)), *logging.root.handlers]

async def in_a_loop():
    return crawl_sites({birch.url!r}, job="job", settings={QUICK!r}, progress=True)

before = state()
first = crawl_sites([{birch.url!r}], job="job", settings={QUICK!r} | {{"WEBSTRUCT_WORKERS": 1}})
print("between", file=sys.stderr)
assert asyncio.run(in_a_loop()) == first
assert state() == before and not psutil.Process().children()
assert not {{"scrapy", "sklearn", "twisted"}} & sys.modules.keys()
print(first[0].contacts[0].emails[0])
""")
    done = run([sys.executable, "script.py"], cwd=tmp_path)
    assert done.stdout == f"{mailbox('birch')}\n"
    assert done.stderr.startswith("between\n1/1 sites")
    assert birch.paths.count("/contact") == 1


def test_calls_run_side_by_side_and_one_can_be_cancelled(birch, silent):
    async def main():
        slow = asyncio.ensure_future(crawl_sites_async([silent.url], settings=QUICK))
        [site] = await crawl_sites_async([birch.url], settings=NOT_PRIVATE)
        await asyncio.to_thread(wait_until, lambda: silent.paths)
        slow.cancel()
        with pytest.raises(asyncio.CancelledError):
            await slow
        return site

    before = psutil.Process().children()
    site = asyncio.run(main())
    assert (site.status, birch.hits) == ("blocked", [])
    assert "private" in site.reason
    assert psutil.Process().children() == before


def test_a_killed_caller_leaves_no_process_and_no_folder(silent, tmp_path):
    code = (
        f"from scrapy_webstruct import crawl_sites; crawl_sites({silent.url!r}, settings={QUICK})"
    )
    with Background([sys.executable, "-c", code], tmp_path, {"TMPDIR": str(tmp_path)}) as caller:
        caller.wait_for(lambda: silent.paths)
        [crawl] = psutil.Process(caller.process.pid).children()
        assert list(tmp_path.glob("webstruct-*"))
        caller.signal(signal.SIGKILL)
    wait_until(lambda: is_gone(crawl))
    assert not list(tmp_path.glob("webstruct-*"))


def test_a_jupyter_kernel_is_interrupted_and_goes_on(birch, silent, tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, os.fspath(tmp_path / name))
    manager, client = start_new_kernel(120, cwd=tmp_path, env=environment())
    try:
        settings = QUICK | {"WEBSTRUCT_WORKERS": 1}
        client.execute(
            "from scrapy_webstruct import crawl_sites, crawl_sites_async\n"
            f"crawl_sites({[birch.url, silent.url]}, job='job', settings={settings},"
            " progress=lambda done, total: done and open('done', 'w').close())",
            stop_on_error=False,
        )
        wait_until((tmp_path / "done").exists)
        started = psutil.Process(manager.provisioner.pid).children(recursive=True)
        manager.interrupt_kernel()
        # A kernel that was slow to start still answers the client's repeated greetings.
        while (reply := client.get_shell_msg(timeout=60))["msg_type"] != "execute_reply":
            pass
        assert reply["content"].get("ename") == "KeyboardInterrupt", reply
        assert len(started) == 2
        assert all(map(is_gone, started))

        silent.pages = firm("oak")
        messages = []
        reply = client.execute_interactive(
            f"sites = await crawl_sites_async({[birch.url, silent.url]}, job='job',"
            f" settings={QUICK}, progress=True)\n[site.row['email'] for site in sites]",
            output_hook=messages.append,
            timeout=120,
        )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok"
    shown = json.dumps([message["content"] for message in messages])
    assert str([mailbox("birch"), mailbox("oak")]) in shown
    assert "2/2 sites" in shown
    assert birch.paths.count("/contact") == 1


@pytest.mark.parametrize(
    ("sites", "settings", "message"),
    [
        (pandas.DataFrame({"website": ["a.test"]}), None, "one column"),
        (ROOT / "README.md", None, "takes web addresses"),
        (["a.test"], {"WEBSTRUCT_MODEL": lambda: None}, "importable module"),
        (["a.test"], QUICK | {"WEBSTRUCT_SITE_PAGE": 1}, "did you mean WEBSTRUCT_SITE_PAGES"),
    ],
)
def test_a_wrong_call_is_explained(sites, settings, message):
    with pytest.raises(WebstructError, match=message):
        crawl_sites(sites, settings=settings)


def test_no_sites_give_no_results():
    assert crawl_sites(pandas.Series([])) == []
