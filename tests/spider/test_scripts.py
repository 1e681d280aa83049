import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.spider import scripts


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<script>top.location = 'home.html';</script>", ("home.html", False)),
        ('<script>location.replace("http:\\/\\/b.test")</script>', ("http://b.test", False)),
        ("<body onload=\"document.location.href='/a'\">", ("/a", False)),
        ("<script>if (de) location.assign(`/de/`)</script>", ("/de/", True)),
        ("<script>location.href = '/' + language</script>", None),
        ("<script>if (location.href == '/a') go()</script>", None),
    ],
)
def test_where_a_script_forwards(source, expected):
    assert scripts.script_target(Outline(source)) == expected


def test_included_files_are_parts_of_a_page_and_a_footer_comes_first():
    outline = Outline(
        '<div data-include="header"></div><div hx-get="/prices"></div>'
        "<script>$('#f').load('inc/footer.php #all'); fetch('send.php')</script>"
    )
    assert scripts.included_files(outline) == ["inc/footer.php", "header.html"]


def test_script_files_are_read_only_where_a_part_is_missing():
    files = '<script src="jquery.js"></script><script src="app.js"></script>'
    assert scripts.includer_scripts(Outline(f"<footer></footer>{files}")) == ["app.js"]
    assert scripts.includer_scripts(Outline(f"<footer>Oak Ltd</footer>{files}")) == []


def test_only_the_strings_of_a_script_are_markup():
    script = "// don't\nif (a <b ) x.innerHTML = `<a href=\"c\">${y}C</a>` + '<p>It\\'s</p>' + 'no'"
    assert scripts.markup_written_by(script) == '<a href="c">C</a><p>It\'s</p>'


PIECES = ["`", "'", '"', "\\", "<a ", "${", "}", "innerHTML", "fetch(", "footer.html", "\n", "//"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_script_gives_only_what_it_holds(script):
    assert len(scripts.markup_written_by(script)) <= len(script)
    assert all(name in script for name in scripts.files_loaded_by(script))
