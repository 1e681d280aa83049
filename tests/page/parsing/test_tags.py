"""The tags that NumPy finds all at once, against the pattern that reads one at a time."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.page.parsing import tags

NAMES = ["p", "DIV", "br", "a", "script", "title", "textarea", "blockquote", "x-y", "pé"]
PIECES = [f"<{slash}{name}" for name in NAMES for slash in ("", "/")]
PIECES += [*"<>>>>>/= \"'\n\0?!中", "/>", ' x="', " y='", " z=w", ' a = "', "<!--", "-->", "text"]


def found(html):
    return [np.asarray(column).tolist() for column in tags.find_tags(html, tags.codes_of(html))]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_a_plain_tag_is_what_the_pattern_would_read(html):
    at_once = found(html)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tags, "_may_be_quoted", lambda *_: True)
        assert at_once == found(html)


@pytest.mark.parametrize(
    "hidden",
    [
        '<a title="> <b">',
        '<a data-json=\'{"a":">"}\'>',
        '<a title = "1 > 0">',
        '<a data-html="<script>">',
        "<script>if (a<b && c>'</p>') {}</SCRIPT >",
        "<!-- <script> -->",
    ],
)
def test_what_only_looks_like_a_tag_or_its_end_is_none(hidden):
    assert HTMLDoc(f"one {hidden}two").text == "one two"


def test_a_letter_beyond_latin_1_opens_no_tag():
    assert HTMLDoc("a <中> b <ļp> c").text == "a <中> b <ļp> c"


@pytest.mark.parametrize("name", ["script", "STYLE", "iframe"])
@pytest.mark.parametrize("content", ["", "a<b", "</scripts><p>", "<title>"])
def test_raw_text_ends_at_its_own_end_tag(name, content):
    assert HTMLDoc(f"one <{name} a=b>{content}</{name.lower()} >two").text == "one two"
