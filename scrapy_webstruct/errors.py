"""Errors whose message is one line meant for the user."""


class WebstructError(Exception):
    """Something failed, and the message names the cause."""


class InputError(WebstructError, ValueError):
    """An argument, setting or file cannot be used."""


class ModelError(InputError):
    """A model is missing, damaged or of an unknown format."""


class PageTooLargeError(InputError):
    """A page is over the size limit."""


class MissingExtraError(WebstructError, ImportError):
    """An optional dependency is not installed."""

    @classmethod
    def of(cls, extra: str, purpose: str) -> "MissingExtraError":
        return cls(f"{purpose} needs the '{extra}' extra: pip install 'scrapy-webstruct[{extra}]'")
