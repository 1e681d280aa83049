"""The ``WEBSTRUCT_*`` settings, read once and checked."""

import difflib
import json
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Self

from scrapy.settings import BaseSettings

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.values.countries import country_code

# What needs NumPy and the model is imported where a setting calls for it, so that a process whose
# workers read all pages need not pay for it.
if TYPE_CHECKING:
    from scrapy_webstruct.site.omissions import Omissions
    from scrapy_webstruct.site.privacy import Exclusions

PREFIX = "WEBSTRUCT_"

_PAGE_SECONDS = 30.0


def _flag(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("1", "true", "0", "false"):
        raise ValueError("must be True or False")
    return word in ("1", "true")


def _number(kind: type, low: float, high: float = math.inf) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            number = math.nan
        if not (math.isfinite(number) and low <= number <= high and kind(number) == number):
            name = "a whole number" if kind is int else "a number"
            bounds = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise ValueError(f"must be {name} {bounds}")
        return kind(number)

    return read


def _text(value: Any) -> str:
    if not isinstance(value, str | PathLike):
        raise ValueError("must be a string")
    return str(fspath(value))


def _patterns(value: Any) -> tuple[re.Pattern[str], ...]:
    """A string is one pattern, as a comma may be part of it; for several, a JSON list."""
    if isinstance(value, str) and value.startswith('["'):
        value = json.loads(value)
    try:
        patterns = [value] if isinstance(value, str | re.Pattern) else value
        return tuple(re.compile(pattern) for pattern in patterns)
    except (re.error, TypeError) as error:
        raise ValueError(f"must be regular expressions ({error})") from None


def _types(value: Any) -> frozenset[str]:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, Iterable):
        raise ValueError("must be a list of entity types")
    return frozenset(_text(name).strip() for name in names) - {""}


def _region(value: Any) -> str:
    if not country_code(region := _text(value)):
        raise ValueError("must be an ISO country code, such as US or DE")
    return region


def _scope(value: Any) -> str:
    from scrapy_webstruct.contacts.scope import compile_scope

    compile_scope(scope := _text(value))
    return scope


def _exclusions(value: Any) -> "Exclusions":
    from scrapy_webstruct.inputs.exclusions import read_exclusions
    from scrapy_webstruct.site.privacy import Exclusions

    return value if isinstance(value, Exclusions) else read_exclusions(_text(value))


def _read_by(read: Callable[[Any], Any]) -> dict[str, Any]:
    return {"read": read}


@dataclass(frozen=True)
class Config:
    """One field a setting: ``max_bytes`` is ``WEBSTRUCT_MAX_BYTES``. See docs/settings.md."""

    model: Any = field(default=None, metadata=_read_by(lambda model: model))
    allow_pickle: bool = field(default=False, metadata=_read_by(_flag))
    region: str | None = field(default=None, metadata=_read_by(_region))
    scope: str | None = field(default=None, metadata=_read_by(_scope))
    min_confidence: float = field(default=0.0, metadata=_read_by(_number(float, 0, 1)))
    max_bytes: int = field(default=10_000_000, metadata=_read_by(_number(int, 1)))
    cloaked_emails: bool = field(default=True, metadata=_read_by(_flag))
    allow_urls: tuple[re.Pattern[str], ...] = field(default=(), metadata=_read_by(_patterns))
    deny_urls: tuple[re.Pattern[str], ...] = field(default=(), metadata=_read_by(_patterns))
    first_look: bool = field(default=True, metadata=_read_by(_flag))
    workers: int | None = field(default=None, metadata=_read_by(_number(int, 0, 256)))
    page_timeout: float = field(default=_PAGE_SECONDS, metadata=_read_by(_number(float, 0)))

    emit: bool = field(default=True, metadata=_read_by(_flag))
    feed: str | None = field(default=None, metadata=_read_by(_text))
    types: frozenset[str] = field(default=frozenset(), metadata=_read_by(_types))
    merge: bool = field(default=False, metadata=_read_by(_flag))
    no_people: bool = field(default=False, metadata=_read_by(_flag))
    exclude: "Exclusions | None" = field(default=None, metadata=_read_by(_exclusions))

    html_field: str | None = field(default=None, metadata=_read_by(_text))
    url_field: str = field(default="url", metadata=_read_by(_text))
    contacts_field: str | None = field(default=None, metadata=_read_by(_text))

    site_pages: int = field(default=8, metadata=_read_by(_number(int, 1)))
    site_bytes: int = field(default=30_000_000, metadata=_read_by(_number(int, 1)))
    site_timeout: float = field(default=120.0, metadata=_read_by(_number(float, 0.1)))
    allow_private: bool = field(default=False, metadata=_read_by(_flag))
    server_requests: int = field(default=32, metadata=_read_by(_number(int, 1)))
    outage_wait: float = field(default=600.0, metadata=_read_by(_number(float, 0)))
    render: bool = field(default=False, metadata=_read_by(_flag))
    chromium: str | None = field(default=None, metadata=_read_by(_text))
    chromium_sandbox: bool = field(default=True, metadata=_read_by(_flag))
    redis_lease: float = field(default=30.0, metadata=_read_by(_number(float, 1)))

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        known = {setting_name(each.name): each for each in fields(cls)}
        values = {}
        for name in settings:
            if not name.startswith(PREFIX):
                continue
            if name not in known:
                near = difflib.get_close_matches(name, known, n=1, cutoff=0.8)
                hint = f"; did you mean {near[0]}?" if near else ""
                raise InputError(f"{name} is not a setting of scrapy-webstruct{hint}")
            value = settings[name]
            if value is None or (isinstance(value, str) and not value):
                continue
            try:
                values[known[name].name] = known[name].metadata["read"](value)
            except (ValueError, OSError) as error:
                raise InputError(f"{name}={value!r}: {error}") from None
        return cls(**values)

    def __post_init__(self) -> None:
        # A model of the user's own may have any types.
        if self.model is None and (unknown := self.types - FIELD_OF_TYPE.keys()):
            raise InputError(
                f"{setting_name('types')}: {min(unknown)!r} is none of {', '.join(FIELD_OF_TYPE)}"
            )

    @cached_property
    def omissions(self) -> "Omissions":
        from scrapy_webstruct.site.omissions import Omissions

        return Omissions(self.no_people, {"": self.exclude} if self.exclude else {})

    @property
    def omits(self) -> bool:
        return self.no_people or self.exclude is not None

    @property
    def reads_only_new(self) -> bool:
        """Whether a page that repeats what its site has given can change nothing that is emitted.

        Merging weighs every page, a filter may drop a value on one page and keep it on the next,
        and the first look knows only the bundled model's types.
        """
        is_filtered = self.omits or self.scope or self.min_confidence
        needs_all = self.merge or is_filtered or self.model is not None or not self.emit
        return self.first_look and not needs_all

    @property
    def may_read_in_process(self) -> bool:
        """Whether a small page is sure to keep the time limit, which only a worker can enforce."""
        is_bounded = self.model is None and self.scope is None
        return self.workers is None and is_bounded and not 0 < self.page_timeout < _PAGE_SECONDS

    def wants_url(self, url: str) -> bool:
        if any(pattern.search(url) for pattern in self.deny_urls):
            return False
        return not self.allow_urls or any(pattern.search(url) for pattern in self.allow_urls)

    def excludes(self, url: str) -> bool:
        return self.exclude is not None and self.exclude.blocks_url(url)


def setting_name(field_name: str) -> str:
    return PREFIX + field_name.upper()
