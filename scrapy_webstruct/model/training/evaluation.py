"""Score a model's spans against labelled pages."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scrapy_webstruct.model.spans import LabelledPage, SpanFinder


@dataclass
class Score:
    right: int = 0
    missed: int = 0
    spurious: int = 0

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.spurious, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.right + self.missed, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.missed + self.spurious, 1)


class Mistake(NamedTuple):
    page: str
    kind: Literal["missed", "spurious"]
    type: str
    text: str


@dataclass
class Evaluation:
    by_type: dict[str, Score] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def total(self) -> Score:
        rows = [(s.right, s.missed, s.spurious) for s in self.by_type.values()]
        return Score(*map(sum, zip(*rows, strict=True)))


def evaluate(model: SpanFinder, pages: Iterable[LabelledPage]) -> Evaluation:
    """An entity is right if its type and both its ends are."""
    result = Evaluation()
    for labelled in pages:
        wanted = {span[:3] for span in labelled.spans}
        found = {span[:3] for span in model.find_spans(labelled.page)}
        for entity in sorted(wanted | found, key=lambda span: (span[1], span)):
            kind, start, end = entity
            score = result.by_type.setdefault(kind, Score())
            text = " ".join(labelled.page.text[start:end].split())
            if entity not in found:
                score.missed += 1
                result.mistakes.append(Mistake(labelled.name, "missed", kind, text))
            elif entity not in wanted:
                score.spurious += 1
                result.mistakes.append(Mistake(labelled.name, "spurious", kind, text))
            else:
                score.right += 1
    return result


def hold_out_sites(
    pages: Sequence[LabelledPage], share: float = 0.2
) -> tuple[list[LabelledPage], list[LabelledPage]]:
    """Pages to train on and pages to score, from different sites. One site is never held out."""
    held = held_out({page.site for page in pages}, share)
    return [p for p in pages if p.site not in held], [p for p in pages if p.site in held]


def held_out(sites: Iterable[str], share: float = 0.2) -> set[str]:
    ranked = sorted(sites, key=lambda site: hashlib.sha256(site.encode()).digest())
    count = min(max(round(len(ranked) * share), 1), len(ranked) - 1) if share else 0
    return set(ranked[:count])
