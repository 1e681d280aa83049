import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.training.annotations import read_annotations


def span(number, kind, text):
    return f'<span wa-id="{number}" wa-type="{kind}">{text}</span>'


def read(html, types=None):
    page, spans = read_annotations(html, types=types)
    return page.html, [(span.type, page.text[span.start : span.end]) for span in spans]


def test_gate_marks_may_cross_elements_and_have_attributes():
    html = '<P><b>A <ROLE gate:id="1">Head</b> Baker</ROLE><!-- <PAY> --><O:P></P>'
    assert read(html) == ("<P><b>A Head</b> Baker<!-- <PAY> --><O:P></P>", [("ROLE", "Head Baker")])


def test_types_name_other_tags_and_unwanted_marks_leave_no_trace():
    html = "<ROLE>Baker</ROLE> at <TIME>5 am</TIME> in <town>Ely</town>"
    assert read(html)[1] == [("ROLE", "Baker")]
    assert read(html, {"TIME", "town"}) == (
        "Baker at 5 am in Ely",
        [("TIME", "5 am"), ("town", "Ely")],
    )


def test_of_nested_marks_the_outer_counts():
    assert read("<ORG>Looms of <CITY>Ely</CITY></ORG>")[1] == [("ORG", "Looms of Ely")]


def test_webannotator_pieces_and_title():
    html = (
        f"<title>Loom home</title><p>{span(1, 'PER', 'Ada')} <b>{span(1, 'PER', 'Quill')}</b> "
        f"<span>{span(2, 'PER', '<span>Bo</span> Reed')}</span></p><wa-color type=PER></wa-color>"
        f"<wa-title>{span(3, 'ORG', 'Loom')} home</wa-title>"
    )
    assert read(html) == (
        "<title>Loom home</title><p>Ada <b>Quill</b> <span><span>Bo</span> Reed</span></p>",
        [("ORG", "Loom"), ("PER", "Ada Quill"), ("PER", "Bo Reed")],
    )


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ("<p>\n<PAY>5", "line 2: <PAY> is never closed"),
        ("<PAY>5\n<PAY>6</PAY>", "line 1: <PAY> is never closed"),
        ("5</PAY>", "line 1: </PAY> closes nothing"),
        ('<span wa-id="1" wa-type="PAY">5', "line 1: the span of a PAY is never closed"),
    ],
)
def test_unbalanced_marks(html, fault):
    with pytest.raises(InputError, match=f"unbalanced annotation in {fault}"):
        read(html)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Ada", "é", "&amp;", "<b>4</b> 2", "<p>x"]), st.booleans())
    ),
    st.booleans(),
)
def test_marks_come_out_and_leave_the_page_as_it_was(pieces, is_gate):
    def mark(number, text):
        return f"<PAY>{text}</PAY>" if is_gate else span(number, "PAY", text)

    html = " ".join(mark(n, text) if marked else text for n, (text, marked) in enumerate(pieces))
    plain, entities = read(html)
    assert plain == " ".join(text for text, _ in pieces)
    assert len(entities) == sum(marked for _, marked in pieces)
