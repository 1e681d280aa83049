from dataclasses import replace
from itertools import pairwise

import lxml.html
import pytest

from scrapy_webstruct import load_model
from scrapy_webstruct.errors import PageTooLargeError
from scrapy_webstruct.model.explanation import explain, reasons
from scrapy_webstruct.model.spans import tags_of
from scrapy_webstruct.page.tokens import Page

PAGE = Page(
    "<h1>Contact</h1><p>Brightloom Ltd<br>12 Quill Lane, Leeds LS1 4AB</p>"
    "<p>&lt;script&gt;$name&lt;/script&gt; Phone: 0113 496 0123</p>"
)


def test_the_reasons_add_up_to_the_models_own_score():
    model = load_model()
    ((_, emissions, _),) = model.emissions(PAGE)

    def score(spans):
        tags = [model.labels.index(tag) for tag in tags_of(PAGE, spans)]
        transitions = sum(model.transitions[pair] for pair in pairwise(tags))
        return emissions[range(len(tags)), tags].sum() + transitions

    spans = model.find_spans(PAGE)
    explained = dict(reasons(model, PAGE))
    assert len(explained) == len(spans) > 2
    for span, gains in explained.items():
        gain = score(spans) - score([other for other in spans if other != span])
        assert sum(gains.values()) == pytest.approx(gain, abs=0.01)


def test_the_page_shows_entities_weights_and_transitions():
    model = load_model()
    page = lxml.html.fromstring(explain(model, "m", PAGE, top=3))
    assert "0113 496 0123" in page.xpath("//summary/b/text()")
    assert len(page.xpath("//article")) == len(model.labels)
    assert len(page.xpath("(//article)[1]//i[@class='for']")) == 3
    weight = model.transitions[model.labels.index("B-TEL"), model.labels.index("I-TEL")]
    assert page.xpath("//td[@title='B-TEL then I-TEL']/text()") == [f"{weight:.1f}"]


def test_text_stays_text():
    model = load_model()
    odd = replace(model, labels=[label.replace("TEL", '"><script>') for label in model.labels])
    page = lxml.html.fromstring(explain(odd, "<script>", PAGE))
    assert not page.xpath("//script")
    assert "<script>$name</script>" in page.text_content()


def test_without_a_page_or_entities():
    assert "Why each entity" not in explain(load_model(), "m")
    assert "tags nothing" in explain(load_model(), "m", Page(""))


def test_a_huge_page_is_refused():
    with pytest.raises(PageTooLargeError, match="too long to explain"):
        explain(load_model(), "m", Page("a " * 50_001))
