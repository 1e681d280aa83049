from dataclasses import replace
from pathlib import Path

import pytest

from scrapy_webstruct import ContactExtractor, load_model
from scrapy_webstruct.contacts.explanation import Explanation
from scrapy_webstruct.contacts.judges.panel import bundled_judges
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.teaching.teacher import teach
from scrapy_webstruct.review.teaching.trial import Tally
from tests.contacts.pages import page
from tests.review.teaching.sites import (
    TREES,
    accepted,
    office,
    read,
    row_of,
    team,
    with_desks_moved_out,
    with_imprint,
)

DEMO_PAGES = sorted(Path(__file__).parents[3].glob("example_project/sites/*/*.html"))


def wanting_mobile(number):
    return accepted(number, office(number), phone=f"+44740012345{number}")


def wanting_sales(number):
    return accepted(number, office(number), email=f"sales@{TREES[number]}.test")


def unseen_row(model, html=None):
    return row_of(read(6, html or office(6), model))


@pytest.fixture(scope="module")
def desk_model():
    return teach(load_model(), [with_desks_moved_out(accepted(n, team(n))) for n in range(3)], "GB")


@pytest.mark.parametrize("has_pages", [True, False])
def test_a_few_rows_teach_their_cell_and_no_other(has_pages):
    sites = [
        wanting_mobile(n) if has_pages else wanting_mobile(n)._replace(pages={}) for n in (0, 1)
    ]
    model = teach(load_model(), sites)
    before, after = unseen_row(load_model()), unseen_row(model)
    assert (before["phone"], after["phone"]) == ("+441134960126", "+447400123456")
    assert list(model.lessons) == ["phone"]
    only_landline = office(6).replace("Mobile: 07400 123456", "")
    assert unseen_row(model, only_landline)["phone"] == "+441134960126"


def test_rows_teach_the_trading_name_and_the_shops_address():
    def wanted(number):
        name = f"{TREES[number].title()} Kitchens"
        return {"organization": name, "street": f"Marktstraße {number + 1}"}

    model = teach(load_model(), [accepted(n, with_imprint(n), **wanted(n)) for n in range(3)])
    before, after = (row_of(read(5, with_imprint(5), it)) for it in (load_model(), model))
    for column, value in wanted(5).items():
        assert before[column] != after[column] == value


def test_new_lessons_add_to_those_of_the_base():
    model = teach(load_model(), [wanting_mobile(0), wanting_mobile(1)])
    row = unseen_row(teach(model, [wanting_sales(n)._replace(pages={}) for n in (2, 3)]))
    assert (row["phone"], row["email"]) == ("+447400123456", "sales@rowan.test")


def test_cleared_cells_teach_what_to_leave_out():
    def with_free_mail(number):
        return office(number).split("<p>E-mail")[0] + f"<p>E-mail: {TREES[number]}@gmail.com</p>"

    model = teach(load_model(), [accepted(n, with_free_mail(n), email="") for n in range(3)])
    assert unseen_row(load_model(), with_free_mail(6))["email"] == "rowan@gmail.com"
    assert unseen_row(model, with_free_mail(6))["email"] == ""
    assert unseen_row(model)["email"] == "info@rowan.test"


def test_cleared_cells_do_not_empty_those_of_all_sites():
    cleared = {"organization": "", "street": "", "city": "", "phone": "", "email": ""}
    model = teach(load_model(), [accepted(n, office(n), **cleared) for n in range(4)])
    before, after = unseen_row(load_model()), unseen_row(model)
    assert [after[column] for column in cleared] == [before[column] for column in cleared]


@pytest.mark.parametrize(
    "cells",
    [[{}, {}], [{"phone": "+447400123450"}, {}], [{"phone": "+441134960999"}] * 2],
    ids=["nothing corrected", "one site's quirk", "typed values"],
)
def test_what_teaches_nothing(cells):
    sites = [accepted(number, office(number), **each) for number, each in enumerate(cells)]
    assert teach(load_model(), sites).lessons == {}


def test_no_preference_brings_in_a_strangers_number():
    model = replace(load_model(), lessons={"phone": {"line mobile": 20}})
    contacts = read(6, office(6).replace("Mobile: 07400 123456", ""), model)
    agency = page("<p>Pixel Works Ltd<br>Tel: 07400 999888<br>hello@pixelworks.co.uk</p>")
    [stranger] = read(6, agency, model)
    assert any(proof.get("preference") == 20 for proof in stranger.evidence)
    assert row_of([*contacts, stranger])["phone"] == "+441134960126"


def test_moved_values_teach_their_layout(desk_model):
    unseen, tallies = with_desks_moved_out(accepted(6, team(6))), [Tally(), Tally()]
    for tally, model in zip(tallies, (None, desk_model), strict=True):
        tally.add(unseen, read(6, team(6), model))
    assert [(it.right["grouping"], it.total["grouping"]) for it in tallies] == [(9, 12), (12, 12)]


def test_other_layouts_group_as_before(desk_model):
    base, taught = ContactExtractor(load_model()), ContactExtractor(desk_model)
    for html in map(Path.read_bytes, DEMO_PAGES):
        assert taught.extract(html).contacts == base.extract(html).contacts


def test_a_lesson_is_among_the_reasons_that_explain_gives(desk_model):
    parsed = Page(team(6))
    reading = Reading(parsed, desk_model.tag(parsed), desk_model.lexicon, "GB")
    verdicts = Explanation(reading, bundled_judges(), desk_model.lessons).groups()
    verdict = next(it for it in verdicts if [m.type for m in it.mentions] == ["TEL", "TEL"])
    assert verdict.outcome == "apart"
    assert verdict.reasons["taught: TEL to TEL, label out of hours"] < 0


def test_lessons_that_this_release_does_not_know_are_passed_over():
    lessons = {"vat": {"label vat": 3}, "phone": {"gone": -50}, "link": {"gone": -50}}
    assert unseen_row(replace(load_model(), lessons=lessons)) == unseen_row(load_model())
