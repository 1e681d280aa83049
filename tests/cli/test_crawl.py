import json
import resource
import signal
import sqlite3
import subprocess
import threading
from collections import Counter
from contextlib import ExitStack, closing

import openpyxl
import psutil
import pytest
from typer.testing import CliRunner

from scrapy_webstruct.cli import build_app
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from tests.support.firms import PROSE, card, emails_in, firm, links, mailbox, read_table
from tests.support.server import (
    Background,
    Page,
    Server,
    cli_command,
    environment,
    html,
    read_lines,
    run_cli,
)

JOB = ["crawl", "list.txt", "-o", "out.jsonl", "--table", "table.csv", "--job", "job"]


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda pages: stack.enter_context(Server(pages))


def write_list(folder, servers):
    (folder / "list.txt").write_text("".join(f"{server.url}\n" for server in servers))


def finished_sites(folder):
    try:
        with Job(folder / "job") as job:
            return len(list(job.summaries()))
    except InputError:
        return 0


def test_urls_in_and_json_lines_on_stdout(serve, tmp_path):
    site = serve(firm("oak"))
    done = run_cli("crawl", site.url, cwd=tmp_path)
    [record] = map(json.loads, done.stdout.splitlines())
    assert (record["emails"], record["site"]) == ([mailbox("oak")], site.host)
    assert not list(tmp_path.iterdir())


def test_a_workbook_in_and_workbooks_out(serve, tmp_path):
    site, other = serve(firm("oak")), serve(firm("elm"))
    book = openpyxl.Workbook()
    book.active.append(["Our suppliers"])
    book.active.append(["Code", "Email", "Old site", "New site"])
    book.active.append(["007", "", other.url, site.url])
    book.save(tmp_path / "firms.xlsx")
    (tmp_path / "out.vcf").write_text("from an earlier run")
    options = ["--column", "new site", "-o", "out.vcf", "--table", "filled.xlsx"]
    run_cli("crawl", "firms.xlsx", *options, cwd=tmp_path)
    title, header, cells = openpyxl.load_workbook(tmp_path / "filled.xlsx").active.values
    assert title[0] == "Our suppliers"
    row = dict(zip(header, cells, strict=True))
    assert (row["Code"], row["status"], row["phone"]) == ("007", "found", "+442079460123")
    assert row["found_email"] == mailbox("oak")
    assert (tmp_path / "out.vcf").read_text().startswith("BEGIN:VCARD")
    assert not other.hits


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a web address"),
        (["missing.csv"], "missing.csv"),
        (["nonsense"], "neither a file nor a web address"),
        (["two.csv"], "could be in 'old'.*'new'"),
        (["list.csv", "-o", "./list.csv"], "that is an input"),
        (["~/list.csv", "-o", "list.csv"], "that is an input"),
        (["list.csv", "--table", "link.csv"], "that is an input"),
        (["list.csv", "-o", "x.csv", "--table", "x.csv"], "the same file"),
        (["list.csv", "-o", "nowhere/out.jsonl"], "no folder"),
        (["list.csv", "-o", "out.doc"], "cannot tell the format"),
        (["list.csv", "--table", "table.doc"], "must end in"),
        (["list.csv", "--job", "list.csv"], "job's folder"),
        (["list.csv", "--retry-failed"], "needs the --job"),
        (["list.csv", "--job", "job", "--redis", "unix://none"], "leave out --job"),
        (["list.csv", "--exclude", "missing.txt"], "missing.txt"),
        (["list.csv", "-s", "DOWNLOAD_DELAY"], "NAME=VALUE"),
        (["list.csv", "-s", "DOWNLOAD_DELAY=slow"], "DOWNLOAD_DELAY"),
        (["list.csv", "-s", "WEBSTRUCT_SITE_PAGES=0"], "WEBSTRUCT_SITE_PAGES"),
    ],
)
def test_a_wrong_call_is_refused_before_any_crawl(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(
        "scrapy_webstruct.batch.commands.run_crawl", lambda *_: pytest.fail("crawled")
    )
    (tmp_path / "list.csv").write_text("url\nfirm.test\n")
    (tmp_path / "link.csv").symlink_to("list.csv")
    (tmp_path / "two.csv").write_text("old,new\na.test,b.test\n")
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(build_app(), ["crawl", *arguments], catch_exceptions=False)
    assert (tmp_path / "list.csv").read_text() == "url\nfirm.test\n"


def test_a_damaged_model_is_one_line_and_spares_the_old_output(serve, tmp_path):
    site = serve(firm("oak"))
    (tmp_path / "mine.crf").write_bytes(b"no model")
    (tmp_path / "out.jsonl").write_text("old")
    settings = {"WEBSTRUCT_MODEL": "mine.crf"}
    done = run_cli("crawl", site.url, "-o", "out.jsonl", cwd=tmp_path, settings=settings, status=2)
    [line] = done.stderr.splitlines()
    assert line.startswith("error: WEBSTRUCT_MODEL")
    assert "mine.crf" in line
    assert (tmp_path / "out.jsonl").read_text() == "old"
    assert not site.hits


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_job_goes_on_where_it_was(serve, tmp_path, stop):
    names = ["ash", "elm", "fir", "oak"]
    servers = [serve(firm(name)) for name in names]
    stuck = servers[1]
    stuck.pages["/"] = html(links(contact="Contact") + card("elm"))
    stuck.pages["/contact"] = [Page(delay=200), html(card("elm"))]
    write_list(tmp_path, servers)
    settings = {"DOWNLOAD_TIMEOUT": 100, "WEBSTRUCT_WORKERS": 1}
    with Background(cli_command(*JOB, settings=settings), tmp_path) as crawl:
        crawl.wait_for(lambda: finished_sites(tmp_path) == 3 and "/contact" in stuck.paths)
        output = tmp_path / "out.jsonl"
        crawl.wait_for(lambda: output.exists() and output.read_text().count("\n") == 3)
        process = psutil.Process(crawl.process.pid)
        children = process.children(recursive=True)
        assert not [each for each in process.net_connections() if each.status == "LISTEN"]
        if stop == signal.SIGKILL:
            assert "in use by another" in run_cli(*JOB, cwd=tmp_path, status=2).stderr
        status = crawl.signal(stop)
    if stop == signal.SIGINT:
        assert (status, len(children)) == (130, 1)
        assert not children[0].is_running()
        assert "Traceback" not in crawl.output
        assert "only 3 of 4 sites are done" in crawl.output
        statuses = [row["status"] for row in read_table(tmp_path / "table.csv")]
        assert statuses == ["found", "", "found", "found"]
    run_cli(*JOB, cwd=tmp_path)
    assert [server.paths.count("/") for server in servers] == [1, 2, 1, 1]
    assert emails_in(read_lines(tmp_path / "out.jsonl")) == list(map(mailbox, names))
    assert [row["email"] for row in read_table(tmp_path / "table.csv")] == list(map(mailbox, names))


def test_stdout_gets_each_site_when_it_is_finished_and_only_once(serve, tmp_path):
    seen_first = threading.Event()
    earlier, quick = serve(firm("ash")), serve(firm("elm"))
    slow = serve({"/": lambda hit: seen_first.wait(100) and html(card("oak"))})
    run_cli("crawl", earlier.url, "--job", "job", cwd=tmp_path)
    arguments = ["crawl", slow.url, quick.url, earlier.url, "--job", "job"]
    command = cli_command(*arguments, settings={"DOWNLOAD_TIMEOUT": 100})
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE
    ) as crawl:
        lines = [crawl.stdout.readline(), crawl.stdout.readline()]
        seen_first.set()
        lines += crawl.stdout
    emails = [json.loads(line)["emails"] for line in lines]
    assert (crawl.returncode, emails) == (0, [[mailbox(name)] for name in ("ash", "elm", "oak")])


def test_a_job_goes_on_after_a_full_disk(serve, tmp_path):
    names = [f"firm{letter}" for letter in "abcdefghijklmnopqrst"]
    servers = [serve(firm(name)) for name in names]
    write_list(tmp_path, servers)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = run_cli(*JOB, cwd=tmp_path, status=1, preexec_fn=small_disk)
    assert "Traceback" not in done.stderr
    assert "run the same command" in done.stderr.splitlines()[-1]
    finished = finished_sites(tmp_path)
    assert 0 < finished < len(names)
    before = sum(server.paths.count("/") for server in servers)
    run_cli(*JOB, cwd=tmp_path)
    assert sum(server.paths.count("/") for server in servers) == before + len(names) - finished
    assert emails_in(read_lines(tmp_path / "out.jsonl")) == list(map(mailbox, names))


def test_retry_failed_tries_the_failures_only(serve, tmp_path):
    good, down, empty = serve(firm("oak")), serve({}), serve({"/": html(PROSE)})
    write_list(tmp_path, [good, down, empty])
    run_cli(*JOB, "--no-pages", cwd=tmp_path)
    down.pages = firm("elm")
    run_cli(*JOB, "--no-pages", cwd=tmp_path)
    assert read_table(tmp_path / "table.csv")[1]["status"] == "http_error"
    run_cli(*JOB, "--no-pages", "--retry-failed", cwd=tmp_path)
    assert [server.paths.count("/") for server in (good, down, empty)] == [1, 2, 1]
    assert emails_in(read_lines(tmp_path / "out.jsonl")) == [mailbox("elm"), mailbox("oak")]
    with closing(sqlite3.connect(tmp_path / "job" / "job.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM pages").fetchone() == (0,)


def test_people_and_exclusions_are_left_out_also_of_an_earlier_run(serve, tmp_path):
    staff = (
        "<h1>Team</h1><div><h3>Helen Marsh</h3><p>Managing Director</p>"
        '<a href="mailto:helen.marsh@oak-joinery.co.uk">helen.marsh@oak-joinery.co.uk</a></div>'
    )
    home = html(PROSE + links(contact="Contact", team="Team", about="About"))
    oak = serve(firm("oak") | {"/": home, "/team": html(staff), "/about": html(card("ash"))})
    elm, fir = serve(firm("elm")), serve(firm("fir"))
    write_list(tmp_path, [oak])
    run_cli(*JOB, cwd=tmp_path)
    assert "helen.marsh@" in (tmp_path / "out.jsonl").read_text()
    elm.pages["/"] = html(PROSE + links(contact="Contact", about="About"))
    write_list(tmp_path, [oak, elm])
    (tmp_path / "never.txt").write_text(f"{mailbox('ash')}\nfir.test\n{elm.url}/about\n")
    options = [f"http://fir.test:{fir.port}", "--no-people", "--exclude", "never.txt"]
    done = run_cli(*JOB, *options, cwd=tmp_path, settings={"FAKE_DNS": {"fir.test": ["127.0.0.1"]}})
    assert "scrapy-webstruct erase job" in done.stderr
    written = (tmp_path / "out.jsonl").read_text() + (tmp_path / "table.csv").read_text()
    assert "marsh" not in written.lower()
    assert mailbox("ash") not in written
    assert emails_in(read_lines(tmp_path / "out.jsonl")) == [mailbox("elm"), mailbox("oak")]
    assert read_table(tmp_path / "table.csv")[2]["status"] == "blocked"
    assert (fir.connections, elm.paths) == (0, ["/", "/contact"])


def test_a_hanging_site_is_given_up_in_its_time(serve, tmp_path):
    write_list(tmp_path, [serve({"/": Page(delay=200)})])
    run_cli(*JOB, cwd=tmp_path, settings={"WEBSTRUCT_SITE_TIMEOUT": 2, "DOWNLOAD_TIMEOUT": 500})
    [row] = read_table(tmp_path / "table.csv")
    assert (row["status"], row["reason"]) == ("unreachable", "timed out")


def test_a_silent_front_page_is_asked_once_more_at_the_end(serve, tmp_path):
    pages = firm("oak")
    silent, late = (
        serve({"/": Page(delay=200)}),
        serve(pages | {"/": [Page(delay=200), pages["/"]]}),
    )
    write_list(tmp_path, [silent, late])
    run_cli(*JOB, cwd=tmp_path, settings={"DOWNLOAD_TIMEOUT": 1.5})
    assert [row["status"] for row in read_table(tmp_path / "table.csv")] == ["unreachable", "found"]
    assert silent.paths == ["/", "/"]


def test_a_crowded_host_does_not_hold_up_the_others(serve, tmp_path):
    crowded, other = serve({"/robots.txt": "", "*": Page(delay=200)}), serve(firm("oak"))
    tenants = "".join(f"{crowded.url}/shop{number}/\n" for number in range(30))
    (tmp_path / "list.txt").write_text(tenants + other.url)
    settings = {"CONCURRENT_REQUESTS": 6, "DOWNLOAD_TIMEOUT": 100}
    with Background(cli_command(*JOB, settings=settings), tmp_path) as crawl:
        crawl.wait_for(lambda: finished_sites(tmp_path) == 1 and len(crowded.paths) >= 4)
    assert Counter(crowded.paths) == {f"/shop{number}/": 1 for number in range(4)}
