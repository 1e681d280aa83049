import pytest

from scrapy_webstruct.contacts.regions import record_country
from tests.contacts.pages import extract, page


@pytest.mark.parametrize(
    ("details", "country", "source"),
    [
        ("Office 509, Al Noor Building, Al Barsha<br>Dubai<br>+91 44 2345 6710", "AE", "address"),
        ("220 Bow Crescent<br>Calgary, AB T2P 1J9", "CA", "address"),
        ("12 Dundas Street<br>London, ON N6A 1E8", "CA", "address"),
        ("Phone: +254 20 496 0123", "KE", "phone"),
        ("Email: info@kavira.in", "IN", "site"),
    ],
)
def test_the_country_is_the_addresss_else_the_phones_else_the_sites(details, country, source):
    html = page(f"<h1>Contact</h1><p>{details}</p>", "Kavira Systems", "en-IN")
    [contact] = extract(html, "https://kavira.in/contact")
    [proof] = [proof for proof in contact.evidence if proof["field"] == "country"]
    assert (contact.country, proof["origin"], proof["inferred_from"]) == (
        country,
        "inferred",
        source,
    )


def test_english_alone_tells_no_country():
    [contact] = extract(page("<p>Email: info@kavira.com</p>"), "https://kavira.com/contact")
    assert contact.country is None


def test_a_named_country_is_not_inferred():
    html = page("<p>5 Admiralty Road, Lekki<br>Lagos<br>Nigeria</p><p>info@kavira.com</p>")
    [contact] = extract(html, "https://kavira.com/contact")
    [proof] = [proof for proof in contact.evidence if proof["field"] == "country"]
    assert (contact.country, proof["origin"], proof["text"]) == ("NG", "text", "Nigeria")


def test_a_states_namesake_does_not_move_a_town_abroad():
    votes = {"AR": 8.5, "ES": 1.5}
    assert record_country({"STATE": "Paraná"}, ["AR"], votes).code == "AR"
    assert record_country({"STATE": "Paraná"}, [], {}).code == "BR"
