"""Group a page's entities by the distances between them, without training."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken
from scrapy_webstruct.toolkit.sequence_encoding import IobEncoder

# Its tokens, its type, and how far it is from the entity before it.
_Entity = tuple[list[HtmlToken], str, int]
_Clusters = list[list[_Entity]]


def choose_best_clustering(
    html_tokens: Sequence[HtmlToken],
    tags: Sequence[str],
    score_func: Callable[..., float] | None = None,
    score_kwargs: Mapping[str, Any] | None = None,
) -> tuple[int, float, _Clusters]:
    """``(threshold, score, clusters)`` for the distance threshold that scores best.

    ``score_func(clusters, threshold, **score_kwargs)`` is larger for a better clustering.
    """
    score = score_func or default_clustering_score
    entities = _entities(html_tokens, tags, IobEncoder)
    if len(entities) < 2:
        return 0, 0, _split(entities, 0)

    def candidates() -> Iterator[tuple[int, float, _Clusters]]:
        for threshold in sorted({distance for *_, distance in entities[1:]}, reverse=True):
            clusters = _split(entities, threshold)
            yield threshold, score(clusters, threshold, **(score_kwargs or {})), clusters

    return max(candidates(), key=lambda candidate: candidate[1])


def default_clustering_score(
    clusters: _Clusters, threshold: int, dont_penalize: Collection[str] | None = None
) -> int:
    """Rewards large clusters, and penalises a repeated type unless it is in ``dont_penalize``."""
    score = 0
    for cluster in clusters:
        counts = Counter(kind for _, kind, _ in cluster if kind not in (dont_penalize or ()))
        score += len(cluster) - 1 - 2 * sum(count for count in counts.values() if count > 1)
    return score


def group_entities_by_threshold(
    html_tokens: Sequence[HtmlToken],
    tags: Sequence[str],
    threshold: int,
    iob_encoder: Any = IobEncoder,
) -> _Clusters:
    """Start a new cluster wherever two entities are further apart than ``threshold``."""
    return _split(_entities(html_tokens, tags, iob_encoder), threshold)


def _entities(html_tokens: Sequence[HtmlToken], tags: Sequence[str], encoder: Any) -> list[_Entity]:
    entities = []
    previous_end = 0
    for placed, kind in encoder.group(zip(_positions(html_tokens), tags, strict=True)):
        if kind != "O":
            entities.append(([token for token, _ in placed], kind, placed[0][1] - previous_end))
            previous_end = placed[-1][1]
    return entities


def _positions(html_tokens: Sequence[HtmlToken]) -> Iterator[tuple[HtmlToken, int]]:
    position = 0
    previous = None
    for token in html_tokens:
        if previous:
            position += 2 + (token.elem is not previous.elem)
            position += 2 * (token.parent is not previous.parent)
        yield token, position
        previous = token


def _split(entities: list[_Entity], threshold: int) -> _Clusters:
    clusters: _Clusters = []
    for entity in entities:
        if not clusters or entity[2] > threshold:
            clusters.append([])
        clusters[-1].append(entity)
    return clusters
