import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.page.splitting import TOKEN, split_tokens

PIECES = [*"as1:'’\xad\u0301 \n_é中😀\ud800\0²٣", "'s", ":12"]


def spans(text):
    starts, ends, _ = split_tokens(text)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def test_times_possessives_and_soft_hyphens_stay_in_their_words():
    text = "Ann's 9:30am, l'eau Ver\xadein 10:30:45"
    words = ["Ann's", "9:30am", ",", "l", "'", "eau", "Ver\xadein", "10:30", ":", "45"]
    assert [text[start:end] for start, end in spans(text)] == words


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_the_tokens_are_those_of_the_pattern(text):
    assert spans(text) == [token.span() for token in TOKEN.finditer(text)]


def test_no_letter_lies_beyond_the_table():
    text = " ".join(f"a{c}" for c in map(chr, range(0x20000, sys.maxunicode)) if c.isalnum())
    assert {end - start for start, end in spans(text)} == {2}
