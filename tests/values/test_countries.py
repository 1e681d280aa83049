import pytest

from scrapy_webstruct.values.countries import (
    countries_of_address,
    country_code,
    is_postcode,
    region_of_host,
    regions_of_language,
)


def test_names_in_eight_languages_and_codes():
    names = "Germany Deutschland Allemagne Alemania Germania Duitsland Alemanha NIEMCY de DEU"
    assert {country_code(name) for name in names.split()} == {"DE"}
    assert [country_code(name) for name in ("U.S.A.", "UK", "Osterreich", "The Netherlands")] == [
        "US", "GB", "AT", "NL",
    ]  # fmt: skip
    assert country_code("Trinidad and Tobago") == "TT"
    assert [country_code(name) for name in ("", "Leeds", "XX", "12")] == [None] * 4


@pytest.mark.parametrize(
    ("host", "region"),
    [
        ("www.firm.co.uk:8080", "GB"),
        ("firm.de.", "DE"),
        ("firm.com.co", "CO"),
        ("town.gov", "US"),
        ("firm.co", None),
        ("firm.github.io", None),
        ("firm.eu", None),
        ("firm.com", None),
        ("127.0.0.1", None),
    ],
)
def test_region_of_host(host, region):
    assert region_of_host(host) == region


def test_regions_of_language():
    assert regions_of_language("de-CH") == ["CH", "DE", "AT"]
    assert regions_of_language("pt_br") == ["BR", "PT"]
    assert regions_of_language("zh-Hant-TW") == ["TW", "CN"]
    assert regions_of_language("ja") == ["JP"]
    assert regions_of_language("") == []


@pytest.mark.parametrize(
    ("postcode", "state", "country"),
    [
        ("59771-2716", None, "US"),
        ("LS1 4AB", None, "GB"),
        ("j3b 6x4", None, "CA"),
        ("6000", "WA", "AU"),
        ("98101", "WA", "US"),
        ("1012 AB", None, "NL"),
        ("00-950", None, "PL"),
        ("4700-123", None, "PT"),
        ("01310-100", "SP", "BR"),
        ("D-28217", None, "DE"),
        ("CH-8001", None, "CH"),
        ("29007", "Malaga", "ES"),
        ("50122", "(FI)", "IT"),
        (None, "Québec", "CA"),
    ],
)
def test_likeliest_country_of_an_address(postcode, state, country):
    assert countries_of_address(postcode, state)[0] == country


def test_postcodes():
    assert is_postcode("28217") and is_postcode("28217", "DE") and is_postcode("010101", "RO")
    assert not is_postcode("28217", "GB")
    assert not any(map(is_postcode, ["", "Leeds", "12", "0421 5550123"]))
    assert countries_of_address(None, None) == countries_of_address("x", "y") == []


@pytest.mark.parametrize(
    ("postcode", "state", "country"),
    [
        ("H-1052", None, "HU"),
        ("S-114 55", None, "SE"),
        ("300425", "Timiş", "RO"),
        ("47400", "ŞIRNAK", "TR"),
    ],
)
def test_a_prefix_or_a_province_tells_the_country(postcode, state, country):
    assert countries_of_address(postcode, state) == [country]
