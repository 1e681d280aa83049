from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.review.corrections.annotated import annotate, path_of
from tests.review.pages import pages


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
