"""Opening hours, from free text and from schema.org to OpenStreetMap's syntax."""

from scrapy_webstruct.values.hours.reading import to_opening_hours
from scrapy_webstruct.values.hours.schema import Specification, from_specifications

__all__ = ["Specification", "from_specifications", "to_opening_hours"]
