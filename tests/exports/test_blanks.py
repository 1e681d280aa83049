import pytest

from scrapy_webstruct.exports.blanks import Blanks
from scrapy_webstruct.site.row import summarize
from tests.exports.outcomes import BIRCH, DEAD

ROW = summarize(BIRCH)


@pytest.mark.parametrize(
    ("heading", "same", "other"),
    [
        ("Phone", "+44 (0)113 496 0123", "0161 496 0123"),
        ("Tel.", 1134960124, "ask Ann"),
        ("Téléphone", "0161 496 0999; 0044 113 496 0123", "123"),
        ("E-Mail", "Anna <Anna@birch.test>", "info@elm.test"),
        ("Firma", "Birch and Lane", "Elm Ltd"),
        ("Straße", "14 Mill Rd.", "41 Mill Road"),
        ("Ort", "LEEDS", "Lewes"),
        ("PLZ", "ls14ab", "LS2 4AB"),
        ("Country", "England", "Ireland"),
        ("VAT no.", "980 7806 84", "123456789"),
        ("Facebook", "m.facebook.com/Birch/", "facebook.com/elm"),
        ("City", "n/a", "York"),
    ],
)
def test_another_spelling_does_not_differ(heading, same, other):
    blanks = Blanks([heading])
    assert blanks.compare([same], ROW) == ({}, "")
    assert blanks.compare([other], ROW) == ({}, heading)
    assert blanks.compare([other], summarize(DEAD)) == ({}, "")


def test_only_blanks_under_known_headings_are_filled():
    filled, _ = Blanks(["Owner e-mail", "Phone", "Phone", "Fax"]).compare([" "] * 4, ROW)
    assert filled == {1: ("phone", "+441134960123")}


def test_an_address_is_whole_unless_the_list_has_columns_for_its_parts():
    assert Blanks(["Address"]).compare([""], ROW)[0][0][1] == "14 Mill Road, Leeds, LS1 4AB"
    assert Blanks(["Address", "Town"]).compare(["", ""], ROW)[0][0][1] == "14 Mill Road"
