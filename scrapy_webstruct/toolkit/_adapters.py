"""Load toolkit pipelines, and run them on our pages."""

import os
import pkgutil
import re
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

from scrapy_webstruct.errors import ModelError
from scrapy_webstruct.model.file import is_model_file, load_model
from scrapy_webstruct.model.spans import Span, SpanFinder
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.toolkit._span_tags import predict_tags, text_ranges
from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken
from scrapy_webstruct.toolkit.model import NER
from scrapy_webstruct.toolkit.sequence_encoding import IobEncoder

_IMPORT_PATH = re.compile(r"[^\W\d]\w*(?:\.\w+)*[.:]\w+(?:\.\w+)*")
_FILE_SUFFIXES = (".crf", ".joblib", ".pickle", ".pkl")
# Pickles since protocol 2, and joblib's zlib, gzip, bzip2 and xz forms of them.
_PICKLE_STARTS = (b"\x80", b"\x78", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
# A CRFsuite tagger has state, and taggers made from one import path share their pipeline.
_PREDICTING = threading.RLock()


class PipelineTagger:
    """Finds spans with a trained pipeline, or with a ``NER`` and its loader and tokenizer."""

    def __init__(self, pipeline: Any) -> None:
        self.ner = pipeline if isinstance(pipeline, NER) else NER(pipeline)
        if not any(hasattr(self.ner.model, name) for name in ("predict", "find_spans")):
            raise ModelError(f"a {type(self.ner.model).__name__} is no model: it has no predict")
        try:
            self.find_spans(Page("<p>A trial</p>"))
        except Exception as error:
            raise ModelError(f"the pipeline cannot tag; is it trained? {_line(error)}") from None

    def find_spans(self, page: Page) -> list[Span]:
        # The byte-order mark overrules whatever encoding the page declares.
        encoding = getattr(self.ner.loader, "encoding", None) or "utf-8-sig"
        tree = self.ner.loader.loadbytes(page.html.encode(encoding, "xmlcharrefreplace"))
        tokens, _ = self.ner.html_tokenizer.tokenize_single(tree)
        if not tokens:
            return []
        with _PREDICTING:
            tags, confidences = self._predict(tokens)
        ranges = text_ranges(tokens, page)
        spans = []
        for numbers, kind in IobEncoder.iter_group(enumerate(tags)):
            if kind != "O" and (shown := [found for n in numbers if (found := ranges[n])]):
                confidence = min(1.0, fmean(confidences[n] for n in numbers))
                spans.append(Span(kind, shown[0][0], shown[-1][1], confidence))
        return spans

    def _predict(self, tokens: list[HtmlToken]) -> tuple[list[str], list[float]]:
        """Tags, and how sure each is. Only CRFsuite says that; other models count as certain."""
        model = getattr(self.ner.model, "best_estimator_", self.ner.model)
        steps = [step for _, step in getattr(model, "steps", ())]
        if not steps or not hasattr(steps[-1], "tagger_"):
            return [str(tag) for tag in predict_tags(model, tokens)], [1.0] * len(tokens)
        tagger = steps[-1].tagger_
        if tagger is None:
            raise ModelError("its CRF has no model")
        tags = tagger.tag(model[:-1].transform([tokens])[0])
        return tags, [tagger.marginal(tag, n) if tag != "O" else 1.0 for n, tag in enumerate(tags)]


def open_model(model: Any, allow_pickle: bool = False) -> SpanFinder:
    """A tagger from None, a model file, a pickle, an import path, a model or a pipeline."""
    if model is None or (isinstance(model, str | os.PathLike) and is_model_file(model)):
        return load_model(model)
    if isinstance(model, str | os.PathLike):
        model = load_pipeline(model, allow_pickle)
    tagger: SpanFinder = model if hasattr(model, "find_spans") else PipelineTagger(model)
    return tagger


def load_pipeline(spec: str | os.PathLike[str], allow_pickle: bool = False) -> Any:
    """What a pickle holds or an import path names. A function there is called for its result."""
    name = os.fspath(spec)
    if os.path.isfile(name):
        return _unpickle(Path(name), allow_pickle)
    if not _IMPORT_PATH.fullmatch(name) or name.endswith(_FILE_SUFFIXES):
        raise ModelError(f"the model {name} is not a file")
    try:
        if not find_spec(re.split("[.:]", name)[0]):
            _import_from_current_folder()
        found = pkgutil.resolve_name(name)
        return found() if callable(found) and not hasattr(found, "predict") else found
    except Exception as error:
        raise ModelError(
            f"the model {name} is not a file, and importing it failed: {_line(error)}"
        ) from None


def _unpickle(path: Path, allow_pickle: bool) -> Any:
    if not allow_pickle:
        with path.open("rb") as file:
            if not file.read(8).startswith(_PICKLE_STARTS):
                raise ModelError(f"{path} is not a scrapy-webstruct model")
        raise ModelError(
            f"{path} looks like a pickle, which can run any code: if you trust it, set "
            "WEBSTRUCT_ALLOW_PICKLE, --allow-pickle or allow_pickle=True"
        )
    import joblib

    _import_from_current_folder()  # for the module that has its feature functions
    try:
        return joblib.load(path)
    except Exception as error:
        raise ModelError(f"the pickle {path} cannot be loaded: {_line(error)}") from None


def _import_from_current_folder() -> None:
    """A console script, unlike python and scrapy, does not look there."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())


def _line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
