"""Opening hours, from free text and from schema.org to OpenStreetMap's syntax."""

from scrapy_webstruct.values.hours.lines import Part, is_dated_heading, part_of
from scrapy_webstruct.values.hours.reading import open_days, to_opening_hours
from scrapy_webstruct.values.hours.schema import Specification, from_specifications

__all__ = [
    "Part",
    "Specification",
    "from_specifications",
    "is_dated_heading",
    "open_days",
    "part_of",
    "to_opening_hours",
]
