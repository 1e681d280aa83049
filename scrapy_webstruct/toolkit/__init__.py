"""The Webstruct API: ``from scrapy_webstruct import toolkit as webstruct``."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .crfsuite import create_crfsuite_pipeline as create_crfsuite_pipeline
    from .feature_extraction import HtmlFeatureExtractor as HtmlFeatureExtractor
    from .html_tokenizer import HtmlToken as HtmlToken
    from .html_tokenizer import HtmlTokenizer as HtmlTokenizer
    from .loaders import GateLoader as GateLoader
    from .loaders import HtmlLoader as HtmlLoader
    from .loaders import WebAnnotatorLoader as WebAnnotatorLoader
    from .loaders import load_trees as load_trees
    from .model import NER as NER
    from .sequence_encoding import InputTokenProcessor as InputTokenProcessor
    from .sequence_encoding import IobEncoder as IobEncoder
    from .utils import smart_join as smart_join
    from .wapiti import WapitiCRF as WapitiCRF
    from .wapiti import create_wapiti_pipeline as create_wapiti_pipeline

# Imported on first use, so that loading and tokenizing pages does not load scikit-learn.
_EXPORTS = {
    "base": [],
    "crfsuite": ["create_crfsuite_pipeline"],
    "feature_extraction": ["HtmlFeatureExtractor"],
    "features": [],
    "gazetteers": [],
    "grouping": [],
    "html_tokenizer": ["HtmlToken", "HtmlTokenizer"],
    "infer_domain": [],
    "loaders": ["GateLoader", "HtmlLoader", "WebAnnotatorLoader", "load_trees"],
    "metrics": [],
    "model": ["NER"],
    "sequence_encoding": ["InputTokenProcessor", "IobEncoder"],
    "text_tokenizers": [],
    "utils": ["smart_join"],
    "wapiti": ["WapitiCRF", "create_wapiti_pipeline"],
    "webannotator": [],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name in _EXPORTS:
        return import_module(f"{__name__}.{name}")
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS, *_MODULES})
