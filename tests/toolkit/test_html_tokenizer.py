import pickle

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml.html import tostring

from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.toolkit.webannotator import to_webannotator
from tests.toolkit.pages import tokenize, words

PAGE = b"<p>hi, <PER>Ada <b>Quill</b></PER> <br> <PER>Bo</PER> wove</p>"
PIECES = [
    *("<p>", "</p>", "<b>", "</b>", "<br>", "<div>", "<td>", "<!--c-->", "<script>x</script>"),
    *("Ada", "é", "42", " ", "\r\n", "\x0c", ",", ".", '"', "&amp;", "&#1;", "__START_X__"),
]
pages = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def test_tokens_know_their_place():
    tokens, tags = tokenize(PAGE, replace_html_tags={"b": "strong"})
    assert tags == ["O", "B-PER", "I-PER", "B-PER", "O"]
    assert [(t.token, t.elem.tag, t.parent.tag, t.is_tail, t.index) for t in tokens] == [
        ("hi", "p", "p", False, 0),
        ("Ada", "p", "p", False, 1),
        ("Quill", "strong", "strong", False, 0),
        ("Bo", "br", "p", True, 0),
        ("wove", "br", "p", True, 1),
    ]
    assert tokens[0].tokens == ["hi", "Ada"]
    assert tokens[0].root.getroot().tag == "html"
    assert repr(tokens[0]).startswith("HtmlToken(token='hi', parent=<Element p at ")


@pytest.mark.parametrize("html", [b"<p></p>", b"", b"<!-- -->"])
def test_a_page_without_text(html):
    assert tokenize(html) == ([], [])


def test_the_given_tree_is_left_alone():
    tree = webstruct.HtmlLoader().loadbytes(b"<p>a <b>b</b> c</p>")
    tokens, _ = webstruct.HtmlTokenizer(kill_html_tags={"b"}).tokenize_single(tree)
    assert tokens[0].tokens == ["a", "b", "c"]
    assert tree.find(".//b") is not None


def test_tagset():
    tokens, tags = tokenize(b"<ORG>Loom of <CITY>Leeds</CITY></ORG>", tagset={"CITY"})
    assert (words(tokens), tags) == (["Loom", "of", "Leeds"], ["O", "O", "B-CITY"])


def test_ignored_tags():
    html = b"<p>a</p><script>b</script><nav><i>c</i></nav><p>d</p>"
    assert words(tokenize(html)[0]) == ["a", "c", "d"]
    assert words(tokenize(html, ignore_html_tags={"nav"})[0]) == ["a", "b", "d"]


def test_an_entity_that_ends_in_skipped_text_still_ends():
    tokens, tags = tokenize(b"<p><PER>Ada<!-- c --> Quill</PER></p><p>wove</p>")
    assert (words(tokens), tags) == (["Ada", "wove"], ["B-PER", "O"])


def test_custom_text_tokenizer_and_encoder():
    class Shouting(webstruct.InputTokenProcessor):
        def classify(self, token):
            return ("drop", token) if token == "um" else super().classify(token)

    tokens, tags = tokenize(
        b"a,b um <PER>c</PER>",
        text_tokenize_func=str.split,
        sequence_encoder=webstruct.IobEncoder(Shouting()),
    )
    assert (words(tokens), tags) == (["a,b", "c"], ["O", "B-PER"])


def test_detokenize():
    tokenizer = webstruct.HtmlTokenizer()
    tokens, _ = tokenize(b'<p>"Ada <b>Quill</b>", <CITY>Leeds</CITY></p>')
    tree = tokenizer.detokenize_single(tokens, ["O", "B-PER", "I-PER", "O", "O"])
    assert tostring(tree.find(".//p")).decode() == (
        '<p>" __START_PER__ Ada <b>Quill __END_PER__ </b>", Leeds</p>'
    )
    with pytest.raises(ValueError, match="5 tokens cannot have 1 tags"):
        tokenizer.detokenize_single(tokens, ["O"])


@given(pages, st.randoms(use_true_random=False))
def test_annotating_loses_nothing(html, random):
    tokenizer = webstruct.HtmlTokenizer()
    tree = webstruct.HtmlLoader().loadbytes(f"<p>a</p>{html}".encode())
    tokens, _ = tokenizer.tokenize_single(tree)
    tags = [random.choice(["O", "B-A", "I-A", "B-B"]) for _ in tokens]
    annotated = tokenizer.detokenize_single(tokens, tags)
    assert tostring(tokenizer.cleanup_tree(annotated).getroot()) == tostring(tree)
    shown = to_webannotator(annotated).getroot().text_content()
    assert shown == tree.text_content().replace("\u2060", "")


@given(pages)
def test_source_offsets_point_at_the_token(html):
    tokens, _ = webstruct.HtmlTokenizer().tokenize_single(webstruct.HtmlLoader().loadbytes(html))
    starts = [token.source_offset for token in tokens if token.token.strip("\ufffd")]
    assert starts == sorted(set(starts))
    for token in tokens:
        if token.token in ("Ada", "42", "é", "__START_X__"):
            assert html[token.source_offset : token.source_end] == token.token


def test_source_offsets_with_references_annotations_and_dropped_text():
    html = "<title>Ada</title><applet>Ada</applet><p title=Ada><PER>Ada</PER> &amp; B&ouml;rn</p>"
    tokens, _ = tokenize(html.encode(), kill_html_tags={"p"})
    assert [html[t.source_offset : t.source_end] for t in tokens] == [
        "Ada", "Ada", "&amp;", "B&ouml;rn"
    ]  # fmt: skip
    assert tokens[1].source_offset == html.rindex("Ada")


def test_a_tree_from_elsewhere_has_no_source():
    tokens, _ = webstruct.HtmlTokenizer().tokenize_single(lxml.html.fromstring("<p>a</p>"))
    assert tokens[0].source_offset is None


def test_tokens_pickle_with_one_tree():
    tokens, _ = tokenize(PAGE + b"<o:p @click='x' {a='1'>z</o:p><!-- a -- b -->")
    copies = pickle.loads(pickle.dumps(tokens))

    def described(token):
        return token.token, token.parent.tag, token[3:], token.source_offset

    assert list(map(described, copies)) == list(map(described, tokens))
    assert copies[0].parent is copies[3].parent


def test_deep_and_long_pages():
    tokens, _ = tokenize(b"<div>" * 1500 + b'"a" ' * 5000)
    assert len(tokens) == 15000
    assert pickle.loads(pickle.dumps(tokens))[-1].source_offset == 7500 + 19998
