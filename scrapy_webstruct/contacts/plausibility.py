"""What speaks for a mention being a value of a record, and not prose or a third party's detail."""

from bisect import bisect_left
from collections import Counter

from scrapy_webstruct.contacts.forest import Row
from scrapy_webstruct.contacts.layout import FAR, TYPE_NUMBER, Layout, keys_of, type_flags
from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.contacts.owner import is_owner
from scrapy_webstruct.model.words import BIT
from scrapy_webstruct.values.countries import country_code, is_postcode
from scrapy_webstruct.values.hours import to_opening_hours
from scrapy_webstruct.values.states import countries_of_state

_NEIGHBOURS = ("PER", "FUNC", "SUBJ", "STREET", "CITY", "ZIPCODE", "TEL", "EMAIL")
_ZONES = ("footer", "header", "menu", "contact", "team", "quote", "news", "form", "link", "bold", "h")
_CLASSES = ("given_name", "surname", "role", "job_word", "department", "town", "common", "org_word")
_CUES = BIT["phone_cue"] | BIT["mail_cue"] | BIT["address_cue"] | BIT["fax_cue"]


def describe_mentions(
    layout: Layout, mentions: list[Mention], owner: Mention | None, lexicon: dict[str, int]
) -> list[Row]:
    page = layout.page
    sure = [m for m in mentions if m.tagged > 0.4 or m.origin == "link" or m.has_cue]
    starts = {kind: [m.start for m in sure if m.type == kind] for kind in _NEIGHBOURS}
    lines = {kind: [m.line for m in sure if m.type == kind] for kind in _NEIGHBOURS}
    distinct = Counter(kind for kind, _ in {(m.type, m.key) for m in sure})
    repeats = Counter((m.type, m.key) for m in mentions)
    looks = [_look(layout, mention) for mention in mentions]
    peers = Counter((look, m.type) for look, m in zip(looks, mentions, strict=True))
    peer_confidence: dict[object, float] = dict.fromkeys(peers, 0.0)
    for look, mention in zip(looks, mentions, strict=True):
        peer_confidence[look, mention.type] += mention.tagged
    mail_hosts = Counter(m.value.rpartition("@")[2] for m in mentions if m.type == "EMAIL")
    of_page = [*(distinct[k] for k in ("PER", "FUNC", "SUBJ", "STREET", "TEL", "EMAIL")), len(page.words)]
    rows: list[Row] = []
    stranger_line = owner_line = -FAR
    for place, (mention, look) in enumerate(zip(mentions, looks, strict=True)):
        is_ours = mention.type == "ORG" and is_owner(mention, owner)
        peer_count = peers[look, mention.type] - 1
        row = [
            *type_flags(mention.type),
            *_own_features(layout, mention, lexicon),
            *of_page,
            repeats[mention.type, mention.key],
            peer_count,
            (peer_confidence[look, mention.type] - mention.tagged) / peer_count if peer_count else -1,
            mail_hosts[mention.value.rpartition("@")[2]] / (mail_hosts.total() or 1),
            is_ours,
            min(mention.line - stranger_line, FAR),
            min(mention.line - owner_line, FAR),
        ]
        for kind in _NEIGHBOURS:
            before = bisect_left(starts[kind], mention.start)
            after = bisect_left(starts[kind], mention.start + 1, before)
            row.append(min(mention.line - lines[kind][before - 1], FAR) if before else FAR)
            row.append(min(lines[kind][after] - mention.line, FAR) if after < len(lines[kind]) else FAR)
        for other_place in (place - 1, place + 1):
            if 0 <= other_place < len(mentions):
                other = mentions[other_place]
                gap = max(other.start - mention.end, mention.start - other.end)
                row += [TYPE_NUMBER[other.type], other.tagged, gap]
            else:
                row += [-1, 0, 10_000]
        rows.append(row)
        if is_ours:
            owner_line = mention.line
        elif mention.type == "ORG":
            stranger_line = mention.line
    return rows


def _look(layout: Layout, mention: Mention) -> tuple[str, int, int]:
    element = mention.element
    return element.tag, element.depth, 0 if element.tag == "a" else hash(element.source)


def _own_features(layout: Layout, mention: Mention, lexicon: dict[str, int]) -> Row:
    parts = mention.text.split() or [" "]
    classes = [lexicon.get(part.lower().strip(".,:()"), 0) for part in parts[:8]]
    line = layout.line_of(mention)
    return [
        mention.tagged,
        mention.origin == "link",
        bool(mention.links),
        mention.has_cue,
        _validity(layout, mention),
        len(parts),
        len(mention.key),
        sum(part[0].isupper() for part in parts) / len(parts),
        sum(map(str.isdigit, mention.key)),
        *(sum(bool(word & BIT[name]) for word in classes) / len(classes) for name in _CLASSES),
        mention.key in keys_of("generic_titles") or any(word & _CUES for word in classes),
        len(line),
        layout.share_of_line(mention),
        line[-1:] in ".!?",
        line.endswith(":"),
        mention.start / (len(layout.page.text) or 1),
        layout.lines_after_third_party(mention.line),
        *layout.zones(mention.element, *_ZONES),
    ]


def _validity(layout: Layout, mention: Mention) -> float:
    """What the validator of the mention's type says: from 0, no, to 2, yes."""
    match mention.type:
        case "TEL" | "FAX":
            return 1 + mention.phone.valid if mention.phone else 0
        case "EMAIL":
            host = mention.value.rpartition("@")[2].partition(".")[0]
            return 2 if host in (layout.page.host or "") else 1
        case "ZIPCODE":
            return 2 * is_postcode(mention.text)
        case "STATE":
            return 1 + bool(countries_of_state(mention.text))
        case "COUNTRY":
            return 2 * bool(country_code(mention.text))
        case "HOURS":
            return 2 * bool(to_opening_hours(layout.page.text[mention.start : mention.end]))
    return 1
