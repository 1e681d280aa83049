"""The helpers that Webstruct keeps under this name."""

import re
import subprocess
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.toolkit._trees import Element, Tree, decode, drop_tags, parse, root_of

_Range = tuple[int, int, str]
_UNWANTED_SPACE = re.compile(r' (?=[,.:;!?")])|(?<=\() ')


class BestMatch:
    """Finds known phrases in tokens. Of overlapping ones, ``get_sorted_ranges`` picks the best."""

    def __init__(self, known: Any) -> None:
        self.known = known
        phrases = known.iterkeys() if hasattr(known, "iterkeys") else known
        self.max_length = max((len(phrase.split()) for phrase in phrases), default=0)

    def find_ranges(self, tokens: Sequence[str]) -> list[_Range]:
        """``(start, end, text)`` of each match, from left to right."""
        candidates = []
        for start in range(len(tokens)):
            for end in range(min(start + self.max_length, len(tokens)), start, -1):
                if (text := " ".join(tokens[start:end])) in self.known:
                    candidates.append((start, end, text))
                    break
        taken: set[int] = set()
        ranges = []
        for start, end, text in self.get_sorted_ranges(candidates, tokens):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                ranges.append((start, end, text))
        return sorted(ranges)

    def get_sorted_ranges(self, ranges: list[_Range], tokens: Sequence[str]) -> list[_Range]:
        raise NotImplementedError


class LongestMatch(BestMatch):
    """Prefers the match with the most tokens."""

    def get_sorted_ranges(self, ranges: list[_Range], tokens: Sequence[str]) -> list[_Range]:
        return sorted(ranges, key=lambda found: found[0] - found[1])


def flatten(x: Iterable[Any]) -> list[Any]:
    """The items of nested iterables as one list. Strings and dicts are items."""
    items = []
    for item in x:
        is_nested = isinstance(item, Iterable) and not isinstance(item, str | bytes | dict)
        items += flatten(item) if is_nested else [item]
    return items


def get_combined_keys(dicts: Iterable[Mapping[Any, Any]]) -> set[Any]:
    return {key for mapping in dicts for key in mapping}


def merge_dicts(*dicts: Mapping[Any, Any]) -> dict[Any, Any]:
    return {key: value for mapping in dicts for key, value in mapping.items()}


def get_domain(url: str) -> str:
    """The registered domain of a URL, or ``""``. It never uses the network."""
    parts = _domain_splitter()(url)
    return f"{parts.domain}.{parts.suffix}" if parts.domain and parts.suffix else ""


@cache
def _domain_splitter() -> Any:
    import tldextract

    return tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())


def html_document_fromstring(data: bytes | str, encoding: str | None = None) -> Element:
    return parse(decode(data, encoding))


def kill_html_tags(doc: Tree, tagnames: Collection[str], keep_child: bool = True) -> None:
    """Remove these tags in place; their content too, unless ``keep_child``."""
    root = root_of(doc)
    drop_tags(root, [node for node in root.iterdescendants() if node.tag in tagnames], keep_child)


def replace_html_tags(root: Tree, tag_replaces: Mapping[str, str]) -> None:
    """Rename tags in place."""
    for node in root.iter():
        if node.tag in tag_replaces:
            node.tag = tag_replaces[node.tag]


def run_command(args: Sequence[str], verbose: bool = True) -> None:
    """Run a program, and ``print`` its output as it comes, which also works in a notebook."""
    output = []
    with subprocess.Popen(
        args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
    ) as process:
        try:
            for line in process.stdout or ():
                output.append(line)
                if verbose:
                    print(line, end="")
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, args, "".join(output))


def smart_join(tokens: Iterable[str]) -> str:
    """Join with spaces, but for those before punctuation and after an opening bracket."""
    return _UNWANTED_SPACE.sub("", " ".join(tokens))


def substrings(txt: str, min_length: int, max_length: int, pad: str = "") -> list[str]:
    """All substrings of these lengths; those at an end of ``txt`` also with ``pad`` there."""
    found = []
    for start in range(len(txt)):
        for end in range(start + min_length, min(start + max_length, len(txt)) + 1):
            if pad and start == 0:
                found.append(pad + txt[start:end])
            found.append(txt[start:end])
            if pad and end == len(txt):
                found.append(txt[start:end] + pad)
    return found


def train_test_split_noshuffle(*arrays: Sequence[Any], **options: Any) -> list[Sequence[Any]]:
    """Split each array in two, in order. ``test_size`` is a count or a share, by default 0.25."""
    if not arrays:
        raise InputError("At least one array required as input")
    size = options.get("test_size")
    size = 0.25 if size is None else size
    count = int(len(arrays[0]) * size) if isinstance(size, float) else size
    cut = max(len(arrays[0]) - count, 0)
    return [part for array in arrays for part in (array[:cut], array[cut:])]


def alphanum_key(s: str) -> list[str | int]:
    """A sort key that compares runs of digits as numbers."""
    return [int(part) if odd % 2 else part for odd, part in enumerate(re.split("([0-9]+)", s))]


human_sorted = partial(sorted, key=alphanum_key)
