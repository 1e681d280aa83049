"""The NumPy tagger against CRFsuite, on the same weights."""

from functools import cache
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.model import tagger
from scrapy_webstruct.model.features import columns
from scrapy_webstruct.model.features.columns import Encoder
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.model.training.crfsuite import feature_lists, fit
from scrapy_webstruct.model.training.examples import choose_features, make_examples
from scrapy_webstruct.page.tokens import Page

LINES = [
    "<h2><ORG>Birch & Lane Ltd</ORG></h2>",
    '<div class="member"><b><PER>Helen Okafor</PER></b>, <FUNC>Managing Director</FUNC></div>',
    "<li><PER>Daniel Reyes</PER> (<FUNC>Treasurer</FUNC>)</li>",
    "<address><STREET>14 Mill Row</STREET><br><CITY>Leeds</CITY> LS1 4AB</address>",
    "<p><STREET>Lindenallee 12</STREET>, 79098 <CITY>Freiburg</CITY></p>",
    "<table><tr><td>Tel:<td><TEL>0113 496 0123</TEL><tr><td>Fax:<td>0113 496 0456</table>",
    '<p>Write to <a href="/c"><EMAIL>info@birchlane.test</EMAIL></a> at any time.</p>',
    "<p>We have made stairs and doors for homes in Leeds since 1998, and we mend them too.</p>",
    '<nav><a href="/">Home</a> <a href="/about">About</a></nav>',
    "<footer>© 2025 <ORG>Harrowgate Kilns</ORG></footer>",
]
URL = "https://birchlane.test/"
PLAIN_LINES = [read_annotations(line)[0].html for line in LINES]
WORDS = sorted({word for line in PLAIN_LINES for word in Page(line).words})
PIECES = st.sampled_from(PLAIN_LINES) | st.sampled_from([*WORDS, "<br>"]) | st.text(max_size=8)


@cache
def trained():
    """The model, CRFsuite's tagger, and the encoder and codes that give CRFsuite its input."""
    pages = []
    for n in range(len(LINES)):
        html = "".join((LINES[n:] + LINES[:n])[:: 1 if n % 2 else -1][:7])
        pages.append(LabelledPage(str(n), str(n), *read_annotations(html, URL)))
    encoder = Encoder(load_model().lexicon)
    examples = make_examples(pages, encoder)
    model, crf = fit(examples, encoder, min_sites=1, c1=0.01, c2=0.5, max_iterations=30)
    return model, crf, encoder, choose_features(examples, 1)[0]


def decoded(model, page):
    tags, marginals = zip(*(part for _, part in model.decode(page)), strict=True)
    return [model.labels[tag] for tag in np.concatenate(tags)], np.concatenate(marginals)


@settings(max_examples=60)
@given(st.lists(PIECES, min_size=1, max_size=80))
def test_tags_and_marginals_equal_crfsuites(pieces):
    model, crf, encoder, codes = trained()
    page = Page(" ".join(["Contact", *pieces]), URL)
    [example] = make_examples([LabelledPage("", "", page, [])], encoder)
    sequences = list(feature_lists(example, codes))
    tags, marginals = decoded(model, page)
    assert tags == [tag for sequence in sequences for tag in crf.predict_single(sequence)]
    for sequence, (start, end) in zip(sequences, pairwise(example.bounds), strict=True):
        rows = crf.predict_marginals_single(sequence)
        expected = np.array([[row[label] for label in model.labels] for row in rows])
        assert np.abs(marginals[start:end] - expected).max() < 1e-3


def test_the_compared_model_finds_what_it_was_taught():
    page, spans = read_annotations("".join(LINES), URL)
    assert [span[:3] for span in trained()[0].find_spans(page)] == [span[:3] for span in spans]


def test_a_page_tagged_in_parts_reads_as_a_whole(monkeypatch):
    model, page = trained()[0], Page("".join(PLAIN_LINES * 5), URL)
    tags, marginals = decoded(model, page)
    monkeypatch.setattr(tagger, "_SEQUENCES_AT_ONCE", 2)
    assert len(list(model.decode(page))) > 1
    assert decoded(model, page)[0] == tags
    assert np.allclose(decoded(model, page)[1], marginals, atol=1e-4)


def test_the_word_cache_is_bounded_and_changes_no_tag(monkeypatch):
    model = trained()[0]
    page = Page("".join(f"{line} word{n} {'x' * 100}{n}" for n, line in enumerate(PLAIN_LINES * 5)))
    tags = decoded(model, page)[0]
    assert len(model.encoder) > 50
    assert max(map(len, model.encoder)) < 100
    monkeypatch.setattr(columns, "_CACHED_WORDS", 50)
    model.encoder.clear()
    assert decoded(model, page)[0] == tags
    assert 0 < len(model.encoder) <= 50
