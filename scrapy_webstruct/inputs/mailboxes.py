"""A firm's e-mail address stands for its site."""

import re

from scrapy_webstruct.values.mail_providers import is_free_mail

_MAILBOX = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}+@((?:[\w-]{1,63}\.){1,10}[^\W\d_][\w-]{1,62})")
_LONGEST_CELL = 500


def mailboxes_in(cell: object) -> list[str]:
    if not isinstance(cell, str) or "@" not in cell or "/" in cell.partition("@")[0]:
        return []
    return [match[0].lower() for match in _MAILBOX.finditer(cell[:_LONGEST_CELL])]


def mail_domain(cell: object) -> str | None:
    """That of the first address in a cell which is no free mail."""
    return next((it.partition("@")[2] for it in mailboxes_in(cell) if not is_free_mail(it)), None)
