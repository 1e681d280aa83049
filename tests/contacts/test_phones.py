import pytest

from tests.contacts.pages import extract, page, values

US = ("en-US", "https://www.tarnwick.com/contact")
GB = ("en-GB", "https://www.tarnwick.co.uk/contact")
DE = ("de", "https://www.tarnwick.de/kontakt")
FR = ("fr", "https://www.tarnwick.fr/contact")
IT = ("it", "https://www.tarnwick.it/contatti")
NL = ("nl", "https://www.tarnwick.nl/contact")
PL = ("pl", "https://www.tarnwick.pl/kontakt")


def numbers(snippet, lang, url):
    contacts = extract(page(f"<h1>Tarnwick</h1><div>{snippet}</div>", "Tarnwick", lang), url)
    return values(contacts, "phones"), values(contacts, "faxes")


@pytest.mark.parametrize(
    ("snippet", "lang", "suffix", "phone"),
    [
        (
            "5 Quay Street<br>Auckland 1010<br>New Zealand<br>Phone: 09 302 4417",
            "en",
            "com",
            "+6493024417",
        ),
        (
            "12 Wattle Road<br>Hawthorn VIC 3122<br>Phone: (03) 9818 4417",
            "en",
            "com",
            "+61398184417",
        ),
        ("14 Mill Row<br>Leeds LS1 4AB<br>Phone: 0113 496 0123", "en-US", "com", "+441134960123"),
        ("Telefon: 0316 824417", "de", "at", "+43316824417"),
        ("Téléphone : 021 312 44 17", "fr", "ch", "+41213124417"),
        ("Telefone: (11) 3555-0100", "pt", "com.br", "+551135550100"),
        ("Telefono: 051 234417", "it", "com", "+39051234417"),
        ("Teléfono: 915 234 417", "es", "com", "+34915234417"),
        ("Telefoon: 09 223 44 17", "nl-BE", "com", "+3292234417"),
        ("Phone: 021 427 4417<br>Fax: +353 21 427 4418", "en", "com", "+353214274417"),
    ],
    ids=[
        "country",
        "state",
        "postcode over language",
        "tld at",
        "tld ch",
        "tld br",
        "language it",
        "language es",
        "language's region",
        "another number",
    ],
)
def test_the_page_tells_the_region(snippet, lang, suffix, phone):
    assert numbers(snippet, lang, f"https://www.tarnwick.{suffix}/")[0] == [phone]


@pytest.mark.parametrize(
    ("snippet", "where", "phone"),
    [
        ("Tel: +44 (0)113 496 0123", GB, "+441134960123"),
        ("Tel.: 0049 (0) 761 / 45 87 12-0", DE, "+497614587120"),
        ("Tél. : 03.80.41.27.65", FR, "+33380412765"),
        ("Phone: (208) 555-0172 ext. 315", US, "+12085550172"),
        ("Tél. : 03 80 41 27 65 poste 12", FR, "+33380412765"),
        ("tel. 61 852 41 70 wew. 23", PL, "+48618524170"),
        ("Call 1-800-555-ROSE", US, "+18005557673"),
        ("Tel: \u202a0113&nbsp;496&#8203;&thinsp;0123\u202c", GB, "+441134960123"),
        ("Phone: 208&#8209;555&#8209;0172", US, "+12085550172"),
        ("Tel: <span>0113</span> <b>496</b> <span>0123</span>", GB, "+441134960123"),
        ('<a href="tel:%2B441134960123">Call us</a>', GB, "+441134960123"),
        ('<a href="tel:+441134960123">0113 496 0123</a>', GB, "+441134960123"),
        ("WhatsApp: 347 123 4417", IT, "+393471234417"),
    ],
)
def test_a_number_is_read_however_it_is_written(snippet, where, phone):
    assert numbers(snippet, *where) == ([phone], [])


@pytest.mark.parametrize("between", [" ", " / ", ", ", " - ", " or "])
def test_two_numbers_side_by_side_are_parted(between):
    found = numbers(f"Tel: 0113 496 0123{between}0113 496 0456", *GB)
    assert found == (["+441134960123", "+441134960456"], [])


def test_a_number_whose_country_cannot_be_told_stays_as_shown():
    assert numbers("Telefon: 738264", *DE) == (["738264"], [])


@pytest.mark.parametrize(
    "layout",
    [
        "Tel: {} Fax: {}",
        "Telefon {}<br>Telefax {}",
        "T {} | F {}",
        "{} (phone)<br>{} (fax)",
        "{} Tel<br>{} Fax",
        "<dl><dt>Phone<dd>{}<dt>Fax<dd>{}</dl>",
        "<table><tr><th>Phone<th>Fax<tr><td>{}<td>{}</table>",
        '<p><i class="fa fa-phone"></i> {}</p><p><i class="fa fa-fax"></i> {}</p>',
        '<p><img src="/i/phone.svg" alt=""> {}</p><p><img src="/i/fax.svg" alt=""> {}</p>',
        "☎ {}<br>📠 {}",
        'Tel: {}<br>Fax: <a href="tel:+441134960456">{}</a>',
    ],
)
def test_a_fax_is_told_by_its_cue_or_icon(layout):
    found = numbers(layout.format("0113 496 0123", "0113 496 0456"), *GB)
    assert found == (["+441134960123"], ["+441134960456"])


@pytest.mark.parametrize(
    ("snippet", "where", "number"),
    [
        ("Tel./Fax: 0761 4587120", DE, "+497614587120"),
        ("tel/faks 61 852 41 70", PL, "+48618524170"),
    ],
)
def test_one_number_may_be_both(snippet, where, number):
    assert numbers(snippet, *where) == ([number], [number])


@pytest.mark.parametrize(
    ("noise", "where"),
    [
        ("Stand: 03.04.2025 08:30", DE),
        ("Betriebsferien 01.08.2025 - 21.08.2025", DE),
        ("Prix : 1 250 000,00 €", FR),
        ("Download scan_0113_496_0456.pdf", GB),
        ("IBAN: DE89 3704 0044 0532 0130 00", DE),
        ("Sort code 20-45-77, account number 01134960", GB),
        ("Steuernummer: 06412/45871", DE),
        ("P.IVA 02345670158", IT),
        ("NIP: 618-524-17-09, REGON 618524170", PL),
        ("KvK 30231456", NL),
        ("Order number 2085550172", US),
        ("ISBN 0-306-40615-2", US),
    ],
)
def test_other_numbers_are_no_phones(noise, where):
    found = numbers(f"<p>Tel. +44 113 496 0123</p><p>{noise}</p>", *where)
    assert found == (["+441134960123"], [])
