import json

import pytest

from scrapy_webstruct import ContactExtractor
from tests.review.jobs import serving
from tests.stored.make import learn
from tests.stored.sites import YARDS
from tests.support.server import read_lines

LARCH = "http://larch.test/"


@pytest.fixture
def client(stored, monkeypatch):
    monkeypatch.chdir(stored)  # where the crawl's model.crf is
    with serving(stored / "taught-job") as client:
        yield client


def exported(client):
    status, _, body = client.send(f"{client.prefix}api/export?name=contacts.jsonl")
    assert status == 200
    return [json.loads(line) for line in body.splitlines()]


def values_of(records):
    names = ("site", "organization", "phones", "entities")
    return [[record.get(name) for name in names] for record in records]


def berths(client):
    return [berth for it in exported(client) for berth in it.get("entities", {}).get("BERTH", ())]


def test_what_the_kept_model_read_is_still_exported(client, stored):
    assert client.get("learning")["model"].endswith("model.crf")
    assert values_of(exported(client)) == values_of(
        read_lines(stored / "taught-job-contacts.jsonl")
    )


def test_the_kept_model_runs_outside_the_review(stored):
    result = ContactExtractor(stored / "taught-job/review/model.crf").extract(YARDS[LARCH])
    assert [entity.text for entity in result.entities if entity.type == "BERTH"] == ["A3", "B3"]


def test_it_can_be_given_up_and_trained_again_from_the_stored_corrections(client):
    learn(client, "give_up")
    assert berths(client) == ["A1", "B1", "A2", "B2"]
    learn(client, "train")
    learn(client, "keep")
    assert berths(client) == ["A1", "B1", "A2", "B2", "A3", "B3"]
