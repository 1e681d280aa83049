import html as stdlib_html
import pickle
import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct import HTMLTextExtractor
from scrapy_webstruct.page.document import HTMLDoc

parse = HTMLTextExtractor()

TEXT = ["Ash", "mill row", "é", "7", " ", "\n\t ", "\xa0", "&amp;", "&nbsp;", "&#65;", "&#x42;"]
TEXT += ["&copy ", "&lt;b&gt;", "& ", "< ", "> "]
TAGS = """p div b span a li ul td tr table h1 font form dl dd dt center option nav o:p address
html head body""".split()  # noqa: SIM905
MARKUP = [f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]
MARKUP += ["<br>", "<br/>", "<div/>", "<img alt='a>b'>", "<a href=x/>", "<!-- <p>no -->", "<?x?>"]
MARKUP += ["<script>a<b</script>", "<style>p{}</style>", "<title>T</title>", "<meta>", "<wbr>"]
pages = st.lists(st.sampled_from(TEXT) | st.sampled_from(MARKUP), max_size=40).map("".join)


def test_offsets_skip_tags():
    doc = parse("Hello <b>world</b>")
    assert (doc.text, len(doc)) == ("Hello world", 11)
    assert [doc.source_index(i) for i in (0, 5, 6, 10, -1, -11)] == [0, 5, 9, 13, 13, 0]
    assert [(s.start, s.end, s.text) for s in doc.text_spans] == [
        (0, 6, "Hello "),
        (9, 14, "world"),
    ]


@pytest.mark.parametrize("index", [2, -3])
def test_index_out_of_range(index):
    with pytest.raises(ValueError, match="outside"):
        parse("ab").source_index(index)
    with pytest.raises(ValueError, match="outside"):
        parse("ab").source_range(index, 3)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<p> a \r\n b </p><p>c</p>", "a b\nc"),
        ("a<br>b<td>c", "a\nb\nc"),
        ("Fish &amp; chips&nbsp;&euro;4 &copy2031 &nosuch;", "Fish & chips €4 ©2031 &nosuch;"),
        ("a<p>&nbsp;</p><b>&nbsp;</b>b", "a\nb"),
        ("a<script>if (1<2) '</p>'</script><style>b{}</style><!-- c -->d", "ad"),
        ("<script><!-- w('<script>x</script>') --></script>a", "a"),
        ("<html><body>a</body></html>after", "a\nafter"),
        ("<div>" * 3000 + "deep", "deep"),
        ("<frameset>" * 3000 + "<p>deep", "deep"),
        ("<noframes><p>old</p></noframes>", "old"),
        ("1 < 2 <a title='>'>x", "1 < 2 x"),
        ("&#" + "9" * 5000 + ";&#" + "0" * 5000 + "65;", "\ufffdA"),
    ],
    ids=lambda value: value[:20],
)
def test_text(html, text):
    assert parse(html).text == text


def test_ranges_cover_whole_references():
    doc = parse("<p>Caf&eacute; <i>Ros&eacute;</i></p>")
    start, end = doc.source_range(0, 4)
    assert doc.html[start:end] == "Caf&eacute;"
    assert doc.text_range(start, end) == (0, 4)


def test_a_document_pickles():
    doc = parse("<p>a</p><p>b</p>")
    path = doc.xpath(doc.element_at(2))
    twin = pickle.loads(pickle.dumps(doc))
    assert (twin.text, twin.source_index(2)) == ("a\nb", 11)
    assert twin.xpath(twin.element_at(2)) == path == "/html/body/p[2]"


def test_tag_spans():
    doc = parse("<h1>Our <em>team</em></h1><p>Ask <b>us</b><i></i></p>")
    spans = [(s.tag, doc.text[s.start : s.end]) for s in doc.tag_spans()]
    assert spans == [("h1", "Our team"), ("em", "team"), ("b", "us")]
    assert [span.text for span in doc.tag_spans(["p"])] == ["Ask us"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_spacy_gets_the_tag_spans():
    doc = parse("<h1>Our team</h1><p>Ask <em>us</em></p>").to_spacy()
    assert [(s.label_, s.text) for s in doc.spans["html"]] == [("h1", "Our team"), ("em", "us")]


def test_glued_words_are_parted_on_request():
    html = "<a>Map</a><a>Write</a> <b>Tel</b>0113 <b>W</b>elcome 2<sup>nd</sup>"
    assert HTMLDoc(html, part_glued=True).text == "Map Write Tel 0113 Welcome 2nd"


@settings(max_examples=300)
@given(pages)
def test_each_character_maps_to_its_source(html):
    doc = parse(html)
    assert "".join(span.text for span in doc.text_spans) == doc.text
    offsets = [doc.source_index(index) for index in range(len(doc))]
    assert offsets == sorted(set(offsets))
    for index, character in enumerate(doc.text):
        source = html[slice(*doc.source_range(index, index + 1))]
        if character == "\n":
            assert re.fullmatch(r"</?\w+/?>", source)
        elif character == " ":
            assert stdlib_html.unescape(source).isspace()
        else:
            assert stdlib_html.unescape(source) == character


@settings(max_examples=300)
@given(pages, st.integers(0, 60), st.integers(0, 60))
def test_the_source_of_a_range_gives_its_text_again(html, first, second):
    doc = parse(html)
    start, end = sorted((min(first, len(doc)), min(second, len(doc))))
    source = html[slice(*doc.source_range(start, end))]
    assert parse(source).text == doc.text[start:end].strip()


@settings(max_examples=500)
@given(pages)
def test_xpaths_find_the_same_element_in_lxml(html):
    numbers = iter(range(1000))
    html = re.sub(r"<([a-z][\w:]*)", lambda m: f"<{m[1]} n='{next(numbers)}' ", html) + "<hr>"
    doc = parse(html)
    root = lxml.html.etree.fromstring(html, lxml.html.HTMLParser())
    found = {doc.tree.attributes(e).get("n"): doc.xpath(e) for e in range(len(doc.tree))}
    for node in root.xpath("/*[1]/descendant-or-self::*[@n]"):
        assert root.xpath(found[node.get("n")])[0] is node


def test_an_xpath_stays_short_however_long_the_names_on_its_way():
    html = f"<{'x' * 60}>" * 200 + "<p>one</p><b>two</b><p>three</p>"
    doc = parse(html)
    xpath = doc.xpath(doc.element_at(len(doc) - 1))
    assert len(xpath) < 2000
    assert lxml.html.etree.HTML(html).xpath(f"{xpath}/text()") == ["three"]


def test_an_elements_text_starts_after_its_blank_runs():
    doc = parse("a<b><i>&nbsp;</i><i>&nbsp;</i>b</b><u><i>&nbsp;</i></u><em>c</em>")
    assert [(span.tag, span.start, span.text) for span in doc.tag_spans({"b", "u", "i"})] == [
        ("b", 2, "b")
    ]


def test_no_xpath_where_lxml_has_no_node():
    for html in ("<p>a</p></html><p>b</p>", "<div>" * 300 + "b", "a<noframes><p>b</p></noframes>"):
        doc = parse(html)
        assert doc.xpath(doc.element_at(len(doc) - 1)) is None


@settings(max_examples=300)
@given(st.text("<>/!-&#;=\"' \n\0ax1", max_size=60) | st.binary(max_size=60))
def test_any_input_has_a_source_map(html):
    doc = parse(html)
    assert "".join(span.text for span in doc.text_spans) == doc.text
    assert all(0 <= doc.source_index(i) < len(doc.html) for i in range(len(doc)))


def test_an_address_is_parted_from_its_label_but_not_from_its_own_start():
    html = "<b>Email</b>info@a.com <b>mail</b>room@a.com <b>Ann</b>lee@a.com <b>Mail</b>box"
    text = "Email info@a.com mailroom@a.com Annlee@a.com Mailbox"
    assert HTMLDoc(html, part_glued=True).text == text
