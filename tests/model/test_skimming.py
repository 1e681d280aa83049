import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct import load_model
from scrapy_webstruct.model.features.columns import Columns
from scrapy_webstruct.model.segments import Segments
from scrapy_webstruct.model.skimming import tag_skimmed, tokens_worth_tagging
from scrapy_webstruct.page.tokens import Page
from tests.contacts.pages import extract, page

PROSE = "Then we went on talking about all the things that nobody needs to read or know about "
FILLER = "<p>Read on</p>" * 6


def skimmed(html):
    whole = Page(f"<p>Welcome</p>{html}")
    return whole.part(tokens_worth_tagging(whole, load_model().lexicon))


def test_a_long_line_keeps_the_words_around_its_details():
    words = skimmed(f"<p>{PROSE * 9}or ring us on 0113 496 0123 if you like. {PROSE * 9}").words
    assert "or ring us on 0113 496 0123 if you like" in " ".join(words)
    assert len(words) < 100


@pytest.mark.parametrize(
    "entity", ["Sheffield", "Helen Okafor, our Managing Director", "14 Mill Street"]
)
def test_an_entity_in_prose_is_kept(entity):
    assert " ".join(Page(entity).words) in " ".join(skimmed(f"<p>{PROSE}{entity} {PROSE}").words)


def test_short_lines_stay_only_near_a_detail():
    lines = skimmed(f"{FILLER * 5}<h2>Shop</h2><p>Call</p><p>0113 496 0123</p>{FILLER * 5}").lines
    assert [line for line in lines if line != "Read on"] == [
        "Welcome",
        "Shop",
        "Call",
        "0113 496 0123",
    ]
    assert len(lines) < 15


def test_the_probabilities_are_of_the_whole_page():
    whole = Page(f"<p>{PROSE * 9}</p><p>Tel. 0113 496 0123</p><p>{PROSE * 9}</p>")
    tagging = tag_skimmed(load_model(), whole)
    is_phone = tagging.probabilities[:, tagging.types.index("TEL")] > 0.5
    assert [whole.words[token] for token in is_phone.nonzero()[0]] == ["0113", "496", "0123"]
    assert len(whole.lines) == 3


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


def test_a_dotted_capital_i_is_read_as_any_capital():
    dotted, plain = (
        Page(f"<title>{name}</title><p>Read about {name} here</p>") for name in ("İpek", "Ipek")
    )
    model = load_model()
    assert (Segments(dotted, model.lexicon).table == Segments(plain, model.lexicon).table).all()
    echoes = [Columns(page, model.encoder).of_token["echo"].tolist() for page in (dotted, plain)]
    assert echoes == [[2, 1, 1, 2, 1]] * 2
