import signal

import pytest
from typer.testing import CliRunner

from scrapy_webstruct.cli import build_app
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Job
from tests.support.firms import card, firm, mailbox, read_table
from tests.support.server import Background, Page, Server, cli_command, html, run_cli

CRAWL = ("crawl", "list.csv", "--job", "job", "--table", "table.csv")
REFRESH = (*CRAWL, "--refresh", "--changes", "changes.csv")


def test_a_killed_refresh_goes_on_and_lists_only_what_changed(tmp_path):
    options = {"cwd": tmp_path, "settings": {"RETRY_ENABLED": False}}
    with Server(firm("oak")) as oak, Server(firm("ash")) as ash:
        (tmp_path / "list.csv").write_text(f"id,url\n1,{oak.url}\n2,{ash.url}\n3,none\n")
        assert "Fetched 2 sites\n" in run_cli(*CRAWL, **options).stderr
        before = read_table(tmp_path / "table.csv")
        assert [bool(row["crawled_at"]) for row in before] == [True, True, False]

        oak.pages["/contact"] = html(card("oak", "+44 20 7946 0999"), "Contact")
        ash.pages["/contact"] = Page(delay=100)
        with Background(cli_command(*REFRESH), tmp_path) as crawl, Job(tmp_path / "job") as job:
            crawl.wait_for(lambda: job.earlier_report(oak.host))
            crawl.signal(signal.SIGKILL)
        ash.pages["/contact"], hits = Page(status=503), len(oak.hits)
        said = run_cli(*REFRESH, **options).stderr
        assert len(oak.hits) == hits
        assert "Going on with the refresh" in said
        assert "Kept the earlier details of 1 site" in said
        [change] = read_table(tmp_path / "changes.csv")
        numbers = ["+442079460123", "+442079460999"]
        assert list(change.values()) == ["1", oak.url, oak.host, "phone", *numbers]
        new, kept, _ = read_table(tmp_path / "table.csv")
        assert new["crawled_at"] > before[0]["crawled_at"]
        assert (kept["email"], kept["crawled_at"]) == (mailbox("ash"), before[1]["crawled_at"])

        hits = len(oak.hits + ash.hits)
        said = run_cli(*REFRESH, "--older-than", "30d", **options).stderr
        assert "Fetched 0 sites\nKept 2 sites from earlier runs, crawled " in said
        assert (len(oak.hits + ash.hits), read_table(tmp_path / "changes.csv")) == (hits, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--refresh"], "--refresh needs --job"),
        (["--older-than", "0d"], "--older-than needs --job"),
        (["--changes", "c.csv"], "--changes needs --job"),
        (["--refresh", "--redis", "redis://127.0.0.1:1"], "not with --redis"),
        (["--job", "job", "--older-than", "month"], "such as 30d"),
        (["--job", "job", "--changes", "c.doc"], "must end in"),
        (["--job", "job", "--changes", "list.csv"], "that is an input"),
        (["--job", "job", "--changes", "c.csv", "--table", "c.csv"], "the same file"),
    ],
)
def test_bad_options_are_refused(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.csv").write_text("url\nhttp://127.0.0.1:1/\n")
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(build_app(), ["crawl", "list.csv", *arguments], catch_exceptions=False)
    assert not (tmp_path / "job").exists()
