import pytest

from scrapy_webstruct import ContactExtractor
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.people import PERSON_COLUMNS, phones_with_extensions
from scrapy_webstruct.site.row import SiteOutcome, summarize
from tests.exports.outcomes import BIRCH, FIRM, HOME, record


def test_a_persons_row():
    assert list(BIRCH.people()[0].row().items()) == list(
        zip(
            PERSON_COLUMNS,
            [
                *("Anna", "van der Berg", "Founder", "owner", "management", "anna@birch.test"),
                *("+441134960123 ext. 12", "https://www.linkedin.com/in/anna-berg", 0.95, HOME),
            ],
            strict=True,
        )
    )


def test_the_table_has_the_most_senior_person_and_only_the_firms_profiles():
    row = summarize(BIRCH)
    names = ("site", "person", "job_title", "person_email", "vat_id", "linkedin", "facebook")
    assert [row[name] for name in names] == [
        *("birch.test", "Anna van der Berg", "Founder", "anna@birch.test", "GB980780684"),
        *("", "https://www.facebook.com/birch"),
    ]


def test_no_mailbox_is_guessed_or_shared_and_no_stranger_is_listed():
    contacts = [
        FIRM,
        record(person="Ann Lee", job_title="Owner", emails=["info@birch.test"]),
        record(person="Bo Ash", emails=["bo.ash@birch.test", "yard@birch.test"]),
        record(person="Cy Elm", emails=["yard@birch.test"]),
        record(person="Di Fox", job_title="CEO", organization="Pixel Works GmbH"),
    ]
    people = SiteOutcome("found", contacts=contacts).people()
    mailboxes = {person.contact.person: person.email for person in people}
    assert mailboxes == {"Ann Lee": "", "Bo Ash": "bo.ash@birch.test", "Cy Elm": ""}


def test_a_listed_profile_goes_to_social_and_is_no_site():
    row = summarize(SiteOutcome("platform", final_url="https://m.facebook.com/Birch/"))
    assert row["social"] == row["facebook"] == "https://www.facebook.com/birch"
    assert row["site"] == ""


@pytest.mark.parametrize(
    ("shown", "extension"),
    [
        ("+44 113 496 0123 ext. 12", " ext. 12"),
        ("+44 113 496 0123 (Durchwahl 7)", " ext. 7"),
        ('<a href="tel:+441134960123">+44 113 496 0123</a> x204', " ext. 204"),
        ('<a href="tel:+441134960123;ext=31">+44 113 496 0123</a>', " ext. 31"),
        ("+44 113 496 0123, 9 to 5", ""),
    ],
)
def test_an_extension_is_kept_from_the_page(shown, extension):
    html = f"<p>Birch Ltd<br>Phone: {shown}<br>Email: info@birch.test</p>"
    [contact] = merge_contacts(ContactExtractor().extract(html, url=HOME).contacts)
    assert contact.phones == ["+441134960123"]
    assert phones_with_extensions(contact) == [f"+441134960123{extension}"]
