"""Details that are plainly someone else's. Here no judge may err, so rules have the last word."""

import re

from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.layout import FOOTER, QUOTE, Layout
from scrapy_webstruct.contacts.mentions import CHANNELS, NUMBERS, Mention
from scrapy_webstruct.contacts.sections import REVIEWS

_QUOTATION_MARK = re.compile(r'["“”„«»★]')


def is_outsiders(layout: Layout, mention: Mention) -> bool:
    """A quoted customer's, or those that a sentence gives of a partner, an agency or a host."""
    if mention.type not in (*CHANNELS, "PER", "FUNC") or _is_own_mailbox(layout, mention):
        return False
    if layout.sections.kind_at(mention.line) == REVIEWS and not layout.is_in(
        mention.element, FOOTER
    ):
        is_signature = mention.type not in NUMBERS and stands_by_a_quote(layout, mention)
        return is_signature or layout.is_in(mention.element, QUOTE)
    return mention.type in CHANNELS and layout.follows_third_party(mention)


def stands_by_a_quote(layout: Layout, mention: Mention) -> bool:
    near = layout.lines[max(mention.line - 2, 0) : mention.line + 3]
    return bool(_QUOTATION_MARK.search("".join([line[:2] + line[-2:] for line in near])))


def _is_own_mailbox(layout: Layout, mention: Mention) -> bool:
    own = domain_label(layout.page.host or "")
    return mention.type == "EMAIL" and domain_label(mention.key.rpartition("@")[2]) == own
