import pickle

import eli5
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.base import clone
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn_crfsuite import CRF

from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.toolkit.base import BaseSequenceClassifier
from scrapy_webstruct.toolkit.infer_domain import get_tree_domain
from scrapy_webstruct.toolkit.metrics import avg_bio_f1_score
from tests.toolkit.pages import UNSEEN, UNSEEN_ENTITIES, shop_trees


def token_identity(html_token):
    return {"token": html_token.token}


def place(html_token):
    return {"parent_tag": html_token.parent.tag, "border_at_left": html_token.index == 0}


@pytest.fixture(scope="module", autouse=True)
def _stop_workers():
    yield
    get_reusable_executor().shutdown()


def test_shortcut_pipeline_and_bare_crf_agree(shops):
    X, y = shops
    extractor = webstruct.HtmlFeatureExtractor(token_features=[token_identity, place])
    dicts = extractor.fit_transform(X)
    shortcut = webstruct.create_crfsuite_pipeline([token_identity, place], c2=0.01).fit(X, y)
    spelt_out = Pipeline([("fe", extractor), ("crf", CRF(c2=0.01))]).fit(X, y)
    assert shortcut.predict(X) == y
    assert list(spelt_out.predict(X)) == list(CRF(c2=0.01).fit(dicts, y).predict(dicts)) == y
    assert webstruct.NER(spelt_out).extract(UNSEEN) == UNSEEN_ENTITIES
    assert shortcut[:1].transform(X) == dicts


def test_development_data_goes_through_the_extractor(shops, capsys):
    X, y = shops
    model = webstruct.create_crfsuite_pipeline([token_identity, place], verbose=True, c2=0.01)
    assert model.fit_transform(X[:9], y[:9], X_dev=X[9:], y_dev=y[9:]) == y[:9]
    assert model.crf.training_log_.last_iteration["item_accuracy_float"] == 1
    assert "Iter 1" in capsys.readouterr().out


def test_clone_and_parameters(pipeline):
    copy = clone(pipeline).set_params(crf__c1=0.5, fe__min_df={"token": 2})
    assert (copy.crf.c1, clone(copy).fe.min_df, pipeline.crf.c1) == (0.5, {"token": 2}, None)
    assert copy.crf.classes_ is None
    assert copy.set_params(crf=CRF(c2=3)).crf is copy.steps[-1][1]
    assert copy.crf.c2 == 3


def test_pickle(pipeline):
    assert pickle.loads(pickle.dumps(webstruct.NER(pipeline))).extract(UNSEEN) == UNSEEN_ENTITIES


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_model_selection_by_domain(shops, pipeline, n_jobs):
    domains = [get_tree_domain(tree) for tree in shop_trees()]
    assert len(set(domains)) == 4
    options = {"cv": GroupKFold(2), "n_jobs": n_jobs, "error_score": "raise"}
    assert min(cross_val_score(pipeline, *shops, groups=domains, **options)) > 0.9
    scoring = make_scorer(avg_bio_f1_score)
    search = GridSearchCV(pipeline, {"crf__c1": [1000, 0.01]}, scoring=scoring, **options)
    assert search.fit(*shops, groups=domains).best_params_ == {"crf__c1": 0.01}
    assert webstruct.NER(search).extract(UNSEEN) == UNSEEN_ENTITIES


def test_eli5_explains_the_crf(pipeline):
    html = eli5.format_as_html(eli5.explain_weights(pipeline.crf))
    assert "B-PRICE" in html
    assert "parent_tag:h2" in html


def test_base_classifier_scores_entities():
    class Always(BaseSequenceClassifier):
        def predict(self, X):
            return [["B-A", "O"] for _ in X]

    assert Always().score([1, 2], [["B-A", "O"], ["B-A", "I-A"]]) == 0.5
