import re

from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct.values.phrases import any_of

texts = st.text("ab .(|", min_size=1, max_size=6)


def test_the_longest_phrase_wins():
    pattern = any_of(["host", "hosted by", "web design", "a.b"])
    text = "hosted by a host, hosted at axb; web design a.b"
    assert re.findall(pattern, text) == ["hosted by", "host", "host", "web design", "a.b"]


@given(st.lists(texts, min_size=1, max_size=8), texts)
def test_it_matches_what_a_plain_search_would(phrases, text):
    match = re.match(any_of(phrases), text)
    assert (match and match[0]) == max(filter(text.startswith, phrases), key=len, default=None)
