"""What starts often must not load the libraries that take a second to import."""

import subprocess
import sys

import pytest

HEAVY = {"scipy", "scrapy", "sklearn", "twisted"}
PAGE = "<p>Birch Ltd, 14 Mill Row, Leeds. <a href='mailto:info@birch.test'>Write</a>"
TAGGING = f"""
from scrapy_webstruct import Contact, ContactExtractor, HTMLTextExtractor, load_model
assert ContactExtractor().extract({PAGE!r}, url="https://birch.test/").contacts
"""
COMMAND = ["-m", "scrapy_webstruct"]


def imported_packages(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    done = subprocess.run(command, input=PAGE, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    "arguments",
    [["-c", TAGGING], [*COMMAND, "extract", "-"]],
    ids=["library", "extract"],
)
def test_tagging(arguments):
    packages = imported_packages(*arguments)
    assert "scrapy_webstruct" in packages
    assert not packages & HEAVY


@pytest.mark.parametrize(
    "arguments",
    [["-c", "import scrapy_webstruct"], [*COMMAND, "--help"], [*COMMAND, "crawl", "--help"]],
    ids=["import", "help", "crawl help"],
)
def test_importing_and_help(arguments):
    packages = imported_packages(*arguments)
    assert "scrapy_webstruct" in packages
    assert not packages & {*HEAVY, "lxml", "numpy"}
