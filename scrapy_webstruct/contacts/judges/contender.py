"""What speaks for a mention being a value of a record, and not prose or a third party's detail."""

from collections.abc import Iterable

import numpy as np

from scrapy_webstruct.contacts.judges import surroundings, wording
from scrapy_webstruct.contacts.judges.features import ColumnFeatures, Features, Table
from scrapy_webstruct.contacts.judges.surroundings import Candidates, Columns, Surroundings
from scrapy_webstruct.contacts.layout import PAGE_KINDS, Layout
from scrapy_webstruct.contacts.mentions import TYPES, Mention
from scrapy_webstruct.contacts.sections import REVIEWS, TEAM
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.page.looks import ELEMENT_CLASSES
from scrapy_webstruct.values.countries import country_code, is_postcode
from scrapy_webstruct.values.hours import to_opening_hours
from scrapy_webstruct.values.states import countries_of_state
from scrapy_webstruct.values.towns import country_of_town

_SURE_TAG = 0.4
_TINY = np.float32(1e-4)
_TYPE_NUMBERS = np.arange(len(TYPES))[:, None]
_ELEMENT_BITS = 1 << np.arange(len(ELEMENT_CLASSES))[:, None]
_EDGES = ("token before", "first token", "last token", "token after")


class _Candidate:
    __slots__ = ("layout", "line", "mention", "text")

    def __init__(self, layout: Layout, mention: Mention) -> None:
        self.layout, self.mention = layout, mention
        self.line, self.text = layout.lines[mention.line], layout.page.text


feature = Features[_Candidate]()


@feature
def crf_confidence(it: _Candidate) -> float:
    return it.mention.tagged


@feature
def kind_of_guess(it: _Candidate) -> int:
    return it.mention.guess or 0


@feature
def is_only_a_link(it: _Candidate) -> bool:
    return it.mention.origin == "link"


@feature
def is_repeated_by_link(it: _Candidate) -> bool:
    return bool(it.mention.links)


@feature
def has_cue(it: _Candidate) -> bool:
    return it.mention.has_cue


@feature
def validity(it: _Candidate) -> int:
    """What the validator of the mention's type says: from 0, no, to 2, yes."""
    mention = it.mention
    match mention.type:
        case "TEL" | "FAX":
            return 1 + mention.phone.valid if mention.phone else 0
        case "EMAIL":
            host = mention.value.rpartition("@")[2].partition(".")[0]
            return 2 if host in (it.layout.page.host or "") else 1
        case "ZIPCODE":
            return 2 * is_postcode(mention.text)
        case "CITY":
            return 1 + bool(country_of_town(mention.text))
        case "STATE":
            return 1 + bool(countries_of_state(mention.text))
        case "COUNTRY":
            return 2 * bool(country_code(mention.text))
        case "HOURS":
            return 2 * bool(to_opening_hours(it.text[mention.start : mention.end]))
    return 1


@feature.each(("spaces", "commas", "line breaks", "letters and digits"))
def count_of(it: _Candidate) -> Iterable[int]:
    m = it.mention
    return m.text.count(" "), m.text.count(","), it.text.count("\n", m.start, m.end), len(m.key)


@feature
def has_only_letters(it: _Candidate) -> bool:
    return it.mention.key.isalpha()


@feature
def length_of_line(it: _Candidate) -> int:
    return len(it.line)


@feature
def tokens_on_page(it: _Candidate) -> int:
    return len(it.layout.page.starts)


@feature
def share_of_line(it: _Candidate) -> float:
    return it.layout.share_of_line(it.mention)


@feature
def starts_line(it: _Candidate) -> bool:
    return it.text[it.mention.start - 1 : it.mention.start] == "\n"


@feature
def ends_line_or_clause(it: _Candidate) -> bool:
    return it.text[it.mention.end : it.mention.end + 1] in "\n:,"


@feature
def is_in_sentence(it: _Candidate) -> bool:
    return it.line[-1:] in ".!?"


@feature
def place_on_page(it: _Candidate) -> float:
    return it.mention.start / (len(it.text) or 1)


@feature
def lines_after_third_party(it: _Candidate) -> int:
    return it.layout.lines_after_third_party(it.mention.line)


@feature.each(("its heading", "words in its sentence"))
def is_marked_as_third_party_by(it: _Candidate) -> Iterable[bool]:
    if not it.layout.third_party_lines:
        return False, False
    return it.mention.line in it.layout.third_party_blocks, it.layout.follows_third_party(
        it.mention
    )


@feature.each(("team", "reviews"))
def is_under_heading_of(it: _Candidate) -> Iterable[bool]:
    kind = it.layout.sections.kind_at(it.mention.line)
    return kind == TEAM, kind == REVIEWS


class _Tagged:
    """The CRF's probabilities, of the shape (tokens, types), at the candidates' tokens."""

    def __init__(self, candidates: Candidates, probabilities: Scores) -> None:
        self.candidates, page = candidates, candidates.page
        # With rows of zeros around the tokens, every candidate has a token before and after it.
        self.padded = np.zeros((len(probabilities) + 3, len(TYPES)), np.float32)
        self.padded[1:-2] = probabilities
        before = page.ends.searchsorted(candidates.starts, "right")
        last = np.maximum(page.starts.searchsorted(candidates.ends), before + 1)
        self.edges = np.array([before, before + 1, last, last + 1])  # (4, candidates)
        sums = np.add.reduceat(self.padded, self.edges[1::2].T.ravel())[::2]
        self.means = sums.T / (last - before)  # (types, candidates)
        self.own = self.means[candidates.types, np.arange(len(last))]


column = ColumnFeatures[_Tagged]()


@column.each(TYPES)
def type_is(tagged: _Tagged) -> Columns:
    return tagged.candidates.types == _TYPE_NUMBERS


@column
def names_the_owner(tagged: _Tagged) -> Columns:
    return tagged.candidates.is_owner


@column.each(ELEMENT_CLASSES)
def is_in(tagged: _Tagged) -> Columns:
    looks = tagged.candidates.page.looks
    bits = [looks.of(mention.element)[0] for mention in tagged.candidates.mentions]
    return np.fromiter(bits, np.int64) & _ELEMENT_BITS != 0


@column.each(PAGE_KINDS)
def page_is(tagged: _Tagged) -> Columns:
    kinds = list(tagged.candidates.layout.page_kinds.values())
    return np.array(kinds)[:, None].repeat(len(tagged.own), axis=1)


@column.each(TYPES)
def crf_probability_of(tagged: _Tagged) -> Columns:
    return np.maximum(tagged.means, _TINY)


@column
def crf_probability_of_own_type(tagged: _Tagged) -> Columns:
    return np.maximum(tagged.own, _TINY)


@column
def crf_probability_of_other_types(tagged: _Tagged) -> Columns:
    return np.maximum(np.add.reduce(tagged.means) - tagged.own, _TINY)


@column.each(_EDGES)
def crf_probability_at(tagged: _Tagged) -> Columns:
    return np.maximum(tagged.padded[tagged.edges, tagged.candidates.types], _TINY)


OWN_NAMES = [*feature.names, *wording.NAMES, *column.names]
NAMES = [*OWN_NAMES, *surroundings.feature.names]


def describe_candidates(
    candidates: Candidates, probabilities: Scores, lexicon: dict[str, int]
) -> Table:
    """Each by itself, and among those that the CRF, a link or a cue makes sure."""
    mentions = candidates.mentions
    is_sure = np.array([m.tagged > _SURE_TAG or m.origin == "link" or m.has_cue for m in mentions])
    tables = (
        feature.table([_Candidate(candidates.layout, mention) for mention in mentions]),
        wording.describe_wording(candidates.layout, mentions, lexicon),
        column.table(_Tagged(candidates, probabilities)),
        surroundings.feature.table(Surroundings(candidates, is_sure)),
    )
    return np.concatenate(tables, axis=1)
