import copy
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site import merge
from scrapy_webstruct.site.merge import merge_contacts

MAIN, BRANCH, MOBILE = "+441134960123", "+441614960456", "+447700900123"
INFO = "info@birch.test"
FOOTER = Contact(
    organization="Birch & Lane", street="14 Mill Row", city="Leeds", phones=[MAIN], emails=[INFO]
)


def on(page, contact=None, **fields):
    contact = replace(contact or Contact(), url=f"https://birch.test/{page}", **fields)
    contact.evidence = [
        {"field": "phones", "value": phone, "url": contact.url, "start": 0, "end": 9}
        | {"text": phone, "xpath": None, "origin": "text", "confidence": 0.9}
        for phone in contact.phones
    ]
    return contact


def test_a_footer_on_six_pages_is_one_record_with_all_its_evidence():
    pages = [on(page, FOOTER, confidence=0.5) for page in "abcde"]
    imprint = on(
        "imprint",
        FOOTER,
        organization="Birch & Lane Ltd",
        faxes=["+441134960124"],
        postcode="LS1 4AB",
        ids={"vat": ["GB999999973"]},
        confidence=0.9,
    )
    pages[0].social = {"facebook": ["https://www.facebook.com/birch"]}
    before = copy.deepcopy([*pages, imprint])
    [merged] = merge_contacts([*pages, imprint, imprint])
    assert replace(merged, evidence=[]) == replace(imprint, evidence=[], social=pages[0].social)
    assert len({proof["url"] for proof in merged.evidence}) == len(merged.evidence) == 6
    assert [*pages, imprint] == before


@pytest.mark.parametrize(
    "other",
    [
        Contact(phones=[MAIN]),
        Contact(phones=["0113 496 0123"]),
        Contact(emails=[INFO], phones=[MOBILE]),
        Contact(street="14, MILL ROW", phones=[MOBILE]),
        Contact(street="2nd Floor, 14 Mill Row", phones=[MAIN]),
        replace(FOOTER, department="Head office"),
        replace(FOOTER, organization="Joinery since 1950"),
    ],
)
def test_another_view_of_the_place_joins_it(other):
    [merged] = merge_contacts([on("", FOOTER), on("contact", other)])
    assert set(merged.phones) <= {MAIN, MOBILE}
    assert merged.organization


@pytest.mark.parametrize(
    "streets",
    [
        ("Hauptstraße 5 a", "Hauptstr. 5a"),
        ("12 High Street", "12 High St."),
        ("ul. Długa 7", "Dluga 7"),
        ("Calle del Olmo, 24", "del olmo24"),
        ("8, avenue de l’Été", "8 av. de l'Ete"),
    ],
)
def test_spellings_of_a_street(streets):
    contacts = [on(street, FOOTER, street=street) for street in streets]
    assert len(merge_contacts(contacts)) == 1


@pytest.mark.parametrize(
    "other",
    [
        replace(FOOTER, street="3 Canal Street", city="Manchester", phones=[BRANCH]),
        replace(FOOTER, street="41 Mill Row"),
        replace(FOOTER, city="York", phones=[BRANCH]),
        Contact(person="Ada Birch", phones=[MAIN], emails=[INFO]),
        Contact(department="Sales", phones=[MAIN], emails=["sales@birch.test"]),
        replace(FOOTER, department="Workshop", phones=[BRANCH]),
        Contact(organization="Elm Café", street="14 Mill Row", phones=[BRANCH]),
        Contact(organization="Birch & Lane", phones=[BRANCH]),
    ],
)
def test_branches_departments_people_and_neighbours_stay_apart(other):
    assert len(merge_contacts([on("", FOOTER), on("contact", other)])) == 2


def test_a_district_and_its_town_with_one_street_and_phone_are_one_place():
    assert len(merge_contacts([on("", FOOTER), on("contact", FOOTER, city="Headingley")])) == 1


def test_shared_details_do_not_chain_branches_together():
    branch = replace(FOOTER, street="3 Canal Street", city="Manchester", phones=[BRANCH])
    places = [on("places", FOOTER), on("places", branch)]
    assert len(merge_contacts([*places, on("", emails=[INFO])])) == 2
    merged = merge_contacts([*places, on("", emails=[INFO], phones=[MOBILE])])
    assert sorted(contact.phones for contact in merged) == [[MAIN], [BRANCH], [MOBILE]]


def test_a_record_that_links_two_halves_makes_them_one():
    halves = [on("a", street="14 Mill Row", phones=[MAIN]), on("b", emails=[INFO], faxes=[BRANCH])]
    assert len(merge_contacts([*halves, on("c", phones=[MAIN], emails=[INFO])])) == 1


def test_one_person_on_two_pages_and_namesakes():
    team = on("team", person="Zoë Birch", job_title="Owner", emails=["zoe@birch.test"])
    [merged] = merge_contacts([team, on("about", person="BIRCH, Zoe", phones=[MOBILE])])
    assert (merged.job_title, merged.phones) == ("Owner", [MOBILE])
    assert len(merge_contacts([team, on("b", person="Zoë Birch", emails=["zb@birch.test"])])) == 2
    assert len(merge_contacts([team, on("team", person="Zoë Birch", phones=[MOBILE])])) == 2
    assert len(merge_contacts([team, on("b", team, person="Tom Lane")])) == 2


def test_hours_stay_with_their_own_reading():
    vague = on("a", FOOTER, hours="most mornings")
    exact = on("b", FOOTER, hours="Mon-Fri 9-5", opening_hours="Mo-Fr 09:00-17:00")
    [merged] = merge_contacts([vague, exact])
    assert (merged.hours, merged.opening_hours) == (exact.hours, exact.opening_hours)


def test_the_main_record_comes_first():
    person = Contact(person="Ada Birch", street="1 Elm Way", phones=[MOBILE])
    branch = Contact(street="3 Canal Street", phones=[BRANCH], emails=["north@birch.test"])
    contacts = [*(on(page, person) for page in "abc"), on("a", branch), on("a", FOOTER)]
    assert merge_contacts([*contacts, on("b", FOOTER)])[0].street == FOOTER.street
    assert merge_contacts(contacts)[0].person is None
    assert merge_contacts([]) == []


def test_a_directory_with_one_switchboard_takes_few_comparisons(monkeypatch):
    comparisons = []
    are_same = merge._are_same
    monkeypatch.setattr(merge, "_are_same", lambda *pair: comparisons.append(1) or are_same(*pair))
    units = [
        replace(FOOTER, department=f"Unit {number}", emails=[f"unit{number}@birch.test"])
        for number in range(1000)
    ]
    merged = merge_contacts(on(page, unit) for page in ("list", "print") for unit in units)
    assert [contact.department for contact in merged] == [unit.department for unit in units]
    assert len(comparisons) < 30 * 2000


records = st.builds(
    on,
    st.sampled_from("abc"),
    person=st.sampled_from([None, None, "Ada Birch", "Tom Lane"]),
    department=st.sampled_from([None, None, "Sales"]),
    street=st.sampled_from([None, "14 Mill Row", "3 Canal Street"]),
    phones=st.lists(st.sampled_from([MAIN, BRANCH, MOBILE]), unique=True),
    emails=st.lists(st.sampled_from([INFO, "ada@birch.test"]), unique=True),
)


@settings(max_examples=200)
@given(st.lists(records, max_size=8))
def test_nothing_is_lost_and_the_order_of_pages_plays_no_part(contacts):
    backwards = sorted(contacts, key=lambda contact: contact.url, reverse=True)
    assert merge_contacts(contacts) == merge_contacts(backwards)
    merged = merge.merge_records(contacts)
    for contact in contacts:
        assert any(
            contact.person in (None, record.person)
            and contact.street in (None, record.street)
            and {*contact.phones, *contact.emails} <= {*record.phones, *record.emails}
            for record in merged
        )
