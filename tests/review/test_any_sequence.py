"""After any sequence of edits, undos, models, refreshes and restarts, the screen and the exports
agree, and all that the user has stated is still so."""

import json
import random
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

import pytest

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.review.opening import catch_up
from tests.review.jobs import HOME, SITE, TEAM, crawled, make_job, reviewing
from tests.stored.expected import FORMAT_1

SEEDS = range(3)
STEPS = 30
BRANCHES = "https://oak.test/contact"
PEOPLE = ("Ann Reed", "Peter Lindley", "Helen Okafor", "David Marsh")
TITLES = ("Managing Director", "Sales Manager", "Office Manager", "Finance Director")
PLACES = (("14 Mill Row", "Leeds LS1 4AB"), ("2 Elm Road", "York YO1 7HH"))
CHANNELS = ("phones", "faxes", "emails")
# Besides its own field, an edit of one of these may change the other cells of its group.
GROUPS = (
    {"street", "city", "postcode", "country", "hours"},
    {"person", "job_title", "person_email", "emails", "email"},
    {"phones", "faxes", "phone"},
)


def pages(rng):
    """The site on some day: people come and go, and numbers change."""
    phones = [f"0113 496 0{place}{rng.choice('0001')}0" for place in (1, 2)]
    footer = (
        f"<footer><p>Oak Yard Ltd, {', '.join(PLACES[0])}</p><p>Tel: {phones[0]}</p>"
        "<p><a href='mailto:info@oak.test'>info@oak.test</a></p></footer>"
    )
    team = [
        f"<div><h3>{name}</h3><p>{title}</p><p>Tel: 0113 496 07{number}{rng.choice('0001')}</p>"
        f"<p>{name.split()[0].lower()}@oak.test</p></div>"
        for number, (name, title) in enumerate(zip(PEOPLE, TITLES, strict=True))
    ]
    places = "".join(
        f"<section><h2>{town.split()[0]} yard</h2><p>{street}<br>{town}<br>Phone: {phone}</p>"
        "<p>Opening hours: Monday to Friday 9:00-17:00</p></section>"
        for (street, town), phone in zip(PLACES, phones, strict=True)
    )
    bodies = {
        HOME: f"<p>{'Fine timber. ' * rng.randrange(5)}</p>",
        TEAM: "<h1>Our team</h1>" + "".join(rng.sample(team, rng.randint(2, 4))),
        BRANCHES: f"<h1>Contact</h1>{places}",
    }
    return {url: f"<title>Oak Yard</title>{body}{footer}" for url, body in bodies.items()}


class Fact(NamedTuple):
    """``holds`` is given the exported row and records."""

    says: str
    fields: set
    holds: Callable


def holders(records, field, value):
    return [record for record in records if value in record.get(field, ())]


class Session:
    def __init__(self, folder, rng, stack):
        self.folder, self.rng, self.stack = folder, rng, stack
        make_job(folder, [crawled(pages(rng))])
        self.user = stack.enter_context(reviewing(folder))
        self.facts, self.history = [], []
        self.count = 0

    def exported(self):
        lines = self.user.download("contacts.jsonl").splitlines()
        return self.user.table()[0], list(map(json.loads, lines))

    def edit(self, fields, action, fact=None, url="", **values):
        """It may overrule earlier facts on its ``fields``; with None, on any."""
        steps = len(self.user.workspace.store.edits(SITE))
        try:
            self.user.edit(action, url, **values)
        except InputError:
            return
        if len(self.user.workspace.store.edits(SITE)) == steps:
            return
        self.history.append(self.facts)
        exported = self.exported()
        if fields is not None:
            fields = {fields}.union(*(group for group in GROUPS if fields in group))
        overruled = [it for it in self.facts if fields is None or it.fields & fields]
        self.facts = [it for it in self.facts if it not in overruled or it.holds(*exported)]
        self.facts += [Fact(f"{action} {values}", fields or {"person"}, fact)] if fact else []

    def any_value(self, *fields):
        values = [
            (record, value)
            for record in self.user.view()["records"]
            for value in record["values"]
            if value["field"] in fields
        ]
        return self.rng.choice(values) if values else (None, None)

    def fresh(self, field):
        self.count += 1
        number = f"+4411349609{self.count:02}"
        name = f"Zed{'abcdefghij'[self.count % 10]} Vorn{'abcdefghij'[self.count // 10]}"
        return {"phone": number, "email": f"box{self.count}@oak.test"}.get(field, name)

    def enter_cell(self):
        column = self.rng.choice(["organization", "phone", "email", "street", "city", "person"])
        value = self.fresh(column)
        self.edit(column, "enter", lambda row, _: row[column] == value, column=column, text=value)

    def clear_cell(self):
        column = self.rng.choice([cell["column"] for cell in self.user.view()["cells"]][:12])
        self.edit(column, "clear", lambda row, _: not row[column], column=column)

    def pick(self):
        if cells := [cell for cell in self.user.view()["cells"] if cell["candidates"]]:
            cell = self.rng.choice(cells)
            column, one = cell["column"], self.rng.choice(cell["candidates"])

            def holds(row, _):
                return row[column] == one["value"]

            self.edit(column, "pick", holds, column=column, candidate=one["id"])

    def remove(self):
        record, value = self.any_value(*CHANNELS)
        if record:
            field, text = value["field"], value["value"]
            is_only = len(holders(self.exported()[1], field, text)) == 1
            gone = is_only and (lambda _, records: not holders(records, field, text))
            self.edit(field, "remove", gone, record=record["number"], field=field, value=text)

    def move(self):
        (record, value), (target, person) = self.any_value(*CHANNELS), self.any_value("person")
        if record and target:
            field, text = value["field"], value["value"]
            is_only = len(holders(self.exported()[1], field, text)) == 1

            def holds(_, records):
                people = [it["person"] for it in holders(records, field, text)]
                return len(people) == 1 and person["value"] in (people[0] or "")

            held = {"record": record["number"], "field": field, "value": text}
            self.edit(field, "move", is_only and holds, to=str(target["number"]), **held)
            self.facts = [
                it._replace(fields=it.fields | {"person"}) if it.holds is holds else it
                for it in self.facts
            ]

    def give_title(self):
        record, person = self.any_value("person")
        if record:
            title = self.fresh("job_title")

            def holds(_, records):
                return any(
                    it.get("job_title") == title and person["value"] in (it["person"] or "")
                    for it in records
                )

            self.edit("job_title", "add", holds, record=record["number"], type="FUNC", text=title)

    def add_record(self):
        number = self.fresh("phone")

        def holds(_, records):
            return len(holders(records, "faxes", number)) == 1

        self.edit("faxes", "add", holds, type="FAX", text=number)

    def drop(self):
        record, person = self.any_value("person")
        if record:

            def holds(_, records):
                return all(it.get("person") != person["value"] for it in records)

            self.edit(None, "drop", holds, record=record["number"])

    def change_mark(self):
        url = self.rng.choice([HOME, TEAM, BRANCHES])
        if marks := self.user.view(url)["marks"]:
            action, values = self.rng.choice(
                [
                    ("delete", {}),
                    ("retype", {"type": self.rng.choice(["FAX", "TEL", "SUBJ"])}),
                    ("resize", {"start": self.rng.choice([0, 1]), "end": self.rng.choice([-1, 1])}),
                    ("move", {"to": self.rng.choice(["new", "none"])}),
                ]
            )
            self.edit(None, action, url=url, mark=self.rng.choice(marks)["id"], **values)

    def accept(self):
        before = self.user.view()["cells"]
        self.edit("", self.rng.choice(["accept_row", "accept_page"]), url=TEAM)
        if self.user.view()["state"] == "accepted":
            assert [it["value"] for it in self.user.view()["cells"]] == [
                it["value"] for it in before
            ]

    def undo(self):
        if self.history:
            self.user.ask("undo")
            self.facts = self.history.pop()

    def retrain(self):
        self.edit("", "accept_page", url=self.rng.choice([TEAM, BRANCHES]))
        self.user.learn("train", "keep")

    def switch_model(self):
        """To one that reads the site quite differently, or back."""
        if self.user.workspace.model_path.exists():
            return self.user.learn("give_up")
        self.user.workspace.keep_model(load_model(FORMAT_1 / "model.crf"))
        return self.user.learn("read_again")

    def refresh(self):
        make_job(self.folder, [crawled(pages(self.rng))])

    def restart(self):
        before = self.exported()
        has_model = self.user.workspace.model_path.exists()
        self.stack.close()
        if self.rng.random() < 0.5:
            catch_up(self.folder, pytest.fail)
        self.user = self.stack.enter_context(reviewing(self.folder))
        assert has_model or self.exported() == before

    def check(self):
        view, (row, records) = self.user.view(), self.exported()
        assert [it.says for it in self.facts if not it.holds(row, records)] == []
        cells = {cell["column"]: cell["value"] for cell in view["cells"]}
        assert cells == {column: row[column].removeprefix("'") for column in cells}
        [listed] = self.user.ask("rows", table="sites")["rows"]
        for column in ("status", "organization", "email", "phone", "street", "opening_hours"):
            assert listed[column] == row[column]
        on_screen = {
            frozenset((v["field"], v["value"]) for v in it["values"]) for it in view["records"]
        }
        assert on_screen == set(map(values_of, records))
        values = (it for cell in view["cells"] for it in cell.get("members", [cell]))
        assert all(it["evidence"] for it in values if it["value"])
        # Each cell is in the records, and each record in the other formats.
        held = {value for each in on_screen for _, value in each}
        listed = {it["value"] for cell in view["cells"] for it in cell.get("members", ())}
        lists = ("other_phones", "other_emails", "social")
        assert listed == {it for name in lists for it in cells[name].split("; ") if it}
        singles = {cells[it] for it in cells.keys() - {"organization", "country", *lists}}
        assert singles | listed <= {"", *held}
        flat, cards = self.user.table("contacts.csv"), self.user.download("contacts.vcf").decode()
        assert [it["phones"].lstrip("'") for it in flat] == [
            "; ".join(it["phones"]) for it in records
        ]
        assert all(number in cards for it in records for number in it["phones"] + it["faxes"])
        people = self.user.table("people.csv")
        assert {it["job_title"] for it in people} <= {it["job_title"] or "" for it in records}
        assert not row["person"] or any(it["last_name"] in row["person"] for it in people)
        [company] = self.user.table("hubspot-companies.csv")
        assert all(row[it] in company.values() for it in ("phone", "street", "city") if row[it])


def values_of(record):
    listed = {(field, value) for field in CHANNELS for value in record[field]}
    hidden = ("url", "site", "opening_hours")
    single = {
        (field, value)
        for field, value in record.items()
        if isinstance(value, str) and field not in hidden
    }
    return frozenset(listed | single)


EDITS = ("enter_cell", "clear_cell", "pick", "remove", "move", "give_title", "add_record", "drop")
MOVES = (*EDITS, *EDITS[:5], "change_mark", "change_mark", "accept", "undo", "undo", "undo")
EVENTS = ("refresh", "refresh", "refresh", "switch_model", "switch_model", "restart")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_screen_and_the_exports_agree_and_no_correction_is_lost(tmp_path, seed):
    rng = random.Random(seed)
    steps = rng.choices([*MOVES, *EVENTS], k=STEPS)
    # Training takes longer than all other steps together.
    if seed == 0:
        steps.insert(STEPS // 2, "retrain")
    with ExitStack() as stack:
        session = Session(tmp_path, rng, stack)
        for step in steps:
            print(step)
            getattr(session, step)()
            session.check()
