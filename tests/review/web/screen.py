"""The demo sites as a job, and what a user does on the screen."""

import csv
import io
import json
from pathlib import Path

from example_project.demo_sites import SITES
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.reports import SiteReport
from tests.review.jobs import crawled

PATIENCE = 60_000
BAKERY, JOINERY, CLINIC = "morgenroth.test", "birchlane.test", "junipercreek.test"
ROWS = [
    ["Zander", f"http://{BAKERY}/"],
    ["Ärger & Co", f"http://{JOINERY}/"],
    ["Anders", f"http://{CLINIC}/"],
    ["Blank", ""],
    ["Unknown", "n/a"],
    ["Joinery again", f"http://{JOINERY}/contact.html"],
    ["Gone", "http://gone.test/"],
    ["Shut", "http://shut.test/"],
]


def make_demo_job(folder):
    with RunningJob(folder) as job:
        job.load(SiteList(["Client", "Website"], ROWS, [address for _, address in ROWS]))
        for name, site in {"bakery": BAKERY, "joinery": JOINERY, "clinic": CLINIC}.items():
            pages = {
                f"http://{site}/{path.name.removesuffix('index.html')}": path.read_text("utf-8")
                for path in sorted((SITES / name).glob("*.html"))
            }
            job.finish(crawled(pages, site))
        job.finish(SiteReport("gone.test", "unreachable", "no such host"))
        job.finish(SiteReport("shut.test", "blocked", "robots.txt"))
    return folder


class Screen:
    def __init__(self, page, client):
        self.page, self.client = page, client
        self.frame = page.frame_locator("iframe")
        self.chosen = self.frame.locator("mark.chosen")
        self.rows = page.locator("tbody tr")

    def go(self, fragment):
        self.page.goto(f"{self.client.url}#{fragment}")

    def open_page(self, site, name):
        self.go(f"page?site={site}&url=http://{site}/{name}")
        self.frame.locator("mark").first.wait_for()

    def cell(self, column):
        return self.page.locator(f"[data-cell={column}]")

    def value(self, column):
        return self.cell(column).locator("button.line > :nth-child(2)")

    def record(self, text):
        return self.page.locator("article", has_text=text)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def edit(self, *keys):
        """Presses the keys, and waits until the last has been answered and drawn."""
        with self.page.expect_response("**/api/edit") as answer:
            self.press(*keys)
        answer.value.finished()

    def enter(self, text):
        self.page.keyboard.type(text)
        self.edit("Enter")

    def find(self, text):
        self.press("/")
        self.page.keyboard.type(text)
        self.press("Enter")

    def drag_over(self, text):
        """Selects its last occurrence with the mouse."""
        left, top, right, bottom = self.page.locator("iframe").evaluate(BOX_OF_TEXT, text)
        middle = (top + bottom) / 2
        self.page.mouse.move(left + 1, middle)
        self.page.mouse.down()
        # Playwright's own move waits for a timer in each frame, and ours runs none.
        session = self.page.context.new_cdp_session(self.page)
        held = {"y": middle, "button": "left", "clickCount": 1}
        for kind, x in ("Moved", left + 5), ("Moved", right - 1), ("Released", right - 1):
            session.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", "x": x, **held})
        self.page.mouse.up()

    def download(self, name):
        self.page.get_by_role("button", name="Export").click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name, exact=True).click()
        return Path(download.value.path()).read_text("utf-8-sig")

    def table(self, name="table.csv"):
        return read_csv(self.client.get("export", name=name).decode("utf-8-sig"))

    def row(self, site):
        return next(row for row in self.table() if row["site"] == site)

    def records(self, site):
        lines = self.client.get("export", name="contacts.jsonl").splitlines()
        return [record for record in map(json.loads, lines) if record["site"] == site]


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


BOX_OF_TEXT = """(frame, text) => {
  const page = frame.contentDocument, range = page.createRange();
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const start = node.data.indexOf(text);
    if (start >= 0) range.setStart(node, start), range.setEnd(node, start + text.length);
  }
  range.startContainer.parentElement.scrollIntoView({ block: "center" });
  const { x, y } = frame.getBoundingClientRect(), box = range.getBoundingClientRect();
  return [x + box.left, y + box.top, x + box.right, y + box.bottom];
}"""
