import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.toolkit import grouping, model
from tests.toolkit.pages import UNSEEN, UNSEEN_ENTITIES, tokenize, words

OFFICES = (
    b"<p><ORG>Loom</ORG> <CITY>Leeds</CITY> <PER>Ada</PER></p>"
    b"<p>and also</p><p><ORG>Reed</ORG> <PER>Bo</PER> or <PER>Cy</PER></p>"
)


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/gone" else 200)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(UNSEEN)
            while self.path == "/endless":
                self.wfile.write(b" ")
                time.sleep(0.02)

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def ner(pipeline):
    return webstruct.NER(pipeline)


def test_extract(ner):
    assert ner.extract(UNSEEN) == UNSEEN_ENTITIES
    assert ner.extract_groups(UNSEEN * 2) == [UNSEEN_ENTITIES] * 2
    assert ner.extract_groups(UNSEEN * 2, {"PRODUCT", "PRICE"}) == [UNSEEN_ENTITIES * 2]
    tokens, tags = ner.extract_raw(UNSEEN)
    assert (words(tokens)[:3], tags[:3]) == (
        ["Willow", "Basket", "Price:"],
        ["B-PRODUCT", "I-PRODUCT", "O"],
    )


def test_an_empty_page(ner):
    assert ner.extract(b"") == ner.extract_groups(b"<p></p>") == []
    assert ner.annotate(b"<p></p>") == b"<html><body><p></p></body></html>"


def test_build_entity_may_change_and_drop(pipeline):
    class Names(webstruct.NER):
        def build_entity(self, html_tokens):
            return super().build_entity(html_tokens).upper() * html_tokens[0].token.isalpha()

    assert Names(pipeline).extract(UNSEEN) == [("WILLOW BASKET", "PRODUCT")]
    assert Names(pipeline).extract_groups(UNSEEN) == [[("WILLOW BASKET", "PRODUCT")]]


def test_annotate(ner):
    tree = webstruct.WebAnnotatorLoader().loadbytes(ner.annotate(UNSEEN, pretty_print=True))
    assert ner.html_tokenizer.tokenize_single(tree)[1] == ner.extract_raw(UNSEEN)[1]


def test_from_a_url(ner, url):
    assert ner.extract_from_url(f"{url}/żagle") == UNSEEN_ENTITIES
    assert ner.extract_groups_from_url(url, dont_penalize={"PRICE"}) == [UNSEEN_ENTITIES]
    assert ner.annotate_url(url) == ner.annotate(UNSEEN, url)
    assert f'<base href="{url}">'.encode() in ner.annotate_url(url)


def test_failed_downloads(ner, url, tmp_path):
    with pytest.raises(WebstructError, match="404"):
        ner.extract_from_url(f"{url}/gone")
    with pytest.raises(WebstructError, match="timed out"):
        ner.extract_from_url(f"{url}/endless", timeout=0.2)
    with pytest.raises(InputError, match="not an http"):
        ner.extract_from_url(tmp_path.as_uri())


def test_best_clustering():
    threshold, score, clusters = grouping.choose_best_clustering(
        *tokenize(OFFICES), score_kwargs={"dont_penalize": {"PER"}}
    )
    assert (threshold, score) == (4, 4)
    assert [[(*words(tokens), *rest) for tokens, *rest in cluster] for cluster in clusters] == [
        [("Loom", "ORG", 0), ("Leeds", "CITY", 2), ("Ada", "PER", 2)],
        [("Reed", "ORG", 12), ("Bo", "PER", 2), ("Cy", "PER", 4)],
    ]


def test_repeated_types_split_a_group():
    assert model.extract_entitiy_groups is model.extract_entity_groups
    assert model.extract_entity_groups(*tokenize(OFFICES))[1:] == [
        [("Reed", "ORG"), ("Bo", "PER")],
        [("Cy", "PER")],
    ]


def test_own_clustering_score():
    def fewest(clusters, threshold, weight):
        return -weight * len(clusters)

    assert grouping.choose_best_clustering(*tokenize(OFFICES), fewest, {"weight": 3})[:2] == (
        12,
        -3,
    )
