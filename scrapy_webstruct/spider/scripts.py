"""What a page's scripts would do, read from their text: forward the reader, or bring in a footer.

No script is run.
"""

import re
from collections.abc import Iterator
from itertools import islice

from scrapy_webstruct.page.outline import Outline

_ONE_LINE = 300
_LONGEST_FORWARDER = 1500
_LONGEST_INCLUDER = 200_000
_FORWARD = re.compile(
    r"""\blocation(?:(?:\.href)?\s{0,9}=|\.(?:replace|assign)\s{0,9}\()\s{0,9}"""
    r"""(["'`])([^"'`\s$]{1,2000})\1(?!\s{0,9}\+)"""
)
_CONDITION = re.compile(r"\b(?:if|switch)\s{0,9}\(|\bfunction\s{1,9}\w|click", re.IGNORECASE)
# These are programmers' names, whatever the language of the site.
_PART = r"foot|head|nav|menu|contact|sidebar|topbar"
_PART_NAME = re.compile(_PART, re.IGNORECASE)
_INCLUDER_NAME = re.compile(rf"{_PART}|includ|partial|component|layout|common|load", re.IGNORECASE)
_LIBRARY = re.compile(
    r"jquery|bootstrap|vendor|plugins?/|/libs?/|lazy|preload|/wp-|\.min\.js", re.IGNORECASE
)
_FILE_NAME = re.compile(r"""["'`}]([\w./-]{1,200}\.(?:s?html?|php|inc|tpl))(?=["'`?\s#])""")
_LOADS = re.compile(r"fetch\s{0,9}\(|\.load\s{0,9}\(|\$\.(?:get|ajax)\b|XMLHttpRequest")
_WRITES = re.compile(r"(?:inner|outer|Adjacent)HTML|document\.write|\.(?:html|append)\(")
_INCLUDE_ATTRIBUTES = (
    "w3-include-html", "include-html", "data-include", "data-include-html", "data-load",
    "data-partial", "include", "ng-include", "hx-get",
)  # fmt: skip
_LITERAL = re.compile(
    r"""`(?:[^`\\]|\\.)*+`?|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|//[^\n]*+""", re.DOTALL
)
_TAG = re.compile(r"</?[a-z][a-z0-9]{0,9}[\s>/]", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(.)|\$\{[^{}]{0,200}\}", re.DOTALL)


def script_target(outline: Outline) -> tuple[str, bool] | None:
    """Where a short script sends the reader, and whether that may be on some condition."""
    scripts = [script.text or "" for script in islice(outline.programs(), 20)]
    scripts += [body.get("onload", "") for body in islice(outline.elements("body"), 1)]
    for script in scripts:
        if len(script) <= _LONGEST_FORWARDER and (match := _FORWARD.search(script)):
            does_more = len(script.strip()) > _ONE_LINE or bool(_CONDITION.search(script))
            return match[2].replace("\\/", "/"), does_more
    return None


def included_files(outline: Outline) -> list[str]:
    """The parts that the page's attributes and inline scripts name, a footer first."""
    named = [
        value.strip("'")
        for element in outline.elements("div", "span", "section", "footer", "header", "nav")
        for attribute in _INCLUDE_ATTRIBUTES
        if (value := element.get(attribute)) and _PART_NAME.search(value[:200])
    ]
    # A bare name stands for a file of that name.
    files = [name if "." in name or "/" in name else f"{name}.html" for name in named]
    for script in islice(outline.programs(), 50):
        files += files_loaded_by(script.text or "")
    return _footer_first(files)


def files_loaded_by(script: str) -> list[str]:
    if len(script) > _LONGEST_INCLUDER or not _LOADS.search(script):
        return []
    names = (match[1] for match in _FILE_NAME.finditer(script))
    # A form's handler and a page that a menu links to are no parts of this page.
    return _footer_first([name for name in names if re.search("foot|head|nav", name.lower())])


def includer_scripts(outline: Outline) -> list[str]:
    """The script files that may fill an empty footer, header or menu, the likeliest first."""
    bare = (each for each in outline.elements("footer", "header", "nav") if len(each) == 0)
    has_gap = any(map(_PART_NAME.search, outline.mount_points())) or any(
        not (each.text or "").strip() for each in bare
    )
    sources = [
        source
        for script in islice(outline.programs(), 50)
        if (source := script.get("src", "")[:500]) and not _LIBRARY.search(source)
    ]
    names = {source: source.rpartition("/")[2].lower() for source in sources}
    if not has_gap:
        return [source for source in sources if names[source].startswith("footer")]
    named = [source for source in sources if _INCLUDER_NAME.search(names[source])]
    # Of a site's many scripts, one with another name seldom does.
    return _footer_first(named + (sources if len(sources) <= 3 else []))


def markup_written_by(script: str) -> str:
    """The HTML in the strings of a script that writes a footer, a header or a menu."""
    if len(script) > _LONGEST_INCLUDER or not _WRITES.search(script):
        return ""
    markup = "".join(_strings_with_tags(script))
    return markup if re.search(r"<(?:a|address|footer|br)\b", markup, re.IGNORECASE) else ""


def _strings_with_tags(script: str) -> Iterator[str]:
    for match in _LITERAL.finditer(script):
        if not match[0].startswith("/") and _TAG.search(match[0]):
            yield _ESCAPE.sub(_unescaped, match[0][1:-1])


def _unescaped(match: re.Match[str]) -> str:
    return " " if match[1] in ("n", "r", "t") else match[1] or ""


def _footer_first(names: list[str]) -> list[str]:
    return sorted(dict.fromkeys(names), key=lambda name: "foot" not in name.lower())
