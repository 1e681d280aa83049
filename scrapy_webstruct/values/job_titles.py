"""What a job title says of a person's rank and department, by the words of the language files."""

import re
from functools import cache, lru_cache

from scrapy_webstruct import languages
from scrapy_webstruct.values.characters import fold

SENIORITIES = ("owner", "executive", "director", "manager", "staff")

_LONGEST_TITLE = 200
_WORD = re.compile(r"[^\W_]+")
_BETWEEN_ROLES = re.compile(r"[,;|&/]| [-–] ")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)")


class _Vocabulary:
    """One table of the language files."""

    def __init__(self, table: str) -> None:
        self._phrases: dict[tuple[str, ...], str] = {}
        stems: dict[str, str] = {}
        for kind, entries in languages.word_table(table).items():
            for entry in map(fold, entries):
                if "*" in entry:
                    stems[entry] = kind
                else:
                    self._phrases[tuple(_WORD.findall(entry))] = kind
        self._most_words = max(map(len, self._phrases))
        ordered = sorted(stems, key=lambda stem: -len(stem.strip("*")))
        self._stem_kinds = [stems[stem] for stem in ordered]
        self._stems = re.compile("|".join(f"({stem.replace('*', '.*')})" for stem in ordered))
        self._kind_of_word = lru_cache(maxsize=20_000)(self._kind_by_stem)

    def kinds_in(self, text: str) -> list[str]:
        words = tuple(_WORD.findall(_DOTTED.sub("", fold(text))))
        kinds, start = [], 0
        while start < len(words):
            ends = range(min(start + self._most_words, len(words)), start, -1)
            end = next((end for end in ends if words[start:end] in self._phrases), start + 1)
            kinds.append(self._phrases.get(words[start:end]) or self._kind_of_word(words[start]))
            start = end
        return list(filter(None, kinds))

    def _kind_by_stem(self, word: str) -> str:
        match = self._stems.fullmatch(word)
        return self._stem_kinds[match.lastindex - 1] if match and match.lastindex else ""


_vocabulary = cache(_Vocabulary)


@lru_cache(maxsize=4096)
def seniority_of(job_title: str) -> str:
    """One of ``SENIORITIES``, or "" without a title."""
    if not job_title:
        return ""
    return SENIORITIES[min(map(_rank, _BETWEEN_ROLES.split(job_title[:_LONGEST_TITLE])))]


def _rank(role: str) -> int:
    kinds = _vocabulary("seniority").kinds_in(role)
    ranks = [SENIORITIES.index(kind) for kind in kinds if kind in SENIORITIES]
    if not ranks or "aide" in kinds:
        return SENIORITIES.index("staff")
    return max(min(ranks), SENIORITIES.index("director") if "deputy" in kinds else 0)


@lru_cache(maxsize=4096)
def department_of(text: str) -> str:
    """A key of the language files' ``[departments]``, or ""."""
    return next(iter(_vocabulary("departments").kinds_in(text[:_LONGEST_TITLE])), "")
