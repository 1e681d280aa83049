import pytest

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.training.datasets import read_folder

PAGE = "<h2>Café Table</h2><p>31.50</p>"
LABEL = (
    '{"id": 1, "url": "https://www.loom.org/", "records": [{"NAME": "Café Table", "PAY": [%s]}]}'
)


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def texts(labelled):
    return [labelled.page.text[span.start : span.end] for span in labelled.spans]


def test_each_page_gets_its_site(tmp_path):
    files = {
        "a.html": '<base href="https://www.loom.org/a">',
        "b.HTM": '<head><!-- base href="http://loom.org/" --></head>',
        "c.html": "<!-- saved from url=(0016)http://reed.org/ -->",
        "d.html": '<link href="https://reed.org/d" rel="canonical">',
        "e.html": '<a href="https://facebook.com/a">a</a><a href="https://reed.org/b">b</a>',
        "f.html": '<base href="http://[">',
        "mill/g.html": '<a href="https://reed.org/">a</a>',
    }
    sites = [page.site for page in read_folder(folder(tmp_path, files))]
    assert sites == [*["loom.org"] * 2, *["reed.org"] * 3, "f.html", "mill"]


def test_hidden_files_and_saved_frames_are_no_pages(tmp_path):
    names = ["a.html", "._a.html", ".old/a.html", "a_files/ad.html", "job_files/b.html", "a.txt"]
    pages = read_folder(folder(tmp_path, dict.fromkeys(names, PAGE)))
    assert [page.name for page in pages] == ["a.html", "job_files/b.html"]


@pytest.mark.parametrize(
    ("name", "encoding", "line_end"),
    [
        ("labels.jsonl", "utf-8", "\n"),
        ("labels.jsonl", "utf-8-sig", "\r\n"),
        ("labels.jsonl", "utf-16", "\r\n \r\n"),
        ("Labels.JSONL", "cp1252", "\r"),
    ],
)
def test_labels_as_people_save_them(tmp_path, name, encoding, line_end):
    labels = line_end.join([LABEL % '31.50, NaN, null, "99"', '{"id": "b.htm", "records": []}'])
    files = {"1.html": PAGE, "b.htm": PAGE, name: labels.encode(encoding)}
    first, second = read_folder(folder(tmp_path, files))
    assert (first.site, texts(first)) == ("loom.org", ["Café Table", "31.50"])
    assert (first.missing, second.spans) == ([("PAY", "99")], [])
    assert texts(read_folder(tmp_path, {"PAY"})[0]) == ["31.50"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("", "labels.jsonl is empty"),
        ("\n[\n]", "line 2: each line must be one JSON object"),
        ('{"records": []}', 'line 1: expected an object with an "id"'),
        ('{"id": 1, "PAY": "5"}', 'expected "records"'),
        ('{"id": 1, "records": [{"job title": "a"}]}', "'job title' must be one word"),
        (LABEL % "true", "the values of PAY must be text"),
        (f"{LABEL % 1}\n{LABEL % 2}", "line 2: the id '1' is also in line 1"),
        ('{"id": "a\\nb", "records": []}', r"names 'a\\nb', but there is no such page"),
        pytest.param("[" * 100_000, "line 1: maximum recursion", id="deep"),
    ],
)
def test_unusable_labels(tmp_path, labels, cause):
    with pytest.raises(InputError, match=cause):
        read_folder(folder(tmp_path, {"1.html": PAGE, "labels.jsonl": labels}))


def test_a_huge_page_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.html is over the limit"):
        read_folder(folder(tmp_path, {"a.html": b" " * 10_000_001}))
