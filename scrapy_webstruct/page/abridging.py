"""Leave out the text in which the bundled model finds nothing: long menus and plain prose."""

import re
from itertools import groupby

from scrapy_webstruct.languages import words
from scrapy_webstruct.page.parsing.tree import Element, Tree

_LONG_LINE = 120
_KEPT_OF_MENU = 2
_MAY_BE_DETAIL = re.compile(r"[\d@]")
_SMALL = "a-zß-öø-ÿ" + re.escape("".join(sorted(words("small_letters"))))
# A short word may start a sentence. Two words stay on each side, as context for what is kept.
_WORD = rf"(?>[{_SMALL}][{_SMALL}'’-]*+,?+ |[{_SMALL}]++\. (?:[A-Z][a-z]{{0,3}}+ (?=[a-z]))?+)"
_PLAIN_RUN = re.compile(rf" {_WORD}{_WORD}({_WORD}+)(?={_WORD}{_WORD})")
# Many signs in a row, or ASCII without a space for longer than any value is.
_SIGN_RUN = re.compile(r"\W{6}(\W{12,}+)|(?<![!-~])[!-~]{300}([!-~]++)")


def lines_outside_menus(lines: list[str], elements: list[Element], tree: Tree) -> list[int]:
    """The numbers of the lines to keep: of many bare links in a row, only the first and last."""
    tags, parents = tree.tags, tree.parents
    is_entry = [
        (tags[e] in ("a", "option") or (tags[e] == "span" and tags[parents[e]] == "a"))
        and len(line) < 60
        and not _MAY_BE_DETAIL.search(line)
        for line, e in zip(lines, elements, strict=True)
    ]
    kept: list[int] = []
    for is_menu, run in groupby(range(len(lines)), is_entry.__getitem__):
        numbers = list(run)
        if is_menu:
            del numbers[_KEPT_OF_MENU:-_KEPT_OF_MENU]
        kept += numbers
    return kept


def abridged_lines(lines: list[str]) -> list[str]:
    """The lines, with spaces in place of long runs of lower-case words, or of signs."""
    return [line if len(line) < _LONG_LINE else _abridged(line) for line in lines]


def _abridged(line: str) -> str:
    has_words = line.count(" ") * 20 > len(line)
    return (_PLAIN_RUN if has_words else _SIGN_RUN).sub(_blank, line)


def _blank(run: re.Match[str]) -> str:
    return run[0][: run.start(run.lastindex or 0) - run.start()].ljust(len(run[0]))
