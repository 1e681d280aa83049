"""A statement finds its record in a reading that differs, and never another one."""

from dataclasses import replace

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.corrections.rows import corrected_report
from scrapy_webstruct.site.corrections.site import CorrectedSite
from scrapy_webstruct.site.corrections.statements import from_json, to_json
from scrapy_webstruct.site.reports import FOUND, SiteReport

MAIN, DIRECT = "+441134960123", "+441134960701"
OFFICE = Contact("Oak Yard", street="14 Mill Row", phones=[MAIN], emails=["info@oak.test"])
BRANCH = Contact("Oak Yard", street="2 Elm Road", phones=[DIRECT], emails=["info@oak.test"])
ANN = Contact("Oak Yard", "Ann Reed", emails=["ann@oak.test"])


def later(site, *records):
    report = SiteReport("oak.test", FOUND, records=list(records))
    return corrected_report(report, from_json(to_json(site.added))).records


def test_a_firm_that_moves_keeps_its_corrections_and_a_branch_never_gets_them():
    site = CorrectedSite([OFFICE, ANN])
    site.assign(site.cards[0], "city", "Leeds")
    moved = Contact("Oak Yard", street="9 Quay", phones=["+441134960999"])
    assert [(it.street, it.city) for it in later(site, moved)] == [("9 Quay", "Leeds")]
    site = CorrectedSite([OFFICE, BRANCH])
    site.assign(site.cards[0], "city", "Leeds")
    in_other_order = later(site, BRANCH, replace(OFFICE, street="9 Quay"))
    assert [it.city for it in in_other_order] == [None, "Leeds"]
    alone = later(site, BRANCH)
    assert [(it.street, it.city) for it in alone] == [
        ("2 Elm Road", None),
        ("14 Mill Row", "Leeds"),
    ]


def test_a_record_that_a_reading_misses_comes_back_only_for_what_it_was_given():
    site = CorrectedSite([OFFICE, ANN])
    site.remove(site.cards[1], "emails", "ann@oak.test")
    site.assign(site.cards[1], "job_title", "")
    assert later(site, OFFICE) == [OFFICE]
    site.assign(site.cards[1], "job_title", "Sawyer")
    successor = replace(ANN, person="Mary Hale", emails=[])
    titles = [(it.person, it.job_title) for it in later(site, OFFICE, successor)]
    assert titles == [(None, None), ("Mary Hale", None), ("Ann Reed", "Sawyer")]


def test_a_record_that_the_user_made_is_the_one_that_a_better_model_finds():
    site, card = CorrectedSite([OFFICE]), Card()
    site.assign(card, "person", "Ann Reed")
    site.put(card, "phones", DIRECT, [])
    office, ann = later(site, replace(OFFICE, phones=[MAIN, DIRECT]), ANN)
    assert (office.phones, ann.phones, ann.emails) == ([MAIN], [DIRECT], ["ann@oak.test"])


def test_a_new_record_at_the_firms_address_is_not_the_firms():
    site = CorrectedSite([OFFICE])
    site.assign(Card(), "street", "14 Mill Row")
    assert [it.phones for it in later(site, OFFICE)] == [[MAIN], []]


def test_a_dropped_duplicate_does_not_take_the_good_record_along():
    site = CorrectedSite([OFFICE, replace(OFFICE, phones=[DIRECT])])
    site.drop(site.cards[1])
    assert [it.phones for it in later(site, replace(OFFICE, phones=[MAIN, DIRECT]))] == [[MAIN]]
