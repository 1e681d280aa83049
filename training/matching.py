"""When an extracted value counts as a labelled one."""

from collections.abc import Mapping, Sequence

from scrapy_webstruct.contacts.mentions import NUMBERS, Mention, key_of

Record = Mapping[str, Sequence[str]]

_FREE_TEXT = frozenset({"ORG", "PER", "FUNC", "SUBJ", "HOURS", "STREET"})


def agree(kind: str, one: str, other: str) -> bool:
    """Numbers agree by their last seven digits, and free text may lack a third at its ends."""
    short, long = sorted((key_of(one), key_of(other)), key=len)
    if kind in NUMBERS and len(short) >= 7:
        return short[-7:] in long or long[-7:] in short
    if kind in _FREE_TEXT:
        return short in long and len(short) >= len(long) * 2 / 3
    return short == long


def records_with(mention: Mention, records: Sequence[Record]) -> set[int]:
    return {
        number
        for number, record in enumerate(records)
        if any(agree(mention.type, mention.value, value) for value in record.get(mention.type, ()))
    }
