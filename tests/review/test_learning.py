from dataclasses import replace

import pytest

from scrapy_webstruct.review.learning import Learning
from tests.review.jobs import crawled, make_job, reviewing
from tests.review.teaching.sites import TREES, by_url, office, team
from tests.stored.sites import through
from tests.support.firms import read_table
from tests.support.server import Server, cli_command, run

SITES = [f"{tree}.test" for tree in TREES]


def job_of(folder, pages, keeps_pages=True):
    reports = [crawled(by_url(number, html), SITES[number]) for number, html in enumerate(pages)]
    return make_job(
        folder, reports if keeps_pages else [replace(r, kept_pages=[]) for r in reports]
    )


def trial_of(user):
    user.learn("train")
    rows = user.ask("learning")["candidate"]["trial"]["rows"]
    return {row["name"]: (row["before"], row["after"], row["total"]) for row in rows}


def pick_mobiles(user, count):
    for number in range(count):
        user.site = SITES[number]
        user.pick("phone", f"+44740012345{number}")
        user.edit("accept_row")


def test_picked_cells_teach_the_jobs_other_sites_and_later_crawls(tmp_path):
    pages = [office(number) for number in range(6)]
    pages[3:5] = (html.replace("Mobile: 07400", "Order") for html in pages[3:5])
    with reviewing(job_of(tmp_path / "job", pages)) as user:
        pick_mobiles(user, 3)
        for site in SITES[3:5]:
            user.site = site
            user.edit("accept_row")
        trial = trial_of(user)
        assert (trial["phone"], trial["email"], trial["rows"]) == ((1, 2, 2), (2, 2, 2), (1, 2, 2))
        assert user.table()[5]["phone"] == "+441134960125"
        user.learn("keep")
        assert user.table()[5]["phone"] == "+447400123455"
    settings = {"WEBSTRUCT_MODEL": tmp_path / "job/review/model.crf"}
    command = cli_command("crawl", "http://rowan.test/", "--table", "out.csv", settings=settings)
    with Server({"http://rowan.test/": office(6)}) as proxy:
        run(command, tmp_path, through(proxy))
    assert [row["phone"] for row in read_table(tmp_path / "out.csv")] == ["+447400123456"]


def test_a_job_without_pages_teaches_its_rows(tmp_path):
    with reviewing(job_of(tmp_path, map(office, range(3)), keeps_pages=False)) as user:
        pick_mobiles(user, 3)
        assert trial_of(user)["phone"] == (0, 1, 1)


def test_moved_values_teach_grouping(tmp_path):
    with reviewing(job_of(tmp_path, map(team, range(3)))) as user:
        for number in range(3):
            user.site = SITES[number]
            for desk in (f"+441134960{number}{card}2" for card in range(3)):
                user.edit("move", record=user.record(desk), field="phones", value=desk, to="new")
            user.edit("accept_row")
        assert trial_of(user)["grouping"] == (9, 12, 12)


@pytest.mark.parametrize("picks", [0, 1])
def test_too_little_to_learn_from_is_said(tmp_path, picks):
    with reviewing(job_of(tmp_path, [office(0)])) as user:
        pick_mobiles(user, picks)
        learning = Learning(user.workspace)
        learning.train()
        learning.task.wait()
        assert "nothing to learn yet" in learning.task.error
