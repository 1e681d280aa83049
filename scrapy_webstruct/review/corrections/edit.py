"""One step of a review, which is stored and undone as a whole."""

from hashlib import sha256
from typing import Literal, NamedTuple

from scrapy_webstruct.site.corrections.statements import Statement


class AcceptedPage(NamedTuple):
    """``labels`` are types with their places in the source that has this ``digest``.

    ``state`` is "accepted", or "annotated" if they came with the page's file.
    """

    url: str
    digest: str
    labels: list[tuple[str, int, int]]
    state: str


class Edit(NamedTuple):
    """``url`` is the page that was open. Only the user's edits can be undone."""

    url: str | None
    statements: list[Statement]
    pages: list[AcceptedPage]
    source: Literal["user", "files", "earlier"] = "user"


def digest_of(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
