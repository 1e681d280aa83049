import json
import pickle
import re
import sys

import pytest
from lxml.html import tostring

from scrapy_webstruct import ContactExtractor, cli, load_model
from scrapy_webstruct import toolkit as webstruct
from scrapy_webstruct.toolkit.webannotator import to_webannotator
from tests.toolkit.pages import UNSEEN, UNSEEN_ENTITIES, shop_page, shop_trees


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Run a command line in a folder that has GATE pages in ``pages``."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pages").mkdir()
    for number in range(12):
        (tmp_path / f"pages/{number}.html").write_bytes(shop_page(number))

    def call(line, status=0):
        monkeypatch.setattr(sys, "argv", ["scrapy-webstruct", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return call


def entities(model):
    return [
        (entity.text, entity.type) for entity in ContactExtractor(model).extract(UNSEEN).entities
    ]


def rows(table):
    return {kind: figures for kind, *figures in map(str.split, table.splitlines()[1:])}


def test_train_holds_a_site_out_and_then_learns_from_all(call):
    out, err = call("train pages -o shop.crf")
    assert "Read 12 pages of 4 sites with 48 entities: PRICE, PRODUCT" in err
    assert re.search(r"Holding out 3 pages of 1 site: shop\d\.com", err)
    assert re.findall(r"Training on (\d+) pages.*\n  step 1 of", err) == ["9", "12"]
    assert rows(out)["PRICE"] == ["1.000", "1.000", "1.000", "6"]
    assert entities("shop.crf") == UNSEEN_ENTITIES


def test_train_from_webannotator_pages_and_some_types(call, tmp_path):
    for number, tree in enumerate(shop_trees()):
        (tmp_path / f"pages/{number}.html").write_bytes(tostring(to_webannotator(tree)))
    assert call("train pages -o shop.crf --types PRICE --hold-out 0").out == ""
    assert entities("shop.crf") == UNSEEN_ENTITIES[1:]


def test_train_from_plain_values_reports_those_not_found(call, tmp_path):
    labels = []
    for number in range(12):
        html = shop_page(number).decode()
        records = [{kind: text} for kind, text in re.findall("<(PRODUCT|PRICE)>([^<]+)", html)]
        records += [{"PRODUCT": "Tin \x1b[2J Whistle"}] * (number == 3)
        labels.append(json.dumps({"id": number, "records": records}))
        (tmp_path / f"pages/{number}.html").write_text(re.sub("</?(PRODUCT|PRICE)>", "", html))
    (tmp_path / "pages/labels.jsonl").write_text("\n".join(labels))
    (tmp_path / "pages/unlabelled.html").write_bytes(UNSEEN)
    err = call("train pages -o shop.crf").err
    assert "Left out 1 page with no line in labels.jsonl" in err
    assert (
        "1 value not found on the page, and left out:\n  3: PRODUCT 'Tin \\x1b[2J Whistle'" in err
    )
    assert entities("shop.crf") == UNSEEN_ENTITIES


def test_train_on_top_of_the_bundled_model(call):
    call("train pages -o both.crf --base bundled --hold-out 0")
    assert set(load_model("both.crf").types) == {*load_model().types, "PRICE", "PRODUCT"}


def test_one_site_gives_a_model_and_no_scores(call, tmp_path):
    for path in (tmp_path / "pages").iterdir():
        path.write_text(re.sub(r"shop\d", "shop", path.read_text()))
    out, err = call("train pages -o shop.crf")
    assert (out, "No scores: too few sites" in err) == ("", True)
    assert load_model("shop.crf").types == ["PRICE", "PRODUCT"]


def test_evaluate_a_model_file_and_a_pipeline(call, tmp_path):
    call("train pages -o shop.crf --hold-out 0")
    pipeline = webstruct.create_crfsuite_pipeline(webstruct.features.EXAMPLE_TOKEN_FEATURES)
    pipeline.fit(*webstruct.HtmlTokenizer().tokenize(shop_trees()))
    (tmp_path / "shop.pickle").write_bytes(pickle.dumps(pipeline))
    (tmp_path / "test").mkdir()
    page = UNSEEN.replace(b"3 days", b"<PRICE>3 days</PRICE>").replace(b"31.50", b"<PRICE>31.50")
    (tmp_path / "test/a.html").write_bytes(page.replace(b"EUR", b"EUR</PRICE>"))
    for model in ("shop.crf", "shop.pickle --allow-pickle"):
        table, mistakes = call(f"evaluate test --errors --model {model}").out.split("\n\n")
        assert rows(table) == {
            "PRICE": ["1.000", "0.500", "0.667", "2"],
            "PRODUCT": ["0.000", "0.000", "0.000", "0"],
            "all": ["0.500", "0.500", "0.500", "2"],
        }
        assert (
            mistakes == "a.html\tspurious\tPRODUCT\tWillow Basket\na.html\tmissed\tPRICE\t3 days\n"
        )
    assert list(rows(call("evaluate test --model shop.crf --types PRICE").out)) == ["PRICE", "all"]


def test_explain_writes_to_stdout_or_a_file(call, tmp_path):
    assert "Inside the bundled model" in call("explain").out
    (tmp_path / "a.html").write_text("<p>Phone: 0113 496 0123</p>", "utf-16")
    assert call("explain a.html -o why.html").out == ""
    assert "<mark>0113 496 0123</mark>" in (tmp_path / "why.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train empty -o m.crf", "empty holds no pages"),
        ("train gone -o m.crf", "gone is not a folder"),
        ("train plain -o m.crf", "plain has no entities: its pages are not annotated"),
        ("train open -o m.crf", r"a\.html: unbalanced annotation.*<PRICE>"),
        ("train pages -o m.crf --types PRIZE", "no entity of type PRIZE"),
        ("train pages -o gone/m.crf", "gone is not a writable folder"),
        ("train pages -o pages/1.html", "is not a model file"),
        ("train pages -o m.crf --base cut.crf", "cut.crf is damaged"),
        ("evaluate pages --model cut.crf", "cut.crf is damaged"),
        ("evaluate pages --model gone.crf", "gone.crf"),
        ("explain --model cut.crf", "cut.crf is damaged"),
        ("explain cut.crf", "pass it as --model"),
        ("explain gone.html", "gone.html is not a file"),
        ("explain pages/1.html -o pages/1.html", "is also an input"),
    ],
)
def test_bad_input_gets_one_line(call, tmp_path, line, cause):
    for folder, html in {"empty": None, "plain": "<p>a", "open": "<p><PRICE>3"}.items():
        (tmp_path / folder).mkdir()
        if html:
            (tmp_path / folder / "a.html").write_text(html)
    (tmp_path / "cut.crf").write_bytes(b"scrapy-webstruct model 1\n0123")
    assert re.fullmatch(f"error: .*{cause}.*\n", call(line, status=2).err)
    assert not (tmp_path / "m.crf").exists()
