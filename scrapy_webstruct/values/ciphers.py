"""The ciphers in which content systems hide a mailbox. Each gives "" for what is not its code."""

import base64
import codecs
from urllib.parse import unquote

# TYPO3 rotates each of these ranges by the same step.
_TYPO3_RANGES = ((0x2B, 0x3A), (0x40, 0x5A), (0x61, 0x7A))
_SCHEME = "mailto:"


def from_base64(code: str) -> str:
    try:
        return base64.b64decode(code + "==", validate=False).decode()
    except ValueError:
        return ""


def from_rot13(code: str) -> str:
    return codecs.decode(code, "rot13")


def from_shifted_link(code: str) -> str:
    """A ``mailto:`` link with its characters shifted; the first letter tells by how much."""
    for text in (code, unquote(code)):
        step = ord(text[:1] or "m") - ord("m")
        rotated = "".join([_rotated(ord(character), step) for character in text])
        shifted = "".join([chr((ord(character) - step) % 128) for character in text])
        for link in (rotated, shifted):
            if link.startswith(_SCHEME) and "@" in link and "%" not in text:
                return link
    return ""


def from_cryptx(code: str) -> str:
    """WordPress's CryptX puts before each character the digit by which it is shifted."""
    steps, characters = code[::2], code[1::2]
    if not (steps.isascii() and steps.isdigit()):
        return ""
    return "".join(chr(abs(ord(c) - int(n))) for n, c in zip(steps, characters, strict=False))


def _rotated(code: int, step: int) -> str:
    for first, last in _TYPO3_RANGES:
        if first <= code <= last:
            return chr(first + (code - first - step) % (last - first + 1))
    return chr(code)
