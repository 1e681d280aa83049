import lxml.html
from hypothesis import given, settings

from scrapy_webstruct.review.web.display import display
from tests.review.pages import pages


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
