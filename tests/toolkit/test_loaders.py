import subprocess
import sys

import pytest
from lxml.html import tostring

from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.errors import InputError
from tests.toolkit.pages import words


def span(number, kind, text):
    return f'<span wa-id="{number}" wa-type="{kind}" class="WebAnnotator_{kind}">{text}</span>'


def entities(tree):
    tokens, tags = webstruct.HtmlTokenizer().tokenize_single(tree)
    groups = webstruct.IobEncoder.group(zip(words(tokens), tags, strict=True))
    return [(" ".join(texts), kind) for texts, kind in groups if kind != "O"]


def test_gate_tags_become_markers():
    loader = webstruct.GateLoader(known_entities={"ORG", "CITY"})
    tree = loader.loadbytes(b"<p><ORG>Brightloom</ORG> is <b>now</b> in <CITY>Leeds</CITY></p>")
    assert tostring(tree).decode() == (
        "<html><body><p> __START_ORG__ Brightloom __END_ORG__  is <b>now</b> in "
        " __START_CITY__ Leeds __END_CITY__ </p></body></html>"
    )


def test_gate_tags_may_have_attributes_and_cross_elements():
    html = '<p><b>At <ORG gate:id="4">Brightloom</b> Ltd</ORG></p>'.encode("utf-16")
    tree = webstruct.GateLoader(known_entities=["ORG"]).loadbytes(html)
    assert entities(tree) == [("Brightloom Ltd", "ORG")]


def test_gate_needs_its_entity_types():
    with pytest.raises(ValueError, match="known_entities"):
        webstruct.GateLoader()


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ("<p>\n<ORG>Brightloom", r"<ORG> is not closed \(line 2\)"),
        ("<ORG>a\n<ORG>b</ORG>", r"<ORG> is not closed \(line 1\)"),
        ("Brightloom</ORG>", "</ORG> closes nothing"),
    ],
)
def test_unbalanced_gate_tags_name_the_file(tmp_path, html, fault):
    (tmp_path / "a.html").write_text(html)
    with pytest.raises(InputError, match=rf"a\.html: unbalanced annotations: {fault}"):
        webstruct.GateLoader(known_entities={"ORG"}).load(tmp_path / "a.html")


def test_webannotator_entities_over_several_elements(tmp_path):
    page = (
        f"<p>{span(1, 'PER', 'Ada')} <b>{span(1, 'PER', 'Quill')}</b>, {span(2, 'CITY', 'Leeds')} "
        f"{span(3, 'ORG', 'Bright <i>Loom</i> Ltd')}</p><wa-color type='PER'></wa-color>"
    )
    (tmp_path / "0.html").write_text(page)
    tree = webstruct.WebAnnotatorLoader().load(tmp_path / "0.html")
    assert entities(tree) == [("Ada Quill", "PER"), ("Leeds", "CITY"), ("Bright Loom Ltd", "ORG")]
    assert not tree.xpath("//span | //wa-color")
    only_cities = webstruct.WebAnnotatorLoader(known_entities={"CITY"}).loadbytes(page.encode())
    assert entities(only_cities) == [("Leeds", "CITY")]


@pytest.mark.parametrize("before", ["", "<p></p>"])
def test_annotated_title_replaces_the_title(before):
    page = f"{before}<title>Brightloom home</title><p>x</p><wa-title>{span(0, 'ORG', 'Brightloom')}"
    tree = webstruct.WebAnnotatorLoader().loadbytes(f"{page} home</wa-title>".encode())
    tokens, tags = webstruct.HtmlTokenizer().tokenize_single(tree)
    assert (words(tokens), tags) == (["Brightloom", "home", "x"], ["B-ORG", "O", "O"])
    assert tokens[0].parent.tag == "title"


@pytest.mark.parametrize(
    "loader",
    [
        webstruct.HtmlLoader(),
        webstruct.WebAnnotatorLoader(),
        webstruct.GateLoader(known_entities={"ORG"}),
    ],
)
def test_text_that_looks_like_a_marker_stays_text(loader):
    tree = loader.loadbytes(b"<p>Type __START_X__ or (__END_Y__)</p>")
    tokens, tags = webstruct.HtmlTokenizer().tokenize_single(tree)
    assert words(tokens) == ["Type", "__START_X__", "or", "(", "__END_Y__", ")"]
    assert set(tags) == {"O"}
    assert [token.source_offset for token in tokens] == [3, 8, 20, 23, 24, 33]


def test_default_cleaner_drops_frames_and_objects():
    html = b"<p>a<applet>b</applet> <object>c</object><!--[if IE]>d<![endif]--> e<!--f--></p>"
    assert tostring(webstruct.HtmlLoader().loadbytes(html)[0][0]) == b"<p>a c e<!--f--></p>"


def test_custom_cleaner():
    class KeepFirst:
        def clean_html(self, tree):
            del tree.body[1:]
            return tree

    tree = webstruct.HtmlLoader(cleaner=KeepFirst()).loadbytes(b"<p>a</p><p>b</p>")
    assert tree.text_content() == "a"


@pytest.mark.parametrize(
    ("saved_as", "given"), [("utf-8", None), ("utf-8-sig", "utf8"), ("cp1250", "cp1250")]
)
def test_encodings(saved_as, given):
    assert (
        webstruct.HtmlLoader(given).loadbytes("<p>Łódź".encode(saved_as)).text_content() == "Łódź"
    )


def test_unknown_encoding():
    with pytest.raises(InputError, match="unknown encoding 'utf-9'"):
        webstruct.HtmlLoader("utf-9").loadbytes(b"<p>a")


def test_load_trees_in_numeric_order(tmp_path, capsys):
    for number in (10, 2, 1):
        (tmp_path / f"{number}.html").write_text(f"<p>{number}")
    trees = webstruct.load_trees(f"{tmp_path}/*.html", webstruct.HtmlLoader(), verbose=True)
    assert [tree.text_content() for tree in trees] == ["1", "2", "10"]
    assert "10.html" in capsys.readouterr().out


def test_loading_and_tokenizing_do_not_import_scikit_learn():
    program = (
        "import sys; from scrapy_webstruct import toolkit as w;"
        "w.HtmlTokenizer().tokenize([w.HtmlLoader().loadbytes(b'a')]); w.NER, w.features;"
        "sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
