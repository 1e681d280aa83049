import pytest

from scrapy_webstruct.values.addresses import split_address

TYPES = ("STREET", "CITY", "STATE", "ZIPCODE", "COUNTRY")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("61 Elm Row, Suite 2, Duluth, MN 55802", "61 Elm Row, Suite 2|Duluth|MN|55802|"),
        ("61 Elm Row, Dover DE 19901, USA", "61 Elm Row|Dover|DE|19901|USA"),
        ("61 Elm Row, New York, NY, 10019", "61 Elm Row|New York|NY|10019|"),
        ("61 Elm Row, New York 10019", "61 Elm Row|New York||10019|"),
        ("5130 Jászapáti, Tölgy utca 33", "Tölgy utca 33|Jászapáti||5130|"),
        ("27 Cobblers Wynd, York, YO10 4AH", "27 Cobblers Wynd|York||YO10 4AH|"),
        (
            "Tauwerkstr. 12\nD-28217 Bremen\nDeutschland",
            "Tauwerkstr. 12|Bremen||D-28217|Deutschland",
        ),
        ("Calle Olmo, 18, 29600 Marbella, Málaga", "Calle Olmo, 18|Marbella|Málaga|29600|"),
        ("Dijkweg 4 | 2611 CD Delft", "Dijkweg 4|Delft||2611 CD|"),
    ],
)
def test_parts(text, parts):
    expected = {type: part for type, part in zip(TYPES, parts.split("|"), strict=True) if part}
    assert split_address(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1200 Elm Row",
        "Leeds, UK",
        "Elm Row, 1200",
        "Tower B, 1200 Elm Row",
        "Elm Row 5, Suite 1200",
    ],
)
def test_nothing_without_a_postcode_and_a_town(text):
    assert split_address(text) is None
