from dataclasses import replace

import pytest

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.crm import load_layout, write_companies, write_contacts
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site.people import PERSON_COLUMNS
from scrapy_webstruct.site.row import COLUMNS, SiteOutcome
from tests.exports.outcomes import BIRCH, DEAD, HOME, csv_rows, record

TENANT = "https://sites.google.com/view/elm"
OUTCOMES = [
    replace(BIRCH, contacts=[*BIRCH.contacts, record(person="Tim", job_title="Joiner")]),
    BIRCH,
    DEAD,
    SiteOutcome("platform", final_url="https://www.facebook.com/ash"),
    SiteOutcome("no_contacts", final_url=TENANT),
]
LIST = SiteList(["Company", "Note"], [["Birch", "a"], ["Birch", "b"], *[["", ""]] * 3], [""] * 5)


@pytest.mark.parametrize("name", ["hubspot", "salesforce"])
def test_a_layout_names_only_what_exists(name):
    for file in load_layout(name):
        assert set(file.columns.values()) <= {*COLUMNS, *PERSON_COLUMNS}
        assert set(file.required) <= set(file.columns)


def test_an_unknown_layout():
    with pytest.raises(InputError, match="must be hubspot or salesforce"):
        load_layout("../zoho")


def test_companies_have_one_value_a_cell_and_come_once(tmp_path):
    path = tmp_path / "companies.csv"
    assert write_companies(path, LIST, OUTCOMES, load_layout("HubSpot")) == (2, 3)
    birch, tenant = csv_rows(path)
    assert birch == {
        "Company name": "Birch",
        "Company domain name": "birch.test",
        "Website URL": HOME,
        "Phone number": "+441134960123",
        "Street address": "14 Mill Road",
        "City": "Leeds",
        "State/Region": "",
        "Postal code": "LS1 4AB",
        "Country/Region": "United Kingdom",
        "LinkedIn company page": "",
        "Facebook company page": "https://www.facebook.com/birch",
    }
    assert (tenant["Company name"], tenant["Company domain name"]) == (TENANT, "")


def test_contacts_have_the_required_fields_and_their_accounts_name(tmp_path):
    path = tmp_path / "contacts.csv"
    assert write_contacts(path, LIST, OUTCOMES, load_layout("salesforce")) == (2, 3)
    assert [list(row.values()) for row in csv_rows(path)] == [
        [
            "Anna",
            "van der Berg",
            "Birch",
            "Founder",
            "management",
            "anna@birch.test",
            "+441134960123 ext. 12",
        ],
        ["Jane", "Smith", "Birch", "'=1+1", "", "jane@birch.test", ""],
    ]


def test_the_crms_own_id_is_kept(tmp_path):
    site_list = SiteList(["record id", "url"], [[7, HOME]], [HOME])
    write_companies(path := tmp_path / "out.csv", site_list, [BIRCH], load_layout("hubspot"))
    assert list(csv_rows(path)[0].items())[:2] == [
        ("record id", "7"),
        ("Company name", "Birch & Lane Ltd"),
    ]
