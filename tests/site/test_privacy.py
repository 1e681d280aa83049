import copy
from dataclasses import replace

import pytest

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.privacy import Exclusions, without_people
from scrapy_webstruct.site.reports import SiteReport

PHONE = "+441134960123"


def record(url="https://birchlane.test/contact", text=None, origin="text", **fields):
    contact = Contact(url=url, site="birchlane.test", **fields)
    for name, values in fields.items():
        if isinstance(values, dict):
            values = [value for members in values.values() for value in members]
        for value in [values] if isinstance(values, str) else values:
            proof = {"field": name, "value": value, "text": text or value, "origin": origin}
            contact.evidence.append(proof | {"url": url})
    return contact


def test_a_record_without_people_is_unchanged():
    contact = record(organization="Birch & Lane", phones=[PHONE], emails=["info@birchlane.test"])
    assert without_people(contact) == contact


@pytest.mark.parametrize(
    "contact",
    [
        record(person="Ada Quill", job_title="Joiner"),
        record(person="Ada Quill", phones=[PHONE], emails=["ada@birchlane.test"]),
        record(organization="Birch & Lane", emails=["ada.quill@birchlane.test"]),
    ],
)
def test_a_record_that_is_only_a_person_goes(contact):
    assert without_people(contact) is None


def test_the_firm_stays_and_nothing_shows_its_owner():
    contact = record(
        url="https://birchlane.test/team/joerg-quill",
        text="Write to Jörg Quill",
        organization="Birch & Lane",
        person="Jörg Quill",
        job_title="Owner",
        department="Jörg Quill's desk",
        street="14 Mill Row",
        phones=[PHONE],
        emails=["jq@birchlane.test", "info@birchlane.test", "quill.sales@birchlane.test"],
        social={
            "linkedin": ["https://linkedin.com/in/jq1", "https://linkedin.com/company/birch"],
            "instagram": ["https://instagram.com/joergquill"],
        },
    )
    before = copy.deepcopy(contact)
    kept = without_people(contact)
    assert (kept.organization, kept.street, kept.phones) == ("Birch & Lane", "14 Mill Row", [PHONE])
    assert kept.emails == ["info@birchlane.test"]
    assert kept.social == {"linkedin": ["https://linkedin.com/company/birch"]}
    assert len(kept.evidence) == 5
    assert not any(word in repr(kept).lower() for word in ("quill", "jq", "owner"))
    assert contact == before


def test_a_direct_line_goes_with_its_person():
    contact = record(
        person="Ada Quill", street="14 Mill Row", phones=[PHONE], emails=["ada@birchlane.test"]
    )
    assert PHONE not in repr(without_people(contact))


@pytest.mark.parametrize("mobile", ["+447400123456", "+4915123456789", "+12015550123", "0171 2345"])
def test_a_number_that_may_be_a_named_persons_mobile_goes(mobile):
    fields = {"street": "14 Mill Row", "phones": [mobile, PHONE]}
    kept = without_people(record(person="Ada Quill", **fields))
    assert kept.phones == [PHONE]
    assert mobile not in repr(kept)
    assert without_people(record(**fields)).phones == [mobile, PHONE]


def test_their_mobile_also_goes_from_the_sites_other_records():
    mobile = "+447400123456"
    records = [record(phones=[mobile, PHONE]), record(person="Ada Quill", phones=[mobile])]
    left = Omissions(no_people=True).of_report(SiteReport("a.test", "found", records=records))
    assert [each.phones for each in left.records] == [[PHONE]]
    assert mobile not in repr(left)


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ("Write to Ada@BirchLane.test.", True),
        ("<a href='mailto:ada%40birchlane.test'>", True),
        ("&#97;da&#64;birchlane.test", True),
        ("nada@birchlane.test &#" + "9" * 5000 + ";" + "a" * 100_000, False),
    ],
    ids=range(4),
)
def test_an_excluded_mailbox_in_a_pages_source(source, is_found):
    assert Exclusions(emails={"ada@birchlane.test"}).has_mailbox_in(source) == is_found


def test_a_links_text_may_name_someone_whom_no_field_does():
    contact = record(emails=["info@birchlane.test"], text="Ada Quill", origin="link")
    assert "Quill" not in repr(without_people(contact))


@pytest.mark.parametrize(
    ("local", "is_kept"),
    [
        *((local, True) for local in ["kontakt", "sales2", "sales.leeds", "leeds", "birchlane"]),
        *((local, True) for local in ["projects", "sales.germany", "birchlaneleeds"]),
        *((local, False) for local in ["mark", "projects.baker", "adabirchlane"]),
        *((local, False) for local in ["ada", "a.quill", "aq", "ada.sales", "birch", "123456"]),
    ],
)
def test_which_mailboxes_are_shared(local, is_kept):
    email = f"{local}@post.test"
    contact = record(organization="Birch & Lane", city="Leeds", phones=[PHONE], emails=[email])
    assert (email in repr(without_people(contact))) == is_kept


def test_excluded_addresses_leave_a_record_and_its_evidence():
    exclusions = Exclusions()
    assert all(map(exclusions.add, ["elm.test", "*.oak.test", "Ada@BirchLane.test"]))
    contact = record(
        emails=["ada@birchlane.test", "info@birchlane.test", "bob@mail.elm.test"],
        hours="by appointment: ada@birchlane.test.",
        social={"facebook": ["https://oak.test/birch"]},
    )
    kept = exclusions.apply(contact)
    assert kept.emails == [proof["value"] for proof in kept.evidence] == ["info@birchlane.test"]
    assert not any(word in repr(kept) for word in ("ada@", "elm.test", "oak.test"))
    assert exclusions.apply(kept) == kept
    assert exclusions.apply(replace(kept, url="https://www.elm.test/")) is None
    assert exclusions.apply(record(person="Ada Quill", emails=["ada@birchlane.test"])) is None


@pytest.mark.parametrize(
    ("person", "slug", "own", "shared"),
    [
        ("Åsa Sjöqvist", "asa-sjoqvist", "asa.sjoqvist", "kundtjanst"),
        ("Søren Kjærgård", "soeren-kjaergaard", "soeren", "bogholderi"),
        ("Bjørn Sæther", "bjorn-sather", "bjorn.saether", "firmapost"),
        ("Päivi Hämäläinen", "paivihamalainen", "paivi.hamalainen", "asiakaspalvelu"),
        ("Jiří Křížek", "jiri-krizek", "krizek", "podatelna"),
        ("Ștefan Țăranu", "stefan-taranu", "s.taranu", "programari"),
        ("Szőke Győző", "gyozo-szoke", "szoke.gyozo", "titkarsag"),
        ("Işıl Yıldırım", "isil-yildirim", "isil", "iletisim"),
        ("İLKER KILIÇ", "ilkerkilic", "ikilic", "bilgi"),
    ],
)
def test_no_spelling_of_a_name_stays(person, slug, own, shared):
    contact = record(
        url=f"https://birchlane.test/team/{slug}",
        person=person,
        department=person.upper(),
        emails=[f"{own}@birchlane.test", f"{shared}@birchlane.test"],
        social={"instagram": [f"https://instagram.com/{slug}"]},
    )
    kept = without_people(contact)
    assert kept.emails == [f"{shared}@birchlane.test"]
    assert (kept.url, kept.person, kept.department, kept.social) == (None, None, None, {})
    assert slug not in repr(kept)


@pytest.mark.parametrize(
    "local",
    # Most of these names are also plain words or trades.
    [
        *("bjork", "lind", "smed", "skov", "berg", "dahl", "lahti", "niemi"),
        *("seppa", "kovar", "novak", "cerny", "ciobanu", "morar", "rusu", "kovacs"),
        *("szabo", "nagy", "kiraly", "demir", "kaya", "deniz", "aslan", "umut"),
    ],
)
def test_a_mailbox_named_after_someone_goes_although_no_field_names_them(local):
    contact = record(organization="Birch & Lane", phones=[PHONE], emails=[f"{local}@post.test"])
    assert without_people(contact).emails == []
