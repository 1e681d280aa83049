"""The table and the people, written from a job that was prepared without a crawl."""

from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from scrapy_webstruct.batch.outputs import Outputs
from scrapy_webstruct.batch.runner import command_settings
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.inputs.sources import read_inputs
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.reports import SiteReport
from tests.exports.outcomes import BIRCH, FIRM, HOME, OWNER, csv_rows
from tests.support.server import run_cli


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.active.append(["other.test"])
    sheet = book.create_sheet("Leads")
    for row in (["Id", "Website", "Phone"], [7, "birch.test"], [8, "facebook.com/ashjoinery"]):
        sheet.append(row)
    book.save("leads.xlsx")
    with RunningJob("job") as running:
        running.load(read_inputs(["leads.xlsx"], sheet="Leads"))
        running.finish(SiteReport("birch.test", "found", final_url=HOME, records=BIRCH.contacts))
    return tmp_path / "job"


def write(job, flags, **options):
    settings = command_settings([], flags)
    outputs = Outputs(None, Path("table.csv"), settings, [], people=Path("people.csv"), **options)
    with Job(job) as reader:
        tally = outputs.write(reader)
    return tally, Path("table.csv").read_text("utf-8") + Path("people.csv").read_text("utf-8")


def test_the_command(job):
    options = ("--table", "filled.xlsx", "--fill-blanks", "--people", "people.csv")
    done = run_cli(
        "crawl", "leads.xlsx", "--sheet", "leads", "--job", job, *options, cwd=job.parent
    )
    assert "Wrote 2 rows to filled.xlsx\nWrote 2 rows to people.csv" in done.stderr
    header, *rows = openpyxl.load_workbook("filled.xlsx")["Leads"].values
    birch, ash = (dict(zip(header, row, strict=True)) for row in rows)
    assert (birch["Phone"], birch["person"]) == ("+441134960123", "Anna van der Berg")
    assert (ash["status"], ash["social"]) == ("platform", "https://www.facebook.com/ashjoinery")
    people = [(it["Id"], it["last_name"], it["found_phone"]) for it in csv_rows(Path("people.csv"))]
    assert people == [("7", "van der Berg", "+441134960123 ext. 12"), ("7", "Smith", "")]


def test_the_job_gives_the_workbook_back_when_the_list_is_gone(job):
    Path("leads.xlsx").unlink()
    with Job(job) as reader:
        Outputs.of_job(reader, None, Path("filled.xlsx")).write(reader)
    book = openpyxl.load_workbook("filled.xlsx")
    assert (book.sheetnames, book["Leads"]["D2"].value) == (["Sheet", "Leads"], "found")


def test_a_correction_is_in_both_files(job):
    with Job(job) as reader:
        reader.correct("birch.test", [FIRM, replace(OWNER, person="Ada Quill")])
    _, text = write(job, {})
    assert (text.count("Quill"), text.count("van der Berg")) == (2, 0)


@pytest.mark.parametrize("layout", [None, "hubspot", "salesforce"])
def test_what_is_left_out_is_in_no_file(job, layout):
    tally, text = write(job, {}, layout=layout)
    assert "anna@birch.test" in text
    assert tally.rows_by_status == {"found": 1, "": 1}

    tally, text = write(job, {"WEBSTRUCT_NO_PEOPLE": True}, layout=layout)
    assert [word for word in ("anna", "berg", "jane", "founder") if word in text.lower()] == []
    assert "people.csv: it has no rows, as --no-people is in force" in tally.notes

    for entry, gone in (("anna@birch.test", "anna@"), ("birch.test", "+44")):
        Path(f"{entry}.txt").write_text(entry)
        assert gone not in write(job, {"WEBSTRUCT_EXCLUDE": f"{entry}.txt"}, layout=layout)[1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("a.csv", {"people": Path("a.csv")}, "--table and --people name the same file"),
        (None, {"people": Path("list.csv")}, "that is an input"),
        (None, {"people": Path("a.vcf")}, "must end in"),
        (None, {"layout": "hubspot"}, "--layout needs"),
        (None, {"fill_blanks": True}, "--fill-blanks needs"),
        ("a.csv", {"fill_blanks": True, "layout": "hubspot"}, "no --layout"),
    ],
)
def test_options_that_cannot_work_are_refused_beforehand(table, options, message):
    with pytest.raises(InputError, match=message):
        Outputs(None, table and Path(table), command_settings([], {}), ["list.csv"], **options)
