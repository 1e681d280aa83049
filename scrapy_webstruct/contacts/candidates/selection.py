"""Choose among candidates that overlap."""

from collections.abc import Iterable
from itertools import pairwise

from scrapy_webstruct.contacts.mentions import CHANNELS, Mention

_HEAD_START = 0.05


class Coverage:
    """The parts of a page's text that some mention has taken."""

    def __init__(self, text: str, mentions: Iterable[Mention] = ()) -> None:
        self._taken = bytearray(len(text))
        for mention in mentions:
            self.take(mention)

    def take(self, mention: Mention) -> bool:
        """Numbers and e-mails take nothing: other candidates already stop short of them."""
        if mention.type in CHANNELS:
            return True
        if is_free := self._taken.find(1, mention.start, mention.end) < 0:
            self._taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
        return is_free


def best_apart(text: str, candidates: list[Mention], least: float) -> list[Mention]:
    """The surest that do not overlap, in their order. The CRF's own choice has a head start."""
    passed = [mention for mention in candidates if mention.confidence >= least]
    if all(first.end <= second.start for first, second in pairwise(passed)):
        return passed
    ranked = sorted(passed, key=lambda m: _HEAD_START * bool(m.guess) - m.confidence)
    chosen = set(filter(Coverage(text).take, ranked))
    return [mention for mention in passed if mention in chosen]


def set_confidences(candidates: list[Mention], probabilities: list[float]) -> None:
    for mention, probability in zip(candidates, probabilities, strict=True):
        mention.confidence = probability
    # "Tel./Fax" gives two candidates, which stand or fall together.
    for first, second in pairwise(candidates):
        if first.start == second.start and first.type == "TEL" and second.type == "FAX":
            first.confidence = second.confidence = max(first.confidence, second.confidence)
