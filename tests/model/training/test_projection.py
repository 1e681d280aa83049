import pytest

from scrapy_webstruct.model.training.projection import project
from scrapy_webstruct.page.tokens import Page


def marked(html, *records):
    """The page's text with each span in brackets."""
    page = Page(html)
    text = page.text
    for kind, start, end, _ in reversed(project(page, records).spans):
        text = f"{text[:start]}[{kind} {text[start:end]}]{text[end:]}"
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("html", "record", "expected"),
    [
        (
            "CAFÉ <b>Loom</b> Ltd. now",
            {"ORG": ["Cafe\u0301 loom Ltd."]},
            "[ORG CAFÉ Loom Ltd.] now",
        ),
        ("Tel (0113) 496-0123", {"TEL": ["(0113) 4960123"]}, "Tel [TEL (0113) 496-0123]"),
        ("Pay: £30,000.", {"PAY": ["£30 000"]}, "Pay: [PAY £30,000]."),
        ("Elyot of Ely", {"CITY": ["Ely"]}, "Elyot of [CITY Ely]"),
        ("York Road", {"CITY": ["York"], "STREET": ["York Road"]}, "[STREET York Road]"),
    ],
)
def test_values_are_found_as_whole_words_however_they_are_written(html, record, expected):
    assert marked(html, record) == expected


def test_a_role_counts_only_beside_its_person_and_a_name_anywhere():
    html = "<p>Every baker here was taught for many years by Ada Quill.<p>Bo Reed, Baker<p>Bo Reed"
    assert marked(html, {"PER": ["Bo Reed"], "FUNC": ["Baker"]}) == (
        "Every baker here was taught for many years by Ada Quill. "
        "[PER Bo Reed], [FUNC Baker] [PER Bo Reed]"
    )


def test_a_shared_value_belongs_to_both_records():
    records = [{"ORG": ["Brightloom"], "PER": [name]} for name in ("Ada", "Bo")]
    assert project(Page("Brightloom: Ada, Bo"), records).records == [{0, 1}, {0}, {1}]


def test_a_value_is_missing_unless_the_text_or_a_link_has_it():
    page = Page('<a href="mailto:ada@loom.test">Write</a>')
    record = {"EMAIL": ["ada@loom.test", "bo@loom.test"]}
    assert project(page, [record, record]) == ([], [], [("EMAIL", "bo@loom.test")])


def test_a_price_is_no_other_number():
    record = {"NAME": ["Vase"], "PAY": ["£5"]}
    assert marked("Vase: 5 left, was £5.50, now £5", record).endswith("was £5.50, now [PAY £5]")
    page = Page('<a href="tel:01134960123">Call</a>')
    assert project(page, [{"PAY": ["£49"]}]).missing == [("PAY", "£49")]
