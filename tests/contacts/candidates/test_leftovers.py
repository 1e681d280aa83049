import pytest

from scrapy_webstruct import load_model
from scrapy_webstruct.contacts.candidates.leftovers import is_believable
from scrapy_webstruct.contacts.mentions import text_mention
from scrapy_webstruct.page.tokens import Page


@pytest.mark.parametrize(
    ("text", "kind", "part", "confidence", "is_kept"),
    [
        ("made in Oxford since then", "CITY", "Oxford", 0.3, True),
        ("painted in Oxford Blue", "CITY", "Oxford", 0.3, False),
        ("made in Tarnwick since then", "CITY", "Tarnwick", 0.3, False),
        ("made in Tarnwick since then", "CITY", "Tarnwick", 0.9, True),
        ("all over Oregon", "STATE", "Oregon", 0.3, True),
        ("all over Tarnwick", "STATE", "Tarnwick", 0.9, False),
        ("met at 14 Mill Row", "STREET", "14 Mill Row", 0.6, True),
        ("read the Mill Street Journal", "STREET", "Mill Street Journal", 0.9, False),
    ],
)
def test_what_is_in_no_record_must_look_right(text, kind, part, confidence, is_kept):
    page, start = Page(text), text.index(part)
    mention = text_mention(page, kind, start, start + len(part), confidence)
    assert is_believable(page, mention, load_model().lexicon) == is_kept
