import pickle
import sys
import zipfile

import pytest

from scrapy_webstruct.errors import InputError, MissingExtraError
from scrapy_webstruct.toolkit import HtmlFeatureExtractor
from scrapy_webstruct.toolkit.features import DAWGGlobalFeature
from scrapy_webstruct.toolkit.gazetteers import geonames
from scrapy_webstruct.toolkit.gazetteers.features import MarisaGeonamesGlobalFeature
from tests.toolkit.pages import tokenize

TABLE = (
    '1|São Tear|Sao Tear|Tear City,"Old Tear|-23.5|-46.6|P|PPLA|BR||07|35|||100||769|Etc/UTC|2020\n'
    "2|Nan|Nan||-22|17|P|PPL|NA||01||||5|3|4|Etc/UTC|2020\n"
).replace("|", "\t")


@pytest.fixture
def places(tmp_path):
    (tmp_path / "XX.txt").write_text(TABLE, "utf-8")
    return geonames.read_geonames(tmp_path / "XX.txt")


def test_codes_are_read_as_written(places):
    assert places[["main_name", "country_code", "admin1_code", "population"]].values.tolist() == [
        ["São Tear", "BR", "07", 100],
        ["Nan", "NA", "01", 5],
    ]


def test_zipped(tmp_path, places):
    with zipfile.ZipFile(tmp_path / "XX.zip", "w") as archive:
        archive.writestr("XX.txt", TABLE)
    assert geonames.read_geonames_zipped(tmp_path / "XX.zip").equals(places)
    with pytest.raises(InputError, match=r"holds no YY\.txt"):
        geonames.read_geonames_zipped(tmp_path / "XX.zip", "YY.txt")


def test_records(places):
    assert geonames.to_marisa(places)["Sao Tear"] == [(b"BR", b"P", b"PPLA\0", b"07", b"35\0")]
    assert geonames.to_dawg(places, ["country_code", "population"], "2sI")["Nan"] == [(b"NA", 5)]


@pytest.mark.parametrize(
    ("pack", "feature", "format"),
    [
        (geonames.to_marisa, MarisaGeonamesGlobalFeature, None),
        (geonames.to_dawg, DAWGGlobalFeature, None),
        (lambda df: geonames.to_dawg(df, ["country_code"], "2s"), DAWGGlobalFeature, "2s"),
    ],
)
def test_saved_gazetteers_match_and_pickle(tmp_path, places, pack, feature, format):
    pack(places).save(str(tmp_path / "places"))
    pickled = pickle.dumps(HtmlFeatureExtractor([], [feature(tmp_path / "places", "g", format)]))
    (tmp_path / "places").unlink()
    assert pickle.loads(pickled).transform_single(tokenize(b"to Tear City")[0]) == [
        {},
        {"g": True, "B-g": True},
        {"g": True, "I-g": True},
    ]


@pytest.mark.parametrize("feature", [DAWGGlobalFeature, MarisaGeonamesGlobalFeature])
def test_missing_file(tmp_path, feature):
    with pytest.raises(InputError, match="nowhere cannot be read"):
        feature(tmp_path / "nowhere", "g")


def test_another_kind_of_table(tmp_path):
    (tmp_path / "a.csv").write_text("name,country\nLeeds,GB\n")
    with pytest.raises(InputError, match=r"a\.csv is not a GeoNames table"):
        geonames.read_geonames(tmp_path / "a.csv")


def test_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "dawg", None)
    with pytest.raises(MissingExtraError, match=r"scrapy-webstruct\[gazetteers\]"):
        DAWGGlobalFeature("places", "g")
