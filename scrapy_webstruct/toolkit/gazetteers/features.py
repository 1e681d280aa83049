"""The feature that matches GeoNames places."""

import os

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.toolkit._extras import gazetteer_library
from scrapy_webstruct.toolkit.features.global_features import LongestMatchGlobalFeature
from scrapy_webstruct.toolkit.gazetteers.geonames import GAZETTEER_FORMAT


class MarisaGeonamesGlobalFeature(LongestMatchGlobalFeature):
    """Matches the names in a saved trie from ``to_marisa``."""

    def __init__(
        self, filename: str | os.PathLike[str], featname: str, format: str | None = None
    ) -> None:
        self.filename = filename
        self.data = gazetteer_library("marisa_trie").RecordTrie(format or GAZETTEER_FORMAT)
        try:
            self.data.load(os.fspath(filename))
        except (OSError, RuntimeError) as error:
            raise InputError(f"{filename} cannot be read as a MARISA trie: {error}") from None
        super().__init__(self.data, featname)
