"""Group entities of any types by the page's tree alone."""

from dataclasses import dataclass
from itertools import pairwise

from scrapy_webstruct.contacts.items import EntityGroup
from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.contacts.writing import evidence, mean_confidence
from scrapy_webstruct.page.tokens import Page


@dataclass
class _Piece:
    mentions: list[Mention]
    types: set[str]
    is_whole: bool = False  # one of several like it, so that nothing outside joins it


def group_entities(page: Page, mentions: list[Mention], site: str | None) -> list[EntityGroup]:
    """Repeated cards are groups; in a flat list, a group ends where its first type comes again."""
    if not mentions:
        return []
    parents = (page.tree.common_ancestor(a.element, b.element) for a, b in pairwise(mentions))
    depths = [page.tree.depths[parent] for parent in parents]
    is_mixed = len({mention.type for mention in mentions}) > 1
    groups = []
    for piece in _pieces(mentions, depths, is_mixed):
        group = EntityGroup(url=page.url, site=site)
        for mention in piece.mentions:
            group.entities.setdefault(mention.type, []).append(mention.text)
            group.evidence.append(evidence(mention.type, mention.text, mention, page))
        group.confidence = mean_confidence(piece.mentions)
        groups.append(group)
    return groups


def _pieces(mentions: list[Mention], depths: list[int], is_mixed: bool) -> list[_Piece]:
    """``depths[n]`` is that of the innermost element around mention ``n`` and the next."""
    if not depths:
        return [_Piece(mentions, {mentions[0].type})]
    top = min(depths)
    cuts = [0, *(n + 1 for n, depth in enumerate(depths) if depth == top), len(mentions)]
    pieces = []
    for start, end in pairwise(cuts):
        pieces += _pieces(mentions[start:end], depths[start : end - 1], is_mixed)
    cards = [piece for piece in pieces if len(piece.types) > 1]
    if any(one.types & other.types for one, other in pairwise(cards)):
        return [_Piece(piece.mentions, piece.types, True) for piece in pieces]
    joined = pieces[:1]
    for piece in pieces[1:]:
        last = joined[-1]
        is_list = is_mixed and piece.types == {last.mentions[-1].type}
        if not (last.is_whole or piece.is_whole) and (is_list or not piece.types & last.types):
            last.mentions += piece.mentions
            last.types |= piece.types
        else:
            joined.append(piece)
    return joined
