"""Corrections across restarts, crashes, models and crawls."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from scrapy_webstruct import toolkit
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.model.training.datasets import read_folder
from scrapy_webstruct.review.opening import open_workspace
from scrapy_webstruct.review.teaching.gathering import gather
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.reports import SiteReport
from tests.review.jobs import (
    HOME,
    PAGES,
    SITE,
    TEAM,
    crawled,
    make_job,
    oak_records,
    report,
    reviewing,
)
from tests.stored.expected import FORMAT_1
from tests.support.firms import firm, mailbox, read_table
from tests.support.server import Server, run_cli


@pytest.fixture
def user(tmp_path):
    with reviewing(make_job(tmp_path)) as reviewer:
        yield reviewer


def labels(user):
    pages = gather(user.workspace).pages
    return {(span.type, it.page.text[span.start : span.end]) for it in pages for span in it.spans}


def changed(*replacements):
    pages = PAGES
    for old, new in replacements:
        pages = {url: html.replace(old, new) for url, html in pages.items()}
    return pages


def test_undo_reaches_back_to_the_crawl_also_after_a_restart_and_a_new_model(tmp_path):
    with reviewing(make_job(tmp_path)) as user:
        user.label("SUBJ", "Welcome", HOME)
        user.label("PER", "zq vorn")
        user.edit("accept_page", TEAM)
    with reviewing(tmp_path) as user:
        user.workspace.keep_model(load_model())
        assert len(list(user.workspace.pages_folder.rglob("*.html"))) == 1
        assert [user.ask("undo")["url"] for _ in range(3)] == [TEAM, TEAM, HOME]
        assert user.exported() == oak_records()
        assert not list(user.workspace.pages_folder.rglob("*.html"))
        with pytest.raises(InputError, match="nothing to undo"):
            user.ask("undo")


def test_an_edit_that_a_crash_kept_from_the_job_gets_there_at_the_next_start(tmp_path):
    with reviewing(make_job(tmp_path)) as user:
        user.workspace.job.correct = lambda *_: 1 / 0
        with pytest.raises(ZeroDivisionError):
            user.label("PER", "zq vorn")
        assert user.exported() == oak_records()
    with reviewing(tmp_path) as user:
        assert user.exported()[-1].person == "zq vorn"


def test_only_what_is_accepted_leaves_the_queue_and_is_taught(user):
    def waiting(table):
        return user.ask("rows", table=table, status="open")["total"]

    user.label("PER", "zq vorn")
    assert (waiting("queue"), gather(user.workspace).pages, labels(user)) == (1, [], set())
    assert user.edit("accept_row")["state"] == "accepted"
    assert (waiting("queue"), len(gather(user.workspace).sites)) == (0, 1)
    # The front page has no correction, and nobody has said that it is complete.
    assert [each.name for each in gather(user.workspace).pages] == [TEAM]
    assert ("PER", "zq vorn") in labels(user)
    [accepted] = gather(user.workspace).sites
    assert (accepted.found, accepted.corrected) == (oak_records(), user.exported())
    user.edit("clear", column="city")
    assert (waiting("queue"), user.view()["state"]) == (1, "changed")
    assert ("CITY", "Leeds") in labels(user)
    user.change("delete", "Leeds")
    assert ("CITY", "Leeds") not in labels(user)
    user.ask("undo")
    assert ("CITY", "Leeds") in labels(user)


def test_a_cell_that_is_cleared_or_typed_over_teaches_the_tagger_nothing(tmp_path):
    with reviewing(make_job(tmp_path, [crawled(PAGES)])) as user:
        for column in ("phone", "organization"):
            user.edit("clear", column=column)
        user.edit("enter", column="street", text="2 Elm Road")
        user.edit("accept_row")
        assert gather(user.workspace).pages == []


def test_train_and_the_toolkit_read_the_accepted_page(user):
    user.ask("add_type", name="größe")
    user.label("PER", "zq vorn")
    user.label("GRÖSSE", "£5")
    user.edit("accept_page", TEAM)
    [saved], [ours] = read_folder(user.workspace.pages_folder), gather(user.workspace).pages
    assert (saved.site, saved.page.text, saved.spans) == (SITE, ours.page.text, ours.spans)
    assert ("GRÖSSE", "£5") in labels(user)
    [path] = user.workspace.pages_folder.rglob("*.html")
    tokens, tags = toolkit.HtmlTokenizer().tokenize_single(toolkit.WebAnnotatorLoader().load(path))
    tagged = list(zip((token.token for token in tokens), tags, strict=True))
    assert {("zq", "B-PER"), ("vorn", "I-PER")} <= set(tagged)


def test_another_model_changes_nothing_that_was_accepted(user):
    user.edit("accept_page", TEAM)
    user.workspace.keep_model(load_model(FORMAT_1 / "model.crf"))
    user.learn("read_again")
    [ann] = (record for record in user.exported() if record.person)
    assert (ann.person, ann.job_title, ann.emails) == ("Ann Reed", "Head", ["ann@oak.test"])
    user.edit("accept_row")
    before = user.exported()
    user.learn("give_up")
    assert user.exported() == before


def test_a_refresh_changes_what_was_only_accepted_and_nothing_that_was_stated(tmp_path):
    with reviewing(make_job(tmp_path, [crawled(PAGES)])) as user:
        user.label("PER", "zq vorn")
        user.edit("enter", column="city", text="Otley")
        user.change("move", "ann@oak.test", to=str(user.record("zq vorn")))
        user.edit("accept_row")
        make_job(tmp_path, [crawled(changed(("Welcome", "<i>Welcome</i>"), ("<h3>", "<h3 >")))])
        assert (user.view()["state"], user.view(TEAM)["page_state"]) == ("accepted", "accepted")
        make_job(tmp_path, [crawled(changed(("496 0123", "496 0999"), ("<div>", "<div>New: ")))])
        assert (user.view()["state"], user.view(TEAM)["page_state"]) == ("changed", "")
        [row] = user.table()
        assert (row["phone"], row["city"]) == ("+441134960999", "Otley")
        assert [it.person for it in user.exported() if it.emails] == ["zq vorn"]
        assert user.marks("zq vorn")[0]["records"] == [user.record("zq vorn")]
        assert {it.name: it.page.html for it in gather(user.workspace).pages} == {TEAM: PAGES[TEAM]}


@pytest.mark.parametrize("options", [[], ["--no-pages"]])
def test_a_crawl_corrects_its_new_finds_also_while_the_review_is_open(tmp_path, options):
    job = make_job(tmp_path / "job")
    with reviewing(job) as user, Server(firm("oak", "http://oak.test")) as proxy:
        user.label("PER", "zq vorn")
        user.edit("enter", column="phone", text="0113 496 0888")
        crawl = [
            "crawl",
            "http://oak.test",
            "--job",
            job,
            "--refresh",
            "--table",
            "t.csv",
            "-o",
            "-",
        ]
        done = run_cli(*crawl, *options, cwd=tmp_path, env={"http_proxy": proxy.url})
    assert ["zq vorn" in done.stdout, mailbox("oak") in done.stdout] == [True, True]
    [row] = read_table(tmp_path / "t.csv")
    assert (row["phone"], row["email"]) == ("+441134960888", mailbox("oak"))


def test_the_job_alone_still_has_the_statements(tmp_path):
    with reviewing(make_job(tmp_path)) as user:
        user.edit("enter", column="organization", text="Oak & Sons")
    shutil.rmtree(tmp_path / "review")
    with reviewing(tmp_path) as user:
        user.edit("clear", column="postcode")
        assert [user.table()[0][name] for name in ("organization", "postcode")] == [
            "Oak & Sons",
            "",
        ]


def test_a_failed_site_can_be_filled_in_and_a_retry_adds_to_it(tmp_path):
    with reviewing(make_job(tmp_path, [SiteReport(SITE, "blocked", "a bot wall")])) as user:
        with pytest.raises(InputError, match="with its country code"):
            user.edit("enter", column="phone", text="0113 496 0888")
        user.edit("enter", column="organization", text="Oak & Sons")
        user.edit("enter", column="phone", text="+44 113 496 0888")
        [row] = user.table()
        assert (row["status"], row["phone"], row["country"]) == ("found", "+441134960888", "GB")
        make_job(tmp_path)
        [row] = user.table()
        shown = [row[name] for name in ("organization", "phone", "street")]
        assert shown == ["Oak & Sons", "+441134960888", "14 Mill Row"]
        assert len(user.exported()) == len(oak_records())


def test_what_the_job_leaves_out_cannot_be_entered(tmp_path):
    with RunningJob(tmp_path) as job:
        job.leave_out(Omissions(no_people=True))
    with reviewing(make_job(tmp_path, [report(SITE, oak_records()[:1], {})])) as user:
        with pytest.raises(InputError, match="leaves that out"):
            user.edit("enter", column="person", text="Ann Reed")
        user.edit("enter", column="email", text="info@oak.test")
        assert user.table()[0]["email"] == "info@oak.test"


def test_a_job_never_makes_review_run_its_model(tmp_path, monkeypatch):
    (tmp_path / "sly_pipeline.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"WEBSTRUCT_MODEL": "sly_pipeline.model", "WEBSTRUCT_ALLOW_PICKLE": "True"}
    with reviewing(make_job(tmp_path, settings=settings)) as user:
        assert user.label("PER", "zq vorn")["mark"].endswith("zq vorn")


def test_a_second_review_is_refused(user, tmp_path):
    with pytest.raises(InputError, match="another review"), open_workspace(tmp_path, print):
        pass


def test_newer_and_damaged_corrections_are_refused(tmp_path):
    with open_workspace(make_job(tmp_path), print) as workspace:
        path = workspace.store.path
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match=r"format 3 .* upgrade"), open_workspace(tmp_path, print):
        pass
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="damaged"), open_workspace(tmp_path, print):
        pass


def test_reading_a_failed_site_again_does_not_hide_what_a_retry_finds(tmp_path):
    shell = replace(report(SITE, [], {HOME: "<p>Loading</p>"}), status="needs_javascript")
    with open_workspace(make_job(tmp_path, [shell]), print) as workspace:
        workspace.read_again(SITE)
        make_job(tmp_path)
        with Job(tmp_path) as job:
            assert job.report(SITE).records == oak_records()
