import os
import pickle
import sys

import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.errors import MissingExtraError, WebstructError
from scrapy_webstruct.toolkit import wapiti
from scrapy_webstruct.toolkit.features import EXAMPLE_TOKEN_FEATURES
from tests.toolkit.pages import UNSEEN, UNSEEN_ENTITIES

ARGS = "--algo l-bfgs --maxiter 30 --nthread 1 --jobsize 1 --stopwin 10"
TEMPLATE = '*:Before=%x[-1, pos]\n*:End=%m[ 0,token,".?$"]'
X, Y = [[{"token": "a"}, {"token": "b"}]] * 20, [["B-A", "O"]] * 20


@pytest.fixture(autouse=True)
def _no_program(monkeypatch):
    monkeypatch.delenv("WAPITI_CMD", raising=False)


@pytest.fixture
def encoder():
    page = [{"token": "a", "pos": "DT"}, {"token": "loom", "pos": "NN"}]
    return wapiti.WapitiFeatureEncoder(["token", "pos"]).fit([page])


def create(filename=None, **options):
    return webstruct.create_wapiti_pipeline(
        filename, EXAMPLE_TOKEN_FEATURES, train_args=ARGS, verbose=False, **options
    )


def fake_program(path):
    path.write_text(f"#!{sys.executable}\nimport sys\nopen(sys.argv[0] + '.ran', 'w').close()\n")
    path.chmod(0o755)
    return path


def test_templates(encoder):
    assert repr(encoder) == "WapitiFeatureEncoder(move_to_front=('token', 'pos'))"
    assert encoder.prepare_template(TEMPLATE) == '*:Before=%x[-1,1]\n*:End=%m[0,0,".?$"]'
    heading = "\n# Unigrams for all custom features\n"
    assert (
        encoder.unigram_features_template() == f"{heading}*feat:token=%x[0,0]\n*feat:pos=%x[0,1]\n"
    )
    assert encoder.unigram_features_template("u").endswith("\nufeat:pos=%x[0,1]\n")
    with pytest.raises(ValueError, match="uses 'shape', which is no feature"):
        encoder.prepare_template("u:%x[0,shape]")


def test_template_comments_and_pattern_names():
    template = "u:%x[0,lower[-1]]\n# u:%x[ 0,token]"
    assert (
        wapiti.prepare_wapiti_template(template, {"lower[-1]": 3}) == "u:%x[0,3]\n# u:%x[ 0,token]"
    )


def test_values_cannot_shift_columns(encoder):
    lines = encoder.transform_single([{"token": "a b\n", "pos": True}, {"token": ""}])
    assert lines == ["a_b_ 1", "_ None"]


@pytest.mark.parametrize(
    ("chains", "merged"),
    [
        (["B-ORG O", "O B-CITY"], "B-ORG B-CITY"),
        (["B-ORG I-ORG O", "O B-ORG I-ORG"], "B-ORG I-ORG O"),
        (["B-ORG I-ORG", "B-CITY I-CITY"], "B-ORG I-ORG"),
    ],
)
def test_merge_top_n(chains, merged):
    assert wapiti.merge_top_n([chain.split() for chain in chains]) == merged.split()


def test_train_to_a_file_and_tag(tmp_path, shops):
    template = "*\nu:Before=%x[-1,lower]"
    model = create(str(tmp_path / "m.wapiti"), feature_template=template, tempdir=str(tmp_path))
    model.fit(*shops)
    assert os.listdir(tmp_path) == ["m.wapiti"]
    assert webstruct.NER(model).extract(UNSEEN) == UNSEEN_ENTITIES
    assert model.predict([[], shops[0][0], []]) == [[], shops[1][0], []]
    assert model.score(*shops) == 1


def test_pickle_clone_and_cross_validate(shops):
    model = create(dev_size=2).fit(*shops)
    assert webstruct.NER(pickle.loads(pickle.dumps(model))).extract(UNSEEN) == UNSEEN_ENTITIES
    assert min(cross_val_score(clone(model), *shops, cv=2, error_score="raise")) > 0.8


def test_development_data_is_tagged(tmp_path, capsys):
    webstruct.WapitiCRF().fit(X, Y, X[:1], Y[:1], out_dev=tmp_path / "dev.txt")
    assert (tmp_path / "dev.txt").read_text() == "a B-A\tB-A\nb O\tO\n\n"
    assert "Token error" in capsys.readouterr().out


def test_top_n_adds_entities_of_the_next_best_tagging():
    crf = webstruct.WapitiCRF(train_args=ARGS, verbose=False)
    crf.fit(X * 3, Y * 2 + [["B-A", "B-B"]] * 20)
    assert crf.predict(X[:2]) == [["B-A", "O"]] * 2
    assert crf.set_params(top_n=2).predict(X[:2]) == [["B-A", "B-B"]] * 2


def test_a_damaged_model_is_an_error_and_no_crash(tmp_path):
    crf = webstruct.WapitiCRF(tmp_path / "m", ARGS, verbose=False).fit(X, Y)
    (tmp_path / "m").write_text("nonsense")
    with pytest.raises(WebstructError, match=r"^Wapiti failed.*invalid model format$"):
        webstruct.WapitiCRF(tmp_path / "m", feature_encoder=crf.feature_encoder).predict(X)


def test_clones_that_share_a_file_keep_their_own_models(tmp_path):
    first = webstruct.WapitiCRF(tmp_path / "m", ARGS, verbose=False).fit(X, Y)
    second = clone(first).fit(X, [["O", "B-B"]] * 20)
    from_file = webstruct.WapitiCRF(tmp_path / "m", feature_encoder=second.feature_encoder)
    assert first.predict(X[:1]) == Y[:1]
    assert second.predict(X[:1]) == from_file.predict(X[:1]) == [["O", "B-B"]]


def test_a_program_runs_only_when_it_is_named(tmp_path, monkeypatch):
    program = fake_program(tmp_path / "wapiti")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    crf = webstruct.WapitiCRF(train_args=ARGS, verbose=False).fit(X, Y)
    monkeypatch.setattr(wapiti, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"scrapy-webstruct\[wapiti\]"):
        crf.predict(X)
    assert not (tmp_path / "wapiti.ran").exists()
    monkeypatch.setattr(webstruct.WapitiCRF, "WAPITI_CMD", str(program))
    crf.run_wapiti(["--version"])
    assert (tmp_path / "wapiti.ran").exists()
