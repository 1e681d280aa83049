"""Features that see a whole page: a list of ``(html_token, feature_dict)``, changed in place."""

import copy
import os
from collections.abc import Sequence
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.toolkit._extras import gazetteer_library
from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken
from scrapy_webstruct.toolkit.utils import LongestMatch

Document = Sequence[tuple[HtmlToken, dict[str, Any]]]


class LongestMatchGlobalFeature:
    """Sets ``featname``, and ``B-featname`` or ``I-featname``, on the tokens of known phrases."""

    def __init__(self, lookup_data: Any, featname: str) -> None:
        self.lm = lookup_data if hasattr(lookup_data, "find_ranges") else LongestMatch(lookup_data)
        self.featname = featname
        self.b_featname = f"B-{featname}"
        self.i_featname = f"I-{featname}"

    def __call__(self, doc: Document) -> None:
        for start, end, text in self.lm.find_ranges([token.token for token, _ in doc]):
            self.process_range(doc, start, end, text)

    def process_range(self, doc: Document, start: int, end: int, matched_text: str) -> None:
        for index in range(start, end):
            features = doc[index][1]
            features[self.b_featname if index == start else self.i_featname] = True
            features[self.featname] = True


class DAWGGlobalFeature(LongestMatchGlobalFeature):
    """Matches the keys of a saved ``CompletionDAWG``, or of a ``RecordDAWG`` with ``format``."""

    def __init__(
        self, filename: str | os.PathLike[str], featname: str, format: str | None = None
    ) -> None:
        self.filename = filename
        self.format = format
        self.data = self._empty_dawg()
        try:
            self.data.load(os.fspath(filename))
        except (OSError, MemoryError, ValueError) as error:
            raise InputError(f"{filename} cannot be read as a DAWG: {error}") from None
        super().__init__(self.data, featname)

    def _empty_dawg(self) -> Any:
        dawg = gazetteer_library("dawg")
        return dawg.CompletionDAWG() if self.format is None else dawg.RecordDAWG(self.format)

    def __getstate__(self) -> dict[str, Any]:
        # A RecordDAWG's own pickle lacks its format, and cannot be loaded.
        matcher = copy.copy(self.lm)
        matcher.known = None
        return {**vars(self), "data": self.data.tobytes(), "lm": matcher}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.data = self.lm.known = self._empty_dawg().frombytes(state["data"])


class Pattern:
    """Joins features of a token's neighbours: ``Pattern((-1, "lower"), (1, "shape"))``.

    Keywords: ``separator`` (``/``), ``out_value`` (``?``) for a place off the page, and
    ``missing_value`` (``_NA_``) for a token without that feature.
    """

    def __init__(self, *lookups: tuple[int, str], **kwargs: str) -> None:
        self.lookups = lookups
        self.separator = kwargs.get("separator", "/")
        self.out_value = kwargs.get("out_value", "?")
        self.missing_value = kwargs.get("missing_value", "_NA_")

    def __call__(self, doc: Document) -> None:
        name = self.separator.join(
            f"{key}[{offset:+}]" if offset else key for offset, key in self.lookups
        )
        for index, (_, features) in enumerate(doc):
            values = [
                str(doc[index + offset][1].get(key, self.missing_value))
                if 0 <= index + offset < len(doc)
                else self.out_value
                for offset, key in self.lookups
            ]
            if values.count(self.out_value) < len(values):
                features[name] = self.separator.join(values)
