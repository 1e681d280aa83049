"""The kinds of element, and the rules by which lxml nests them.

The rules are libxml2's and not a browser's, so that our XPaths hold in lxml and parsel.
"""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
VOID = _names("area base basefont br col frame hr img input isindex link meta param")
BREAKING = HEADINGS | _names(
    """address article aside blockquote body br button caption center dd details dialog dir div dl
    dt fieldset figcaption figure footer form head header hgroup hr html legend li main menu nav
    noframes noscript ol optgroup option p pre section select summary table tbody td template
    textarea tfoot th thead title tr ul wa-title xmp"""
)
HEAD_CONTENT = _names("base link meta script style title")
FRAME = _names("html head body")
# These hold text and no tags.
SHOWN_RAW = _names("title textarea xmp")
RAW = SHOWN_RAW | _names("script style iframe noembed")

_H = "h1 h2 h3 h4 h5 h6"
_CELL = "a b font i p span td th u"
_CLOSED = {
    "a": "a",
    "address menu pre": "p ul",
    f"blockquote body caption dir div frameset {_H} head hr listing ol title xmp": "p",
    "center": "b font i p",
    "col": "caption p",
    "colgroup": "caption colgroup p",
    "dd dl": "address dir dt listing menu p pre",
    "dt": "address dd dir listing menu p pre",
    "fieldset": f"a {_H} legend listing p pre",
    "form": f"address dir dl form {_H} listing menu ol p pre ul",
    "li": f"address dl {_H} li listing p pre",
    "optgroup option": "option",
    "p": f"b big {_H} i p s small strike tt u",
    "table": f"a {_H} listing p pre",
    "tbody": "caption colgroup p tbody td tfoot th thead tr",
    "td th": _CELL,
    "tfoot": "caption colgroup p tbody td th thead tr",
    "thead": "caption colgroup",
    "tr": "caption colgroup p td th tr",
    "ul": "address dir listing menu p pre",
    f"""a abbr acronym address b bdo big blockquote body br center cite code dd dfn dir div dl dt em
    fieldset font form frameset {_H} hr i iframe img kbd li listing map menu ol p pre q s samp small
    span strike strong sub sup table tt u ul var xmp""": "head",
}
# The open elements that a start tag closes, as long as one of them is the innermost.
CLOSED_BY: dict[str, frozenset[str]] = {}
for _tags, _closed in _CLOSED.items():
    for _tag in _tags.split():
        CLOSED_BY[_tag] = CLOSED_BY.get(_tag, frozenset()) | _names(_closed)

_RANKS = ("div", "td th", "tr", "thead tbody tfoot", "table", "head body", "html")
ALL_BARRIERS = _names(" ".join(_RANKS))
# An end tag is ignored if it would also close an element of a higher rank.
BARRIERS = {
    tag: _names(" ".join(_RANKS[rank + 1 :]))
    for rank, tags in enumerate(_RANKS)
    for tag in tags.split()
}
