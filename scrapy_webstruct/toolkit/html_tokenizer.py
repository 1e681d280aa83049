"""Turn trees into tokens and tags, and back."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.toolkit import text_tokenizers, utils
from scrapy_webstruct.toolkit._markers import (
    MARKER,
    end_marker,
    start_marker,
    unescape,
    without_markers,
)
from scrapy_webstruct.toolkit._page import Block, SharedTree
from scrapy_webstruct.toolkit._trees import Element, Slot, Tree, is_element, root_of, slots
from scrapy_webstruct.toolkit.sequence_encoding import IobEncoder
from scrapy_webstruct.toolkit.text_tokenizers import TextToken


class HtmlToken(NamedTuple):
    """A token and its place in a tree.

    It is ``tokens[index]``, where ``tokens`` are those of the text of ``elem`` or, if
    ``is_tail``, of its tail. ``position`` and ``length`` count characters of that text.
    """

    index: int  # type: ignore[assignment]
    tokens: list[str]
    elem: Element
    is_tail: bool
    position: int
    length: int

    @property
    def token(self) -> str:
        return self.tokens[self.index]

    @property
    def parent(self) -> Element:
        return self.elem.getparent() if self.is_tail else self.elem

    @property
    def root(self) -> Tree:
        return self.elem.getroottree()

    @property
    def source_offset(self) -> int | None:
        """Where the token starts in the decoded page; None if the page is not known."""
        return self._source_range()[0]

    @property
    def source_end(self) -> int | None:
        return self._source_range()[1]

    def _source_range(self) -> tuple[int | None, int | None]:
        alignment = self.tokens.page.alignment if isinstance(self.tokens, Block) else None
        slot = Slot(self.elem, self.is_tail)
        if alignment and (found := alignment.text_range(slot, self.position, self.length)):
            return alignment.doc.source_range(*found)
        return None, None

    def __repr__(self) -> str:
        return (
            f"HtmlToken(token={self.token!r}, parent={self.parent!r}, index={self.index}, "
            f"position={self.position}, length={self.length})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # lxml's elements do not pickle, and scikit-learn sends tokens to its workers.
        if not isinstance(self.tokens, Block):
            return HtmlToken, tuple(self)
        number = self.tokens.page.numbers[self.elem]
        return _thaw_token, (self.index, self.tokens, number, *self[3:])


class HtmlTokenizer:
    """Splits a loaded tree into tokens and their IOB2 tags.

    ``tagset``: the entity types to keep. ``kill_html_tags`` are removed and their content kept;
    ``replace_html_tags`` maps old names to new. ``ignore_html_tags`` (by default scripts and
    styles) and comments give no tokens, and neither does the text directly after them.
    """

    def __init__(
        self,
        tagset: Iterable[str] | None = None,
        sequence_encoder: Any = None,
        text_tokenize_func: Callable[[str], Iterable[TextToken | str]] | None = None,
        kill_html_tags: Collection[str] | None = None,
        replace_html_tags: Mapping[str, str] | None = None,
        ignore_html_tags: Iterable[str] | None = None,
    ) -> None:
        self.tagset = None if tagset is None else set(tagset)
        self.sequence_encoder = sequence_encoder or IobEncoder()
        self.text_tokenize_func = text_tokenize_func or text_tokenizers.tokenize
        self.kill_html_tags = kill_html_tags
        self.replace_html_tags = replace_html_tags
        self.ignore_html_tags = (
            {"script", "style"} if ignore_html_tags is None else set(ignore_html_tags)
        )

    def tokenize(self, trees: Iterable[Tree]) -> tuple[list[list[HtmlToken]], list[list[str]]]:
        pages = [self.tokenize_single(tree) for tree in trees]
        return [tokens for tokens, _ in pages], [tags for _, tags in pages]

    def tokenize_single(self, tree: Tree) -> tuple[list[HtmlToken], list[str]]:
        """The tokens and tags of one tree. The tokens refer to a copy of it."""
        root = copy.deepcopy(root_of(tree))
        if self.kill_html_tags:
            utils.kill_html_tags(root, self.kill_html_tags)
        if self.replace_html_tags:
            utils.replace_html_tags(root, self.replace_html_tags)
        page = SharedTree(root)
        # The encoder has state, and threads may share this tokenizer.
        encoder = copy.copy(self.sequence_encoder)
        encoder.reset()
        html_tokens: list[HtmlToken] = []
        tags: list[str] = []
        for slot, is_ignored in self._slots(root):
            words = self._words(slot.text, encoder)
            if is_ignored:
                encoder.encode([w.chars for w in words if MARKER.fullmatch(w.chars)])
                continue
            encoded = list(encoder.encode([word.chars for word in words]))
            block = Block((unescape(words[number].chars) for number, _ in encoded), page)
            for index, (number, tag) in enumerate(encoded):
                html_tokens.append(HtmlToken(index, block, *slot, *words[number][1:]))
                tags.append(tag)
        return html_tokens, tags

    def detokenize_single(self, html_tokens: Sequence[HtmlToken], tags: Sequence[str]) -> Tree:
        """A copy of the tokens' tree, with markers for ``tags``; None if there are no tokens."""
        if len(html_tokens) != len(tags):
            raise InputError(f"{len(html_tokens)} tokens cannot have {len(tags)} tags")
        if not len(html_tokens):
            return None
        insertions: dict[Slot, list[tuple[int, str]]] = {}
        for tokens, entity_type in IobEncoder.iter_group(zip(html_tokens, tags, strict=True)):
            if entity_type != "O":
                first, last = tokens[0], tokens[-1]
                for token, position, marker in (
                    (first, first.position, start_marker(entity_type)),
                    (last, last.position + last.length, end_marker(entity_type)),
                ):
                    slot = Slot(token.elem, token.is_tail)
                    insertions.setdefault(slot, []).append((position, marker))
        original = html_tokens[0].root
        tree = copy.deepcopy(original)
        for slot, copied in zip(slots(original.getroot()), slots(tree.getroot()), strict=True):
            if slot in insertions or "__" in slot.text:
                copied.write(_insert(slot.text, insertions.get(slot, [])))
        return tree

    def cleanup_tree(self, tree: Tree) -> Tree:
        """A copy of a tree without its markers."""
        tree = copy.deepcopy(tree)
        for slot in slots(root_of(tree)):
            if "__" in slot.text:
                slot.write(without_markers(slot.text))
        return tree

    def _slots(self, root: Element) -> Iterator[tuple[Slot, bool]]:
        """The slots with text, and whether each is ignored. Markers count even in those."""
        ignored_depth = 0
        for slot in slots(root):
            is_ignored = slot.elem.tag in self.ignore_html_tags
            if is_ignored:
                ignored_depth += -1 if slot.is_tail else 1
            is_ignored = is_ignored or ignored_depth > 0 or not is_element(slot.elem)
            text = slot.text
            if ("__" in text and not slot.is_code) if is_ignored else text.strip():
                yield slot, is_ignored

    def _words(self, text: str, encoder: Any) -> list[TextToken]:
        words = list(_with_positions(self.text_tokenize_func(text), text))
        if self.tagset is None or "__" not in text:
            return words
        kinds = (encoder.token_processor.classify(word.chars) for word in words)
        return [
            word
            for word, (kind, value) in zip(words, kinds, strict=True)
            if kind not in ("start", "end") or value in self.tagset
        ]


def _with_positions(words: Iterable[TextToken | str], text: str) -> Iterator[TextToken]:
    """Tokenizers written for Webstruct before 0.6 give plain strings."""
    cursor = 0
    for word in words:
        if not isinstance(word, str):
            yield word
        elif (position := text.find(word, cursor)) < 0:
            yield TextToken(word, cursor, 0)
        else:
            yield TextToken(word, position, len(word))
            cursor = position + len(word)


def _insert(text: str, insertions: list[tuple[int, str]]) -> str:
    """The text with these markers in place of those it had."""
    parts = []
    cursor = 0
    for position, marker in insertions:
        parts += [without_markers(text[cursor:position]), marker]
        cursor = position
    return "".join(parts) + without_markers(text[cursor:])


def _thaw_token(index: int, block: Block, number: int, *place: Any) -> HtmlToken:
    return HtmlToken(index, block, block.page.nodes[number], *place)
