import pytest

from scrapy_webstruct.contacts.candidates.streets import with_house_numbers, with_postcodes_freed
from scrapy_webstruct.contacts.mentions import text_mention
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import extract, page, rows

PARTS = ("street", "city", "state", "postcode")
# The site's language and suffix, the address as written, and its parts.
ADDRESSES = {
    "suite": (
        "en",
        "com",
        "410 Alder Street, Suite 300<br>Portland, OR 97204",
        ("410 Alder Street, Suite 300", "Portland", "OR", "97204"),
    ),
    "suite on its own line": (
        "en",
        "com",
        "410 Alder Street<br>Suite 300<br>Portland, Oregon 97204-1182",
        ("410 Alder Street Suite 300", "Portland", "Oregon", "97204-1182"),
    ),
    "floor first": (
        "en",
        "co.uk",
        "2nd Floor, 14 Mill Row, Leeds, LS1 4AB",
        ("2nd Floor, 14 Mill Row", "Leeds", None, "LS1 4AB"),
    ),
    "unit before a slash": (
        "en",
        "com.au",
        "4/12 Wattle Road, Hawthorn VIC 3122",
        ("4/12 Wattle Road", "Hawthorn", "VIC", "3122"),
    ),
    "box en": (
        "en",
        "com",
        "P.O. Box 1184<br>Boise, ID 83701",
        ("P.O. Box 1184", "Boise", "ID", "83701"),
    ),
    "box de": (
        "de",
        "de",
        "Postfach 10 24 17<br>70020 Stuttgart",
        ("Postfach 10 24 17", "Stuttgart", None, "70020"),
    ),
    "box nl": (
        "nl",
        "nl",
        "Postbus 417<br>3500 AK Utrecht",
        ("Postbus 417", "Utrecht", None, "3500 AK"),
    ),
    "range en": (
        "en",
        "co.uk",
        "27-31 Foundry Street<br>Sheffield<br>S3 8EN",
        ("27-31 Foundry Street", "Sheffield", None, "S3 8EN"),
    ),
    "range de": (
        "de",
        "de",
        "Karl-Marx-Str. 12–14<br>60311 Frankfurt am Main",
        ("Karl-Marx-Str. 12–14", "Frankfurt am Main", None, "60311"),
    ),
    "postcode first fr": (
        "fr",
        "fr",
        "18 bis, rue des Tanneurs<br>42000 Saint-Étienne",
        ("18 bis, rue des Tanneurs", "Saint-Étienne", None, "42000"),
    ),
    "postcode first es": (
        "es",
        "es",
        "C/ Alfareros, 23, 2º B<br>28012 Madrid",
        ("C/ Alfareros, 23, 2º B", "Madrid", None, "28012"),
    ),
    "postcode first it": (
        "it",
        "it",
        "Via dei Fornaciai, 9 - 40026 Imola (BO)",
        ("Via dei Fornaciai, 9", "Imola", "BO", "40026"),
    ),
    "postcode first pt": (
        "pt",
        "pt",
        "Rua das Oliveiras, n.º 45<br>4050-449 Porto",
        ("Rua das Oliveiras, n.º 45", "Porto", None, "4050-449"),
    ),
    "town before street": (
        "pl",
        "pl",
        "61-758 Poznań, ul. Garbary 17/3",
        ("ul. Garbary 17/3", "Poznań", None, "61-758"),
    ),
    "no commas us": (
        "en",
        "com",
        "88 Canyon Road Salt Lake City UT 84103",
        ("88 Canyon Road", "Salt Lake City", "UT", "84103"),
    ),
    "no commas ca": (
        "en",
        "ca",
        "230 King Street West Toronto ON M5H 1K5",
        ("230 King Street West", "Toronto", "ON", "M5H 1K5"),
    ),
    "no commas nl": (
        "nl",
        "nl",
        "Molenstraat 14a 2513 BK Den Haag",
        ("Molenstraat 14a", "Den Haag", None, "2513 BK"),
    ),
    "province es": (
        "es",
        "es",
        "Avda. de los Olmos, 14<br>41710 Utrera (Sevilla)",
        ("Avda. de los Olmos, 14", "Utrera", "Sevilla", "41710"),
    ),
    "district br": (
        "pt",
        "com.br",
        "Rua das Figueiras, 1240 - Centro<br>Londrina - PR<br>CEP: 86010-190",
        ("Rua das Figueiras, 1240", "Londrina", "PR", "86010-190"),
    ),
}


def read(address, lang, suffix):
    body = f"<h1>Tarnwick</h1><p>{address}</p><p>info@tarnwick.{suffix}</p>"
    return extract(page(body, "Tarnwick", lang), f"https://www.tarnwick.{suffix}/contact")


@pytest.mark.parametrize("kind", ADDRESSES)
def test_an_address_is_split_into_its_parts(kind):
    lang, suffix, written, parts = ADDRESSES[kind]
    [(street, *others)] = rows(read(written, lang, suffix), *PARTS)
    # Whether a comma stands for a line break is no matter.
    assert ((street or "").replace(",", ""), *others) == (parts[0].replace(",", ""), *parts[1:])


@pytest.mark.parametrize(
    ("lang", "address", "country"),
    [
        ("en", "14 Mill Row<br>Leeds LS1 4AB<br>United Kingdom", "GB"),
        ("en", "410 Alder Street, Portland, OR 97204, USA", "US"),
        ("en", "Lindenallee 12<br>79098 Freiburg<br>Germany", "DE"),
        ("de", "Amselweg 7<br>8010 Graz<br>Österreich", "AT"),
        ("de", "Amselweg 7<br>CH-8004 Zürich", "CH"),
        ("fr", "Rue des Tanneurs 18<br>4020 Liège<br>Belgique", "BE"),
        ("es", "Calle Alfareros 23, 28012 Madrid, España", "ES"),
        ("pl", "ul. Garbary 17<br>61-758 Poznań<br>Polska", "PL"),
    ],
)
def test_the_country_is_an_iso_code(lang, address, country):
    assert rows(read(address, lang, "com"), "country") == [(country,)]


def test_a_street_address_and_a_box_of_one_party_are_one_record():
    both = """<b>Bezoekadres</b><br>Molenstraat 14<br>3511 KB Utrecht</p>
    <p><b>Postadres</b><br>Postbus 417<br>3500 AK Utrecht"""
    assert rows(read(both, "nl", "nl"), "street", "postcode") == [("Molenstraat 14", "3511 KB")]


def test_an_address_in_a_sentence_is_read():
    sentence = "You can find our shop at 410 Alder Street, Portland, OR 97204, next to the library."
    assert rows(read(sentence, "en", "com"), *PARTS) == [
        ("410 Alder Street", "Portland", "OR", "97204")
    ]


@pytest.mark.parametrize(
    ("lang", "sentence", "parts"),
    [
        (
            "it",
            "Il sito è di Tarnwick S.r.l., con sede legale in via dei Tigli 9 - 40026 Imola.",
            ("via dei Tigli 9", "Imola", "40026"),
        ),
        (
            "es",
            "El titular de esta web es Tarnwick S.L., con domicilio en C/ Olmos, 5, 41710 Utrera.",
            ("C/ Olmos, 5", "Utrera", "41710"),
        ),
    ],
)
def test_the_seat_in_a_legal_notice_is_read(lang, sentence, parts):
    assert rows(read(sentence, lang, lang), "street", "city", "postcode") == [parts]


def test_towns_in_prose_are_no_address():
    sentence = "Since 1998 we have delivered 12000 bicycles to Leeds, York and Sheffield."
    assert rows(read(sentence, "en", "co.uk"), *PARTS) == [(None, None, None, None)]


def test_the_firms_name_is_no_part_of_its_street():
    line = "Birch &amp; Lane Ltd, 14 Mill Row, Leeds LS1 4AB"
    assert rows(read(line, "en", "co.uk"), "street") == [("14 Mill Row",)]


@pytest.mark.parametrize(
    ("region", "is_tagged", "parts"),
    [
        ("BR", True, ["Rua das Figueiras, 1240"]),
        ("BR", False, ["Rua das Figueiras, 1240"]),
        ("CH", True, ["Rua das Figueiras", "1240"]),
    ],
)
def test_a_number_after_a_bare_street_is_the_houses_unless_it_is_a_postcode(
    region, is_tagged, parts
):
    whole = Page("Rua das Figueiras, 1240 - Centro")
    values = [text_mention(whole, "STREET", 0, 17), text_mention(whole, "ZIPCODE", 19, 23)]
    mended = with_house_numbers(whole, values[: 1 + is_tagged], [region])
    assert [value.text for value in mended] == parts


@pytest.mark.parametrize(
    ("lang", "suffix", "written", "parts"),
    [
        (
            "de",
            "de",
            "Töpferweg 10<br>21423 Winsen (Luhe)<br>Tel. 04171 5550123",
            ("Töpferweg 10", "Winsen (Luhe)", None, "21423"),
        ),
        (
            "en",
            "com.au",
            "Brisbane, Queensland +61 (7) 5550 2503 enquiries@tarnwick.com.au",
            (None, "Brisbane", "Queensland", None),
        ),
    ],
    ids=["river", "town alone"],
)
def test_a_town_is_whole_and_needs_no_street(lang, suffix, written, parts):
    html = page(f"<p>{written}</p>", "Tarnwick", lang)
    assert rows(extract(html, f"https://tarnwick.{suffix}/"), *PARTS) == [parts]


def test_a_street_gives_up_the_postcode_that_it_took_in():
    parsed = Page("<p>Carretera del Olmo, Km 1. CP 11540</p>")
    street = text_mention(parsed, "STREET", 0, len(parsed.text.strip()))
    postcode = text_mention(parsed, "ZIPCODE", street.end - 5, street.end, 0.6)
    found = with_postcodes_freed(parsed, [street], [postcode])
    assert [mention.text for mention in found] == ["Carretera del Olmo, Km 1", "11540"]
