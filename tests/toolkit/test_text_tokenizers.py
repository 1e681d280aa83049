import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct.toolkit.text_tokenizers import (
    DefaultTokenizer,
    TextToken,
    WordTokenizer,
    tokenize,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Buns: $2.40\nin Leeds. Mail: a@b.test", "Buns: $ 2.40 in Leeds. Mail: a@b.test"),
        ("Quill Lane,", "Quill Lane ,"),
        ("some 250,000 looms", "some 250,000 looms"),
        ("Home|Shop", "Home | Shop"),
        ('"We weave well," Ada said.', "`` We weave well , '' Ada said ."),
        ("It isn't run-down (yet) “so” far…", "It isn't run-down ( yet ) `` so '' far ..."),
        ('"', "``"),
        ('" b', "`` b"),
        ('["b', "[ `` b"),
        ("© 2031 Loom Co. No Rights.", "© 2031 Loom Co. No Rights ."),
        ("the weavers' £5 fee--paid", "the weavers ' £ 5 fee -- paid"),
    ],
)
def test_words(text, expected):
    assert WordTokenizer().tokenize(text) == expected.split()


def test_positions():
    assert WordTokenizer().segment_words('Say "hi",') == [
        TextToken(chars="Say", position=0, length=3),
        TextToken(chars="``", position=4, length=1),
        TextToken(chars="hi", position=5, length=2),
        TextToken(chars="''", position=7, length=1),
        TextToken(chars=",", position=8, length=1),
    ]


def test_default_tokenizer_drops_commas_and_semicolons():
    assert DefaultTokenizer().tokenize("a, b; 1,5") == ["a", "b", "1,5"]
    assert tokenize("a, b") == [("a", 0, 1), ("b", 3, 1)]


def test_a_subclass_may_add_rules():
    class AtSlashes(WordTokenizer):
        rules = (*WordTokenizer.rules, (re.compile("(/)"), None))

    assert AtSlashes().tokenize("a/b c") == ["a", "/", "b", "c"]


@given(st.text("ab1 \n\xa0\"'`.,-(“…"))
def test_tokens_cover_all_but_white_space(text):
    parts = [text[p : p + length] for _, p, length in WordTokenizer().segment_words(text)]
    assert "".join(parts) == "".join(text.split())
