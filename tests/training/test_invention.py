import random
import re

import phonenumbers
import pytest

from scrapy_webstruct.languages import languages
from tests.training.invented_data import COUNTRIES, write_lists
from training.invention import Inventor, valid_numbers
from training.pieces import PieceWriter
from training.sources import LANGUAGES, address_forms

OPTIONAL = {
    "capital_days", "titled", "second_surname", "initials", "surname_first", "surname_in_capitals",
    "unaccented", "lists",
}  # fmt: skip
SENTENCES = (
    "prose",
    "people",
    "asides",
    "stranger_prose",
    "partner_prose",
    "bylines",
    "biographies",
)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_lists(folder)
    return folder


@pytest.mark.parametrize("code", languages())
def test_a_training_file_is_complete(code):
    language = LANGUAGES[code]
    assert language.keys() - OPTIONAL == LANGUAGES["en"].keys() - OPTIONAL
    assert all(language.values())
    assert all(len(week.split()) == 7 for week in language["days"])


def test_every_country_gets_written_and_no_slot_is_left(data):
    written = set()
    for seed in range(1500):
        writer = PieceWriter(data, random.Random(seed))
        pieces = [writer.place(writer.rows(), []), writer.hours(), writer.person(0.5), writer.owner]
        text = " ".join([*pieces, *map(writer.prose, SENTENCES)])
        assert not re.search("[{}¶№]", text), text
        assert "<STREET>" in pieces[0]
        assert "<CITY>" in pieces[0]
        written.add(writer.country)
    assert written == set(COUNTRIES)


@pytest.mark.parametrize("country", [c for c in COUNTRIES if "postcodes" in address_forms(c)])
def test_invented_numbers_are_valid_and_differ(country):
    numbers = set(valid_numbers(country))
    assert len(numbers) > 100
    assert all(phonenumbers.is_valid_number(phonenumbers.parse(number)) for number in numbers)


def test_a_seed_gives_the_same_values(data):
    first, second = (Inventor(data, random.Random(7), "hu") for _ in range(2))
    assert (first.name(), first.record("STREET")) == (second.name(), second.record("STREET"))
