import pytest

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.merge import merge_contacts
from tests.contacts.pages import rows
from tests.site.sites import read_site

PHONE, INFO, PROFILE = "+441134960123", "info@birch.test", "https://www.facebook.com/birch"
PLACE = {"street": "14 Mill Row", "postcode": "LS1 4AB", "phones": [PHONE], "emails": [INFO]}


def on(path, **fields):
    return Contact(url=f"https://birch.test/{path}", site="birch.test", confidence=0.9, **fields)


FIRM = [on(path, organization="Birch & Lane Ltd", **PLACE) for path in ("", "contact")]


@pytest.mark.parametrize(
    "outsider",
    [
        on(
            "imprint",
            person="Ivo Kent",
            job_title="Data Protection Officer",
            emails=["ik@shield.test"],
        ),
        on("imprint", department="Datenschutz", street="2 Quay Street", postcode="M3 3HN"),
        on("imprint", emails=["dpo@shield.test"], phones=["+441614960456"]),
        on("privacy-policy", street="1600 Lakeside Parkway", city="Fairview"),
    ],
)
def test_an_outsider_is_no_record_of_the_site(outsider):
    assert rows(merge_contacts([*FIRM, outsider]), "street", "emails") == [("14 Mill Row", INFO)]


def test_the_firms_own_officer_is_staff():
    officer = on(
        "privacy",
        person="Ada Quill",
        job_title="Data Protection Officer",
        emails=["dpo@birch.test"],
    )
    assert rows(merge_contacts([*FIRM, officer]), "person", "organization")[1] == (
        "Ada Quill",
        "Birch & Lane Ltd",
    )


def test_records_get_the_sites_name_but_another_firm_keeps_its_own():
    staff = [
        on("team", person="Ada Quill", job_title="Director"),
        on(
            "ben", person="Ben Reed", job_title="Joiner", organization="Birch & Lane - fine joinery"
        ),
        on("stockists", organization="Oxlade Tools", street="8 Forge Street"),
    ]
    names = {c.person or c.street: c.organization for c in merge_contacts([*FIRM, *staff])}
    assert names.pop("8 Forge Street") == "Oxlade Tools"
    assert set(names.values()) == {"Birch & Lane Ltd"}


def test_a_front_page_without_details_names_the_site():
    front = "<h1>Birch &amp; Lane Ltd</h1><footer>© 2026 Birch &amp; Lane Ltd</footer>"
    pages = {"": front, "contact": "<h1>Contact</h1><p>Tel: 0113 496 0123</p>"}
    [contact] = read_site(pages, name="Home")
    assert contact.organization == "Birch & Lane Ltd"
    assert "Birch & Lane Ltd" in [proof["value"] for proof in contact.evidence]


def test_the_firms_address_and_profiles_stay_with_the_firm():
    social = {"facebook": [PROFILE]}
    staff = [
        on(
            "ada", person="Ada Quill", social=social, **PLACE | {"emails": [INFO, "ada@birch.test"]}
        ),
        on("ben", person="Ben Reed", job_title="Joiner", social=social),
    ]
    firm, ada, ben = merge_contacts([*FIRM, *staff])
    assert (firm.social, ada.social, ben.social) == (social, {}, {})
    assert (ada.street, ada.phones, ada.emails) == (None, [], ["ada@birch.test"])


def test_a_sole_trader_is_one_record():
    [record] = merge_contacts([*FIRM, on("imprint", person="Ada Quill", **PLACE)])
    assert (record.person, record.street) == ("Ada Quill", "14 Mill Row")


def test_one_person_under_several_spellings_is_one_record():
    names = ["Ada P. Quill", "Dr Ada Quill", "Quill", "B. Reed", "C. Reed"]
    merged = merge_contacts(on(f"page{n}", person=name) for n, name in enumerate(names))
    assert [contact.person for contact in merged] == ["Ada P. Quill", "B. Reed", "C. Reed"]


def test_a_number_that_one_page_read_as_foreign_takes_the_sites_country():
    pages = {
        "": "<h1>Kontakt</h1><p>Havnegata 9<br>8009 Bodø<br>Norge</p><p>Telefon: 75 50 70 41</p>",
        "ansatte": "<p>Tel: 75 50 70 41</p>",
    }
    records = read_site(pages, host="havnelegene.com", name="Havnelegene", lang="en")
    assert {phone for record in records for phone in record.phones} == {"+4775507041"}


@pytest.mark.parametrize(
    ("one", "other", "is_one_person"),
    [
        ("Ada Quill", "Ada Pearl Quill", True),
        ("A.P. Quill", "Ada Pearl Quill", True),
        ("Chris Quill", "Christopher Quill", True),
        ("Ravi Agrawal", "Ravi Agarwal", True),
        ("Daniel Quill", "Daniela Quill", False),
        ("Ada Quill", "Ada Quinn", False),
    ],
)
def test_a_short_form_of_a_name_joins_the_full_one(one, other, is_one_person):
    merged = merge_contacts([on("", person=one), on("team", person=other, job_title="Joiner")])
    assert len(merged) == 2 - is_one_person


def test_an_initial_that_fits_two_people_joins_neither():
    names = ["A. Quill", "Ada Quill", "Alan Quill"]
    assert len(merge_contacts(on(f"page{n}", person=name) for n, name in enumerate(names))) == 3


def test_the_hours_in_the_firms_block_on_a_profile_page_go_to_the_firm():
    week = {"hours": "Weekdays 9-5", "opening_hours": "Mo-Fr 09:00-17:00"}
    details = PLACE | week | {"emails": [INFO, "ada@birch.test"]}
    staff = [
        on("ada", person="Ada Quill", **details),
        on("ben", person="Ben Reed", job_title="Joiner"),
    ]
    firm, ada, _ = merge_contacts([*FIRM, *staff])
    assert (firm.opening_hours, ada.opening_hours) == ("Mo-Fr 09:00-17:00", None)


def proof(field, value, path, start=0, xpath="/html/body/p"):
    return {
        "field": field, "value": value, "text": value, "url": f"https://birch.test/{path}",
        "start": start, "end": start + 9, "xpath": xpath, "origin": "text", "confidence": 0.9,
    }  # fmt: skip


def test_a_firm_that_is_named_after_its_only_person_is_that_persons_record():
    firm = on("", organization="Quill Law", **PLACE)
    [record] = merge_contacts([firm, on("about", person="Ada Quill", phones=[PHONE])])
    assert (record.person, record.street) == ("Ada Quill", "14 Mill Row")


def test_a_header_with_both_numbers_leaves_each_with_its_branch():
    branches = {"14 Mill Row": PHONE, "3 Fossgate Yard": "+441904496031"}
    records = [
        on(
            "contact",
            street=street,
            phones=list(branches.values()),
            evidence=[
                proof("street", street, "contact", 5000 * place),
                proof("phones", phone, "contact", 5000 * place + 50),
                *(proof("phones", number, "contact") for number in branches.values()),
            ],
        )
        for place, (street, phone) in enumerate(branches.items(), 1)
    ]
    assert dict(rows(merge_contacts(records), "street", "phones")) == branches


def test_a_floating_button_gives_the_firms_number_to_no_person():
    staff = [
        on(
            name,
            person=name,
            phones=[PHONE],
            evidence=[proof("phones", PHONE, name, 0, f"/a[{n}]")],
        )
        for n, name in enumerate(["Ada Quill", "Ben Reed", "Cy Marsh"])
    ]
    assert [record.phones for record in merge_contacts(FIRM + staff)] == [[PHONE], [], [], []]


def test_the_surer_reading_of_a_town_wins():
    def read_as(town, path, confidence):
        evidence = [proof("city", town, path) | {"confidence": confidence}]
        return on(path, city=town, evidence=evidence, **PLACE)

    [record] = merge_contacts([read_as("Yorkshire", "", 0.4), read_as("Leeds", "contact", 0.8)])
    assert record.city == "Leeds"


def test_a_street_that_one_page_ran_into_its_town_is_not_the_fuller_one():
    def read_as(street, city, path, confidence):
        fields = {"street": street, "city": city}
        evidence = [proof(*field, path) | {"confidence": confidence} for field in fields.items()]
        return on(path, evidence=evidence, phones=[PHONE], **fields)

    readings = [
        read_as("Mill Row, Otley", "Yorkshire", "", 0.6),
        read_as("Mill Row", "Otley", "a", 0.9),
    ]
    assert rows(merge_contacts(readings), "street", "city") == [("Mill Row", "Otley")]
