from pathlib import Path

from scrapy_webstruct.model.file import load_model, save_model
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.training.adaptation import adapt_model
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.model.training.evaluation import evaluate
from scrapy_webstruct.page.tokens import Page

DEMO_PAGES = sorted(Path(__file__).parents[3].glob("example_project/sites/*/*.html"))


def roster(number):
    words = [start + "qz"[number % 2] + "aeiou"[number % 5] * 2 for start in "bdgk"]
    rows = "".join(
        f"<tr><td class=w><PER>{word} {word[::-1]}</PER><td class=b><BERTH>no. {number}</BERTH>"
        for word in words
    )
    page, spans = read_annotations(f"<body><p>Our crew</p><table>{rows}</table></body>")
    return LabelledPage(str(number), str(number), page, spans)


def test_a_layout_and_a_new_type_are_learnt_and_other_pages_read_as_before(tmp_path):
    base, unseen, steps = load_model(), [roster(n) for n in range(7, 10)], []
    others = [Page(path.read_text("utf-8")) for path in DEMO_PAGES]
    as_before = [LabelledPage("", "", page, base.find_spans(page)) for page in others]
    model = adapt_model(base, [roster(n) for n in range(7)], lambda step, _: steps.append(step))
    save_model(model, tmp_path / "model.crf")
    model = load_model(tmp_path / "model.crf")
    assert evaluate(base, unseen).total.f1 < 0.7
    assert evaluate(model, unseen).total.f1 > 0.95
    assert evaluate(model, as_before).total.f1 > 0.97
    assert evaluate(base, as_before).total.f1 == 1
    assert steps[:2] == [1, 2]
