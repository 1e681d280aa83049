"""The CRF's features, declared once for training and tagging.

A template joins one or more columns, each read at a place. A column gives each token or line one
value, and a set gives it several. A bare name is read at the token or its line; ``name@-1`` is read
at the token or line before; ``name@first`` and the like take a token's column to a whole line.
"""

from typing import NamedTuple

TOKEN_TEMPLATES = (
    "word", "word@-1", "word@1", "word@-2", "word@2",
    "shape glue", "shape@-1 shape", "shape shape@1",
    "prefix3", "prefix5", "suffix2", "suffix4", "suffix4@-1", "suffix4@1",
    "kind@-1 kind glue", "kind kind@1 glue@1", "kind@-2 kind@-1", "kind@1 kind@2",
    "kind@-3", "kind@3",
    "kind position length", "kind profile", "profile@-1 profile position",
    "found glue", "found@-1", "found@1", "echo shape", "echo@-1 echo echo@1",
    "tag edge", "edge@1 glue@1", "style",
    "classes", "classes@-1", "classes@1", "zones", "before", "after",
)  # fmt: skip
LINE_TEMPLATES = (
    "block length", "block@-1 block joint", "block block@1 joint@1", "case length", "progress",
    "profile@-1 profile profile@1", "profile@-2 profile", "profile profile@2",
    "profile@-1 joint", "profile@1 joint@1", "peers_named profile", "peers_titled profile",
    "peers_named@-1 joint", "peers_titled@1 joint@1", "peers_named@1", "peers_titled@-1",
    "word@first", "word@last", "word@previous_first", "word@previous_last", "word@next_first",
    "word@heading_first", "kind@first kind@last",
    "contents", "contents@-1", "contents@1", "nearby",
)  # fmt: skip
TEMPLATES = TOKEN_TEMPLATES + LINE_TEMPLATES

# Columns whose values come from the page; a value is kept only if several sites use it.
OPEN_COLUMNS = frozenset({"word", "prefix3", "prefix5", "suffix2", "suffix4", "style"})


class Part(NamedTuple):
    column: str
    place: str


def parts_of(template: str) -> list[Part]:
    return [Part(*part.partition("@")[::2]) for part in template.split()]
