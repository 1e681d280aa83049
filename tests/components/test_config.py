import re
from dataclasses import fields

import pytest
from scrapy.settings import Settings

from scrapy_webstruct.components.config import Config, setting_name
from scrapy_webstruct.errors import InputError
from tests.support.server import ROOT


def read(**values):
    return Config.from_settings(Settings({setting_name(name): values[name] for name in values}))


def test_values_as_the_command_line_gives_them():
    config = read(
        emit="False",
        workers="0",
        min_confidence="0.5",
        types="EMAIL, TEL",
        max_bytes="1e6",
        feed="",
    )
    assert (config.emit, config.workers, config.min_confidence) == (False, 0, 0.5)
    assert (config.types, config.max_bytes, config.feed) == ({"EMAIL", "TEL"}, 1_000_000, None)


def test_url_patterns():
    config = read(allow_urls=r"/shop/\d{1,3}$", deny_urls='["/13", "/14"]')
    assert config.wants_url("http://firm.test/shop/12")
    assert not config.wants_url("http://firm.test/shop/13")
    assert not config.wants_url("http://firm.test/blog")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_confidence", 1.5),
        ("min_confidence", "nan"),
        ("workers", -1),
        ("workers", "two"),
        ("workers", 1.5),
        ("max_bytes", True),
        ("emit", "maybe"),
        ("allow_urls", ["("]),
        ("deny_urls", 7),
        ("types", 7),
        ("types", "TEL,MAIL"),
        ("region", ["DE"]),
        ("exclude", "no-such-file.txt"),
    ],
)
def test_a_wrong_value_names_its_setting(name, value):
    with pytest.raises(InputError, match=setting_name(name)):
        read(**{name: value})


def test_a_misspelt_name_is_refused():
    with pytest.raises(InputError, match="did you mean WEBSTRUCT_MIN_CONFIDENCE"):
        read(min_confidance=0.5)


def test_the_reference_lists_exactly_these_settings():
    page = (ROOT / "docs" / "settings.md").read_text("utf-8")
    listed = set(re.findall(r"^\| `(WEBSTRUCT_\w+)`", page, re.MULTILINE))
    assert listed == {setting_name(each.name) for each in fields(Config)}
