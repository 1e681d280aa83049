"""The numbers that templates and forms show until someone enters a real one."""

import re

_COUNTING = "01234567890"
_RUN = 8  # real numbers seldom count up or down for so long
_RUNS = [
    digits[start : start + _RUN]
    for digits in (_COUNTING, _COUNTING[::-1])
    for start in range(len(digits) - _RUN + 1)
]
# The demo numbers of widely copied free themes.
_OF_THEMES = ("155895548855", "23923929210", "1235235598")
_PLACEHOLDER = re.compile(
    "|".join([*_RUNS, *_OF_THEMES, r"0{7}$", r"(\d)\1{7}$", "123123123", "111222333"])
    # Shorter runs count only after the usual examples of an area code, or alone.
    + r"|^1?(?:555|800|888)(?:1234567|4567890)$|^0?1234567$"
)


def is_placeholder_number(number: str) -> bool:
    return bool(_PLACEHOLDER.search("".join(filter(str.isdigit, number[:40]))))
