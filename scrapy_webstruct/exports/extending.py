"""Exporters that add to a JSON or XML file, which mere appending would leave malformed."""

import io
import os
from typing import IO, Any

from scrapy import exporters

from scrapy_webstruct.exports.exporters import XmlExporter, file_being_extended

_TAIL_BYTES = 256


def _reopen(file: IO[bytes], ending: bytes) -> bytes | None:
    """Cut off the file's ending, and give what is then last in it; None for a new file."""
    if (path := file_being_extended(file)) is None:
        return None
    with path.open("rb") as old:
        start = old.seek(max(0, file.tell() - _TAIL_BYTES))
        tail = old.read().rstrip().removesuffix(ending).rstrip()
    file.truncate(start + len(tail))
    file.seek(0, os.SEEK_END)
    return tail


class ExtendingJsonExporter(exporters.JsonItemExporter):
    def start_exporting(self) -> None:
        tail = _reopen(self.file, b"]")
        if tail is None:
            super().start_exporting()
        else:
            self.first_item = tail.endswith(b"[")


class ExtendingXmlExporter(XmlExporter):
    def __init__(self, file: io.BytesIO, **kwargs: Any) -> None:
        ending = f"</{kwargs.get('root_element', 'items')}>".encode()
        self._is_begun = _reopen(file, ending) is not None
        super().__init__(file, **kwargs)

    def start_exporting(self) -> None:
        if not self._is_begun:
            super().start_exporting()
