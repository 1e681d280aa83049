import pickle

import lxml.html
import pytest
from lxml.html import tostring

from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.toolkit.webannotator import EntityColors, to_webannotator
from tests.toolkit.pages import words

LOADER = webstruct.GateLoader(known_entities={"ORG", "PER"})
PAGE = (
    b"<title><ORG>Brightloom</ORG> home</title>"
    b"<p>By <PER>Ada <b>Quill</b> Jr</PER> &lt;i&gt; and <PER>Bo</PER> of <ORG>Loom</ORG> Ltd</p>"
)


def test_saved_page_loads_with_the_same_tags():
    tree = LOADER.loadbytes(PAGE)
    saved = tostring(to_webannotator(tree))
    tokenizer = webstruct.HtmlTokenizer()
    (before, after), tags = tokenizer.tokenize(
        [tree, webstruct.WebAnnotatorLoader().loadbytes(saved)]
    )
    assert (words(after), tags[1]) == (words(before), tags[0])
    assert b"<title>Brightloom home</title>" in saved


def test_spans_and_colours():
    tree = to_webannotator(LOADER.loadbytes(b"<p><PER>Ada <b>Quill</b></PER></p>"))
    attributes = (
        'wa-id="0" wa-type="PER" wa-subtypes="" style="color:#000000; background-color:#33CCFF;" '
        'class="WebAnnotator_PER"'
    )
    assert tostring(tree).decode() == (
        f"<html><body><p><span {attributes}>Ada </span><b><span {attributes}>Quill</span></b></p>"
        '</body><wa-color id="WA-color-0" bg="#33CCFF" fg="#000000" class="WebAnnotator_PER" '
        'type="PER"></wa-color></html>'
    )


def test_shared_colours_hold_across_pages_and_files(tmp_path):
    colors = EntityColors()
    pages = [PAGE, b"<PER>Bo</PER>"]
    first, second = [to_webannotator(LOADER.loadbytes(page), colors) for page in pages]
    assert second.find("wa-color").get("bg") == colors["PER"][1] == "#FF0000"
    (tmp_path / "a.html").write_bytes(tostring(first))
    assert EntityColors.from_htmlfile(tmp_path / "a.html") == colors
    assert pickle.loads(pickle.dumps(colors))["NEW"][2] == 2


def test_every_type_gets_its_own_colour():
    colors = EntityColors()
    assert len({colors[f"T{number}"][1] for number in range(40)}) == 40


@pytest.mark.parametrize(("head", "base"), [(b"", "http://a.test/"), (b"<base href=b>", "b")])
def test_url_becomes_the_base(head, base):
    tree = to_webannotator(LOADER.loadbytes(head + b"<p>a"), url="http://a.test/")
    assert tree.xpath("head/base/@href") == [base]


@pytest.mark.parametrize("text", ["__START_A__ a", "a __END_A__"])
def test_unbalanced_markers(text):
    with pytest.raises(ValueError, match="unbalanced"):
        to_webannotator(lxml.html.document_fromstring(text))
