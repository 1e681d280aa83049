import hashlib
import re
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from scrapy_webstruct import ContactExtractor, load_model
from scrapy_webstruct.errors import ModelError
from scrapy_webstruct.model.features.columns import Encoder
from scrapy_webstruct.model.file import BUNDLED_MODEL, is_model_file, save_model
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.model.training.crfsuite import fit
from scrapy_webstruct.model.training.examples import make_examples

PAGE, SPANS = read_annotations("<p>Biuro: <PER>Paweł Wrona</PER>, <CITY>Łódź</CITY></p>" * 3)


@pytest.fixture(scope="module")
def model():
    encoder = Encoder({"paweł": 1, "wrona": 2, "łódź": 6})
    examples = make_examples([LabelledPage("a", "a", PAGE, SPANS)], encoder)
    return fit(examples, encoder, min_sites=1)[0]


@pytest.fixture
def path(model, tmp_path):
    save_model(model, tmp_path / "model.crf")
    return tmp_path / "model.crf"


def resealed(data, change):
    """The file with other content, under the right checksum."""
    first_line, _, body = data.split(b"\n", 2)
    body = zlib.compress(change(zlib.decompress(body)))
    return b"\n".join([first_line, hashlib.sha256(body).hexdigest().encode(), body])


def test_a_saved_model_loads_as_it_was(model, path):
    loaded = load_model(path)
    assert (loaded.labels, loaded.values, loaded.lexicon) == (
        model.labels,
        model.values,
        model.lexicon,
    )
    assert np.array_equal(loaded.transitions, model.transitions)
    for ours, theirs in zip(model.tables, loaded.tables, strict=True):
        assert all(np.array_equal(value, vars(theirs)[name]) for name, value in vars(ours).items())
    assert [span[:3] for span in loaded.find_spans(PAGE)] == [span[:3] for span in SPANS]


def test_its_lessons_are_saved_with_it(model, path):
    lessons = {"email": {"mailbox sales": 4.25}, "link": {"TEL to PER, label łódź": -1.5}}
    save_model(replace(model, lessons=lessons), path)
    assert load_model(path).lessons == lessons
    path.write_bytes(resealed(path.read_bytes(), lambda data: data.replace(b"4.25", b"[]", 1)))
    with pytest.raises(ModelError, match="damaged"):
        load_model(path)


def test_saving_again_gives_the_same_bytes_and_no_other_file(path):
    data = path.read_bytes()
    save_model(load_model(str(path)), path)
    assert path.read_bytes() == data
    assert list(path.parent.iterdir()) == [path]


DAMAGES = {
    "cut short": lambda data: data[:-10],
    "only the first line": lambda data: data.partition(b"\n")[0],
    "a flipped bit": lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
    "more at the end": lambda data: data + b"\n",
    "line ends changed": lambda data: data.replace(b"\n", b"\r\n"),
    "no version": lambda data: data.replace(b"model 2", b"model x", 1),
    "arrays missing": lambda data: resealed(data, lambda content: content[:-8]),
    "no JSON": lambda data: resealed(data, lambda content: content[1:]),
    "no labels": lambda data: resealed(data, lambda content: content.replace(b"labels", b"other")),
    "no feature words": lambda data: resealed(data, lambda c: c.replace(b"time_end", b"other")),
    "unknown template": lambda data: resealed(
        data, lambda c: c.replace(b'"tables": [["', b'"tables": [["x')
    ),
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("load", [load_model, ContactExtractor])
def test_a_damaged_file_is_named(path, damage, load):
    path.write_bytes(DAMAGES[damage](path.read_bytes()))
    with pytest.raises(ModelError, match=f"{re.escape(str(path))} is damaged"):
        load(path)


@pytest.mark.parametrize("data", [b"", b"<html>Not found</html>", b"\x80\x04N."])
def test_another_kind_of_file_is_refused(tmp_path, data):
    path = tmp_path / "model.crf"
    path.write_bytes(data)
    assert not is_model_file(path)
    with pytest.raises(ModelError, match="is not a scrapy-webstruct model"):
        load_model(path)


@pytest.mark.parametrize("name", ["missing.crf", "."])
def test_what_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(ModelError, match=f"cannot read the model {re.escape(str(tmp_path))}"):
        load_model(tmp_path / name)


def test_a_newer_format_asks_for_an_upgrade(path):
    path.write_bytes(b"scrapy-webstruct model 99\nanything")
    with pytest.raises(ModelError, match="format 99: upgrade scrapy-webstruct"):
        load_model(path)


def test_the_bundled_model_is_small():
    assert BUNDLED_MODEL.stat().st_size < 15_000_000


def test_the_bundled_model_holds_no_number_or_mailbox():
    model = load_model()
    words = {*model.lexicon, *(value for values in model.values.values() for value in values)}
    assert len(words) > 10_000
    # In a word's shape every digit is a 9.
    assert [w for w in words if any(run.strip("9") for run in re.findall(r"\d{3,}", w))] == []
    assert [w for w in words if re.search(r"\w@|@\w|\w\w\.\w\w", w)] == []


def test_a_model_stored_in_format_1_still_tags_its_page():
    stored = load_model(Path(__file__).with_name("format-1.crf"))
    assert [span[:3] for span in stored.find_spans(PAGE)] == [span[:3] for span in SPANS]
