"""A correction keeps to its text when a file comes to be decoded in another way."""

from scrapy_webstruct.review import folders
from scrapy_webstruct.review.teaching.gathering import gather
from tests.review.jobs import reviewing

# Saved as UTF-8, against its own word: a browser shows two characters for each accent.
PAGE = "<meta charset=iso-8859-1><h1>Café Crème</h1><p>E-mail: ann@oak.test</p><p>zq vorn</p>"


def test_a_corrected_page_stays_as_it_was_read(tmp_path, monkeypatch):
    (tmp_path / "oak.html").write_text(PAGE, "utf-8")

    with monkeypatch.context() as patch:
        patch.setattr(folders, "decode_html", lambda data, _: data.decode())
        with reviewing(tmp_path, "oak.html") as user:
            user.label("PER", "zq vorn", "oak.html")
            user.edit("accept_page", "oak.html")
    with reviewing(tmp_path, "oak.html") as user:
        page = user.workspace.open("oak.html").page("oak.html")
        [mark] = user.marks("zq vorn", "oak.html")
        assert ("CafÃ©" in page.text, page.text[mark["start"] : mark["end"]]) == (True, "zq vorn")
        [corrected] = gather(user.workspace).pages
        labels = {(s.type, corrected.page.text[s.start : s.end]) for s in corrected.spans}
        assert {("PER", "zq vorn"), ("EMAIL", "ann@oak.test")} <= labels
        assert corrected.page.html == PAGE
