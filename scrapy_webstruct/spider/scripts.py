"""What a page's scripts would do, read from their text: forward the reader, or bring in a footer.

No script is run.
"""

import re
from collections.abc import Iterator

from scrapy_webstruct.page.outline import LONGEST_SCRIPT, Outline

_ONE_LINE = 300
_LONGEST_FORWARDER = 1500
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
_LITERAL = re.compile(
    r"""`(?:[^`\\]|\\.)*+`?|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|//[^\n]*+""", re.DOTALL
)
_TAG = re.compile(r"</?[a-z][a-z0-9]{0,9}[\s>/]", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(.)|\$\{[^{}]{0,200}\}", re.DOTALL)


def script_target(outline: Outline) -> tuple[str, bool] | None:
    """Where a short script sends the reader, and whether that may be on some condition."""
    for script in [*(each.text for each in outline.scripts[:20]), outline.onload]:
        if len(script) <= _LONGEST_FORWARDER and (match := _FORWARD.search(script)):
            does_more = len(script.strip()) > _ONE_LINE or bool(_CONDITION.search(script))
            return match[2].replace("\\/", "/"), does_more
    return None


def included_files(outline: Outline) -> list[str]:
    """The parts that the page's attributes and inline scripts name, a footer first."""
    named = [value.strip("'") for value in outline.includes if _PART_NAME.search(value[:200])]
    # A bare name stands for a file of that name.
    files = [name if "." in name or "/" in name else f"{name}.html" for name in named]
    for script in outline.scripts:
        files += files_loaded_by(script.text)
    return _footer_first(files)


def files_loaded_by(script: str) -> list[str]:
    if len(script) > LONGEST_SCRIPT or not _LOADS.search(script):
        return []
    names = (match[1] for match in _FILE_NAME.finditer(script))
    # A form's handler and a page that a menu links to are no parts of this page.
    return _footer_first([name for name in names if re.search("foot|head|nav", name.lower())])


def includer_scripts(outline: Outline) -> list[str]:
    """The script files that may fill an empty footer, header or menu, the likeliest first."""
    has_gap = outline.has_empty_margin or any(map(_PART_NAME.search, outline.mount_points))
    sources = [source for source, _ in outline.scripts if source and not _LIBRARY.search(source)]
    names = {source: source.rpartition("/")[2].lower() for source in sources}
    if not has_gap:
        return [source for source in sources if names[source].startswith("footer")]
    named = [source for source in sources if _INCLUDER_NAME.search(names[source])]
    # Of a site's many scripts, one with another name seldom does.
    return _footer_first(named + (sources if len(sources) <= 3 else []))


def markup_written_by(script: str) -> str:
    """The HTML in the strings of a script that writes a footer, a header or a menu."""
    if len(script) > LONGEST_SCRIPT or not _WRITES.search(script):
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
