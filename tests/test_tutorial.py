"""Follow docs/training.md as a reader would."""

import json
import re
import shlex
import sys

from tests.support.server import ROOT, Server, read_lines, run

TUTORIAL = (ROOT / "docs/training.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE)


def test_from_annotated_pages_to_a_crawl(tmp_path):
    run([sys.executable, "-c", *blocks("python")], cwd=tmp_path)
    printed = {}
    with Server({"/": (tmp_path / "site/index.html").read_text("utf-8")}) as site:
        for line in "".join(blocks("sh")).splitlines():
            program, *arguments = shlex.split(line.replace("127.0.0.1:8000", site.host))
            command = [sys.executable, "-m", program.replace("-", "_"), *arguments]
            printed[arguments[0]] = run(command, cwd=tmp_path).stdout
    assert [printed["train"]] == blocks("text")
    assert "1.000        72" in printed["evaluate"]
    assert "<mark>Piano Tuner</mark>" in (tmp_path / "why.html").read_text("utf-8")
    items = read_lines(tmp_path / "jobs.jsonl")
    promised = [json.loads(line)["entities"] for line in blocks("json")[0].splitlines()]
    assert [item["entities"] for item in items] == promised
    assert {item["url"] for item in items} == {f"{site.url}/"}
