"""Place names from GeoNames. Using them needs the ``gazetteers`` extra."""

from . import features, geonames

__all__ = ["features", "geonames"]
