import pytest

from scrapy_webstruct.values.ids import clean_vat, find_ids


# The numbers are invented, with the right check digits.
@pytest.mark.parametrize(
    ("before", "written", "kind", "value"),
    [
        (
            "Umsatzsteuer-Identifikationsnummer gemäß § 27a Umsatzsteuergesetz:\n",
            "DE 555012003",
            "vat",
            "DE555012003",
        ),
        ("Birch GmbH, ", "DE555012003", "vat", "DE555012003"),
        ("UID: ", "ATU55501004", "vat", "ATU55501004"),
        ("", "CHE-555.012.009 MWST", "vat", "CHE555012009"),
        ("NIP: ", "555-501-2004", "vat", "PL5555012004"),
        ("C.F. e P.IVA ", "05550120017", "vat", "IT05550120017"),
        ("BTW: ", "NL8555.01.005.B.01", "vat", "NL855501005B01"),
        ("VAT Reg. No. ", "555 012 024", "vat", "GB555012024"),
        ("C.I.F.: ", "B-55501001", "vat", "ESB55501001"),
        ("RCS Dijon B ", "555 012 004", "siren", "555012004"),
        ("CNPJ ", "55.501.234/0023-10", "cnpj", "55501234002310"),
        ("ABN ", "55 501 234 028", "abn", "55501234028"),
        ("Amtsgericht Bremen, ", "HRB: 55501", "handelsregister", "HRB 55501"),
        ("Vereinsregister: ", "VR 5550", "vereinsregister", "VR 5550"),
        ("Org.nr: ", "556555-0125", "orgnr", "5565550125"),
        ("Momsreg.nr ", "SE556555012501", "vat", "SE556555012501"),
        ("Org. nr. ", "955 501 209", "orgnr", "955501209"),
        ("Org.nr. ", "NO955501209MVA", "vat", "NO955501209MVA"),
        ("CVR-nr. ", "35 55 01 27", "cvr", "35550127"),
        ("CVR: ", "DK35550127", "vat", "DK35550127"),
        ("Y-tunnus ", "2555012-1", "y_tunnus", "25550121"),
        ("IČO: ", "25550128", "ico", "25550128"),
        ("DIČ: ", "CZ25550128", "vat", "CZ25550128"),
        ("CUI: ", "35550120", "cui", "35550120"),
        ("CUI: ", "RO35550120", "vat", "RO35550120"),
        ("Adószám: ", "15550123-2-41", "adoszam", "15550123241"),
        ("Cégjegyzékszám: ", "01-09-555012", "cegjegyzekszam", "0109555012"),
        ("VERGİ NO: ", "5550120031", "vkn", "5550120031"),
        ("Mersis No: ", "0555012003000015", "mersis", "0555012003000015"),
        ("Firmenbuch ", "FN 555012 a", "firmenbuch", "FN 555012a"),
        ("KvK-nummer\n", "55501234", "kvk", "55501234"),
        ("KRS: ", "0000555012", "krs", "0000555012"),
        ("REA ", "MI-555012", "rea", "MI555012"),
        ("Company No. ", "SC555012", "company_number", "SC555012"),
        ("Registered charity no. ", "1155501", "charity_number", "1155501"),
    ],
)
def test_numbers_by_kind(before, written, kind, value):
    text = f"{before}{written} | Tel. 0421 5550123"
    assert find_ids(text) == [(len(before), len(before) + len(written), kind, value)]


@pytest.mark.parametrize(
    "text",
    [
        "USt-IdNr.: DE555012340",
        "NIP 555-501-23-40",
        "SIREN 555 012 340",
        "P.IVA 00000000000",
        "KvK and more\nTel. 55501234",
        "Our VR 360 tours",
        "IBAN DE47 2516 0391 0531 7284 06",
    ],
)
def test_wrong_check_digits_and_other_numbers(text):
    assert find_ids(text) == []


def test_a_value_from_markup():
    assert clean_vat("de 555012003") == clean_vat("555012003", "DE") == "DE555012003"
    assert clean_vat("555012003") is None


@pytest.mark.parametrize(
    "text", ["IČO: 25550129", "CVR 35550128", "Adószám: 15550124-2-41", "capitale di cui 35550120"]
)
def test_a_wrong_check_digit_or_a_plain_word_gives_no_number(text):
    assert find_ids(text) == []
