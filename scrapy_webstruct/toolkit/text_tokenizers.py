"""Split text into tokens that know their position."""

import re
from functools import lru_cache
from typing import ClassVar, NamedTuple

_Rule = tuple[re.Pattern[str], str | None]


class TextToken(NamedTuple):
    chars: str
    position: int
    length: int


class WordTokenizer:
    """Treebank-like, but it keeps e-mail addresses, times and contractions whole.

    Text is cut at each match of a rule. The rule's second part is the token to give for the
    match: ``None`` for the match itself, ``""`` for none.
    """

    open_quotes: ClassVar[re.Pattern[str]] = re.compile(r'(?<![^\s(\[{<])"')
    rules: ClassVar[list[_Rule]] = [
        (re.compile(r"\s+"), ""),
        (re.compile(r"“"), "``"),
        (re.compile(r'["”]'), "''"),
        (re.compile(r"…|\.{3}"), "..."),
        (re.compile(r"[!#$£%&;?|()<>\[\]{}]|``|''|--"), None),
        (re.compile(r",(?!\d)"), None),
        (re.compile(r"\.$"), None),
        (re.compile(r"'(?=\s)"), None),
    ]

    def segment_words(self, text: str) -> list[TextToken]:
        rules = ((self.open_quotes, "``"), *self.rules)
        tokens = []
        position = 0
        for match in _any_rule(rules).finditer(text):
            start, end = match.span()
            if position < start:
                tokens.append(TextToken(text[position:start], position, start - position))
            replacement = rules[int(str(match.lastgroup)[1:])][1]
            if chars := match[0] if replacement is None else replacement:
                tokens.append(TextToken(chars, start, end - start))
            position = end
        if position < len(text):
            tokens.append(TextToken(text[position:], position, len(text) - position))
        return tokens

    def tokenize(self, text: str) -> list[str]:
        return [token.chars for token in self.segment_words(text)]


class DefaultTokenizer(WordTokenizer):
    """Drops commas and semicolons, which pages use too unevenly to learn from."""

    def segment_words(self, text: str) -> list[TextToken]:
        return [token for token in super().segment_words(text) if token.chars not in (",", ";")]


def tokenize(text: str) -> list[TextToken]:
    return DefaultTokenizer().segment_words(text)


@lru_cache(maxsize=16)
def _any_rule(rules: tuple[_Rule, ...]) -> re.Pattern[str]:
    return re.compile(
        "|".join(
            f"(?P<r{number}>(?{'i' if rule.flags & re.IGNORECASE else ''}:{rule.pattern}))"
            for number, (rule, _) in enumerate(rules)
        )
    )
