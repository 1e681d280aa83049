"""One HTML page on a model's weights, and on why it tags a page as it does."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from string import Template

from scrapy_webstruct.errors import PageTooLargeError
from scrapy_webstruct.model.features import active_features, named_weights
from scrapy_webstruct.model.lines import cut_into_sequences
from scrapy_webstruct.model.spans import Span, tags_of
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page

TRANSITIONS = "order of the tags"

_MAX_TOKENS = 50_000
_CONTEXT = 50
_OPEN_ENTITIES = 2

_Weights = Iterable[tuple[str, float]]


def explain(model: Model, name: str, page: Page | None = None, top: int = 10) -> str:
    weights = list(named_weights(model))
    cards = (
        f'<article class="card"><h3>{_chip(model, label[2:], label)}</h3>'
        f"{_bars(((feature, float(row[number])) for feature, row in weights), top)}</article>"
        for number, label in _ordered_labels(model)
    )
    template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.substitute(
        name=escape(name),
        summary=f"Types: {len(model.types)} · Features: {len(weights):,}",
        entities="" if page is None else _entities(model, page, top),
        entities_link="" if page is None else '<a href="#entities">Entities</a>',
        weights="".join(cards),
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
        before = page.text[max(span.start - _CONTEXT, 0) : span.start].replace("\n", " ¶ ")
        after = page.text[span.end : span.end + _CONTEXT].replace("\n", " ¶ ")
        text = escape(page.text[span.start : span.end])
        items.append(
            f"<details{' open' * (number < _OPEN_ENTITIES)}><summary>"
            f"{_chip(model, span.type, span.type)}<b>{text}</b>"
            f'<span class="muted">{span.confidence:.0%} sure</span></summary>'
            f'<p class="context">…{escape(before)}<mark>{text}</mark>{escape(after)}…</p>'
            f"{_bars(gains.items(), top)}"
            f'<p class="muted">All {len(gains)} together: {sum(gains.values()):+.2f}</p></details>'
        )
    return (
        '<section id="entities"><h2>Why each entity was tagged</h2><p class="muted">A bar is what '
        "a feature adds to the entity’s score, compared with leaving its words untagged.</p>"
        f"{''.join(items) or '<p>The model tags nothing on this page.</p>'}</section>"
    )


def _bars(weights: _Weights, top: int) -> str:
    """The strongest features for, and a few against."""
    pairs = [(weight, name) for name, weight in weights if abs(weight) >= 0.005]
    shown = [pair for pair in heapq.nlargest(top, pairs) if pair[0] > 0]
    shown += [pair for pair in heapq.nsmallest(top // 3 or 1, pairs) if pair[0] < 0][::-1]
    largest = max((abs(weight) for weight, _ in shown), default=1)
    rows = (
        f"<tr><td>{escape(name)}</td><td>{weight:+.2f}</td><td>"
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


def _chip(model: Model, kind: str, text: str) -> str:
    hue = f' style="--hue:{model.types.index(kind) * 137 % 360}"' if kind else ""
    return f'<span class="chip"{hue}>{escape(text)}</span>'


def _sign(weight: float) -> str:
    return "for" if weight > 0 else "against"
