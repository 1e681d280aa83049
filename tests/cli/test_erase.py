"""``--no-people`` and ``--exclude`` as a job's own, and ``erase``."""

import shutil
import sqlite3
import zlib
from contextlib import closing, suppress

import pytest
from typer.testing import CliRunner

from scrapy_webstruct.cli import build_app
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.privacy import Exclusions
from tests.review.jobs import PAGES, SITE, TEAM, make_job, oak_records, report, reviewing, serving
from tests.stored import sites
from tests.stored.expected import FORMAT_1
from tests.support.firms import card, firm, mailbox, read_table
from tests.support.server import Server, html, run_cli


def erase(*arguments):
    return CliRunner().invoke(build_app(), ["erase", *map(str, arguments)], catch_exceptions=False)


def recoverable(folder):
    """All that the files' bytes give away, packed or not, in use or not."""
    found = []
    for data in (path.read_bytes() for path in folder.rglob("*") if path.is_file()):
        found.append(data)
        start = -1
        while (start := data.find(b"\x78\x5e", start + 1)) >= 0:
            unpacker = zlib.decompressobj()
            with suppress(zlib.error):
                for block in range(start, min(len(data), start + 8192), 64):
                    found.append(unpacker.decompress(data[block : block + 64]))
    return b"".join(found).decode(errors="replace")


def shown_in_review(job, site, url):
    with serving(job) as client:
        tables = [client.rows(table) for table in ("sites", "contacts", "pages")]
        frame = client.send(f"{client.prefix}api/frame?site={site}&url={url}")[2]
        export = client.send(f"{client.prefix}api/export?name=contacts.jsonl")[2]
        return repr([tables, client.get("site", site=site, url=url), frame, export])


def test_a_rerun_filters_an_old_job_and_erase_clears_it(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "stored")
    job = folder / "job"
    (job / "review/model.crf").write_bytes((folder / "model.crf").read_bytes())
    (folder / "never.txt").write_text("ash.test\n")
    secrets = ["Ann Reed", "Okafor", "David Marsh", "Jan Wrona", "ash-joinery"]
    crawl = ["crawl", "list.xlsx", "--job", "job", "-o", "out.jsonl"]
    with Server(sites.PAGES) as proxy:
        options = ["--no-people", "--exclude", "never.txt"]
        done = run_cli(*crawl, *options, cwd=folder, env=sites.through(proxy))
    (folder / "never.txt").unlink()
    assert "scrapy-webstruct erase job\n" in done.stderr

    def check_is_not_shown():
        shown = shown_in_review(job, "oak.test", sites.TEAM)
        assert "info@oak-yard.co.uk" in shown
        assert [each for each in secrets if each in shown] == []

    assert [each for each in secrets if each in (folder / "out.jsonl").read_text()] == []
    check_is_not_shown()
    stored = recoverable(job)
    assert [each for each in secrets if each in stored] == secrets
    assert "model.crf" in erase(job).stderr
    stored = recoverable(job)
    assert [each for each in secrets if each in stored] == []
    assert not (job / "review/model.crf").exists()
    check_is_not_shown()
    with Job(job) as erased:
        assert not erased.has_unerased
        # Review had deleted it.
        assert erased.report("oak.test").records[0].postcode is None
    with closing(sqlite3.connect(job / "job.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_job_stores_nothing_that_it_excludes_and_remembers_the_file(tmp_path):
    cloaked = "<p>Email: ada.quill [at] oak-joinery.co.uk</p>"
    with (
        Server(firm("oak") | {"/contact": html(card("oak") + cloaked)}) as oak,
        Server(firm("elm")) as elm,
        Server(firm("fir")) as fir,
    ):
        (tmp_path / "never.txt").write_text(f"ada.quill@oak-joinery.co.uk\n{fir.url}\n")
        job = ["--job", "job", "--table", "table.csv"]
        run_cli("crawl", elm.url, *job, "--exclude", "never.txt", cwd=tmp_path)
        (tmp_path / "never.txt").unlink()
        done = run_cli("crawl", oak.url, elm.url, fir.url, *job, cwd=tmp_path)
    assert "erase" not in done.stderr
    assert fir.connections == 0
    rows = read_table(tmp_path / "table.csv")
    assert [row["email"] for row in rows] == [mailbox("oak"), mailbox("elm"), ""]
    with Job(tmp_path / "job") as reader:
        assert {page.site for page in reader.pages()} == {elm.host}
    assert "quill [at]" not in recoverable(tmp_path / "job")


def test_a_filter_can_be_lifted_until_it_is_erased(tmp_path):
    make_job(tmp_path)
    with serving(tmp_path) as client:
        client.post("edit", site=SITE, url=TEAM, action="accept_page")
    with RunningJob(tmp_path) as job:
        job.leave_out(Omissions(no_people=True))
        assert job.leave_out(Omissions()).no_people
    with serving(tmp_path) as client:
        client.post("undo", site=SITE, code=400)
        client.post("edit", site=SITE, url=TEAM, action="accept_page", code=400)
    assert "Ann Reed" not in shown_in_review(tmp_path, SITE, TEAM)
    with RunningJob(tmp_path) as job:
        job.leave_out(Omissions(), wants_people=True)
    with serving(tmp_path) as client:
        view = client.get("site", site=SITE, url=TEAM)
    assert view["page_state"] == "accepted"
    assert "Ann Reed" in repr(view)


def test_erase_reaches_what_was_typed_or_undone_and_keeps_the_other_corrections(tmp_path):
    job = make_job(
        tmp_path / "job", [report(SITE, oak_records(), PAGES), report("elm.test", [], PAGES)]
    )
    with reviewing(job) as user:
        user.edit("accept_page", TEAM, site="elm.test")
        user.ask("undo", site="elm.test")
        user.edit("enter", column="person", text="Mary Quill")
        user.edit("enter", column="phone", text="0113 496 0888")
        user.edit("clear", column="postcode")
        user.edit("accept_row")
    erase(job, "--no-people")
    stored = recoverable(job)
    assert [each for each in ("Quill", "Reed", "vorn") if each in stored] == []
    with reviewing(job) as user:
        assert user.view()["state"] == "accepted"
        assert [user.cell(it)["is_stated"] for it in ("phone", "organization")] == [True, False]
        user.edit("enter", column="city", text="Otley")
        [row, _] = user.table()
    assert [row[name] for name in ("phone", "postcode", "city")] == ["+441134960888", "", "Otley"]


def test_a_file_replaces_its_own_entries_unless_it_is_empty(tmp_path):
    with RunningJob(tmp_path) as job:

        def excluded_after(path, *emails):
            asked = Omissions(files={path: Exclusions(emails=set(emails))})
            return job.leave_out(asked).exclusions.emails

        assert excluded_after("a.txt", "ann@oak.test") == {"ann@oak.test"}
        assert excluded_after("b.txt", "bob@oak.test") == {"ann@oak.test", "bob@oak.test"}
        assert excluded_after("a.txt", "cat@oak.test") == {"cat@oak.test", "bob@oak.test"}
        assert excluded_after("a.txt") == {"cat@oak.test", "bob@oak.test"}


def test_erase_takes_the_options_and_reaches_sites_that_left_the_list(tmp_path):
    job = make_job(tmp_path / "job")
    make_job(job, reports=[], more_addresses=["elm.test"])
    with pytest.raises(InputError, match="nothing is left out"):
        erase(job)
    (tmp_path / "never.txt").write_text("ann@oak.test\n")
    assert "from 1 site." in erase(job, "--exclude", tmp_path / "never.txt").stderr
    with Job(job) as reader:
        assert reader.page_html(TEAM) is None
        assert [record.emails for record in reader.report(SITE).records] == [[]]
    assert "mailto:ann" not in recoverable(job)
    with pytest.raises(InputError, match="not a job"):
        erase(tmp_path / "missing", "--no-people")


def test_the_options_of_format_1_still_hold(tmp_path):
    (never := tmp_path / "never.txt").write_text("ann@oak.test\n")
    job = make_job(tmp_path / "job", settings={"WEBSTRUCT_EXCLUDE": str(never)})
    assert "ann@oak" not in shown_in_review(job, SITE, TEAM)
    never.rename(moved := tmp_path / "moved.txt")
    with pytest.raises(InputError, match="name them with --exclude"):
        erase(job)
    assert "from 1 site." in erase(job, "--exclude", moved).stderr
