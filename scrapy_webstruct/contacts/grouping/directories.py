"""Tell the entries of a directory from the branches of one firm."""

import re
from collections import Counter

from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.candidates.tagged import trimmed_mention
from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.layout import BOLD, H, Layout
from scrapy_webstruct.contacts.mentions import ADDRESS_PARTS, Mention, key_of
from scrapy_webstruct.model.features.words import BIT

_LEAST_ENTRIES = 5
_MOST_OF_BRANCHES = 0.34
_PLACES = BIT["town"] | BIT["state"] | BIT["country"]
_WORD = re.compile(r"[^\W\d_]{4,}")


def name_entries(layout: Layout, groups: list[Group], lexicon: dict[str, int]) -> None:
    """In a directory, a place's heading is the name of another firm."""
    _name_by_look(layout, [group for group in groups if group.houses])
    headings = {
        group: next(m for m in group.mentions if m.type in ("SUBJ", "ORG"))
        for group in groups
        if group.houses and group.has("SUBJ", "ORG")
    }
    if len(headings) >= _LEAST_ENTRIES and _is_directory(layout, headings, lexicon):
        for group, heading in headings.items():
            if not group.has("ORG"):
                name = heading.with_confidence(heading.confidence)
                name.type = "ORG"
                group.keep(lambda mention: mention.type != "SUBJ")
                group.insert([name])


def _name_by_look(layout: Layout, places: list[Group]) -> None:
    """Where most places stand below a firm's name, a line that looks the same is one too."""
    page, tree = layout.page, layout.page.tree

    def look_of(line: int) -> tuple[str, int]:
        return tree.tags[page.line_elements[line]], tree.depths[page.line_elements[line]]

    names = [group.mentions[0] for group in places if group.mentions[0].type == "ORG"]
    looks = {look_of(name.line) for name in names if layout.is_in(name.element, H | BOLD)}
    if len(names) < max(2, len(places) / 2):
        return
    for group in places:
        first = group.mentions[0]
        line = first.line - (first.type != "SUBJ")
        if group.has("ORG") or line < 1 or look_of(line) not in looks:
            continue
        start = page.line_starts[line]
        if name := trimmed_mention(page, "ORG", start, start + len(page.lines[line])):
            group.keep(lambda mention: mention.type != "SUBJ")
            group.insert([name.with_confidence(min(it.confidence for it in names))])


def _is_directory(layout: Layout, headings: dict[Group, Mention], lexicon: dict[str, int]) -> bool:
    """Branches go by their towns or by one word, and share a number or the site's mail."""
    own = domain_label(layout.page.host or "")
    traits: Counter[str] = Counter()
    for group, heading in headings.items():
        domains = {domain_label(email.rpartition("@")[2]) for email in group.keys.get("EMAIL", ())}
        traits.update({*_WORD.findall(heading.text.lower()), *group.keys.get("TEL", ())})
        traits["the site's mail"] += own in domains
        traits["a place's name"] += _names_its_place(heading, group, lexicon)
    is_of_owner = layout.page_kinds["contact"] or layout.page_kinds["location"]
    return not is_of_owner and max(traits.values()) <= _MOST_OF_BRANCHES * len(headings)


def _names_its_place(heading: Mention, group: Group, lexicon: dict[str, int]) -> bool:
    address = "".join([mention.key for mention in group.mentions if mention.type in ADDRESS_PARTS])
    words = _WORD.findall(heading.text.lower()) or [heading.key]
    return any(key_of(word) in address for word in words) or all(
        lexicon.get(word, 0) & _PLACES for word in words
    )
