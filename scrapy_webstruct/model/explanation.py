"""One HTML page on a model's weights, and on why it tags a page as it does."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from pathlib import Path
from string import Template

from scrapy_webstruct.errors import PageTooLargeError
from scrapy_webstruct.model.features.lines import cut_into_sequences
from scrapy_webstruct.model.inspection import active_features, named_weights
from scrapy_webstruct.model.spans import Span, tags_of
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page

TRANSITIONS = "order of the tags"

_MAX_TOKENS = 50_000
_CONTEXT_TOKENS = 10
_EMPTY_VALUE = re.compile(r"(?<=\w=)(?=, \w|$)")
_OPEN_ENTITIES = 2

_Weights = Iterable[tuple[str, float]]


def explain(
    model: Model,
    name: str,
    page: Page | None = None,
    top: int = 10,
    further: Mapping[str, str] | None = None,
) -> str:
    """``further`` holds the HTML of more sections on the page, by the titles of their links."""
    sections = {} if page is None else {"Entities": _entities(model, page, top), **(further or {})}
    weights = list(named_weights(model))
    cards: defaultdict[str, str] = defaultdict(str)
    for number, label in _ordered_labels(model):
        bars = _bars(
            ((feature, float(row[number])) for feature, row in weights), top, top // 3 or 1
        )
        heading = f"<h3>{chip(model, label[2:], label)}</h3>"
        cards[label[2:]] += f"<article>{heading}{''.join(bars)}</article>"
    cards[""] = cards.pop("")  # O goes last
    template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.substitute(
        name=escape(name),
        summary=f"{len(weights):,} features for these types:",
        types="".join(chip(model, kind, kind) for kind in model.types),
        sections="".join(f'<section id="{k.lower()}">{v}</section>' for k, v in sections.items()),
        links="".join(f'<a href="#{title.lower()}">{title}</a>' for title in sections),
        weights="".join(f'<div class="card pair">{card}</div>' for card in cards.values()),
        transitions=_transitions(model),
    )


def reasons(model: Model, page: Page) -> Iterator[tuple[Span, dict[str, float]]]:
    """Each entity, and what each feature adds to its score over leaving its words untagged."""
    if len(page.words) > _MAX_TOKENS:
        raise PageTooLargeError(f"a page of over {_MAX_TOKENS:,} tokens is too long to explain")
    spans = model.find_spans(page)
    if not spans:
        return
    features = active_features(model, page)
    tags = [model.labels.index(tag) for tag in tags_of(page, spans)]
    cuts = set(cut_into_sequences(page).tolist())
    for span in spans:
        tokens = range(*page.token_range(span.start, span.end))
        gains: defaultdict[str, float] = defaultdict(float)
        for token in tokens:
            for feature, row in features[token]:
                gains[feature] += float(row[tags[token]] - row[0])
        for token in {*tokens, tokens.stop} - cuts:
            pair = tags[token - 1], tags[token]
            untagged = tuple(0 if t in tokens else tags[t] for t in (token - 1, token))
            gains[TRANSITIONS] += float(model.transitions[pair] - model.transitions[untagged])
        yield span, gains


def _entities(model: Model, page: Page, top: int) -> str:
    items = []
    for number, (span, gains) in enumerate(reasons(model, page)):
        before, text, after = _in_context(page, span)
        items.append(
            f"<details{' open' * (number < _OPEN_ENTITIES)}><summary>"
            f"{chip(model, span.type, span.type)}<b>{text}</b>"
            f'<span class="muted">{span.confidence:.0%} sure</span></summary>'
            f'<p class="context">{before}<mark>{text}</mark>{after}</p>'
            f'{for_and_against(gains, top)}<p class="muted">'
            f"All {len(gains)} features together: {sum(gains.values()):+.2f}</p></details>"
        )
    return (
        '<h2>Why each entity was tagged</h2><p class="muted">A bar is what '
        "a feature adds to the entity’s score, compared with leaving its words untagged.</p>"
        f"{''.join(items) or '<p>The model tags nothing on this page.</p>'}"
    )


def for_and_against(gains: Mapping[str, float], top: int) -> str:
    sides = zip(("For", "Against"), _bars(gains.items(), top, top), strict=True)
    halves = "".join(f"<div><h4>{title}</h4>{bars}</div>" for title, bars in sides)
    return f'<div class="pair">{halves}</div>'


def _in_context(page: Page, span: Span) -> list[str]:
    """The words before the span, its own and those after it, as HTML."""
    first, end = page.token_range(span.start, span.end)
    first, end = max(first - _CONTEXT_TOKENS, 0), min(end + _CONTEXT_TOKENS, len(page.words))
    parts = (
        "… " * (first > 0) + page.text[page.starts[first] : span.start],
        page.text[span.start : span.end],
        page.text[span.end : page.ends[end - 1]] + " …" * (end < len(page.words)),
    )
    return [escape(part).replace("\n", " ¶ ") for part in parts]


def _bars(weights: _Weights, count_for: int, count_against: int) -> tuple[str, str]:
    """Tables of the strongest features for and against, on one scale."""
    pairs = [(weight, name) for name, weight in weights if abs(weight) >= 0.005]
    best = [pair for pair in heapq.nlargest(count_for, pairs) if pair[0] > 0]
    worst = [pair for pair in heapq.nsmallest(count_against, pairs) if pair[0] < 0]
    largest = max((abs(weight) for weight, _ in best + worst), default=1)
    return _table(best, largest), _table(worst, largest)


def _table(shown: list[tuple[float, str]], largest: float) -> str:
    rows = (
        f"<tr><td>{escape(_EMPTY_VALUE.sub('(none)', name))}</td><td>{weight:+.2f}</td><td>"
        f'<i class="{_sign(weight)}" style="width:{abs(weight) / largest:.0%}"></i></td></tr>'
        for weight, name in shown
    )
    return f'<table class="bars">{"".join(rows)}</table>'


def _transitions(model: Model) -> str:
    labels = _ordered_labels(model)
    largest = float(abs(model.transitions).max()) or 1
    rows = ["<td></td>" + "".join(f"<th><span>{escape(label)}</span></th>" for _, label in labels)]
    for row, before in labels:
        cells = [f"<th>{escape(before)}</th>"]
        for column, after in labels:
            weight = float(model.transitions[row, column])
            cells.append(
                f'<td class="{_sign(weight)}" style="--share:{abs(weight) / largest * 0.7:.0%}" '
                f'title="{escape(f"{before} then {after}")}">'
                f"{f'{weight:.1f}' if abs(weight) >= 0.05 else ''}</td>"
            )
        rows.append("".join(cells))
    return "".join(f"<tr>{row}</tr>" for row in rows)


def _ordered_labels(model: Model) -> list[tuple[int, str]]:
    return sorted(enumerate(model.labels), key=lambda pair: (pair[0] > 0, pair[1][2:], pair[1]))


def chip(model: Model, kind: str, text: str) -> str:
    hue = f' style="--hue:{model.types.index(kind) * 137 % 360}"' if kind in model.types else ""
    return f'<span class="chip"{hue}>{escape(text)}</span>'


def _sign(weight: float) -> str:
    return "for" if weight > 0 else "against"
