"""Random pages with what is hard to show or to annotate."""

from hypothesis import strategies as st

from scrapy_webstruct.page.tokens import Page

PIECES = [
    "<p>", "</p>", "<div class=x>", "</div>", "<b>", "</b>", "<br>", "<td>", "<tr>", "<table>",
    "</table>", "<li>", "<a href=/x onclick=go()>", "</a>", "<img src=x>", "<span>", "</span>",
    "<script>go()</script>", "<style>p{}</style>", "<svg>", "<!-- c -->", "&lt;i&gt;", "&amp;",
    " oak ", " 14 Mill Row ", "é😀", "\n", "\0", "elm", '<span wa-type="PER" wa-id="1">',
]  # fmt: skip
pages = st.lists(st.sampled_from(PIECES), max_size=25).map("".join).map(Page)
