from dataclasses import replace

import pytest

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.row import SiteOutcome, summarize
from tests.site.sites import read_site, row_of

ADDRESS = "14 Mill Row<br>Leeds<br>LS1 4AB"
FOOTER = f"<footer><p>Birch &amp; Lane Ltd<br>{ADDRESS}<br>Tel: 0113 496 0123</p></footer>"
YORK = (
    "<div><h2>York</h2><p>3 Fossgate Yard<br>York<br>YO1 9TA</p><p>Tel: 01904 496 031</p>{}</div>"
)
WEEK = "<p>Monday to Friday: 9am - 5pm</p>"


def by_column(cell):
    return dict(part.split(" ", 1) for part in cell.split("; "))


def row_of_records(*contacts):
    own = [replace(contact, site="birch.test", url="https://birch.test/") for contact in contacts]
    return summarize(SiteOutcome("found", contacts=own))


def test_the_place_that_every_page_repeats_beats_a_branch_and_brings_its_own_phone_and_hours():
    row = row_of({"": FOOTER, "about": FOOTER, "contact": YORK.format(WEEK) + FOOTER})
    assert (row["street"], row["phone"]) == ("14 Mill Row", "+441134960123")
    assert (row["other_phones"], row["opening_hours"], row["hours"]) == ("+441904496031", "", "")


@pytest.mark.parametrize("heading", ["Head office", "Headquarters", "Head Office - Leeds"])
def test_the_head_office_beats_a_branch_above_it(heading):
    branch = Contact(department="York", street="3 Fossgate Yard", phones=["+441904496031"])
    head = Contact(department=heading, street="14 Mill Row", phones=["+441134960123"])
    row = row_of_records(branch, head)
    assert (row["street"], row["phone"]) == ("14 Mill Row", "+441134960123")


@pytest.mark.parametrize(
    ("emails", "best"),
    [
        (["careers@birch.test", "ada@birch.test", "hello@birch.test"], "hello@birch.test"),
        (["webmaster@birch.test", "ada@birch.test"], "ada@birch.test"),
        (["birchjoinery@gmail.com"], "birchjoinery@gmail.com"),
        (["privacy@birch.test", "birchjoinery@gmail.com"], "birchjoinery@gmail.com"),
    ],
)
def test_the_mailbox_is_the_one_to_write_to(emails, best):
    assert row_of_records(Contact(emails=emails))["email"] == best


def test_a_partners_details_are_in_no_cell():
    partner = Contact(emails=["info@boxoffice-partner.test"], phones=["+441614960456"])
    row = row_of_records(partner, Contact(street="14 Mill Row", emails=["ada@birch.test"]))
    assert row["email"] == "ada@birch.test"
    assert row["phone"] == row["other_phones"] == row["other_emails"] == ""


def test_each_cell_says_how_sure_it_is_and_where_it_came_from():
    row = row_of({"": "<p>Email: info@birchlane.co.uk</p>", "contact": FOOTER})
    sources, confidences = by_column(row["cell_sources"]), by_column(row["cell_confidence"])
    filled = {"organization", "email", "phone", "street", "city", "postcode", "country"}
    assert sources.keys() == confidences.keys() == filled
    assert sources["email"] == "https://birchlane.co.uk/"
    assert sources["street"] == "https://birchlane.co.uk/contact"
    assert sources["country"] == "inferred from the address"
    assert 0.5 < row["confidence"] <= min(map(float, confidences.values()))


def test_a_row_with_rivals_on_a_page_of_news_is_less_sure():
    clear = row_of({"": FOOTER, "contact": FOOTER})
    unclear = row_of({"news/moves": YORK.format("") + f"<p>{ADDRESS}</p><p>0113 496 0123</p>"})
    assert clear["confidence"] > 0.8 > unclear["confidence"]


def test_without_an_address_the_country_is_the_phones_and_not_the_domains():
    row = row_of({"contact": "<p>Phone: +353 1 496 0123</p>"})
    assert (row["country"], by_column(row["cell_sources"])["country"]) == (
        "IE",
        "inferred from the phone",
    )


def test_hours_that_cannot_be_read_stay_out_of_opening_hours():
    row = row_of_records(Contact(street="14 Mill Row", hours="Most mornings"))
    assert (row["opening_hours"], row["hours"]) == ("", "Most mornings")


def test_a_page_of_hours_alone_gives_the_only_place_its_week():
    hours = f"<h1>Opening hours</h1>{WEEK}<p>Saturday: 9am - 1pm</p>"
    [place] = read_site({"contact": FOOTER, "opening-hours": hours})
    assert place.opening_hours == "Mo-Fr 09:00-17:00; Sa 09:00-13:00"
    assert {p["url"] for p in place.evidence if p["field"] == "hours"} == {
        "https://birchlane.co.uk/opening-hours"
    }
    assert read_site({"opening-hours": hours}) == []


def test_the_name_that_a_user_has_set_beats_all_others():
    [place] = read_site({"": FOOTER, "contact": FOOTER, "about": FOOTER})
    proof = next(proof for proof in place.evidence if proof["field"] == "organization")
    place.evidence.append(proof | {"value": "B&L", "confidence": 1.0})
    place.organization = "B&L"
    assert summarize(SiteOutcome("found", contacts=[place]))["organization"] == "B&L"


def test_a_mailbox_of_the_domain_beats_a_slip_of_it():
    row = row_of_records(Contact(emails=["info@birhc.test", "info@birch.test"]))
    assert row["email"] == "info@birch.test"
