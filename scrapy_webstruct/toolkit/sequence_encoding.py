"""Convert between token streams with markers, IOB2 tags and entities."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from scrapy_webstruct.errors import InputError

_T = TypeVar("_T")


class InputTokenProcessor:
    """Tells markers from words. With a ``tagset``, markers of other types count as words."""

    def __init__(self, tagset: Iterable[str] | None = None) -> None:
        types = r"\w+?" if tagset is None else "|".join(map(re.escape, tagset))
        self.tag_re = re.compile(f"__(START|END)_({types})__")

    def classify(self, token: str) -> tuple[str, str]:
        """``("start", type)``, ``("end", type)`` or ``("token", token)``."""
        marker = self.tag_re.fullmatch(token)
        return (marker[1].lower(), marker[2]) if marker else ("token", token)


class IobEncoder:
    """Gives IOB2 tags to a token stream. An entity stays open between calls, until ``reset``."""

    def __init__(self, token_processor: Any = None) -> None:
        self.token_processor = token_processor or InputTokenProcessor()
        self.reset()

    def reset(self) -> None:
        self.tag = "O"

    def iter_encode(self, input_tokens: Iterable[str]) -> Iterator[tuple[int, str]]:
        for index, token in enumerate(input_tokens):
            kind, value = self.token_processor.classify(token)
            if kind == "token":
                tag = self.tag
                if tag != "O":
                    self.tag = "I" + tag[1:]
                yield index, tag
            elif kind == "start":
                self.tag = f"B-{value}"
            elif kind == "end":
                if value != self.tag[2:]:
                    inside = "no entity" if self.tag == "O" else self.tag[2:]
                    raise InputError(
                        f"unbalanced or nested annotations: {value} ends where {inside} is open"
                    )
                self.tag = "O"
            elif kind != "drop":
                raise InputError(f"unknown kind {kind!r} of token {token!r}")

    def encode(self, input_tokens: Iterable[str]) -> list[tuple[int, str]]:
        """The index and the tag of each token that is no marker."""
        return list(self.iter_encode(input_tokens))

    def split(self, tokens: Iterable[tuple[_T, str]]) -> tuple[list[_T], list[str]]:
        pairs = list(tokens)
        return [token for token, _ in pairs], [tag for _, tag in pairs]

    @classmethod
    def from_indices(
        cls, indices: Iterable[tuple[int, str]], input_tokens: Sequence[_T]
    ) -> Iterator[tuple[_T, str]]:
        return ((input_tokens[index], tag) for index, tag in indices)

    @classmethod
    def group(
        cls, data: Iterable[tuple[_T, str]], strict: bool = False
    ) -> list[tuple[list[_T], str]]:
        """Turn ``(item, tag)`` pairs into ``(items, type)``; what is no entity has type ``O``.

        An ``I-`` tag that continues nothing starts an entity, or is an error if ``strict``.
        """
        return list(cls.iter_group(data, strict))

    @classmethod
    def iter_group(
        cls, data: Iterable[tuple[_T, str]], strict: bool = False
    ) -> Iterator[tuple[list[_T], str]]:
        items: list[_T] = []
        current = "O"
        for item, tag in data:
            entity_type = "O" if tag == "O" else tag[2:]
            if strict and tag.startswith("I-") and entity_type != current:
                raise InputError(f"Invalid sequence: {tag} tag can't start sequence")
            if items and (tag.startswith("B-") or entity_type != current):
                yield items, current
                items = []
            items.append(item)
            current = entity_type
        if items:
            yield items, current
