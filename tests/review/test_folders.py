import gzip

import pytest

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.opening import open_workspace
from scrapy_webstruct.review.teaching.gathering import gather

CARD = "<html><body><p>Café Nord</p><p>E-mail: <a href='mailto:{0}'>{0}</a></p></body></html>"
ANNOTATED = (
    '<html><body><p><span wa-id="0" wa-type="PER">zq vorn</span></p><p>E-mail: '
    '<span wa-id="1" wa-type="EMAIL">zq@elm.test</span></p>'
    '<p><span wa-id="2" wa-type="PRICE">£5</span></p></body></html>'
)


def emails(folder, say=print):
    with open_workspace(folder, say) as workspace:
        return {
            report.key: sorted(e for each in report.records for e in getattr(each, "emails", ()))
            for report in workspace.job.reports()
        }


def test_pages_are_grouped_by_own_url_or_folder_and_follow_their_files(tmp_path):
    (tmp_path / "oak").mkdir()
    (tmp_path / "oak/a.html").write_text(CARD.format("a@oak.test"), "cp1252")
    (tmp_path / "oak/b.html.gz").write_bytes(gzip.compress(CARD.format("b@oak.test").encode()))
    for name in "cd":
        html = f"<base href='https://www.elm.test/'>{CARD.format(f'{name}@elm.test')}"
        (tmp_path / f"{name}.html").write_text(html, "utf-16")
    elm = ["c@elm.test", "d@elm.test"]
    assert emails(tmp_path) == {"elm.test": elm, "oak": ["a@oak.test", "b@oak.test"]}
    (tmp_path / "oak/a.html").write_text(CARD.format("new@oak.test"), "utf-8")
    for name in "cd":
        (tmp_path / f"{name}.html").unlink()
    assert emails(tmp_path) == {"oak": ["b@oak.test", "new@oak.test"]}


def test_annotated_pages_count_as_corrected_and_their_files_are_left_alone(tmp_path):
    path = tmp_path / "elm.html"
    for html, person in (ANNOTATED, "zq vorn"), (ANNOTATED.replace("vorn", "birl"), "zq birl"):
        path.write_text(html, "utf-8")
        with open_workspace(tmp_path, print) as workspace:
            [page] = gather(workspace).pages
            labels = [(span.type, page.page.text[span.start : span.end]) for span in page.spans]
            assert labels == [("PER", person), ("EMAIL", "zq@elm.test"), ("PRICE", "£5")]
            assert "PRICE" in workspace.store.types()
            contact, group = workspace.report("elm.html").records
            assert (contact.person, contact.emails) == (person, ["zq@elm.test"])
            assert group.entities == {"PRICE": ["£5"]}
        assert path.read_text("utf-8") == html


def test_bad_files_and_links_out_of_the_folder_are_skipped_with_a_warning(tmp_path):
    folder = tmp_path / "pages"
    folder.mkdir()
    (tmp_path / "private.html").write_text(CARD.format("me@private.test"), "utf-8")
    (folder / "link.html").symlink_to(tmp_path / "private.html")
    (folder / "scan.html").write_bytes(b"%PDF-1.7")
    (folder / "oak.html").write_text(CARD.format("a@oak.test"), "utf-8")
    warnings = []
    assert emails(folder, warnings.append) == {"oak.html": ["a@oak.test"]}
    assert ["outside the folder" in warnings[0], "not an HTML page" in warnings[1]] == [True, True]


@pytest.mark.parametrize(("name", "cause"), [("", "neither a job"), ("gone", "does not exist")])
def test_a_folder_without_pages_is_refused_and_left_empty(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        emails(tmp_path / name)
    assert not list(tmp_path.iterdir())
