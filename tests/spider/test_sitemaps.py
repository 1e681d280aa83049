import gzip
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct.spider.sitemaps import read_sitemap

URL = "http://a.test/?a[]=1&section=2&copy=3"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"<urlset><url><loc>{URL}</loc></url></urlset>",
        f"<urlset><url><loc>\n {escape(URL)}\n</loc></url></urlset>",
        f"<urlset><url><loc><![CDATA[ {URL} ]]></loc></url></urlset>",
        f"{URL}\r\n",
    ],
)
def test_the_forms_of_a_sitemap(text, encoding):
    body = text.encode(encoding)
    assert read_sitemap(body) == read_sitemap(gzip.compress(body)) == (False, [URL])


@given(st.lists(st.sampled_from(["&", "amp;", "lt", "#38;", "]", "é", "/", "<"]), max_size=9))
def test_any_url_comes_back_as_it_was(pieces):
    url = "http://a.test/" + "".join(pieces)
    body = f"<sitemapindex><loc>{escape(url)}</loc></sitemapindex>".encode()
    assert read_sitemap(body) == (True, [url])
