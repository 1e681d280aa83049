"""The details that an imprint gives of its host, its insurer or an authority."""

from collections.abc import Iterator

from scrapy_webstruct.contacts.layout import BOLD, FOOTER, LINK, H, Layout
from scrapy_webstruct.contacts.mentions import CHANNELS, Mention

_LONGEST_HEADING = 50
_SECTION_LINES = 7


def without_strangers(layout: Layout, values: list[Mention]) -> list[Mention]:
    """Leave out what follows words that name one, if the page has given details of its own."""
    if not layout.third_party_lines:
        return values
    own = next((m for m in values if m.type in CHANNELS or m.type == "STREET"), None)
    headings = [line for line in layout.third_party_lines if own and line > own.line]
    lines = {line for heading in headings for line in _section(layout, heading)}
    host = layout.page.host or ""

    def is_strangers(value: Mention) -> bool:
        if value.type == "EMAIL" and value.key.partition("@")[2] in host:
            return False
        is_in_credit = (
            value.type in CHANNELS and value is not own and layout.follows_third_party(value)
        )
        return is_in_credit or value.line in lines

    return [value for value in values if not is_strangers(value)]


def _section(layout: Layout, heading: int) -> Iterator[int]:
    """The lines under a heading, up to the next heading, the footer or the copyright line."""
    page = layout.page
    if len(page.lines[heading]) > _LONGEST_HEADING:
        return
    if layout.is_in(page.line_elements[heading], LINK | FOOTER):
        return
    near = page.line_elements[max(heading - 1, 0) : heading + 1]
    is_title = layout.is_in(near[0], H) or layout.is_in(near[-1], H | BOLD)
    if not is_title and not page.lines[heading].endswith(":"):
        return
    yield heading
    for line in range(heading + 1, min(heading + 1 + _SECTION_LINES, len(page.lines))):
        stands_out = layout.is_in(page.line_elements[line], H | BOLD | FOOTER)
        if (stands_out and line > heading + 1) or line in layout.copyright_lines[-4:]:
            return
        yield line
