"""The words that the CRF's features look for.

A model keeps those that it was trained with, so a language file can change without changing what
the model's features mean.
"""

import json
from pathlib import Path
from typing import NamedTuple

from scrapy_webstruct.languages import word_table

_OF_FORMAT_1 = Path(__file__).with_name("format-1-words.json")


class FeatureWords(NamedTuple):
    """The language files' tables of these names, joined over all languages."""

    word_features: dict[str, list[str]]
    element_names: dict[str, list[str]]


def current_words() -> FeatureWords:
    """For a new model."""
    return FeatureWords(*map(word_table, FeatureWords._fields))


def words_of_format_1() -> FeatureWords:
    """All models of that format were trained with these, and do not hold them."""
    return FeatureWords(**json.loads(_OF_FORMAT_1.read_bytes()))
