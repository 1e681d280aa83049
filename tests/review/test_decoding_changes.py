"""A correction keeps to its text when a file comes to be decoded in another way."""

from scrapy_webstruct.review import folders
from scrapy_webstruct.review.opening import open_workspace

# Saved as UTF-8, against its own word: a browser shows two characters for each accent.
PAGE = "<meta charset=iso-8859-1><h1>Café Crème</h1><p>E-mail: ann@oak.test</p><p>zq vorn</p>"


def test_a_corrected_page_stays_as_it_was_read(tmp_path, monkeypatch):
    (tmp_path / "oak.html").write_text(PAGE, "utf-8")

    def mark_person(editor):
        start = editor.page.text.index("zq vorn")
        return editor.label("PER", start, start + len("zq vorn"))

    with monkeypatch.context() as patch:
        patch.setattr(folders, "decode_html", lambda data, _: data.decode())
        with open_workspace(tmp_path, print) as workspace:
            workspace.edit("oak.html", "oak.html", mark_person)
    with open_workspace(tmp_path, print) as workspace:
        assert "CafÃ©" in workspace.job.page_html("oak.html")
        [corrected] = workspace.corrected_pages("oak.html")
        labels = {(s.type, corrected.page.text[s.start : s.end]) for s in corrected.spans}
        assert {("PER", "zq vorn"), ("EMAIL", "ann@oak.test")} <= labels
        assert corrected.page.html == PAGE
