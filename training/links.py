"""Fit the weights by which the spider ranks links."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE
from scrapy_webstruct.languages import languages
from scrapy_webstruct.model.training.datasets import read_labels
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Anchor, Outline
from scrapy_webstruct.site.page_kinds import PAGE_ENDING
from scrapy_webstruct.site.urls import host_of, web_url
from scrapy_webstruct.spider.link_features import (
    STEM_PREFIX,
    LinkText,
    layout_features,
    link_features,
)
from scrapy_webstruct.spider.link_scorer import NEEDS, LinkWeights
from training.sources import read_lines

# A stem is kept only if this many sites use it, so that no name enters the weights.
_MIN_SITES = 6
_SCALE_OF_STEMS = 0.6
_INVERSE_PENALTY = 1.5
# Single pages were picked for what they hold, and their other links may lead to as much.
_WEIGHT_OF_PICKED_PAGE, _WEIGHT_OF_UNSEEN_PAGE = 0.3, 0.03
# Without a language's words, its contact pages look like any other.
_WEIGHT_OF_UNKNOWN_LANGUAGE = 0.5
_WEIGHT_OF_UNLISTED_NAME = 0.25
_FROM_WORD_LISTS = ("kind:", "label:", "path:", "exactly:")
_MOST_LINKS_OF_PAGE = 40


class LinkExample(NamedTuple):
    site: str
    features: set[str]
    gives: set[str]
    weight: float


def site_examples(folder: Path) -> Iterator[LinkExample]:
    """The links of each whole site's labelled pages, and what their targets add to the first."""
    for site in map(json.loads, read_lines(folder / "labels.jsonl")):
        lines = read_lines(folder / f"{site['id']}.jsonl.gz")
        files = {page["path"]: page["html"] for page in map(json.loads, lines)}
        values = {_name(path): _values(records) for path, records in site["pages"].items()}
        stored = set(map(_name, files))
        weight = 1 if site["lang"] in languages() else _WEIGHT_OF_UNKNOWN_LANGUAGE
        links: dict[str, list[set[str]]] = {}
        for path in sorted(site["pages"], key=_name):
            links = _links_by_target(files[path], f"http://{host_of(site['url'])}/{path}") | links
        for name in sorted(links.keys() & stored - {""}):
            gives = {need for need, _ in values.get(name, set()) - values.get("", set())}
            for features in links[name]:
                yield LinkExample(site["id"], features, gives, weight / len(links[name]))


def page_examples(folder: Path) -> Iterator[LinkExample]:
    """A page's menu mostly links to the page itself, which shows what such a link is called."""
    for label in read_labels(folder):
        url, site = label["url"], host_of(label["url"])
        name = _name(urlsplit(url).path)
        links = _links_by_target(decode_html((folder / f"{label['id']}.html").read_bytes()), url)
        by_url_alone = link_features(LinkText.of(Anchor(url), url)) | {"links:some", "zone:menu"}
        features, *_ = links.pop(name, [by_url_alone])
        if name and label["kind"] != "footer":
            gives = {need for need, _ in _values(label["records"])}
            yield LinkExample(site, features, gives, _WEIGHT_OF_PICKED_PAGE)
        for features, *_ in list(links.values())[:_MOST_LINKS_OF_PAGE]:
            if not any(each.startswith("kind:") for each in features):
                yield LinkExample(site, features, set(), _WEIGHT_OF_UNSEEN_PAGE)


def fit_link_weights(examples: list[LinkExample]) -> LinkWeights:
    examples = [*examples, *filter(None, map(_with_unlisted_name, examples))]
    sites_using = defaultdict(set)
    for example in examples:
        for name in example.features:
            sites_using[name].add(example.site)
    # A smaller value is a stronger penalty; the bias has next to none.
    scales = {
        name: _SCALE_OF_STEMS if name.startswith(STEM_PREFIX) else 1.0
        for name, sites in sites_using.items()
        if len(sites) >= _MIN_SITES
    } | {"bias": 10.0}
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        {name: scales[name] for name in example.features & scales.keys()} for example in examples
    )
    weights = [example.weight for example in examples]
    columns = [
        LogisticRegression(C=_INVERSE_PENALTY, fit_intercept=False, max_iter=500)
        .fit(table, [need in example.gives for example in examples], weights)
        .coef_[0]
        for need in NEEDS
    ]
    rows = {
        name: [round(float(column[index]) * scales[name], 2) for column in columns]
        for index, name in enumerate(vectorizer.feature_names_)
    }
    return {name: row for name, row in rows.items() if max(map(abs, row)) >= 0.1}


def _with_unlisted_name(example: LinkExample) -> LinkExample | None:
    """As if the word lists lacked the link's name, so that its other features have to tell."""
    listed = {name for name in example.features if name.startswith(_FROM_WORD_LISTS)}
    features, weight = example.features - listed, example.weight * _WEIGHT_OF_UNLISTED_NAME
    return example._replace(features=features, weight=weight) if listed else None


def link_examples(data: Path) -> list[LinkExample]:
    return [*site_examples(data / "sites" / "train"), *page_examples(data / "train")]


def _links_by_target(html: str, url: str) -> dict[str, list[set[str]]]:
    """The features of a page's links to each page of its site."""
    anchors = Outline(html).links
    layout = layout_features(anchors, url)
    links = defaultdict(list)
    for anchor in dict.fromkeys(anchors):
        target = web_url(anchor.href.partition("#")[0], url)
        if target and anchor.href in layout and host_of(target) == host_of(url):
            features = link_features(LinkText.of(anchor, target)) | layout[anchor.href]
            links[_name(urlsplit(target).path)].append(features)
    return dict(links)


def _name(path: str) -> str:
    """Equal for a page's file and for the paths that link to it."""
    return f"/{PAGE_ENDING.sub('', unquote(path))}".removesuffix("/index").strip("/")


def _values(records: list[dict[str, Any]]) -> set[tuple[str, str]]:
    return {
        (FIELD_OF_TYPE[kind], text.casefold())
        for record in records
        for kind, texts in record.items()
        if FIELD_OF_TYPE.get(kind) in NEEDS
        for text in texts
    }


def as_json(weights: LinkWeights) -> str:
    """A feature on each line."""
    rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in weights.items())
    return f'{{"needs": {json.dumps(NEEDS)}, "weights": {{\n{rows}\n}}}}\n'
