import copy
import dataclasses
import pickle

import pytest

from scrapy_webstruct import ContactExtractor

HTML = "<p>Tarnwick Ltd, 14 Mill Row, Leeds LS1 4AB. Tel. +44 113 496 0123</p>"


def result():
    return ContactExtractor().extract(HTML)


@pytest.mark.parametrize(
    "twin_of",
    [copy.copy, copy.deepcopy, dataclasses.replace, lambda r: pickle.loads(pickle.dumps(r))],
)
def test_a_copy_has_the_entities_that_were_not_yet_read(twin_of):
    twin = twin_of(result())
    assert "+44 113 496 0123" in [entity.text for entity in twin.entities]
    assert twin == result()


def test_reading_the_entities_lets_go_of_the_page():
    read = result()
    assert read.entities is read.entities
    assert set(vars(read)) == {field.name for field in dataclasses.fields(read)}


def test_entities_that_a_user_sets_are_kept_and_pickled():
    changed = result()
    changed.entities = []
    assert pickle.loads(pickle.dumps(changed)).entities == []


def test_an_unknown_name_is_still_an_error():
    with pytest.raises(AttributeError, match="entitys"):
        _ = result().entitys
