"""Details that are plainly someone else's. Here no judge may err, so rules have the last word."""

import re

from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.layout import FOOTER, QUOTE, Layout
from scrapy_webstruct.contacts.mentions import ADDRESS_PARTS, CHANNELS, NUMBERS, Mention
from scrapy_webstruct.contacts.sections import AUTHORS, REVIEWS

_PARAGRAPH = 120
_QUOTATION_MARK = re.compile(r'["“”„«»★]')


def is_outsiders(layout: Layout, mention: Mention) -> bool:
    """A quoted customer's or an author's, or those that a sentence gives of a partner or host."""
    if mention.type in ADDRESS_PARTS:
        return mention.line in layout.third_party_blocks
    if mention.type not in (*CHANNELS, "PER", "FUNC") or _is_own_mailbox(layout, mention):
        return False
    section = layout.sections.kind_at(mention.line)
    if section in (REVIEWS, AUTHORS) and not layout.is_in(mention.element, FOOTER):
        if mention.type not in CHANNELS and (section == AUTHORS or _signs(layout, mention)):
            return True
        is_signature = mention.type not in NUMBERS and _stands_by_a_quote(layout, mention)
        return is_signature or layout.is_in(mention.element, QUOTE)
    return mention.type in CHANNELS and (
        layout.follows_third_party(mention) or _is_labelled_as_third_party(layout, mention)
    )


def _is_labelled_as_third_party(layout: Layout, mention: Mention) -> bool:
    """By the heading of its block, or by the cell before it in a table of helplines."""
    if not layout.third_party_lines:
        return False
    if layout.page.tree.tags[layout.page.line_elements[mention.line]] in ("td", "dd"):
        return layout.lines_after_third_party(mention.line) == 1
    return mention.type in NUMBERS and mention.line in layout.third_party_blocks


def _stands_by_a_quote(layout: Layout, mention: Mention) -> bool:
    near = _lines_around(layout, mention)
    return bool(_QUOTATION_MARK.search("".join([line[:2] + line[-2:] for line in near])))


def _signs(layout: Layout, mention: Mention) -> bool:
    """Many quotes have no marks."""
    return max(map(len, _lines_around(layout, mention))) > _PARAGRAPH


def _lines_around(layout: Layout, mention: Mention) -> list[str]:
    return layout.lines[max(mention.line - 2, 0) : mention.line + 3]


def _is_own_mailbox(layout: Layout, mention: Mention) -> bool:
    own = domain_label(layout.page.host or "")
    return mention.type == "EMAIL" and domain_label(mention.key.rpartition("@")[2]) == own
