import pytest
from scrapy.http import HtmlResponse

from scrapy_webstruct.components.extension import declared_encoding
from scrapy_webstruct.page.decoding import decode_html

PAGE = '<meta charset="windows-1251"><p>Müller Straße</p>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf_8", "latin-1", "cp1252"])
def test_a_responses_own_encoding_outranks_what_its_page_and_header_say(encoding):
    headers = {"Content-Type": "text/html; charset=koi8-r"}
    response = HtmlResponse("http://a.test/", body=PAGE, encoding=encoding, headers=headers)
    assert decode_html(response.body, declared_encoding(response)) == PAGE


def test_what_scrapy_reads_from_the_page_is_not_the_responses_own():
    response = HtmlResponse("http://a.test/", body=PAGE.encode("cp1252"))
    assert response.encoding == "cp1251"
    assert declared_encoding(response) is None
