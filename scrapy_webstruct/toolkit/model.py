"""Extract entities from pages with a trained model."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar

import lxml.html

from scrapy_webstruct.toolkit._download import download
from scrapy_webstruct.toolkit._span_tags import predict_tags
from scrapy_webstruct.toolkit.grouping import choose_best_clustering
from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken, HtmlTokenizer
from scrapy_webstruct.toolkit.loaders import HtmlLoader
from scrapy_webstruct.toolkit.sequence_encoding import IobEncoder
from scrapy_webstruct.toolkit.utils import smart_join
from scrapy_webstruct.toolkit.webannotator import EntityColors, to_webannotator

_Entities = list[tuple[str, str]]


class NER:
    """Loads, tokenizes and tags a page. ``model.predict`` maps pages of tokens to their tags.

    ``model`` may also be what ``load_model`` gives.
    The ``_url`` methods send ``HEADERS``, and give up after ``TIMEOUT`` seconds.
    """

    HEADERS: ClassVar[dict[str, str]] = {"User-Agent": "Mozilla/5.0 (compatible; scrapy-webstruct)"}
    TIMEOUT: float = 30

    def __init__(
        self,
        model: Any,
        loader: HtmlLoader | None = None,
        html_tokenizer: HtmlTokenizer | None = None,
        entity_colors: Mapping[str, tuple[str, str, int]] | None = None,
    ) -> None:
        self.model = model
        self.loader = loader or HtmlLoader()
        self.html_tokenizer = html_tokenizer or HtmlTokenizer()
        self.entity_colors = EntityColors() if entity_colors is None else entity_colors

    def extract(self, bytes_data: bytes | str) -> _Entities:
        """The ``(text, type)`` of each entity."""
        groups = IobEncoder.iter_group(zip(*self.extract_raw(bytes_data), strict=True))
        entities = ((self.build_entity(tokens), kind) for tokens, kind in groups if kind != "O")
        return [(text, kind) for text, kind in entities if text]

    def extract_from_url(self, url: str, timeout: float | None = None) -> _Entities:
        return self.extract(self._download(url, timeout))

    def extract_raw(self, bytes_data: bytes | str) -> tuple[list[HtmlToken], list[str]]:
        """The page's tokens, and their predicted tags."""
        html_tokens, _ = self.html_tokenizer.tokenize_single(self.loader.loadbytes(bytes_data))
        return html_tokens, predict_tags(self.model, html_tokens) if html_tokens else []

    def extract_groups(
        self, bytes_data: bytes | str, dont_penalize: Collection[str] | None = None
    ) -> list[_Entities]:
        """The entities in groups. Types in ``dont_penalize`` may repeat within a group."""
        html_tokens, tags = self.extract_raw(bytes_data)
        return extract_entity_groups(html_tokens, tags, dont_penalize, self.build_entity)

    def extract_groups_from_url(
        self, url: str, dont_penalize: Collection[str] | None = None, timeout: float | None = None
    ) -> list[_Entities]:
        return self.extract_groups(self._download(url, timeout), dont_penalize)

    def build_entity(self, html_tokens: Sequence[HtmlToken]) -> str | None:
        """An entity's text. Override it to change that; an empty result drops the entity."""
        return _join(html_tokens)

    def annotate(
        self, bytes_data: bytes | str, url: str | None = None, pretty_print: bool = False
    ) -> bytes:
        """The page with its entities marked, in WebAnnotator's format."""
        tree = self.html_tokenizer.detokenize_single(*self.extract_raw(bytes_data))
        if tree is None:
            tree = self.loader.loadbytes(bytes_data)
        annotated = to_webannotator(tree, self.entity_colors, url)
        html: bytes = lxml.html.tostring(annotated, pretty_print=pretty_print)
        return html

    def annotate_url(
        self, url: str, pretty_print: bool = False, timeout: float | None = None
    ) -> bytes:
        return self.annotate(self._download(url, timeout), url, pretty_print)

    def _download(self, url: str, timeout: float | None) -> bytes:
        return download(url, self.HEADERS, self.TIMEOUT if timeout is None else timeout)


def _join(html_tokens: Sequence[HtmlToken]) -> str:
    return smart_join(token.token for token in html_tokens)


def extract_entity_groups(
    html_tokens: Sequence[HtmlToken],
    tags: Sequence[str],
    dont_penalize: Collection[str] | None = None,
    join_tokens: Callable[[list[HtmlToken]], str | None] = _join,
) -> list[_Entities]:
    """Groups of ``(text, type)``, from tokens and their tags."""
    *_, clusters = choose_best_clustering(
        html_tokens, tags, score_kwargs={"dont_penalize": dont_penalize}
    )
    groups = (
        [(text, kind) for tokens, kind, _ in cluster if (text := join_tokens(tokens))]
        for cluster in clusters
    )
    return [group for group in groups if group]


# Webstruct 0.6 has only this spelling.
extract_entitiy_groups = extract_entity_groups
