"""Expand the templates to single features, each with a number as its code."""

from collections.abc import Sequence

import numpy as np

from scrapy_webstruct.model.features.columns import SETS, Columns, Encoder, Integers, unpack
from scrapy_webstruct.model.features.templates import LINE_TEMPLATES, TEMPLATES, parts_of
from scrapy_webstruct.page.arrays import Indices
from scrapy_webstruct.page.tokens import Page

# A feature's code packs the number of its template and up to three column numbers.
_KEY_BITS = (24, 16, 16)
_TEMPLATE_SHIFT = sum(_KEY_BITS)


def feature_codes(page: Page, encoder: Encoder, tokens: Indices) -> tuple[Indices, Integers]:
    """All features of some tokens, as places in ``tokens`` and codes, ordered by place."""
    columns = Columns(page, encoder)
    places, codes = [], []
    for number, template in enumerate(TEMPLATES):
        per_line = template in LINE_TEMPLATES
        units = page.line_of_token[tokens] if per_line else tokens
        keys = [columns.read(part, per_line)[units] for part in parts_of(template)]
        if members := SETS.get(parts_of(template)[0].column):
            place, bit = np.nonzero(unpack(keys[0], len(members)))
            keys = [bit]
        else:
            place = np.arange(len(tokens))
        places.append(place)
        codes.append(encode_keys(number, keys))
    order = np.argsort(np.concatenate(places), kind="stable")
    return np.concatenate(places)[order], np.concatenate(codes)[order]


def encode_keys(template_number: int, keys: Sequence[Integers]) -> Integers:
    codes = np.full(len(keys[0]), template_number << _TEMPLATE_SHIFT, np.int64)
    for position, key in enumerate(keys):
        codes |= key.astype(np.int64) << sum(_KEY_BITS[:position])
    return codes


def template_numbers(codes: Integers) -> Integers:
    return codes >> _TEMPLATE_SHIFT


def decode_keys(codes: Integers, part_count: int) -> Integers:
    """One row of column numbers for each code."""
    keys = [(codes >> sum(_KEY_BITS[:n])) & ((1 << _KEY_BITS[n]) - 1) for n in range(part_count)]
    return np.stack(keys, axis=1)
