import gzip
import io
import json
import os
import pty
import signal
import subprocess
import sys
from dataclasses import asdict
from email.message import EmailMessage
from types import SimpleNamespace

import brotli
import psutil
import pytest
from warcio import StatusAndHeaders, WARCWriter

from scrapy_webstruct import ContactExtractor, cli
from scrapy_webstruct.cli.extract import _in_order
from scrapy_webstruct.inputs.archives import zstd
from scrapy_webstruct.inputs.page_content import SavedPage
from scrapy_webstruct.inputs.saved_pages import to_json_lines
from scrapy_webstruct.workers.pool import WorkerPool

COMMAND = [sys.executable, "-m", "scrapy_webstruct", "extract"]


def page(name="birch"):
    return (
        "<!DOCTYPE html><html lang='de'><title>Kontakt</title><h1>Kontakt</h1>"
        "<p>Bäckerei Müller GmbH<br>Lindenstraße 27<br>10969 Berlin<br>Telefon: 030 23125 100<br>"
        f"E-Mail: <a href='mailto:info@{name}.test'>info@{name}.test</a></p></html>"
    )


def archive(*responses, zipped=False):
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=zipped)
    writer.write_record(writer.create_warcinfo_record("pages.warc", {"software": "test"}))
    for name, status, headers, body in responses:
        writer.write_record(
            writer.create_warc_record(
                f"https://{name}.test/",
                "response",
                payload=io.BytesIO(body),
                length=len(body),
                http_headers=StatusAndHeaders(status, list(headers.items()), "HTTP/1.1"),
            )
        )
    return file.getvalue()


def response(name, status="200 OK", body=None, **headers):
    headers = {"Content-Type": "text/html"} | {k.replace("_", "-"): v for k, v in headers.items()}
    return name, status, headers, body or page(name).encode()


@pytest.fixture
def extract(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in a folder that holds the given files."""
    monkeypatch.chdir(tmp_path)

    def extract(*arguments, files=(), stdin=b""):
        for name, content in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        monkeypatch.setattr(sys, "argv", ["scrapy-webstruct", "extract", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit:
            cli.main()
        output, messages = capsys.readouterr()
        records = [json.loads(line) for line in output.splitlines()]
        names = [email[5:-5] for record in records for email in record["emails"]]
        status = exit.value.code
        return SimpleNamespace(status=status, records=records, names=names, messages=messages)

    return extract


def test_a_file_and_stdin_give_the_librarys_records(extract):
    contacts = ContactExtractor().extract(page(), url="https://birch.test/kontakt").contacts
    for source in ("page.txt", "-"):
        arguments = [source, "--url", "birch.test/kontakt"]
        run = extract(*arguments, files={"page.txt": page()}, stdin=page().encode())
        assert (run.status, run.records) == (0, [asdict(contact) for contact in contacts])
        assert run.messages.startswith("1 page, 1 record (")
    assert run.records[0]["phones"] == ["+493023125100"]


def single_file(html):
    message = EmailMessage()
    message.add_related(html, subtype="html", cte="quoted-printable")
    message.get_payload(0)["Content-Location"] = "https://birch.test/"
    return bytes(message)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", page().encode("cp1252")),
        ("a.html", page().encode("utf-16")),
        ("a.html.gz", gzip.compress(page().encode())),
        ("a.mhtml", single_file(page())),
    ],
    ids=["windows-1252", "utf-16", "gzip", "mhtml"],
)
def test_pages_saved_in_other_ways(extract, name, content):
    [record] = extract(name, files={name: content}).records
    assert (record["street"], record["emails"]) == ("Lindenstraße 27", ["info@birch.test"])


def test_a_folder(extract, tmp_path):
    files = {
        "site/b.HTM": page("b"),
        "site/a b.html": page("a"),
        "site/logo.png": b"\x89PNG",
        "site/.cache/x.html": page("hidden"),
        "site/more/c.php": page("c"),
        "site/more/d.warc": archive(response("d")),
    }
    run = extract("site", files=files)
    assert (run.status, run.names) == (0, ["a", "b", "c", "d"])
    assert "4 pages, 4 records, 1 skipped as not HTML" in run.messages
    assert run.records[0]["url"] == (tmp_path / "site/a b.html").as_uri()
    run = extract("site", "--url", "https://birch.test/de/")
    assert [record["url"] for record in run.records[2:]] == [
        "https://birch.test/de/more/c.php",
        "https://d.test/",
    ]


@pytest.mark.parametrize("zipped", ["not", "by record", "whole"])
def test_an_archive(extract, zipped):
    polish = page("c").replace("Lindenstraße", "Łąkowa").encode("iso-8859-2")
    data = archive(
        response("a"),
        response("gone", "404 Not Found"),
        response("style", Content_Type="text/css"),
        response("b", body=gzip.compress(page("b").encode()), Content_Encoding="gzip"),
        response("bomb", body=gzip.compress(b" " * 100_000), Content_Encoding="gzip"),
        response("c", body=polish, Content_Type="text/html; charset=iso-8859-2"),
        zipped=zipped == "by record",
    )
    data = gzip.compress(data) if zipped == "whole" else data
    for source in ("crawl.bin", "-"):
        run = extract(source, "--max-bytes", "9000", files={"crawl.bin": data}, stdin=data)
        assert (run.status, run.names) == (0, ["a", "b", "c"])
        assert [record["site"] for record in run.records] == ["a.test", "b.test", "c.test"]
        assert run.records[2]["street"] == "Łąkowa 27"
        assert "1 skipped as too large, 2 skipped as not HTML" in run.messages


@pytest.mark.parametrize(("encoding", "pack"), [("br", brotli.compress), ("zstd", zstd.compress)])
def test_responses_as_browsers_archive_them(extract, encoding, pack):
    data = archive(
        response("packed", body=pack(page("packed").encode()), Content_Encoding=encoding),
        response("plain", Content_Encoding=encoding),
        response("bomb", body=pack(b" " * 1_000_000), Content_Encoding=encoding),
        response("untyped", Content_Type=""),
        response("notes", body=b"info@notes.test", Content_Type=""),
    )
    run = extract("a.warc", "--max-bytes", "9000", files={"a.warc": data})
    assert (run.status, run.names) == (0, ["packed", "plain", "untyped"])
    assert "1 skipped as too large, 1 skipped as not HTML" in run.messages


@pytest.mark.parametrize("coding", ["chunked", "Chunked", "CHUNKED", "gzip, Chunked"])
def test_chunks_are_joined_however_the_header_is_spelt(extract, coding):
    body = gzip.compress(page("a").encode()) if "gzip" in coding else page("a").encode()
    pieces = [body[start : start + 7] for start in range(0, len(body), 7)]
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    data = archive(response("a", body=chunks, Transfer_Encoding=coding))
    assert extract("a.warc", files={"a.warc": data}).names == ["a"]


def test_truncated_records_and_revisits_are_counted_and_not_read(extract):
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=False)
    for headers in (None, StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")):
        earlier = ("https://a.test/", "sha1:A", "https://a.test/", "2024-01-01T00:00:00Z")
        writer.write_record(writer.create_revisit_record(*earlier, http_headers=headers))
    marked = b"WARC-Truncated: length\r\nWARC-Type: response"
    cut = archive(response("cut")).replace(b"WARC-Type: response", marked)
    run = extract("a.warc", files={"a.warc": archive(response("a")) + file.getvalue() + cut})
    assert (run.status, run.names) == (0, ["a"])
    assert "skipped: a.warc: https://cut.test/: the archive holds only a part" in run.messages
    assert "1 skipped as truncated, 2 skipped as revisits" in run.messages


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("share_kept", [0.03, 0.2, 0.5, 0.9])
def test_an_archive_that_is_cut_short_says_so(extract, zipped, share_kept):
    first = len(archive(response("a"), zipped=zipped))
    data = archive(response("a"), response("b"), zipped=zipped)
    files = {"a.warc": data[: first + int((len(data) - first) * share_kept)], "c.html": page("c")}
    run = extract(*files, files=files)
    assert (run.status, run.names) == (1, ["a", "c"])
    assert run.messages.startswith("error: a.warc: ")


@pytest.mark.parametrize("end", [b"", b"\r\n", b"\r\n" * 4 + b"\n"])
def test_blank_lines_at_an_archives_end_do_not_matter(extract, end):
    run = extract("a.warc", files={"a.warc": archive(response("a"))[:-4] + end})
    assert (run.status, run.names) == (0, ["a"])


@pytest.mark.parametrize("workers", ["0", "2"])
def test_bad_files_stop_nothing_and_the_order_is_kept(extract, workers):
    files = {f"{n}.html": page(f"firm{n}") + "<p>filler" * (n % 3 * 500) for n in range(40)}
    bad = {
        "pdf.html": b"%PDF-1.7",
        "big.html": page() * 100,
        "x.html.gz": b"\x1f\x8b?",
        "x.warc": "?",
    }
    arguments = ["missing.html", *bad, *files, "--workers", workers, "--max-bytes", "20000"]
    run = extract(*arguments, files=files | bad)
    assert (run.status, run.names) == (1, [f"firm{n}" for n in range(40)])
    *problems, summary = [
        line for line in run.messages.splitlines() if line[0].isalpha() or "40 p" in line
    ]
    assert problems == [
        "error: missing.html: No such file or directory",
        "error: pdf.html: not an HTML page",
        "skipped: big.html: larger than 20,000 bytes (--max-bytes)",
        "error: x.html.gz: the file is cut short",
        "error: x.warc: not a WARC file",
    ]
    assert "1 skipped as too large, 4 failed" in summary


def test_a_time_limit_that_is_asked_for_holds_for_a_single_page(extract):
    files = {"slow.html": "".join(page(f"birch{number}") for number in range(3000))}
    result = extract("slow.html", "--page-timeout", "0.05", files=files)
    assert (result.status, result.records) == (1, [])
    assert "within the limit of 0.05 s" in result.messages


def test_the_extractors_options(extract):
    html = "<p id='a'>Tel: <a href='tel:01134960123'>0113 496 0123</a></p>" + page()
    files = {"a.html": html.replace(" lang='de'", "")}
    [record] = extract("a.html", "--scope", "#a", "--region", "GB", files=files).records
    assert (record["phones"], record["emails"]) == (["+441134960123"], [])
    assert extract("a.html", "--min-confidence", "1").records != extract("a.html").records


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.html"], "missing.html: No such file"),
        (["empty"], "found no HTML pages"),
        (["a.html", "--url", "ftp://birch.test"], "--url"),
        (["a.html", "--region", "Narnia"], "Narnia"),
        (["a.html", "--region", "Narnia", "--workers", "1"], "error: the region 'Narnia'"),
        (["a.html", "--scope", "p["], "p["),
        (["a.html", "--model", "a.html"], "a.html"),
    ],
)
def test_a_wrong_call_is_one_line_and_status_2(extract, arguments, message):
    run = extract(*arguments, files={"a.html": page(), "empty/notes.txt": "notes"})
    [line] = run.messages.splitlines()
    assert (run.status, run.records) == (2, [])
    assert message in line


def test_input_is_read_only_a_little_ahead_of_the_output():
    pages = (SavedPage(str(number), page().encode()) for number in range(1000))
    with WorkerPool(ContactExtractor(), 1, 60) as pool:
        name, _ = next(_in_order(pool, to_json_lines, pages, 8, 10_000))
    assert name == "0"
    assert int(next(pages).name) <= 9


def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_process(tmp_path):
    (tmp_path / "a.warc").write_bytes(archive(response("a")) * 1000)
    terminal, stderr = pty.openpty()
    arguments = [*["a.warc"] * 100, "--workers", "2"]
    streams = {"stdout": subprocess.DEVNULL, "stderr": stderr}
    with psutil.Popen([*COMMAND, *arguments], cwd=tmp_path, process_group=0, **streams) as process:
        os.close(stderr)
        shown = b""
        while b"records" not in shown:
            shown += os.read(terminal, 1000)
        workers = process.children()
        os.killpg(process.pid, signal.SIGINT)
    os.close(terminal)
    assert process.returncode == 130
    assert len(workers) == 2
    assert not any(worker.is_running() for worker in workers)
