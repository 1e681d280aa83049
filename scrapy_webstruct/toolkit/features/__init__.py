"""Ready-made feature functions for ``HtmlFeatureExtractor``."""

from collections.abc import Callable, Mapping
from typing import Any

from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken

from .block_features import InsideTag, block_length, borders, parent_tag
from .data_features import (
    looks_like_email,
    looks_like_month,
    looks_like_range,
    looks_like_street_part,
    looks_like_time,
    looks_like_weekday,
    looks_like_year,
)
from .global_features import DAWGGlobalFeature, LongestMatchGlobalFeature, Pattern
from .token_features import (
    PrefixFeatures,
    SuffixFeatures,
    bias,
    number_pattern,
    prefixes_and_suffixes,
    token_endswith_colon,
    token_endswith_dot,
    token_has_copyright,
    token_identity,
    token_lower,
    token_shape,
)

__all__ = [
    "EXAMPLE_TAGSET", "EXAMPLE_TOKEN_FEATURES", "DAWGGlobalFeature", "InsideTag",
    "LongestMatchGlobalFeature", "Pattern", "PrefixFeatures", "SuffixFeatures", "bias",
    "block_length", "borders", "looks_like_email", "looks_like_month", "looks_like_range",
    "looks_like_street_part", "looks_like_time", "looks_like_weekday", "looks_like_year",
    "number_pattern", "parent_tag", "prefixes_and_suffixes", "token_endswith_colon",
    "token_endswith_dot", "token_has_copyright", "token_identity", "token_lower", "token_shape",
]  # fmt: skip

EXAMPLE_TAGSET = {
    "CITY", "COUNTRY", "EMAIL", "FAX", "FUNC", "HOURS", "ORG", "PER", "STATE", "STREET", "SUBJ",
    "TEL", "ZIPCODE",
}  # fmt: skip

EXAMPLE_TOKEN_FEATURES: list[Callable[[HtmlToken], Mapping[str, Any]]] = [
    bias,
    parent_tag,
    borders,
    block_length,
    InsideTag("a"),
    InsideTag("strong"),
    token_identity,
    token_lower,
    token_shape,
    token_endswith_colon,
    token_endswith_dot,
    token_has_copyright,
    number_pattern,
    prefixes_and_suffixes,
    looks_like_year,
    looks_like_month,
    looks_like_email,
    looks_like_street_part,
]
