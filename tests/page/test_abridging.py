import pytest

from scrapy_webstruct.errors import PageTooLargeError
from scrapy_webstruct.page.tokens import Page

PROSE = "and then we went on talking about all the things that nobody needs to read " * 2


def abridged(html):
    page = Page(html, abridged=True)
    assert page.text == Page(html).text
    assert page.words == [page.text[a:b] for a, b in zip(page.starts, page.ends, strict=True)]
    return page


def menu(*entries):
    return "".join(f"<li><a href='/'>{entry}</a></li>" for entry in entries)


def test_a_long_menu_keeps_its_ends():
    page = abridged(menu(*"ABCDEFG") + "<p>Tarnwick Ltd</p>")
    assert page.lines == ["A", "B", "F", "G", "Tarnwick Ltd"]


@pytest.mark.parametrize("detail", ["0113 496 0123", "info@tarnwick.com"])
def test_a_detail_in_a_menu_stays(detail):
    assert detail in abridged(menu(*"ABCDEFG", detail, *"HIJKLMN")).lines


def test_prose_keeps_its_names_and_numbers_with_the_words_around_them():
    words = " ".join(abridged(f"<p>{PROSE}ask for Ann Lee on 0113 496 0123 if you {PROSE}").words)
    assert "ask for Ann Lee on 0113 496 0123 if you" in words
    assert "talking" not in words


def test_a_short_line_stays_whole():
    line = "we are open every day but on public holidays and at weekends"
    assert abridged(f"<p>{line}</p>").words == line.split()


@pytest.mark.parametrize("unit", ["@", "&", "a.b@"])
def test_a_run_of_signs_gives_few_tokens(unit):
    assert len(abridged(unit * 10_000).words) <= 300


def test_a_page_of_too_many_tokens_is_refused():
    assert len(Page("a.b@" * 25, max_tokens=100).words) == 100
    with pytest.raises(PageTooLargeError, match="100 words and signs"):
        Page("a.b@" * 25 + "a", max_tokens=100)


def test_a_page_of_too_many_tags_is_refused():
    assert len(Page("<br>" * 30, max_tokens=120).words) == 0
    with pytest.raises(PageTooLargeError, match="30 tags"):
        Page("<br>" * 31, max_tokens=120)
