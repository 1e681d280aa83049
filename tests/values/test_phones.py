import pytest

from scrapy_webstruct.values.phones import Phone, find_numbers, normalize_phone, phone_in_link


def numbers(text):
    return [text[found.start : found.end] for found in find_numbers(text)]


def cues(text):
    return [found.cue for found in find_numbers(text)]


@pytest.mark.parametrize(
    "number",
    [
        "+44 (0)113 496 0123",
        "(208) 555-0172",
        "(+48) 601 555 012",
        "+(91)-(11)-43855500",
        "+43 – (0)1 – 361 55 98-98",
        "0 61 51 / 555 -220",
        "+49 (0) 2301 / 555-600",
        "03.80.55.27.91",
        "054/31.05.00",
        "952.555.716",
        "(11) 9.5556-9775",
        "(0xx11) 3555-0100",
        "0049 (0)421 5550123",
        "613-\u200b555-\u200b01\u200b08",
        "+1\ufe0d 613‑555‑0185",
        "٠٢٢٥٥٥٠١٢٣",
        "1-800-555-ROSE",
        "1-844-HOMEFIX",
        "(216) 555-EYES",
    ],
)
def test_a_number_is_found_whole(number):
    assert numbers(f"Birch Lane {number}, thanks") == [number]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0421 5550123 / 0421 5550124", ["0421 5550123", "0421 5550124"]),
        ("952 55 47 16 - 600 55 34 56", ["952 55 47 16", "600 55 34 56"]),
        ("0113 496 0123 07700 900123", ["0113 496 0123", "07700 900123"]),
        ("03 80 55 27 91 06 12 55 56 78", ["03 80 55 27 91", "06 12 55 56 78"]),
        ("208-555-0172 (208) 555-0173", ["208-555-0172", "(208) 555-0173"]),
        ("+48 601 555 012 +48 601 555 013", ["+48 601 555 012", "+48 601 555 013"]),
        ("Duluth, MN 55802 218-555-0193", ["218-555-0193"]),
        ("Suite 12 (218) 555-0193", ["(218) 555-0193"]),
        ("QC J3B 6X4 450 555-0116", ["450 555-0116"]),
        ("Mo-Fr 9.00-17.00 0421 5550123", ["0421 5550123"]),
        ("0113 496 0123 9am to 5pm", ["0113 496 0123"]),
        ("0113 496 0123 24/7", ["0113 496 0123"]),
        ("(208) 555-0190 (24 lines)", ["(208) 555-0190"]),
        ("(208) 555-0172 (ext. 315)", ["(208) 555-0172"]),
        ("208-555-0155x27", ["208-555-0155"]),
        ("22 555 01 23 wew. 14", ["22 555 01 23"]),
        ("(or 0113 496 0123)", ["0113 496 0123"]),
        ("Ann (0113 496 0123)", ["0113 496 0123"]),
        ("MN 55802 218 555 0193", ["218 555 0193"]),
        ("NSW 2000 02 9555 0123", ["02 9555 0123"]),
        ("+49 421 555012 28217 Bremen", ["+49 421 555012"]),
        ("Tel. 0421 555012, 28217 Bremen", ["0421 555012"]),
        ("Tel.555012", ["555012"]),
    ],
)
def test_a_number_is_parted_from_its_neighbours(text, expected):
    assert numbers(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "06.04.-10.04.2026",
        "03.08 - 14.08.26",
        "Telefon seit 04.05.1979",
        "2024-03-17 10:30",
        "09/2012 – 05/2014",
        "© 2009-2024",
        "08.30 - 12.00 13.00 - 17.30",
        "Tel. 08.30-17.00",
        "1.250.000 €",
        "$ 12 345 678",
        "12 345 678,90",
        "Tauwerkstr. 112-118 28217 Bremen",
        "Bozeman, MT 59771-2716",
        "4700-123 Braga",
        "IMG_20555123456.jpg and 0421555012.pdf",
        "https://birchlane.com/item/2085550172",
        "51.5073509, -0.1277583",
        "192.168.10.254",
        "1 2 3 4 5 6 7 8 9 10",
        "ISBN 978-3-16-148410-0",
        "Regulation 2016/679 and 196/2003",
        "DE47 2516 0391 0531 7284 06",
        "84 1140 2004 0000 3902 7479 2426",
        "12.345.678/0001-95",
    ],
)
def test_what_is_no_phone_number(text):
    assert numbers(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fax: 859-555-0118\nPhone: 859-555-0102", ["fax", "phone"]),
        ("859-555-0129 (phone) 859-555-0184 (fax)", ["phone", "fax"]),
        ("859-555-0129 phone 859-555-0184 fax", ["phone", "fax"]),
        ("859-555-0129 Fax\n859-555-0184", ["fax", None]),
        ("859-555-0129 Fax 859-555-0184", [None, "fax"]),
        ("Tel 859-555-0129 Fax\n859-555-0184", ["phone", "fax"]),
        ("859-555-0129 ext. 4 (fax)", ["fax"]),
        ("Telefon\n0421 5550123\nTelefax\n0421 5550124", ["phone", "fax"]),
        ("T 0421 5550123 F 0421 5550124", ["phone", "fax"]),
        ("☎ 0421 5550123 📠 0421 5550124", ["phone", "fax"]),
        ("Tel./Fax: 0421 5550123", ["both"]),
        ("tel. i faks 22 555 01 23", ["both"]),
        ("Télécopie : 03 80 55 27 91 ou 03 80 55 27 92", ["fax", "fax"]),
        ("We are happy to take your order by post or by fax\n0113 496 0123", [None]),
        ("Tel:\nFax:\nE-Mail:\n0421 5550123\n0421 5550124", ["phone", "fax"]),
        ("Тел.: 8 (495) 555-01-23, факс: +7 495 555-01-24", ["phone", "fax"]),
        ("Rechnung Nr. 0221478365", ["other"]),
        ("Steuernummer: 040/238/61574", ["other"]),
        ("Umsatzsteuergesetz: DE 304718265", ["other"]),
        ("NIP: 527-555-01-23, tel. 22 555 01 23", ["other", "phone"]),
        ("SIRET\n552 100 554", ["other"]),
        ("NL91 ABNA 0417 1643 00", ["other"]),
        ("Registration: (208) 555-0172", [None]),
    ],
)
def test_cues(text, expected):
    assert cues(text) == expected


@pytest.mark.parametrize(
    ("text", "regions", "e164"),
    [
        ("+44 (0)1482 639157", [], "+441482639157"),
        ("+4904213867254", [], "+494213867254"),
        ("+34 (0) 952 38 47 16", [], "+34952384716"),
        ("+39 (0)2 6685555", [], "+39026685555"),
        ("0044 1482 639157", ["US"], "+441482639157"),
        ("011 44 1482 639157", ["DE"], "+441482639157"),
        ("0011 44 1482 639157", ["AU"], "+441482639157"),
        ("44 1482 639157", [], "+441482639157"),
        ("49 421 3867254", ["DE"], "+494213867254"),
        ("(218) 724-6193", ["DE", "US"], "+12187246193"),
        ("(218) 724-6193", [], "+12187246193"),
        ("044 261 73 58", ["CH", "DE"], "+41442617358"),
        ("Tel. 208-386-4155 x27", ["US"], "+12083864155"),
        ("(208) 386-4172 (ext. 315)", ["US"], "+12083864172"),
        ("208-386-4155 EXT 27", ["US"], "+12083864155"),
        ("1 (876) 926-5590-4", ["JM"], "+18769265590"),
        ("\u202a+1\ufe0d 613‑742‑6385\u202c", [], "+16137426385"),
        ("＋８１ ３-３５５５-０１２３", [], "+81335550123"),
        ("٠٢٢٥٥٥٠١٢٣", ["EG"], "+20225550123"),
        ("1-800-GOT-ROSES", [], "+18004687673"),
        ("(216) 575-ROSE", ["US"], "+12165757673"),
        ("(0xx11) 3555-0100", ["BR"], "+551135550100"),
        ("(11) 9.5556-9775", ["BR"], "+5511955569775"),
        ("(0-22) 555 01 23", ["PL"], "+48225550123"),
        ("+52 1 55 5555 0123", [], "+525555550123"),
        ("1300 555 012", ["AU"], "+611300555012"),
    ],
)
def test_normalize(text, regions, e164):
    phone = normalize_phone(text, regions)
    assert (phone.e164, phone.valid) == (e164, True)


def test_region_and_validity():
    assert normalize_phone("613-742-6385", ["US"]) == Phone("+16137426385", "CA", True)
    assert normalize_phone("(555) 987-6543", ["US"]) == Phone("+15559876543", None, False)


@pytest.mark.parametrize(
    ("text", "regions"),
    [
        ("0421 5550123", []),
        ("738264", ["DE"]),
        ("555-0123", ["US"]),
        ("2851 5555", ["IN"]),
        ("123-456-7890", ["US"]),
        ("000 000 000", ["ES"]),
        ("0421 5550123", ["nowhere"]),
        ("call us", ["US"]),
    ],
)
def test_no_guess_without_a_country_or_an_area_code(text, regions):
    assert normalize_phone(text, regions) is None


@pytest.mark.parametrize(
    ("href", "number"),
    [
        ("tel:+1-402-555-0126;ext=4", "+1-402-555-0126"),
        ("TEL://%2B44%20113%204960123", "+44 113 4960123"),
        ("callto:(0421) 5550123", "(0421) 5550123"),
        ("fax:04215550123", "04215550123"),
        ("https://wa.me/5511955569775?text=12345", "+5511955569775"),
        ("https://api.whatsapp.com/send?text=Hi&phone=%2B34600555012", "+34600555012"),
        ("https://wa.me/?text=123456789", None),
        ("https://wa.me/message/AB123456789", None),
        ("callto:ann.lee", None),
        ("tel:", None),
        ("/hotel:123456789", None),
    ],
)
def test_links(href, number):
    assert phone_in_link(href) == number


@pytest.mark.parametrize(
    ("written", "regions", "e164"),
    [
        ("0114 312 3456", ["US", "GB"], "+441143123456"),
        ("0114 312 3456", ["US"], None),
        ("011 4312 3456", ["US", "IN"], "+911143123456"),
        ("011 44 113 496 0123", ["US"], "+441134960123"),
        ("011441134960123", ["CA"], "+441134960123"),
        ("011441134960123", ["FR"], None),
    ],
)
def test_an_exit_code_needs_its_country_and_a_whole_number(written, regions, e164):
    phone = normalize_phone(written, regions)
    assert (phone and phone.e164) == e164


@pytest.mark.parametrize(
    ("href", "e164"),
    [
        ("tel:555-0126;phone-context=+1-402", "+14025550126"),
        ("tel:0113-496-0123;ext=4;phone-context=%2B44", "+441134960123"),
        ("tel:+441134960123;phone-context=+1", "+441134960123"),
        ("tel:0561-7660412;phone-context=tarnwick.de", "+495617660412"),
    ],
)
def test_a_links_context_is_the_start_of_its_number(href, e164):
    assert normalize_phone(phone_in_link(href), ["DE"]).e164 == e164
