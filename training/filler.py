"""Lines and class names of unlabelled pages: the surroundings and negatives of generated ones."""

import random
import re
from collections.abc import Iterable
from html import escape

from scrapy_webstruct.page.tokens import Page

_KEPT_TAGS = ("p", "h1", "h2", "h3", "h4", "li", "div")
_MAY_BE_CONTACT = re.compile(r"\d{3}|\d[:.h]\d\d|[@©]")
_LINES_OF_A_PAGE = 40


class Filler:
    def __init__(self, pages: Iterable[Page]) -> None:
        self._lines: list[str] = []
        self._sentences: list[str] = []
        self._styles: list[str] = []
        for page in pages:
            first = random.Random(page.url).randint(0, max(len(page.lines) - _LINES_OF_A_PAGE, 0))
            for number in range(first, min(first + _LINES_OF_A_PAGE, len(page.lines))):
                self._add(page, number)

    def _add(self, page: Page, number: int) -> None:
        text, block = page.lines[number], page.line_blocks[number]
        if len(text) > 200 or _MAY_BE_CONTACT.search(text):
            return
        style = escape(page.looks.of(block)[1])
        tag = page.tree.tags[block] if page.tree.tags[block] in _KEPT_TAGS else "div"
        is_link = page.tree.tags[page.line_elements[number]] == "a"
        inner = f"<a>{escape(text)}</a>" if is_link else escape(text)
        self._lines.append(f'<{tag} class="{style}">{inner}</{tag}>')
        self._styles.append(style)
        if len(text) > 60 and text.endswith("."):
            self._sentences.append(escape(text))

    def lines(self, choices: random.Random) -> str:
        first = choices.randrange(len(self._lines))
        return "".join(self._lines[first : first + choices.randint(1, 3)])

    def sentence(self, choices: random.Random) -> str:
        return choices.choice(self._sentences)

    def style(self, choices: random.Random) -> str:
        return choices.choice(self._styles)
