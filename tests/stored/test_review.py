import json

import pytest

from scrapy_webstruct.model.training.datasets import read_folder
from scrapy_webstruct.page.tokens import Page
from tests.review.jobs import serving
from tests.stored.expected import check_records, check_table
from tests.stored.sites import PAGES, POLISH, TEAM
from tests.support.firms import read_table

# Type, text on the page, and the person in whose record it is.
CORRECTED = {
    ("PER", "zoë vorn", "zoë vorn"),  # labelled
    ("FUNC", "chief of the saws", "zoë vorn"),  # resized
    ("PRICE", "£5", "zoë vorn"),  # of an own type
    ("FAX", "+44 113 496 0701", "Ann Reed"),  # retyped
    ("TEL", "+44 113 496 0702", "zoë vorn"),  # moved
    ("TEL", "+44 113 496 0703", None),  # moved to a new record
}
DELETED = {"Sales Manager", "David Marsh", "Finance Director", "+441134960704", "LS1 4AB"}


@pytest.fixture
def client(stored):
    with serving(stored / "job") as client:
        yield client


def export(client, name):
    status, _, body = client.send(f"{client.prefix}api/export?name={name}")
    assert status == 200
    return body


def exported_records(client):
    return [json.loads(line) for line in export(client, "contacts.jsonl").splitlines()]


def test_each_correction_is_on_its_text(client):
    view, text = client.get("site", site="oak.test", url=TEAM), Page(PAGES[TEAM]).text
    marks = {mark["value"]: mark for mark in view["marks"]}
    people = {m["records"][0]: value for value, m in marks.items() if m["type"] == "PER"}
    assert view["page_state"] == "accepted"
    assert {
        (mark["type"], text[mark["start"] : mark["end"]], people.get(mark["records"][0]))
        for mark in marks.values()
        if mark["is_stated"]
    } == CORRECTED
    assert marks["Office Manager"]["records"] == []
    assert DELETED.isdisjoint(marks)
    assert client.get("site", site="wrona.test")["page_state"] == "accepted"
    assert [each["name"] for each in client.get("overview")["types"] if each["is_own"]] == ["PRICE"]


def test_the_exports_hold_the_corrections(client, stored):
    check_records(exported_records(client), "job-contacts.jsonl")
    (stored / "out.csv").write_bytes(export(client, "table.csv"))
    check_table(read_table(stored / "out.csv"), is_finished=False)


def test_a_new_edit_keeps_the_stored_ones(client):
    client.post("edit", site="oak.test", url=TEAM, action="accept_page")
    client.post("undo", site="oak.test")
    check_records(exported_records(client), "job-contacts.jsonl")


def test_each_stored_edit_can_be_undone(client):
    client.post("undo", site="oak.test")
    assert exported_records(client)[0]["postcode"] == "LS1 4AB"
    while client.post("undo", site="oak.test")["can_undo"]:
        pass
    people = {record["person"]: record["job_title"] for record in exported_records(client)}
    assert (people["David Marsh"], people["Peter Lindley"]) == ("Finance Director", "Sales Manager")
    assert "zoë vorn" not in people


def test_the_annotated_pages_can_be_trained_on(stored):
    labels = {
        (span.type, each.page.text[span.start : span.end])
        for each in read_folder(stored / "job/review/pages")
        for span in each.spans
    }
    assert labels >= {(kind, text) for kind, text, _ in CORRECTED} | {("CITY", "Łódź")}


def test_a_folders_correction_stays_on_its_text_however_the_page_is_now_decoded(stored):
    folder = stored / "pages"
    folder.mkdir()
    (folder / "wrona.html").write_bytes(POLISH)
    (stored / "folder-review").rename(folder / ".review")
    with serving(folder) as client:
        marks = client.get("site", site="wrona.html", url="wrona.html")["marks"]
        records = exported_records(client)
    [mark] = [mark for mark in marks if mark["is_stated"]]
    text = Page(POLISH.decode("cp1250")).text
    assert (mark["type"], text[mark["start"] : mark["end"]]) == ("PRICE", "40 PLN")
    assert {"PRICE": ["40 PLN"]} in [record.get("entities") for record in records]
