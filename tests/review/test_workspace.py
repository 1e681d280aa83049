import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from scrapy_webstruct import toolkit
from scrapy_webstruct.contacts.items import Entity
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.model.training.datasets import read_folder
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections.edits import PageEditor
from scrapy_webstruct.review.corrections.sheet import Sheet
from scrapy_webstruct.review.corrections.sheet_records import records_of, renewed
from scrapy_webstruct.review.opening import open_workspace
from tests.review.jobs import HOME, PAGES, SITE, TEAM, make_job, oak_records, report
from tests.support.firms import firm, mailbox
from tests.support.server import Server, run_cli


@pytest.fixture
def workspace(tmp_path):
    with open_workspace(make_job(tmp_path), print) as opened:
        yield opened


def label(workspace, kind, text, url=TEAM):
    def change(editor):
        start = editor.page.text.index(text)
        return editor.label(kind, start, start + len(text))

    return workspace.edit(SITE, url, change)


def change(workspace, value, act, url=TEAM):
    def find_and_act(editor):
        return act(editor, next(m for m in editor.marks if m.value == value and m.records))

    return workspace.edit(SITE, url, find_and_act)


def exported(workspace):
    with Job(workspace.job.folder) as job:
        return job.report(SITE).records


def test_a_sheet_gives_back_its_records_unchanged():
    assert records_of(Sheet.from_bytes(Sheet.of(oak_records()).to_bytes())) == oak_records()


def test_labels_in_a_missed_card_make_a_record_with_normal_values(workspace):
    label(workspace, "PER", "q vor")
    label(workspace, "TEL", "0113 496 0777")
    *old, new = exported(workspace)
    assert old == oak_records()
    assert (new.organization, new.person) == ("Oak Yard Ltd", "zq vorn")
    assert (new.phones, new.url, new.country) == (["+441134960777"], TEAM, None)
    assert all(PAGES[TEAM][e["start"] : e["end"]] == e["text"] for e in new.evidence)


def test_a_boundary_moves_by_words_and_stops_at_another_value(workspace):
    change(workspace, "Head", lambda editor, mark: editor.resize(mark, 0, 1))
    assert exported(workspace)[1].job_title == "Head Sawyer"
    with pytest.raises(InputError, match="another value"):
        change(workspace, "Head Sawyer", lambda editor, mark: editor.resize(mark, -1, 0))
    with pytest.raises(InputError, match="at least one word"):
        change(workspace, "Head Sawyer", lambda editor, mark: editor.resize(mark, 1, -1))


def test_a_correction_overrules_the_same_value_on_other_pages(workspace):
    change(workspace, "+441134960123", lambda editor, mark: editor.retype(mark, "FAX"))
    change(workspace, "Leeds", lambda editor, mark: editor.delete(mark))
    office = exported(workspace)[0]
    assert (office.phones, office.faxes, office.city) == ([], ["+441134960123"], None)
    assert (office.street, office.country) == ("14 Mill Row", "GB")


def test_values_move_between_records(workspace):
    change(workspace, "ann@oak.test", lambda editor, mark: editor.move(mark, 0))
    change(workspace, "+441134960123", lambda editor, mark: editor.move(mark, editor.new_record()))
    change(workspace, "Head", lambda editor, mark: editor.move(mark, None))
    office, ann, new = exported(workspace)
    assert (office.emails, office.phones) == (["ann@oak.test"], [])
    assert (ann.emails, ann.job_title, new.phones) == ([], None, ["+441134960123"])


def test_deleting_a_record_leaves_the_shared_name_to_the_others(workspace):
    workspace.edit(SITE, TEAM, lambda editor: editor.remove(1))
    assert exported(workspace) == oak_records()[:1]
    workspace.edit(SITE, TEAM, lambda editor: editor.remove(0))
    assert (exported(workspace), workspace.report(SITE).status) == ([], "no_contacts")


def test_an_own_type_is_exported_as_a_group(workspace):
    workspace.add_type("hourly rate")
    label(workspace, "HOURLY_RATE", "£5")
    assert [r.entities for r in exported(workspace) if hasattr(r, "entities")] == [
        {"HOURLY_RATE": ["£5"]}
    ]
    with pytest.raises(InputError, match="still used"):
        workspace.remove_type("HOURLY_RATE")
    for name in ("tel", "<b>", ""):
        with pytest.raises(InputError):
            workspace.add_type(name)


def test_a_refused_edit_changes_nothing(workspace):
    with pytest.raises(InputError, match="not an e-mail address"):
        label(workspace, "EMAIL", "Ann Reed")
    assert (exported(workspace), workspace.store.sites()) == (oak_records(), [])


def test_undo_reaches_back_to_the_crawl_also_after_a_restart(tmp_path):
    with open_workspace(make_job(tmp_path), print) as workspace:
        label(workspace, "SUBJ", "Welcome", HOME)
        label(workspace, "PER", "zq vorn")
    with open_workspace(tmp_path, print) as workspace:
        assert len(list(workspace.pages_folder.rglob("*.html"))) == 2
        assert [workspace.undo(SITE), workspace.undo(SITE)] == [TEAM, HOME]
        assert exported(workspace) == oak_records()
        assert not list(workspace.pages_folder.rglob("*.html"))
        with pytest.raises(InputError, match="nothing to undo"):
            workspace.undo(SITE)


def test_an_edit_that_a_crash_kept_from_the_job_gets_there_at_the_next_start(tmp_path):
    with open_workspace(make_job(tmp_path), print) as workspace:
        workspace.job.correct = lambda *_: 1 / 0
        with pytest.raises(ZeroDivisionError):
            label(workspace, "PER", "zq vorn")
        assert exported(workspace) == oak_records()
    with open_workspace(tmp_path, print) as workspace:
        assert exported(workspace)[-1].person == "zq vorn"
        assert len(list(workspace.pages_folder.rglob("*.html"))) == 1


def test_train_and_the_toolkit_read_the_corrected_page(workspace):
    label(workspace, "PER", "zq vorn")
    label(workspace, "SUBJ", "Oak Yard")
    [saved], [ours] = read_folder(workspace.pages_folder), workspace.corrected_pages(SITE)
    assert (saved.site, saved.page.text, saved.spans) == (SITE, ours.page.text, ours.spans)
    [path] = workspace.pages_folder.rglob("*.html")
    tokens, tags = toolkit.HtmlTokenizer().tokenize_single(toolkit.WebAnnotatorLoader().load(path))
    tagged = list(zip((token.token for token in tokens), tags, strict=True))
    assert {("zq", "B-PER"), ("vorn", "I-PER"), ("Oak", "B-SUBJ")} <= set(tagged)


def test_reading_again_keeps_corrections_and_takes_what_is_new(workspace):
    change(workspace, "+441134960123", lambda editor, mark: editor.delete(mark))
    fresh = oak_records()[0]
    fresh.emails = ["post@oak.test"]
    fresh.evidence = [each for each in fresh.evidence if each["url"] == HOME]
    fresh.evidence.append(fresh.evidence[0] | {"field": "emails", "value": "post@oak.test"})
    office, ann = records_of(renewed(workspace.sheet(SITE), [fresh], merges=True))
    assert (office.phones, office.emails, office.city) == ([], ["post@oak.test"], "Leeds")
    assert ann == oak_records()[1]


def test_a_corrected_page_outlives_a_new_crawl_of_its_site(tmp_path):
    with open_workspace(make_job(tmp_path), print) as workspace:
        label(workspace, "PER", "zq vorn")
    make_job(tmp_path, [report(SITE, [], {HOME: "<p>Closed</p>"})])
    with open_workspace(tmp_path, print) as workspace:
        records = exported(workspace)
        assert "zq vorn" in [record.person for record in records]
        assert {e["url"] for record in records for e in record.evidence} == {TEAM}
        assert workspace.corrected_pages(SITE)[0].page.html == PAGES[TEAM]


def test_a_corrected_page_follows_the_site_and_the_edits_stay(tmp_path):
    def refreshed(*replacements):
        pages = PAGES
        for old, new in replacements:
            pages = {url: html.replace(old, new) for url, html in pages.items()}
        with open_workspace(tmp_path, print) as workspace:
            records = [each for url, html in pages.items() for each in workspace.read(html, url)]
        make_job(tmp_path, [report(SITE, records, pages)])
        with open_workspace(tmp_path, print) as workspace:
            assert [each.page.html for each in workspace.corrected_pages(SITE)] == [PAGES[TEAM]]
            return {record.person: record for record in exported(workspace)}

    with open_workspace(make_job(tmp_path), print) as workspace:
        label(workspace, "PER", "zq vorn")
        label(workspace, "FUNC", "Sawyer")
        change(workspace, "ann@oak.test", lambda editor, mark: editor.move(mark, 2))
    records = refreshed(("496 0123", "496 0999"))
    assert records.keys() == {None, "Ann Reed", "zq vorn"}
    assert "+441134960999" in records[None].phones
    assert "+441134960123" not in [phone for each in records.values() for phone in each.phones]
    assert (records["Ann Reed"].job_title, records["Ann Reed"].emails) == ("Sawyer", [])
    assert records["zq vorn"].emails == ["ann@oak.test"]
    records = refreshed(("496 0123", "496 0555"), ("Ann Reed", "Mary Hale"))
    assert records.keys() == {None, "Mary Hale", "zq vorn"}
    assert "+441134960555" in records[None].phones
    assert "+441134960999" not in records[None].phones


@pytest.mark.parametrize("options", [[], ["--no-pages"]])
def test_a_crawl_adds_its_new_finds_to_a_corrected_site(tmp_path, options):
    job = make_job(tmp_path / "job")
    with open_workspace(job, print) as workspace:
        label(workspace, "PER", "zq vorn")
    with closing(sqlite3.connect(job / "job.sqlite")) as db, db:
        db.execute("UPDATE sites SET status = 'http_error'")
    with Server(firm("oak", "http://oak.test")) as proxy:
        crawl = ["crawl", "http://oak.test", "--job", job, "--retry-failed", "-o", "out.jsonl"]
        run_cli(*crawl, *options, cwd=tmp_path, env={"http_proxy": proxy.url})
    written = (tmp_path / "out.jsonl").read_text()
    assert "zq vorn" in written
    assert mailbox("oak") in written


def test_a_job_never_makes_review_run_its_model(tmp_path, monkeypatch):
    (tmp_path / "sly_pipeline.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"WEBSTRUCT_MODEL": "sly_pipeline.model", "WEBSTRUCT_ALLOW_PICKLE": "True"}
    with open_workspace(make_job(tmp_path, settings=settings), print) as workspace:
        assert label(workspace, "PER", "zq vorn").value == "zq vorn"


def test_a_second_review_is_refused(workspace):
    with (
        pytest.raises(InputError, match="another review"),
        open_workspace(workspace.job.folder, print),
    ):
        pass


def test_newer_and_damaged_corrections_are_refused(tmp_path):
    with open_workspace(make_job(tmp_path), print) as workspace:
        path = workspace.store.path
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match=r"format 2 .* upgrade"), open_workspace(tmp_path, print):
        pass
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="damaged"), open_workspace(tmp_path, print):
        pass


def test_the_main_record_stays_first_when_only_a_person_was_on_the_corrected_page():
    office, ann = oak_records()
    office.evidence = [each for each in office.evidence if each["url"] == HOME]
    sheet = Sheet.of([office, ann])
    sheet.pages[TEAM] = "accepted"
    assert records_of(renewed(sheet, [office], merges=True)) == [office, ann]


def test_reading_a_failed_site_again_does_not_hide_what_a_retry_finds(tmp_path):
    shell = replace(report(SITE, [], {HOME: "<p>Loading</p>"}), status="needs_javascript")
    with open_workspace(make_job(tmp_path, [shell]), print) as workspace:
        workspace.read_again(SITE)
        make_job(tmp_path)
        assert exported(workspace) == oak_records()


def test_words_that_markup_names_get_no_second_mark():
    records = oak_records()
    records[1].evidence[1]["origin"] = "markup"
    editor = PageEditor(Sheet.of(records), Page(PAGES[TEAM], TEAM), SITE)
    start, shown_at = PAGES[TEAM].index("Ann Reed"), editor.page.text.index("Ann Reed")
    editor.add_loose([Entity("PER", "Ann Reed", "text", start, start + 8, None, 0.9)])
    assert [m.records for m in editor.marks if m.type == "PER"] == [[1]]
    editor.label("PER", shown_at, shown_at + 8)
    assert [(m.origin, m.records) for m in editor.marks if m.type == "PER"] == [("text", [1])]
