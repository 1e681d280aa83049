"""Import what the ``gazetteers`` extra brings."""

from importlib import import_module
from typing import Any

from scrapy_webstruct.errors import MissingExtraError


def gazetteer_library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise MissingExtraError.of("gazetteers", "This gazetteer") from None
