"""The file of ``--people``: a row for each person, after the list's own cells of their site."""

import os
from collections.abc import Iterable
from pathlib import Path

from scrapy_webstruct.exports.files import write_rows
from scrapy_webstruct.exports.table import SURE, marked, our_headings
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site.people import PERSON_COLUMNS
from scrapy_webstruct.site.row import SiteOutcome

_NAMES = ("first_name", "last_name")


def write_people(
    path: str | os.PathLike[str], site_list: SiteList, outcomes: Iterable[SiteOutcome]
) -> int:
    """``outcomes`` has one for each row of the list. Gives the number of rows written."""
    rows = (
        [
            *cells,
            *(
                marked(*cell, _NAMES if person.confidence < SURE else ())
                for cell in person.row().items()
            ),
        ]
        for cells, outcome in zip(site_list.rows, outcomes, strict=True)
        for person in outcome.people()
    )
    header = [*site_list.header, *our_headings(PERSON_COLUMNS, site_list.header)]
    return write_rows(Path(path), "people", header, rows, site_list)
