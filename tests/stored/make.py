"""Let a release write a job, corrections, a model and a Redis list. See README.md."""

import base64
import datetime as dt
import json
import re
import shutil
import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import redis

from tests.review.jobs import Client
from tests.stored.sites import PAGES, POLISH, SLOW, TEAM, YARDS, through
from tests.support.redis_server import redis_server
from tests.support.server import QUICK, ROOT, Background, Page, Server, run

NAMES = ("oak", "ash", "wrona", "quiet", "shut", "gone", "app", "elm", "yew")
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1, "DOWNLOAD_TIMEOUT": 100, "WEBSTRUCT_REDIS_LEASE": 2}
COMMAND = [sys.executable, "-m", "scrapy_webstruct"]
# A model carries the bundled lexicon, 700 kB, of which the test needs only its page's words.
TRIM_AND_TAG = """
import json, sys
from scrapy_webstruct.model.file import load_model, save_model
from scrapy_webstruct.page.tokens import Page

model, page = load_model("model.crf"), Page(sys.argv[2])
text = page.text.lower()
model.lexicon = {word: classes for word, classes in model.lexicon.items() if word in text}
save_model(model, sys.argv[1])
spans = load_model(sys.argv[1]).find_spans(page)
print(json.dumps([[span.type, page.text[span.start : span.end]] for span in spans]))
"""


def crawl_command(*arguments, settings):
    """The release has no guard against private addresses, and refuses that setting."""
    settings = {name: value for name, value in (QUICK | settings).items() if "PRIVATE" not in name}
    options = [f"--set={name}={value}" for name, value in settings.items()]
    return [*COMMAND, "crawl", *arguments, *options]


class Release:
    """Runs the commands of a checkout in a scratch folder."""

    def __init__(self, checkout, folder):
        self.folder = folder
        self.env = {"PYTHONPATH": f"{checkout}:{ROOT}"}

    def run(self, *arguments):
        return run([*COMMAND, *arguments], self.folder, self.env).stdout

    def crawl_until_stopped(self, stop, *arguments):
        command = crawl_command("list.xlsx", *arguments, settings=ONE_AT_A_TIME)
        with (
            Server(PAGES | {SLOW: Page(delay=200)}) as proxy,
            Background(command, self.folder, self.env | through(proxy)) as crawl,
        ):
            crawl.wait_for(lambda: SLOW in proxy.paths)
            crawl.signal(stop)

    @contextmanager
    def review(self, name):
        command = [*COMMAND, "review", name, "--no-browser"]
        with Background(command, self.folder, self.env) as server:
            server.wait_for(lambda: re.search(r"http://\S+\n", server.output))
            yield Client(re.search(r"http://\S+", server.output)[0])
            server.signal(signal.SIGINT)


class Reviewer:
    def __init__(self, client, site, url):
        self.client, self.place = client, {"site": site, "url": url}

    def edit(self, action, **values):
        return self.client.post("edit", action=action, **self.place, **values)

    def mark(self, value):
        marks = self.client.get("page", **self.place)["marks"]
        return next(mark for mark in marks if mark["value"] == value)

    def change(self, action, value, **values):
        self.edit(action, mark=self.mark(value)["id"], **values)

    def record(self, value):
        return self.mark(value)["records"][0]

    def label(self, kind, text, after):
        """``after`` is a marked value on the page, and how far behind its end the text starts."""
        value, distance = after
        start = self.mark(value)["end"] + distance
        self.edit("label", type=kind, start=start, end=start + len(text))


def write_list(path):
    book = openpyxl.Workbook()
    book.active.append(["Firm", "Website", "Since", "Staff"])
    for number, name in enumerate(NAMES, 1):
        book.active.append([name.title(), f"http://{name}.test/", dt.date(2020, 1, number), number])
    book.active.append(["Łódź office", "no site", dt.datetime(2021, 2, 3, 4, 5), 2.5])
    book.active.append(["Oak again", "http://oak.test/index.html", None, True])
    book.save(path)


def correct_job(client):
    client.post("add_type", name="PRICE")
    team = Reviewer(client, "oak.test", TEAM)
    team.label("PER", "zoë vorn", ("+441134960704", len("\nask for ")))
    team.label("FUNC", "chief", ("zoë vorn", 1))
    team.change("resize", "chief", start=0, end=3)
    team.label("PRICE", "£5", ("chief of the saws", len("\nfrom ")))
    team.change("retype", "+441134960701", type="FAX")
    team.change("delete", "Sales Manager")
    team.change("move", "+441134960702", record=team.record("zoë vorn"))
    team.change("move_out", "Office Manager")
    team.change("move_to_new", "+441134960703")
    team.edit("remove_record", record=team.record("David Marsh"))
    team.change("delete", "Ann Reed")
    client.post("undo", site="oak.test")
    team.edit("remove_value", record=team.record("Leeds"), type="ZIPCODE", value="LS1 4AB")
    Reviewer(client, "wrona.test", "http://wrona.test/").edit("accept")


def make_job(release, target):
    release.crawl_until_stopped(signal.SIGINT, "--job", "job", "-o", "first.jsonl")
    with release.review("job") as client:
        correct_job(client)
        for name in ("contacts.jsonl", "table.csv"):
            (target / f"job-{name}").write_bytes(
                client.send(f"{client.prefix}api/export?name={name}")[2]
            )
    shutil.copytree(release.folder / "job", target / "job", ignore=shutil.ignore_patterns("lock"))


def make_folder_review(release, target):
    pages = release.folder / "pages"
    pages.mkdir()
    (pages / "wrona.html").write_bytes(POLISH)
    with release.review("pages") as client:
        client.post("add_type", name="PRICE")
        page = Reviewer(client, "wrona.html", "wrona.html")
        distance = len("\nWłaściciel pieców: Jan Wrona\ncena ")
        page.label("PRICE", "40 PLN", ("+48428524170", distance))
    ignored = shutil.ignore_patterns("lock")
    shutil.copytree(pages / ".review", target / "folder-review", ignore=ignored)


def make_model(release, target):
    release.run("train", "job/review/pages", "--hold-out", "0", "-o", "model.crf")
    arguments = [target / "model.crf", PAGES[TEAM]]
    done = run([sys.executable, "-c", TRIM_AND_TAG, *arguments], release.folder, release.env)
    (target / "model-spans.json").write_text(done.stdout)


def learn(client, step):
    client.post("learn", step=step)
    while (task := client.get("learning")["task"])["running"]:
        time.sleep(0.1)
    assert not task["error"], task


def make_taught_job(release, target):
    """It is crawled with the small model, as one adapted from the bundled model has 4.5 MB."""
    shutil.copy(target / "model.crf", release.folder)
    settings = {"WEBSTRUCT_MODEL": "model.crf"}
    command = crawl_command(*YARDS, "--job", "taught-job", "-o", "yards.jsonl", settings=settings)
    with Server(YARDS) as proxy:
        run(command, release.folder, release.env | through(proxy))
    with release.review("taught-job") as client:
        client.post("add_type", name="BERTH")
        for number, name in enumerate(("fir", "pine"), 1):
            page = Reviewer(client, f"{name}.test", f"http://{name}.test/")
            page.label("BERTH", f"A{number}", (f"+44113496080{number}", len("\nat berth ")))
            page.label("BERTH", f"B{number}", (f"A{number}", len("\nat berth ")))
        learn(client, "train")
        learn(client, "keep")
        export = client.send(f"{client.prefix}api/export?name=contacts.jsonl")[2]
        (target / "taught-job-contacts.jsonl").write_bytes(export)
    ignored = shutil.ignore_patterns("lock")
    shutil.copytree(release.folder / "taught-job", target / "taught-job", ignore=ignored)


def make_redis_list(release, target):
    with redis_server() as url, redis.Redis.from_url(url) as server:
        release.crawl_until_stopped(signal.SIGKILL, "--redis", url)
        keys = {key.decode(): dumped(server, key) for key in sorted(server.keys())}
        dump = {"time": server.time()[0], "keys": keys}
        (target / "redis.json").write_text(json.dumps(dump, indent=1) + "\n")
        command = [*COMMAND, "collect", "--redis", url, "-o", target / "redis-contacts.jsonl"]
        run(command, release.folder, release.env, status=1)


def dumped(server, key):
    """By plain commands, as what DUMP gives depends on the server's version."""
    match server.type(key).decode():
        case "list":
            return {"list": [value.decode() for value in server.lrange(key, 0, -1)]}
        case "zset":
            scores = server.zrange(key, 0, -1, withscores=True)
            return {"zset": {member.decode(): score for member, score in scores}}
    fields = server.hgetall(key).items()
    return {"hash": {name.decode(): base64.b64encode(value).decode() for name, value in fields}}


def main(checkout, target):
    target.mkdir()
    with TemporaryDirectory() as scratch:
        release = Release(checkout, Path(scratch))
        write_list(release.folder / "list.xlsx")
        for make in (make_job, make_folder_review, make_model, make_taught_job, make_redis_list):
            make(release, target)
        shutil.copy(release.folder / "list.xlsx", target)


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
