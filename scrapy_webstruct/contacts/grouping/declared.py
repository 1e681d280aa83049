"""What a page's markup declares, merged with the groups of its text and not doubled."""

from dataclasses import dataclass
from functools import partial

from scrapy_webstruct.contacts.candidates.firms import is_owner
from scrapy_webstruct.contacts.candidates.people import honorifics
from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.markup import MarkupRecord, MarkupValue, read_markup, site_names
from scrapy_webstruct.contacts.mentions import TYPES, Mention
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.emails import clean_email

# Markup says what a value is, but nobody proofreads it as they do the visible page.
_CONFIDENCE = 0.85
_CONFIRMED = 0.97
_TELLING = ("PER", "house", "TEL", "EMAIL", "FAX")
_MOST_MATCHES = 8
_MOST_CONFIRMED = 100


@dataclass
class Declared:
    """One record of the markup. ``group`` is where it went, once it is merged."""

    mentions: list[Mention]
    extras: list[Mention]
    opening_hours: str | None
    is_owner: bool
    group: Group | None = None


def declared_names(page: Page) -> list[Mention]:
    return [_mention(page, value) for value in site_names(page)]


def declared_records(page: Page) -> list[Declared]:
    return [_declared(page, record) for record in read_markup(page)]


def merge_declared(groups: list[Group], records: list[Declared], owner: Mention | None) -> None:
    """Add each record to the group that says the same, or else as a group of its own."""
    by_value: dict[tuple[str, str], list[Group]] = {}
    for group in groups:
        _register(by_value, group)
    main = next((g for g in groups if g.is_record() and not g.has("PER", "ORG")), None)
    firms = {m.key for record in records for m in record.mentions if m.type == "ORG"}
    for record in records:
        is_ours = record.is_owner and owner
        own = Group(
            m for m in record.mentions if m.type != "ORG" or not (is_ours or is_owner(m, owner))
        )
        matches = [g for value in _values(own) for g in by_value.get(value, ())[:_MOST_MATCHES]]
        if record.is_owner and main and not own.has("PER"):
            matches.append(main)
        fitting = [group for group in dict.fromkeys(matches) if _may_be_one(own, group)]
        if fitting:
            group = max(fitting, key=partial(_likeness, own))
            _confirm(group, own)
            # One name for the whole page is the owner's business, not this group's.
            group.add(m for m in own.mentions if m.type != "ORG" or len(firms) > 2)
        else:
            groups.append(group := own)
        group.opening_hours = group.opening_hours or record.opening_hours
        record.group = group
        _register(by_value, group, own)


def _declared(page: Page, record: MarkupRecord) -> Declared:
    mentions: list[Mention] = []
    extras: list[Mention] = []
    for value in record.values:
        mention = _mention(page, value)
        if value.type == "EMAIL":
            mention.set_value(clean_email(value.text, page.host) or "")
        elif value.type == "PER" and (titles := honorifics().match(mention.value)):
            mention.set_value(mention.value[titles.end() :])
        if mention.key:
            (mentions if value.type in TYPES else extras).append(mention)
    return Declared(mentions, extras, record.opening_hours, record.is_owner)


def _mention(page: Page, value: MarkupValue) -> Mention:
    start, _ = page.range_of(value.element)
    mention = Mention(value.type, value.text, start, start, value.element, page.line_at(start))
    mention.origin, mention.source = "markup", (value.start, value.end)
    mention.confidence = _CONFIDENCE
    return mention


def _values(group: Group) -> list[tuple[str, str]]:
    keys = group.keys | {"house": group.houses}
    return [(kind, key) for kind in _TELLING for key in sorted(keys.get(kind, ()))]


def _register(
    by_value: dict[tuple[str, str], list[Group]], group: Group, part: Group | None = None
) -> None:
    for value in _values(part or group):
        by_value.setdefault(value, []).append(group)


def _may_be_one(declared: Group, group: Group) -> bool:
    if declared.differs(group, "PER") or declared.differs(group, "ORG"):
        return False
    if declared.has("PER") and not group.has("PER"):
        # People often give the switchboard as their number.
        return not group.has("STREET", "SUBJ") and not declared.differs(group, "EMAIL")
    if declared.differs(group, "STREET"):
        return declared.shares(group, "ZIPCODE") and declared.shares(group, "TEL")
    return not (declared.has("SUBJ") and declared.differs(group, "TEL"))


def _likeness(declared: Group, group: Group) -> tuple[bool, int]:
    shared = sum(declared.shares(group, kind) for kind in declared.keys)
    return declared.has("PER") == group.has("PER"), shared


def _confirm(group: Group, declared: Group) -> None:
    """A value that both the text and the markup give is all but certain."""
    for mention in group.mentions[:_MOST_CONFIRMED]:
        if mention.origin != "markup" and mention.key in declared.keys.get(mention.type, ()):
            mention.confidence = max(mention.confidence, _CONFIRMED)
