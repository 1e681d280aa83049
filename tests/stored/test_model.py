import json
import zlib

import numpy as np
import pytest

from scrapy_webstruct import ContactExtractor, load_model
from scrapy_webstruct.page.tokens import Page
from tests.stored.expected import FORMAT_1
from tests.stored.sites import PAGES, TEAM
from tests.support.server import ROOT

MODEL = FORMAT_1 / "model.crf"


@pytest.mark.parametrize("path", [MODEL, ROOT / "tests/model/format-1.crf"], ids=["team", "tiny"])
def test_every_label_word_and_weight_is_loaded(path):
    header, arrays = zlib.decompress(path.read_bytes().split(b"\n", 2)[2]).split(b"\n", 1)
    header, model = json.loads(header), load_model(path)
    assert list(model.labels) == header["labels"]
    assert model.values == header["values"]
    assert model.lexicon == {
        word: classes for classes, words in header["lexicon"] for word in words.split(" ")
    }
    assert [[table.template, len(table.keys)] for table in model.tables] == header["tables"]
    loaded = [model.transitions.astype("<f4")]
    for table in model.tables:
        is_set = table.weights != 0
        loaded += [table.keys.astype("<i4"), table.counts.astype("<f4")]
        loaded += [np.packbits(is_set), table.weights[is_set].astype("<f4")]
    assert b"".join(array.tobytes() for array in loaded) == arrays


def test_it_tags_what_the_release_tagged():
    page = Page(PAGES[TEAM])
    spans = load_model(MODEL).find_spans(page)
    expected = json.loads((FORMAT_1 / "model-spans.json").read_text())
    assert len(expected) > 15
    assert [[span.type, page.text[span.start : span.end]] for span in spans] == expected


def test_its_own_type_is_extracted():
    result = ContactExtractor(MODEL).extract(PAGES[TEAM], url=TEAM)
    assert ("PRICE", "£5") in [(entity.type, entity.text) for entity in result.entities]
