"""What the files of format 1 hold. Later releases may add fields and columns, but lose none."""

from pathlib import Path

from tests.support.firms import read_table
from tests.support.server import read_lines

FORMAT_1 = Path(__file__).with_name("format-1")
STATUSES = {
    "oak.test": "found",
    "ash.test": "found",
    "wrona.test": "found",
    "quiet.test": "no_contacts",
    "shut.test": "blocked",
    "gone.test": "http_error",
    "app.test": "needs_javascript",
}
UNFINISHED = ["elm.test", "yew.test"]

_STORED_COLUMNS = ("Firm", "Website", "Since", "Staff", "status", "reason", "final_url", "pages")


def check_records(records, name):
    """The finished sites' records are those that the release exported, evidence included."""
    stored = read_lines(FORMAT_1 / name)
    records = [record for record in records if record["site"] in STATUSES]
    assert len(records) == len(stored)
    for old in stored:
        assert any(_holds(record, old) for record in records), old


def _holds(new, old):
    if isinstance(old, dict):
        return all(key in new and _holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(_holds, new, old))
    return new == old


def check_table(rows, *, is_finished):
    stored = read_table(FORMAT_1 / "job-table.csv")
    assert len(rows) == len(stored)
    for row, old in zip(rows, stored, strict=True):
        columns = _STORED_COLUMNS
        if is_finished and not old["status"]:
            columns = columns[:4]
            name = old["Firm"].lower()
            assert (row["status"], row["email"]) == ("found", f"info@{name}-joinery.co.uk")
        assert [row[name] for name in columns] == [old[name] for name in columns]


def hosts_asked(proxy):
    return sorted({hit.path.removeprefix("http://").split("/")[0] for hit in proxy.hits})
