"""Whatever a page holds, its display has its text and its saved file has its labels."""

import lxml.html
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.annotated import annotate, path_of
from scrapy_webstruct.review.display import display

PIECES = [
    "<p>", "</p>", "<div class=x>", "</div>", "<b>", "</b>", "<br>", "<td>", "<tr>", "<table>",
    "</table>", "<li>", "<a href=/x onclick=go()>", "</a>", "<img src=x>", "<span>", "</span>",
    "<script>go()</script>", "<style>p{}</style>", "<svg>", "<!-- c -->", "&lt;i&gt;", "&amp;",
    " oak ", " 14 Mill Row ", "é😀", "\n", "\0", "elm", '<span wa-type="PER" wa-id="1">',
]  # fmt: skip
pages = st.lists(st.sampled_from(PIECES), max_size=25).map("".join).map(Page)


@settings(max_examples=150)
@given(pages)
def test_the_display_has_all_the_text_at_its_offsets_and_nothing_active(page):
    body = lxml.html.document_fromstring(display(page)).body
    shown = [" "] * len(page.text)
    for span in body.iter("span"):
        start = int(span.get("data-at"))
        shown[start : start + len(span.text)] = span.text
    assert "".join(shown) == page.text.replace("\n", " ").replace("\0", "\ufffd")
    assert {name for element in body.iter() for name in element.attrib} <= {"data-at", "class"}
    assert not body.xpath(".//script | .//style | .//a | .//img | .//svg | .//i")


@settings(max_examples=150)
@given(pages, st.integers(0, 8), st.integers(0, 4))
def test_saved_labels_are_read_back(page, first, more):
    last = min(first + more, len(page.words) - 1)
    spans = [Span("ORG", int(page.starts[first]), int(page.ends[last]))] if first <= last else []
    read, read_spans = read_annotations(annotate(page, spans))
    assert (read.text, read_spans) == (page.text, spans)


def test_file_names_stay_in_their_folder_and_apart(tmp_path):
    urls = ["https://x.test/../..", "https://x.test/a?b", "https://x.test/a#b", "..", "é" * 999]
    paths = {path_of(tmp_path, "../..", url) for url in urls}
    assert [path.resolve().parent.parent for path in paths] == [tmp_path] * len(urls)
