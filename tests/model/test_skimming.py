from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct import load_model
from scrapy_webstruct.model.skimming import skim
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import extract, page

PROSE = "Then we went on talking about all the things that nobody needs to read or know about "
FILLER = "<p>Read on</p>" * 6


def skimmed(html):
    kept = Page(f"<p>Welcome</p>{html}")
    skim(kept, load_model().lexicon)
    return kept


def test_a_long_line_keeps_the_words_around_its_details():
    words = " ".join(skimmed(f"<p>{PROSE}or ring us on 0113 496 0123 if you like. {PROSE}").words)
    assert "or ring us on 0113 496 0123 if you like" in words
    assert "talking" not in words


def test_a_town_in_prose_is_kept():
    assert "Sheffield" in skimmed(f"<p>{PROSE}in Sheffield and {PROSE}</p>").words


def test_short_lines_stay_only_near_a_detail():
    lines = skimmed(f"{FILLER}<h2>Shop</h2><p>Call</p><p>0113 496 0123</p>{FILLER}").lines
    assert lines == ["Welcome", "Shop", "Call", "0113 496 0123", "Read on", "Read on"]


def test_a_profile_below_prose_is_not_taken_for_a_part_of_it():
    link = '<p><a href="https://www.facebook.com/tarnwick">Follow</a></p>'
    body = f"<p>Tel. 0113 496 0123</p><p>{PROSE * 2} since 1998.</p>{FILLER}{link}"
    [contact] = extract(page(body, "Tarnwick"), "https://tarnwick.co.uk/")
    assert contact.social == {"facebook": ["https://www.facebook.com/tarnwick"]}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["<p>", "<br>", PROSE, "Read on ", "14 ", "Helen ", "😀", "\ud800"]))
)
def test_the_kept_tokens_still_know_their_text_and_line(pieces):
    kept = skimmed("".join(pieces))
    assert kept.words == [kept.text[a:b] for a, b in zip(kept.starts, kept.ends, strict=True)]
    assert kept.line_of_token.tolist() == [kept.line_at(start) for start in kept.starts]
    assert kept.line_of_token[kept.line_tokens].tolist() == list(range(len(kept.lines)))
