"""Invented pages for the benchmarks. The same seed gives the same page."""

import random

_SYLLABLES = [start + vowel for start in "bdfghklmnprstvwz" for vowel in ("a", "e", "i", "o", "ur")]
_COMMON = ["the", "and", "of", "our", "for", "with", "to", "in", "we", "your", "a", "is", "new"]


def word(rng: random.Random, syllables: int = 3) -> str:
    return "".join(rng.choices(_SYLLABLES, k=syllables))


def _prose(rng: random.Random, words: int) -> str:
    """Half common words, a tenth that hardly ever come again, and the rest in between."""
    kinds = rng.choices([0, 2, 4], weights=[5, 4, 1], k=words)
    return " ".join(word(rng, kind) if kind else rng.choice(_COMMON) for kind in kinds).capitalize()


def _contact(rng: random.Random, number: int) -> str:
    name = word(rng).title()
    return (
        f"<div class='entry'><h3>{name} Ltd</h3>"
        f"<p>{rng.randint(1, 200)} {word(rng).title()} Road<br>Leeds<br>LS1 4AB</p>"
        f"<p>Tel: +44 113 4{number % 10**6:06}<br>"
        f"<a href='mailto:info@{name.lower()}.test'>info@{name.lower()}.test</a></p></div>"
    )


def usual_page(seed: int, times: int = 1) -> str:
    """About 50 kB and 800 words: script, menu, cards of prose and a contact, ``times`` over."""
    rng = random.Random(seed)
    parts = [f"<!DOCTYPE html><html lang='en-GB'><title>{_prose(rng, 4)}</title><body>"]
    for number in range(times):
        parts.append(f"<script>{'window.track({page: 1, seen: true});' * 900}</script><nav><ul>")
        parts += (
            f"<li class='menu-item'><a href='/{word(rng)}'>{_prose(rng, 2)}</a></li>"
            for _ in range(60)
        )
        parts.append("</ul></nav>")
        parts += (
            f"<div class='col col-md-4 card'><div class='card-body'><img src='/{word(rng)}.jpg'>"
            f"<h2>{_prose(rng, 3)}</h2><p>{_prose(rng, 14)}.</p></div></div>"
            for _ in range(40)
        )
        parts.append(_contact(rng, seed + number))
    return "".join(parts) + "</body></html>"


def directory_page(contacts: int) -> str:
    rng = random.Random(contacts)
    entries = "".join(_contact(rng, number) for number in range(contacts))
    return f"<!DOCTYPE html><html lang='en-GB'><title>Members</title><body>{entries}</body></html>"
