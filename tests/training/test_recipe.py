import json

import pytest
from joblib import parallel_config

from scrapy_webstruct import load_model
from scrapy_webstruct.contacts.extractor import read_page
from scrapy_webstruct.contacts.judges.panel import BUNDLED_JUDGES, load_judges
from scrapy_webstruct.model.file import BUNDLED_MODEL
from scrapy_webstruct.model.skimming import BUNDLED_SKIMMER, Skimmer
from scrapy_webstruct.page.tokens import Page
from tests.training.invented_data import write_data
from training.recipe import Recipe

PAGE = Page(
    "<title>Contact | Marlow Tools Ltd</title><h1>Contact</h1>"
    "<p>Marlow Tools Ltd<br>6 Oxlade Road<br>17204 Elmford<br>Phone: +44 113 496 0172</p>",
    "https://marlowtools.test/",
)


@pytest.fixture
def recipe(tmp_path):
    write_data(tmp_path / "data")
    sizes = {"for_tagger": 100, "for_draft": 100, "for_skimmer": 30, "for_judges": 20}
    with parallel_config(backend="sequential"):
        yield Recipe(tmp_path / "data", tmp_path / "package", tmp_path / "folds", **sizes)


def stored(recipe, bundled):
    return json.loads(recipe.path_of(bundled).read_text())


def test_the_recipe_gives_models_that_read_a_page(recipe):
    recipe.run()
    model, judges = load_model(recipe.path_of(BUNDLED_MODEL)), stored(recipe, BUNDLED_JUDGES)
    [contact] = read_page(PAGE, model, load_judges(judges)).contacts
    assert (contact.street, contact.phones) == ("6 Oxlade Road", ["+441134960172"])
    assert contact.organization == "Marlow Tools Ltd"
    skimmer = Skimmer(stored(recipe, BUNDLED_SKIMMER))
    assert skimmer.first.shape == Skimmer(json.loads(BUNDLED_SKIMMER.read_text())).first.shape


def test_the_judges_alone_are_retrained_in_a_fresh_clone(recipe):
    recipe.run(["judges"])
    assert load_judges(stored(recipe, BUNDLED_JUDGES))
    assert not recipe.path_of(BUNDLED_MODEL).exists()
