"""Keeping contacts and a project's own items in separate feeds."""

import logging
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

from scrapy.extensions.feedexport import ItemFilter
from scrapy.settings import BaseSettings

from scrapy_webstruct.components.config import Config
from scrapy_webstruct.contacts.items import Contact, EntityGroup
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.exporters import FEED_EXPORTERS

logger = logging.getLogger(__name__)

# What Scrapy keeps in JOBDIR.
_JOB_FILES = ("requests.queue", "requests.seen", "spider.state")
# By the exporter that each stands in for.
_EXTENDING_EXPORTERS = {
    "scrapy.exporters.JsonItemExporter": "scrapy_webstruct.exports.extending.ExtendingJsonExporter",
    FEED_EXPORTERS["xml"]: "scrapy_webstruct.exports.extending.ExtendingXmlExporter",
}
_EXTENDING_FORMAT = "webstruct-resumed"
_FORMATS_OF_LINES = ("jl", "jsonl", "jsonlines", "vcf")


class OwnItemsOnly(ItemFilter):
    def accepts(self, item: Any) -> bool:
        return not isinstance(item, Contact | EntityGroup)


def split_format(target: str, settings: BaseSettings) -> tuple[str, str]:
    """``out.csv`` or ``out.txt:csv``, as Scrapy's ``-o`` takes it, as (URI, format)."""
    formats = [name for name, path in settings.getwithbase("FEED_EXPORTERS").items() if path]
    uri, _, format_ = target.rpartition(":")
    if format_ not in formats:
        uri, format_ = target, PurePath(target).suffix[1:].lower()
    if format_ not in formats:
        endings = ", ".join(f".{name}" for name in sorted(formats))
        raise InputError(f"{target}: cannot tell the format; end the name in one of {endings}")
    return uri, format_


def add_contacts_feed(settings: BaseSettings, target: str, *, has_own_items: bool) -> None:
    try:
        uri, format_ = split_format(target, settings)
    except InputError as error:
        raise InputError(f"WEBSTRUCT_FEED={error}") from None
    feeds = {name: dict(options) for name, options in settings.getdict("FEEDS").items()}
    own_options = feeds.pop(uri, {})
    for options in feeds.values():
        if has_own_items and not _is_filtered(options):
            options["item_filter"] = OwnItemsOnly
    feeds[uri] = {
        "format": format_,
        "item_classes": [Contact, EntityGroup],
        "overwrite": True,
        # FEED_EXPORT_FIELDS names the columns of the project's items, not ours.
        "fields": None,
        **own_options,
    }
    # The contacts spider has no use for JOBDIR, and always starts afresh.
    if has_own_items and is_resumed(settings) and not own_options.get("overwrite"):
        _add_to_earlier_run(uri, feeds[uri], settings)
    settings.set("FEEDS", feeds, settings.getpriority("FEEDS") or 0)


def is_resumed(settings: BaseSettings) -> bool:
    folder = settings["JOBDIR"]
    return bool(folder) and any(Path(folder, name).exists() for name in _JOB_FILES)


def _add_to_earlier_run(uri: str, options: dict[str, Any], settings: BaseSettings) -> None:
    if "time)s" in uri:
        return  # Each run has a file of its own.
    scheme = urlsplit(uri).scheme
    is_plain_file = scheme not in ("ftp", "ftps") and not options.get("postprocessing")
    if scheme in ("gs", "s3") or not (is_plain_file or options["format"] in _FORMATS_OF_LINES):
        raise InputError(
            "WEBSTRUCT_FEED: a resumed crawl cannot add to this feed, and would replace it; "
            "put %(time)s in its name"
        )
    options["overwrite"] = False
    exporter = settings.getwithbase("FEED_EXPORTERS").get(options["format"])
    if extending := _EXTENDING_EXPORTERS.get(exporter):
        exporters = settings.getdict("FEED_EXPORTERS") | {_EXTENDING_FORMAT: extending}
        settings.set("FEED_EXPORTERS", exporters, settings.getpriority("FEED_EXPORTERS") or 0)
        options["format"] = _EXTENDING_FORMAT


def check_feeds(config: Config, settings: BaseSettings, *, may_mix: bool) -> None:
    feeds = settings.getdict("FEEDS")
    if config.feed and not any(config.feed.startswith(str(uri)) for uri in feeds):
        raise InputError("WEBSTRUCT_FEED needs the add-on; without it, name the feed in FEEDS")
    for uri, options in feeds.items():
        is_csv = options.get("format", PurePath(uri).suffix[1:]) == "csv"
        if may_mix and is_csv and not _is_filtered(options):
            logger.warning(
                "The CSV feed %s would mix contacts with the spider's own items, and takes its "
                "columns from whichever comes first. Set WEBSTRUCT_FEED to give contacts a feed "
                "of their own, or WEBSTRUCT_EMIT=False to emit none.",
                uri,
            )


def _is_filtered(options: dict[str, Any]) -> bool:
    return bool(options.get("item_classes") or options.get("item_filter"))
