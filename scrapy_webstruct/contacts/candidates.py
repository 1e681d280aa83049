"""All that might be a value of a record: the CRF's spans, the channels, and likely neighbours."""

from bisect import bisect_left
from collections.abc import Iterator

from scrapy_webstruct.contacts.channels import find_channels
from scrapy_webstruct.contacts.mentions import CHANNELS, TYPES, Mention, key_of, text_mention
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.hours import to_opening_hours

_EDGE_SIGNS = " \n,;:|·•/–—-"
_BETWEEN_HOURS = 30
_LONGEST_VALUE = {"HOURS": 1000}
_LONGEST_LABEL = 70


def find_candidates(page: Page, spans: list[Span]) -> list[Mention]:
    """In the order of the text."""
    channels = find_channels(page, spans)
    taken = sorted((m.start, m.end) for m in channels if m.origin == "text")
    mentions = channels
    for span in _with_hours_joined(page, spans):
        if span.type in TYPES and span.type not in CHANNELS:
            mentions += _trimmed(page, span, taken)
    mentions.sort(key=lambda mention: mention.start)
    return sorted([*mentions, *_neighbours(page, mentions)], key=lambda mention: mention.start)


def _with_hours_joined(page: Page, spans: list[Span]) -> list[Span]:
    """The CRF may tag each day's line apart, but a week is one value."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        if last and last.type == span.type == "HOURS" and _continues(page, last, span):
            joined[-1] = last._replace(end=span.end, confidence=max(last[3], span.confidence))
        else:
            joined.append(span)
    return joined


def _continues(page: Page, first: Span, second: Span) -> bool:
    between = page.text[first.end : second.start]
    if len(between) > _BETWEEN_HOURS or second.end - first.start > _LONGEST_VALUE["HOURS"]:
        return False
    if between.count("\n") < 2:
        return True
    return bool(to_opening_hours(page.text[first.start : second.end]))


def _trimmed(page: Page, span: Span, taken: list[tuple[int, int]]) -> list[Mention]:
    """Without signs at its ends, and stopping where a phone or an e-mail starts."""
    start, end = span.start, span.end
    place = bisect_left(taken, (start, 0))
    if place and taken[place - 1][1] > start:
        return []
    if place < len(taken):
        end = min(end, taken[place][0])
    text = page.text[start:end]
    start += len(text) - len(text.lstrip(_EDGE_SIGNS))
    text = text.strip(_EDGE_SIGNS)
    if not key_of(text) or len(text) > _LONGEST_VALUE.get(span.type, 200):
        return []
    if span.type == "ZIPCODE" and not any(map(str.isdigit, text)):
        return []
    return [text_mention(page, span.type, start, start + len(text), span.confidence)]


def _neighbours(page: Page, mentions: list[Mention]) -> Iterator[Mention]:
    """Untagged short lines where a role, a name or a heading would stand. The judge decides."""
    used = {line for m in mentions for line in range(m.line, page.line_at(m.end - 1) + 1)}
    guesses: dict[int, str] = {}
    for mention in mentions:
        line = mention.line
        if mention.type == "PER" and line + 1 not in used:
            guesses[line + 1] = "FUNC"
        elif mention.type == "FUNC" and line - 1 not in used:
            guesses.setdefault(line - 1, "PER")
        elif mention.type in ("STREET", "TEL", "EMAIL"):
            for above in (line - 1, line - 2):
                if above in used:
                    break
                guesses.setdefault(above, "SUBJ")
    for line, kind in guesses.items():
        if 0 <= line < len(page.lines) and len(page.lines[line]) <= _LONGEST_LABEL:
            start = page.line_starts[line]
            yield from _trimmed(page, Span(kind, start, start + len(page.lines[line]), 0.0), [])
