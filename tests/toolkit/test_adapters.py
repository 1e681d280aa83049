import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

from scrapy_webstruct import ContactExtractor, load_model
from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.errors import ModelError
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.toolkit._adapters import PipelineTagger, load_pipeline
from scrapy_webstruct.toolkit._span_tags import predict_tags
from tests.support.server import Server, read_lines, run_cli
from tests.toolkit.pages import UNSEEN, UNSEEN_ENTITIES, shop_trees, tokenize

GROUPS = [{"PRODUCT": ["Willow Basket"], "PRICE": ["31.50 EUR"]}]
OWN_MODULE = """
from scrapy_webstruct import toolkit as webstruct
from tests.toolkit.pages import shop_trees

def own(t):
    return {"place": f"{t.parent.tag} {t.index} {t.tokens[0] == 'Price:'}"}

def make():
    shops = webstruct.HtmlTokenizer().tokenize(shop_trees())
    return webstruct.create_crfsuite_pipeline([own]).fit(*shops)

model = make()
"""


class Phrases:
    def __init__(self, *entities):
        self.entities = entities

    def find_spans(self, page):
        starts = [(page.text.index(text), text, kind) for text, kind in self.entities]
        return [Span(kind, start, start + len(text)) for start, text, kind in starts]


@pytest.fixture(scope="module")
def pipeline():
    shops = webstruct.HtmlTokenizer().tokenize(shop_trees())
    return webstruct.create_crfsuite_pipeline(webstruct.features.EXAMPLE_TOKEN_FEATURES).fit(*shops)


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "own_tagging.py").write_text(OWN_MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield
    sys.modules.pop("own_tagging", None)


def found(tagger, html):
    page = Page(html)
    return [(page.text[span.start : span.end], span.type) for span in tagger.find_spans(page)]


def test_spans_become_tags_on_the_toolkits_tokens():
    tokens, _ = tokenize(b"<p>Tel:0113 <b>496</b>, <CITY>Leeds</CITY> York &amp; __END_X__</p>")
    model = Phrases(("0113 496", "TEL"), ("Leeds", "CITY"), ("York", "CITY"))
    assert predict_tags(model, tokens) == ["B-TEL", "I-TEL", "B-CITY", "B-CITY", "O", "O"]


def test_ner_takes_the_bundled_model():
    ner = webstruct.NER(load_model())
    html = b"<h1>Contact</h1><p>Phone: 0113 496 0123<br>E-mail: info@brightloom.co.uk</p>"
    assert {("0113 496 0123", "TEL"), ("info@brightloom.co.uk", "EMAIL")} <= set(ner.extract(html))
    assert b'wa-type="TEL"' in ner.annotate(html)


def test_a_pipeline_finds_spans_with_confidences(pipeline):
    tagger = PipelineTagger(pipeline)
    assert found(tagger, UNSEEN.decode()) == UNSEEN_ENTITIES
    assert all(0.3 < span.confidence < 1 for span in tagger.find_spans(Page(UNSEEN.decode())))
    assert found(tagger, "") == []


def test_a_ner_brings_its_loader_and_tokenizer(pipeline):
    tokenizer = webstruct.HtmlTokenizer(replace_html_tags={"dt": "h2"})
    tagger = PipelineTagger(webstruct.NER(pipeline, webstruct.HtmlLoader("cp1252"), tokenizer))
    assert found(tagger, "<dt>Łódź Café</dt><p>Price: 3.50 EUR</p>")[0] == ("Łódź Café", "PRODUCT")


def test_any_object_with_predict():
    class Capitals:
        def predict(self, X):
            return [["B-NAME" if t.token.istitle() else "O" for t in tokens] for tokens in X]

    assert found(PipelineTagger(Capitals()), "<p>ask <b>Ada</b></p>") == [("Ada", "NAME")]


def test_threads_share_a_tagger(pipeline):
    tagger = PipelineTagger(pipeline)
    pages = [Page(UNSEEN.decode() * (1 + number % 5)) for number in range(40)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            together = list(threads.map(tagger.find_spans, pages))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(tagger.find_spans, pages))


@pytest.mark.usefixtures("own_module")
@pytest.mark.parametrize("spec", ["own_tagging.model", "own_tagging:make"])
def test_import_paths(spec):
    assert found(PipelineTagger(load_pipeline(spec)), UNSEEN.decode()) == UNSEEN_ENTITIES


@pytest.mark.usefixtures("own_module")
def test_a_crawl_runs_own_feature_functions_in_a_worker(tmp_path):
    settings = {"WEBSTRUCT_MODEL": "own_tagging.model", "WEBSTRUCT_WORKERS": 1}
    with Server({"/": UNSEEN.decode()}) as site:
        run_cli("crawl", site.url, "-o", "shop.jsonl", settings=settings, cwd=tmp_path)
    assert [item["entities"] for item in read_lines(tmp_path / "shop.jsonl")] == GROUPS


@pytest.mark.usefixtures("own_module")
def test_a_pickle_finds_its_feature_functions_in_the_current_folder(tmp_path):
    joblib.dump(load_pipeline("own_tagging.model"), "shop.joblib")
    del sys.modules["own_tagging"]
    sys.path.remove(str(tmp_path))
    tagger = PipelineTagger(load_pipeline("shop.joblib", allow_pickle=True))
    assert found(tagger, UNSEEN.decode()) == UNSEEN_ENTITIES


def test_the_extractor_takes_a_pipeline_and_still_pickles(pipeline):
    extractor = pickle.loads(pickle.dumps(ContactExtractor(pipeline)))
    assert [group.entities for group in extractor.extract(UNSEEN).groups] == GROUPS


@pytest.mark.parametrize("compress", [0, 3])
def test_a_pickle_loads_only_when_allowed(tmp_path, pipeline, compress):
    joblib.dump(pipeline, tmp_path / "shop.joblib", compress)
    with pytest.raises(ModelError, match="WEBSTRUCT_ALLOW_PICKLE"):
        ContactExtractor(tmp_path / "shop.joblib")
    extractor = ContactExtractor(tmp_path / "shop.joblib", allow_pickle=True)
    assert [group.entities for group in extractor.extract(UNSEEN).groups] == GROUPS


@pytest.mark.parametrize(
    ("spec", "allowed", "message"),
    [
        ("gone.crf", False, "gone.crf is not a file$"),
        ("no/such model", False, "is not a file$"),
        ("no_such_package.model", False, "No module named 'no_such_package'"),
        ("json:model", False, "no attribute 'model'"),
        ("math.pi", False, "a float is no model"),
        ("notes.txt", False, "is not a scrapy-webstruct model"),
        ("notes.txt", True, "the pickle notes.txt cannot be loaded"),
    ],
)
@pytest.mark.usefixtures("own_module")
def test_unusable_models(tmp_path, spec, allowed, message):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(ModelError, match=message):
        PipelineTagger(load_pipeline(spec, allowed))


def test_an_untrained_pipeline():
    with pytest.raises(ModelError, match="is it trained"):
        PipelineTagger(webstruct.create_crfsuite_pipeline())


def test_a_pipeline_reads_the_decoded_page_whatever_that_declares():
    class Towns:
        def predict(self, X):
            return [["B-CITY" if t.token == "Łódź" else "O" for t in tokens] for tokens in X]

    page = Page("<meta charset=iso-8859-2><p>Biuro: Łódź</p>")
    [span] = PipelineTagger(Towns()).find_spans(page)
    assert page.text[span.start : span.end] == "Łódź"


def test_a_ner_around_a_model_file_runs_as_a_pipeline():
    page = Page("<p>Birch Ltd, 14 Mill Row, Leeds. Tel. +44 113 496 0123</p>")
    spans = PipelineTagger(webstruct.NER(load_model())).find_spans(page)
    assert ("ORG", "Birch Ltd") in [(span.type, page.text[span.start : span.end]) for span in spans]
