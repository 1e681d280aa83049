"""The model file, which loads without pickle.

It is the line ``scrapy-webstruct model VERSION``, a line with the SHA-256 of the rest, and then
zlib data: a line of JSON, followed by the little-endian arrays whose sizes the JSON gives.
Format 1 lacks the JSON's ``feature_words`` and ``lessons``.
"""

import hashlib
import json
import os
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.errors import ModelError
from scrapy_webstruct.model.compiling import Table
from scrapy_webstruct.model.features.feature_words import FeatureWords, words_of_format_1
from scrapy_webstruct.model.features.templates import TEMPLATES, parts_of
from scrapy_webstruct.model.tagger import Model

BUNDLED_MODEL = Path(__file__).with_name("contacts.crf")

_MAGIC = b"scrapy-webstruct model "
_VERSION = 2
_COMMONEST_WORDS = 3000
_MAX_BYTES = 500_000_000


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """Load a model file, by default the bundled one."""
    return _bundled_model() if path is None else _read_model(Path(path))


def is_model_file(path: str | os.PathLike[str]) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except (OSError, ValueError):
        return False


def save_model(model: Model, path: str | os.PathLike[str], *, quickly: bool = False) -> None:
    """``quickly`` saves seconds, for a file that is a twentieth larger."""
    words_by_classes: dict[int, list[str]] = {}
    for word, classes in sorted(model.lexicon.items()):
        words_by_classes.setdefault(classes, []).append(word)
    header = {
        "labels": model.labels,
        "values": model.values,
        "lexicon": [[classes, " ".join(words)] for classes, words in words_by_classes.items()],
        "feature_words": model.feature_words._asdict(),
        "lessons": model.lessons,
        "tables": [[table.template, len(table.keys)] for table in model.tables],
    }
    arrays: list[NDArray[Any]] = [model.transitions.astype("<f4")]
    for table in model.tables:
        is_set = table.weights != 0
        arrays += [table.keys.astype("<i4"), table.counts.astype("<f4")]
        arrays += [np.packbits(is_set), table.weights[is_set].astype("<f4")]
    data = b"".join([json.dumps(header).encode(), b"\n", *map(bytes, arrays)])
    body = zlib.compress(data, 4 if quickly else 9)
    digest = hashlib.sha256(body).hexdigest().encode()
    unfinished = Path(f"{os.fspath(path)}.part")
    unfinished.write_bytes(b"%s%d\n%s\n%s" % (_MAGIC, _VERSION, digest, body))
    unfinished.replace(path)


@lru_cache(maxsize=1)
def _bundled_model() -> Model:
    model = _read_model(BUNDLED_MODEL)
    model.cache_words(_COMMONEST_WORDS)
    return model


def _read_model(path: Path) -> Model:
    try:
        with path.open("rb") as file:
            first_line = file.readline(100)
            if not first_line.startswith(_MAGIC):
                raise ModelError(f"{path} is not a scrapy-webstruct model")
            digest, body = file.readline(100).strip(), file.read()
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from None
    version = first_line[len(_MAGIC) :].strip()
    if version.isdigit() and int(version) > _VERSION:
        raise ModelError(f"the model {path} has format {int(version)}: upgrade scrapy-webstruct")
    if not version.isdigit() or hashlib.sha256(body).hexdigest().encode() != digest:
        raise ModelError(f"the model {path} is damaged: its checksum does not match")
    try:
        model = _parse(zlib.decompressobj().decompress(body, _MAX_BYTES), int(version))
        _ = model.scorers
    except (zlib.error, ValueError, LookupError, TypeError) as error:
        raise ModelError(f"the model {path} is damaged: {error}") from None
    return model


def _parse(data: bytes, version: int) -> Model:
    position = data.index(b"\n") + 1
    header = json.loads(data[:position])

    def take(dtype: str, count: int) -> NDArray[Any]:
        nonlocal position
        array = np.frombuffer(data, dtype, count, position)
        position += array.nbytes
        return array.copy()

    labels = len(header["labels"])
    transitions = take("<f4", labels * labels).reshape(labels, labels)
    tables = []
    for template, rows in header["tables"]:
        if template not in TEMPLATES:
            raise ValueError(f"unknown template {template!r}")
        parts = len(parts_of(template))
        keys, counts = take("<i4", rows * parts).reshape(rows, parts), take("<f4", rows)
        is_set = np.unpackbits(take("u1", (rows * labels + 7) // 8), count=rows * labels).view(bool)
        weights = np.zeros(rows * labels, np.float32)
        places = is_set.nonzero()[0]
        weights[places] = take("<f4", len(places))
        tables.append(Table(template, keys, weights.reshape(rows, labels), counts))
    lexicon: dict[str, int] = {}
    for classes, words in header["lexicon"]:
        lexicon.update(dict.fromkeys(words.split(" "), int(classes)))
    sought = words_of_format_1() if version == 1 else FeatureWords(**header["feature_words"])
    lessons = {
        subject: {feature: float(weight) for feature, weight in dict(weights).items()}
        for subject, weights in dict(header.get("lessons", {})).items()
    }
    return Model(header["labels"], transitions, tables, header["values"], lexicon, sought, lessons)
