import random
from dataclasses import replace

import openpyxl
import pytest

from scrapy_webstruct.exports.changes import Change, changes_between, write_changes
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site.reports import SiteReport
from tests.jobs.visits import DOWN, NEW_PHONE, PHONE, SITE, TEAM, found, office, person
from tests.support.firms import read_table


def listed(old, new):
    return [change[1:] for change in changes_between(old, new)]


def test_cells_and_people():
    old = found(office(), person(), person("Bob Hale"))
    new = found(office(NEW_PHONE, city="York"), person("Dr Ann Reed", "Owner"), person("Cy Moss"))
    assert sorted(listed(old, new)) == [
        ("city", "Leeds", "York"),
        ("job_title", "Dr Ann Reed: Director", "Dr Ann Reed: Owner"),
        ("person", "", "Cy Moss"),
        ("person", "Bob Hale", ""),
        ("phone", PHONE, NEW_PHONE),
    ]


def test_a_further_phone_is_listed_once():
    assert listed(found(office()), found(office(PHONE, NEW_PHONE))) == [
        ("other_phones", "", NEW_PHONE)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_order_confidence_source_and_letter_case_are_no_change(seed):
    rng = random.Random(seed)

    def visit():
        def shown():
            return {"confidence": rng.uniform(0.3, 1), "url": f"https://{SITE}/{rng.random()}"}

        records = [
            office(*rng.sample([PHONE, NEW_PHONE], 2), **shown()),
            office("+441134960555", street="2 Kiln Lane", city=rng.choice(["York", "YORK"])),
            person(confidence=rng.random(), emails=rng.sample(["a@oak.test", "ar@oak.test"], 2)),
            person("Bob Hale", confidence=rng.random()),
        ]
        return found(*rng.sample(records, len(records)))

    assert listed(visit(), visit()) == []


def test_a_failure_is_no_change_but_a_parked_domain_is():
    assert listed(found(office()), DOWN) == listed(DOWN, replace(DOWN, status="blocked")) == []
    assert ("status", "unreachable", "found") in listed(DOWN, found(office()))
    parked = listed(found(office()), SiteReport(SITE, "parked", final_url="https://sale.test/"))
    assert {("status", "found", "parked"), ("phone", PHONE, "")} <= set(parked)


def test_nobody_came_who_may_have_been_on_a_lost_page():
    new = found(office(NEW_PHONE), person(emails=["ann@oak.test"]))
    assert listed(found(office(), lost=TEAM), new) == [("phone", PHONE, NEW_PHONE)]


def test_a_move_to_another_domain():
    moved = replace(found(office()), final_url="https://oakyard.test/")
    assert changes_between(found(office()), moved) == [
        ("oakyard.test", "final_url", "https://oak.test/", "https://oakyard.test/")
    ]


def test_the_files_have_the_lists_columns_and_text_stays_text(tmp_path):
    site_list = SiteList(["Id", "Site"], [[7, SITE], [8, "ash.test"]], [SITE, "ash.test"])
    changes = [[Change(SITE, "organization", "=1+1", "@SUM(A1)")], []]
    for name in ("changes.csv", "changes.xlsx"):
        assert write_changes(tmp_path / name, site_list, changes) == 1
    [row] = read_table(tmp_path / "changes.csv")
    assert list(row) == ["Id", "Site", "found_site", "field", "old", "new"]
    assert (row["Id"], row["old"], row["new"]) == ("7", "'=1+1", "'@SUM(A1)")
    cell = openpyxl.load_workbook(tmp_path / "changes.xlsx").active["E2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
