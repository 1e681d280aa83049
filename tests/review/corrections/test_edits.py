"""Each kind of edit, as it reaches the exports."""

import pytest

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.errors import InputError
from tests.review.jobs import (
    HOME,
    PAGES,
    SITE,
    TEAM,
    crawled,
    make_job,
    oak_records,
    report,
    reviewing,
)

PHONE = "+441134960123"


@pytest.fixture
def user(tmp_path):
    with reviewing(make_job(tmp_path)) as reviewer:
        yield reviewer


def test_labels_in_a_missed_card_make_a_record_with_normal_values(user):
    user.label("PER", "q vor")
    user.label("TEL", "0113 496 0777")
    *old, new = user.exported()
    assert old == oak_records()
    assert (new.organization, new.person) == ("Oak Yard Ltd", "zq vorn")
    assert (new.phones, new.url, new.country) == (["+441134960777"], TEAM, None)
    assert all(PAGES[e["url"]][e["start"] : e["end"]] == e["text"] for e in new.evidence)


def test_a_boundary_moves_by_words_and_stops_at_another_value(user):
    user.change("resize", "Head", start=0, end=1)
    assert user.exported()[1].job_title == "Head Sawyer"
    with pytest.raises(InputError, match="another value"):
        user.change("resize", "Head Sawyer", start=-1, end=0)
    with pytest.raises(InputError, match="at least one word"):
        user.change("resize", "Head Sawyer", start=1, end=-1)


def test_a_footer_is_corrected_once(user):
    user.change("retype", PHONE, type="FAX")
    user.change("delete", "Leeds")
    office = user.exported()[0]
    assert (office.phones, office.faxes, office.city) == ([], [PHONE], None)
    assert (office.street, office.country) == ("14 Mill Row", "GB")
    assert ([it["type"] for it in user.marks(PHONE, HOME)], user.marks("Leeds", HOME)) == (
        ["FAX"],
        [],
    )


def test_a_value_stays_while_another_page_says_it_in_other_words(tmp_path):
    pages = PAGES | {HOME: PAGES[HOME].replace("Welcome", "Telephone: 0113 496 0123")}
    with reviewing(make_job(tmp_path, [crawled(pages)])) as user:
        assert HOME in user.change("delete", PHONE)["note"]
        assert (user.table()[0]["phone"], user.marks(PHONE)) == (PHONE, [])


def test_values_move_between_records(user):
    user.change("move", "ann@oak.test", to="0")
    user.change("move", PHONE, to="new")
    user.change("move", "Head", to="none")
    office, ann, new = user.exported()
    assert (office.emails, office.phones) == (["ann@oak.test"], [])
    assert (ann.emails, ann.job_title, new.phones) == ([], None, [PHONE])
    assert user.marks("Head")[0]["records"] == []


def test_deleting_a_record_leaves_the_shared_name_to_the_others(user):
    user.edit("drop", record=1)
    assert user.exported() == oak_records()[:1]
    assert user.edit("drop", record=0)["status"] == "no_contacts"


def test_another_firm_keeps_its_name_when_the_sites_changes(user):
    held = {"record": 1, "field": "organization", "value": "Oak Yard Ltd"}
    user.edit("enter", text="Reed Saws", only_here=True, **held)
    user.edit("enter", column="organization", text="Oak & Sons")
    assert [it.organization for it in user.exported()] == ["Oak & Sons", "Reed Saws"]
    user.edit("clear", column="organization")
    assert user.table()[0]["organization"] == ""
    user.pick("organization", "Oak Yard Ltd")
    assert [it.organization for it in user.exported()] == ["Oak Yard Ltd", "Reed Saws"]


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        ("phone", "(0113) 496-0888 ext. 12", "+441134960888"),
        ("email", " Post@Oak.test ", "post@oak.test"),
        ("street", "2\tElm \0Road", "2 Elm Road"),
        ("state", "West Yorkshire", "West Yorkshire"),
        ("postcode", "ls2 9zz", "LS2 9ZZ"),
        ("country", "Ireland", "IE"),
        ("hours", "Mon-Fri 9am-5pm", "Mon-Fri 9am-5pm"),
        ("person", "Mary Hale", "Mary Hale"),
        ("job_title", "Owner", "Owner"),
        ("person_email", "a.reed@oak.test", "a.reed@oak.test"),
        ("vat_id", "980 7806 84", "GB980780684"),
        ("facebook", "facebook.com/oakyard/", "https://www.facebook.com/oakyard"),
    ],
)
def test_any_cell_can_be_entered_and_cleared(user, column, text, value):
    user.edit("enter", column=column, text=text)
    [row] = user.table()
    assert (row[column], user.cell(column)["evidence"]["origin"]) == (value, "entered")
    proofs = [it for record in user.exported() for it in record.evidence if it["value"] == value]
    assert [(it["origin"], it["url"]) for it in proofs] == [("entered", None)]
    assert row["opening_hours"] == ("Mo-Fr 09:00-17:00" if column == "hours" else "")
    user.edit("clear", column=column)
    assert user.table()[0][column] == ""
    assert (value.encode() in user.download("contacts.csv")) == (column == "person")


def test_a_typo_is_replaced_and_a_found_value_is_kept(user):
    for text in ("0113 496 0887", "0113 496 0888"):
        user.edit("enter", column="phone", text=text)
    assert user.exported()[0].phones == ["+441134960888", PHONE]


def test_clearing_a_cell_leaves_a_person_their_mailbox(user):
    user.edit("enter", column="email", text="ann@oak.test")
    assert "stays in the records" in user.edit("clear", column="email")["note"]
    assert (user.table()[0]["email"], user.exported()[1].emails) == ("", ["ann@oak.test"])


def test_a_row_that_another_window_has_changed_is_not_accepted(user):
    digest = user.view()["cells_digest"]
    user.edit("enter", column="contact_form_url", text="oak.test/write")
    with pytest.raises(InputError, match="another window"):
        user.edit("accept_row", cells=digest)
    assert user.table()[0]["contact_form_url"] == "https://oak.test/write"


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("phone", "£32.99"),
        ("phone", "€ 0113 496 0888"),
        ("phone", "12.03.2024"),
        ("phone", "0113 496 0888, 0113 496 0889"),
        ("email", "a@oak.test, b@oak.test"),
        ("country", "Narnia"),
        ("postcode", "Leeds"),
        ("postcode", "10969"),
        ("city", "1234"),
        ("street", "x" * 2001),
        ("vat_id", "GB 980 7806 85"),
        ("facebook", "https://www.instagram.com/oakyard"),
        ("contact_form_url", "javascript:go()"),
        ("status", "found"),
    ],
)
def test_a_value_that_is_refused_changes_nothing(user, column, text):
    with pytest.raises(InputError):
        user.edit("enter", column=column, text=text)
    assert (user.exported(), user.workspace.store.sites()) == (oak_records(), [])


def test_another_place_brings_its_whole_address_and_no_hours_of_the_first(tmp_path):
    office, branch = oak_records()[0], oak_records()[0]
    office.hours, office.opening_hours = "Mon 9-17", "Mo 09:00-17:00"
    branch.street, branch.city, branch.postcode, branch.evidence = "2 Elm Road", "York", None, []
    branch.phones = ["+441904496000"]
    with reviewing(make_job(tmp_path, [report(SITE, [office, branch], PAGES)])) as user:
        user.pick("city", "York")
        shown = [user.table()[0][name] for name in ("street", "city", "postcode", "opening_hours")]
        assert shown == ["2 Elm Road", "York", "", ""]
        assert (user.exported()[0].city, user.table()[0]["phone"]) == ("York", "+441904496000")


def test_a_persons_cleared_mailbox_stays_so_until_another_person_is_picked(tmp_path):
    ann = oak_records()[1]
    ann.emails.append("a.reed@oak.test")
    mary = Contact("Oak Yard Ltd", "Mary Hale", emails=["mary@oak.test"])
    with reviewing(make_job(tmp_path, [report(SITE, [ann, mary], PAGES)])) as user:
        user.edit("clear", column="person_email")
        user.edit("enter", column="job_title", text="Owner")
        assert [user.table()[0][name] for name in ("person", "person_email")] == ["Ann Reed", ""]
        user.pick("person", "Mary Hale")
        assert [user.table()[0][name] for name in ("job_title", "person_email")] == [
            "",
            "mary@oak.test",
        ]


def test_lines_of_hours_add_up_and_go_one_by_one(tmp_path):
    pages = {HOME: PAGES[HOME], TEAM: PAGES[TEAM] + "<p>Mon-Fri 9-17</p><p>or</p><p>Sat 9-12</p>"}
    with reviewing(make_job(tmp_path, [report(SITE, oak_records(), pages)])) as user:
        user.label("HOURS", "Sat 9-12")
        user.label("HOURS", "Mon-Fri 9-17")
        assert user.table()[0]["opening_hours"] == "Mo-Fr 09:00-17:00; Sa 09:00-12:00"
        user.change("delete", "Mon-Fri 9-17 Sat 9-12")
        assert user.table()[0]["opening_hours"] == "Mo-Fr 09:00-17:00"


@pytest.mark.parametrize(
    ("line", "week"),
    [
        ("Sat 9-12", "Mo-Fr 09:00-17:00; Sa 09:00-12:00"),
        ("Sun 10-11", "Mo-Fr 09:00-17:00; Sa 09:00-12:00; Su 10:00-11:00"),
        ("Mon-Sat 8-16", "Mo-Sa 08:00-16:00"),
    ],
)
def test_a_line_of_hours_replaces_those_from_elsewhere_only_if_it_has_all_their_days(
    tmp_path, line, week
):
    pages = PAGES | {TEAM: f"{PAGES[TEAM]}<p>{line}</p>"}
    with reviewing(make_job(tmp_path, [report(SITE, oak_records(), pages)])) as user:
        user.edit("enter", column="hours", text="Mon-Fri 9-17, Sat 9-12")
        user.label("HOURS", line, column="hours")
        assert user.table()[0]["opening_hours"] == week


def test_an_own_type_is_exported_beside_its_contact(user):
    user.ask("add_type", name="hourly rate")
    user.label("HOURLY_RATE", "£5")
    user.change("move", "£5", to="new")
    user.change("move", PHONE, to=str(user.record("£5")))
    rows = user.table("contacts.csv")
    assert [(it["phones"], it["entities"]) for it in rows[2:]] == [
        (PHONE, ""),
        ("", "HOURLY_RATE: £5"),
    ]
    assert user.table()[0]["phone"] == PHONE
    with pytest.raises(InputError, match="still used"):
        user.ask("remove_type", name="HOURLY_RATE")


def test_a_types_name_has_any_letters_but_is_no_built_in_one(user):
    for name in ("Öffnungstag", "価格", "कीमत"):
        assert user.ask("add_type", name=name)["types"][-1]["name"] == name.upper()
    for name in ("tel", "Phone", "e_mail", "job title", "social", "価格", "<b>", "1st", ""):
        with pytest.raises(InputError):
            user.ask("add_type", name=name)


def test_words_that_markup_names_get_no_second_mark(tmp_path):
    records = oak_records()
    records[1].evidence[1]["origin"] = "markup"
    with reviewing(make_job(tmp_path, [report(SITE, records, PAGES)])) as user:
        assert [it["records"] for it in user.marks("Ann Reed")] == [[1]]
        user.label("PER", "Ann Reed")
        assert [(it["origin"], it["records"]) for it in user.marks("Ann Reed")] == [("text", [1])]


def test_an_edit_of_an_earlier_reading_is_refused(user, tmp_path):
    version = user.view()["version"]
    make_job(tmp_path, [report(SITE, oak_records()[::-1], PAGES)])
    with pytest.raises(InputError, match="read anew"):
        user.edit("drop", record=1, version=version)
