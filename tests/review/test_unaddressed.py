"""Rows whose address is blank or "n/a"."""

import json

import pytest

from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.jobs.running_job import RunningJob
from tests.review.jobs import PAGES, SITE, oak_records, report, reviewing

PHONE = "+441134960888"
ROWS = [["Elm", "", ""], ["Oak", SITE, ""], ["Ash", "n/a", ""], ["Ash", "n/a", ""]]


def load(folder, rows):
    """As a crawl with --refresh does; gives the sites that it would visit."""
    with RunningJob(folder) as job:
        job.load(SiteList(["Firm", "Website", "Note"], rows, [row[1] for row in rows]))
        job.refresh()
        visited = [target.key for target in iter(job.take, None)]
        for site in visited:
            job.finish(report(site, oak_records(), PAGES))
        job.end_refresh()
        assert job.progress() == (len(visited), len(visited))
        return visited


def type_phone(folder, place):
    with reviewing(folder) as user:
        user.site = user.ask("rows", table="sites")["rows"][place]["site"]
        user.edit("enter", column="phone", text=PHONE)
        return user.site


def firms_with_phone(folder):
    with reviewing(folder) as user:
        shown = [row["phone"] for row in user.ask("rows", table="sites")["rows"]]
        table = user.table()
        assert shown == [row["phone"] for row in table]
        return [(n, row["Firm"]) for n, row in enumerate(table) if row["phone"] == PHONE]


def test_what_is_typed_is_in_every_export_and_can_be_undone(tmp_path):
    load(tmp_path, ROWS)
    key = type_phone(tmp_path, 2)
    assert firms_with_phone(tmp_path) == [(2, "Ash")]
    with reviewing(tmp_path, key) as user:
        assert user.view()["title"] == "n/a"
        assert [user.table()[2][name] for name in ("status", "site")] == ["found", ""]
        *_, last = map(json.loads, user.download("contacts.jsonl").splitlines())
        assert (last["phones"], last["site"]) == ([PHONE], None)
        assert PHONE in user.download("hubspot-companies.csv").decode()
        assert PHONE in user.download("contacts.csv", table="sites", search="Ash").decode()
        user.ask("undo")
        assert user.table()[2] == user.table()[3]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (ROWS[:2][::-1], [(1, "Elm")]),
        ([["Fir", "", ""], ["Elm", "", "called"], ROWS[1]], [(1, "Elm")]),
        ([["Elm", "", "York"], ["Elm", "", "Leeds"], ROWS[1]], []),
        ([["Fir", "", ""], ROWS[1]], []),
    ],
)
def test_it_follows_its_row_through_a_new_list_and_goes_to_no_other(tmp_path, rows, expected):
    load(tmp_path, ROWS)
    type_phone(tmp_path, 0)
    assert load(tmp_path, rows) == [SITE]
    assert firms_with_phone(tmp_path) == expected
    load(tmp_path, ROWS)
    assert firms_with_phone(tmp_path) == [(0, "Elm")]
