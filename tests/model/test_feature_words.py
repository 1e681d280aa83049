"""A stored model's features keep their meaning when the language files gain words."""

import copy
import pickle
from pathlib import Path

import pytest

from scrapy_webstruct import languages, load_model
from scrapy_webstruct.model.features.columns import Columns, Encoder
from scrapy_webstruct.model.features.feature_words import words_of_format_1
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.model.file import save_model
from scrapy_webstruct.model.spans import LabelledPage, Span
from scrapy_webstruct.model.training.crfsuite import train_model
from scrapy_webstruct.page.looks import ELEMENT_BIT, current_element_names
from scrapy_webstruct.page.tokens import Page

FORMAT_1 = Path(__file__).with_name("format-1.crf")
HTML = "<p class=zqfod>Birkenzqvex 4</p>"


def knows_new_words(model):
    columns = Columns(Page(HTML), model.encoder).of_token
    return {
        bool(columns["classes"][0] & BIT["street_ending"]),
        bool(columns["zones"][0] & ELEMENT_BIT["footer"]),
    }


def train(base=None):
    return train_model([LabelledPage("a", "a", Page(HTML), [Span("STREET", 0, 13)])], base)


@pytest.fixture
def add_words(monkeypatch):
    def add():
        files = copy.deepcopy(languages.languages())
        files["en"]["word_features"]["street_endings"].append("zqvex")
        files["en"]["element_names"]["footer"].append("zqfod")
        monkeypatch.setattr(languages, "languages", lambda: files)
        current_element_names.cache_clear()

    yield add
    current_element_names.cache_clear()


def test_only_a_model_trained_anew_takes_up_new_words(tmp_path, add_words):
    save_model(train(), tmp_path / "before.crf")
    add_words()
    save_model(train(), tmp_path / "after.crf")
    before, after = load_model(tmp_path / "before.crf"), load_model(tmp_path / "after.crf")
    assert knows_new_words(before) == knows_new_words(train(before)) == {False}
    assert knows_new_words(after) == knows_new_words(pickle.loads(pickle.dumps(after))) == {True}
    assert knows_new_words(load_model(FORMAT_1)) == {False}


def test_a_model_of_format_1_is_saved_with_its_words(tmp_path, add_words):
    add_words()
    save_model(load_model(FORMAT_1), tmp_path / "model.crf")
    assert load_model(tmp_path / "model.crf").feature_words == words_of_format_1()


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("Lindenstraße", "street_ending"),
        ("Anwaltskanzlei", "street_ending"),
        ("Teamleider", "role"),
        ("Turnverein", "org_word"),
        ("9h30", "time"),
        ("9Uhr", "time"),
        ("9pm30", "number"),
        ("Copyright", "copyright"),
    ],
)
def test_the_classes_that_models_of_format_1_learnt(word, name):
    assert Encoder({}, {}, words_of_format_1()).rows([word])[0, -1] & BIT[name]
