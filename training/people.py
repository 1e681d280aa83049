"""Write made-up staff in many layouts, and the people and cards that only look like staff."""

import random
import re
from html import escape
from itertools import count
from pathlib import Path

from scrapy_webstruct.contacts.mentions import key_of
from training.filler import Filler
from training.pieces import PieceWriter, mark

# A comment says whose record the values after it are.
MAIN, FIRST, NOBODY = "<!--main-->", "<!--0-->", "<!--nobody-->"

_NAME_AS_HEADING = re.compile(r"<(h\d|a|strong|div)>{PER}</")
_GIVEN_NAME = re.compile(r"(<PER>[^ <]+(?: [^ <]+)??) (?=[^ <]+(?: [^ <]+)?</)")
_CARDS = (
    "<div><h3>{PER}</h3><p>{FUNC}</p>{more}</div>",
    "<div><h4>{PER}</h4><span>{FUNC}</span>{more}</div>",
    "<div><div>{PER}</div><div>{FUNC}</div>{more}</div>",
    "<div><a>{PER}</a><p>{FUNC}</p>{more}</div>",
    "<h2>{PER}</h2><h5>{FUNC}</h5>{more}",
    "<div><h5>{FUNC}</h5><p>{PER}</p>{more}</div>",
    "<p><b>{FUNC}</b><br>{PER}</p>{more}",
    "<p><strong>{PER}</strong><br>{FUNC}</p>{more}",
    "<p>{PER}<br><em>{FUNC}</em></p>{more}",
    "<p><b>{FUNC}:</b> {PER}</p>{more}",
    "<p>{FUNC}:<br>{PER}</p>{more}",
    "<div><strong>{PER}</strong> <span>{FUNC}</span>{more}</div>",
    "<h3>{PER} - {FUNC}</h3>{more}",
    "<h3>{PER}</h3>{more}",
    "<li>{PER}, {FUNC}{more}</li>",
    "<li>{PER} – {FUNC}</li>",
    "<li>{PER} ({FUNC})</li>",
    "<li>{FUNC}: {PER}</li>",
    "<li>{FUNC} - {PER} - {TEL}</li>",
    "<li>{PER}: {TEL}</li>",
    "<li>{PER} | {FUNC}</li>",
    "<p>{FUNC}</p><p>{PER}</p>",
    "<p>{PER}</p><p>{FUNC}</p>",
    "{FUNC}<br>{PER}<br>",
    "<h4>{FUNC}</h4><h3>{PER}</h3>{more}",
    "<div><h3>{PER}</h3><p>({FUNC})</p>{more}</div>",
    "<p>{FUNC} {PER}</p>{more}",
    "<tr><td>{PER}</td><td>{FUNC}</td><td>{more}</td></tr>",
    "<tr><td>{FUNC}</td><td>{PER}</td></tr>",
    "<div>{picture}<h3>{PER}</h3><p>{FUNC}</p>{more}</div>",
    "<div><a>{picture}</a><h4><a>{PER}</a></h4><span>{FUNC}</span>{more}</div>",
    "<figure>{picture}<figcaption>{PER}<br>{FUNC}</figcaption></figure>",
    "<p><b>{PER} ({FUNC})</b></p>{more}",
    "<div><h3>{PER}</h3><p>{degree}</p><p>{FUNC}</p>{more}</div>",
    "<tr><td>{PER}</td><td>{degree}</td><td>{FUNC}</td></tr>",
    "<li><span>{PER}</span> <span>{FUNC}</span></li>",
    "<div>{picture}<h3>{FUNC} {PER}</h3>{more}</div>",
    "<div>{picture}<h2>{PER}</h2><h3>{FUNC}</h3>{more}</div>",
    "<div><h4>{PER}<br><small>{FUNC}</small></h4>{more}</div>",
)
_CARDS_WITHOUT_ROLE = (
    "<h3>{PER}</h3>{more}",
    "<h2>{PER}</h2>{more}",
    "<div>{picture}<h4>{PER}</h4>{more}</div>",
    "<div>{picture}<p>{PER}</p>{more}</div>",
    "<div><a>{PER}</a>{more}</div>",
    "<p><strong>{PER}</strong></p>{more}",
    "<div><div>{PER}</div><div>{degree}</div>{more}</div>",
    "<figure>{picture}<figcaption>{PER}</figcaption></figure>",
    "<li>{PER}</li>",
    "<tr><td>{PER}</td><td>{degree}</td></tr>",
)
_REVIEWS = (
    "<blockquote><p>“{quote}”</p><p>{who}</p></blockquote>",
    "<div><p>“{quote}”</p><p>– {who}</p></div>",
    '<div><b>{who}</b><p>"{quote}"</p></div>',
    "<div><p>{quote}</p><h4>{who}</h4></div>",
    "<div><div>{who}</div><p>{quote}</p></div>",
    "<p>{quote}</p><p>{who}</p>",
    '<div class="testimonial"><p>{quote}</p><div>{who}</div></div>',
    "<div><span>★★★★★</span><p>{quote}</p><strong>{who}</strong></div>",
)


def listed(cards: str, layout: str) -> str:
    outer = {"<li": "ul", "<tr": "table"}.get(layout[:3], "div")
    return f"<{outer}>{cards}</{outer}>"


class PeopleWriter(PieceWriter):
    def __init__(self, data: Path, filler: Filler, choices: random.Random) -> None:
        super().__init__(data, choices)
        self.filler = filler
        self.holders = (f"<!--{number}-->" for number in count())
        self.profiled = ""  # the person whose own page this is

    def team(self) -> str:
        layout = self.pick(*(_CARDS_WITHOUT_ROLE if self.flip(0.2) else _CARDS))
        titled, odd = self.random.choice([0, 0, 0.1, 0.8]), self.random.choice([0, 0, 0.15, 0.7])
        details = [write for write in (self.phone, self.email) if self.flip(0.25)]
        case = str.upper if self.flip(0.07) else str
        has_story, is_informal, has_degrees = self.flip(0.4), self.flip(0.06), self.flip(0.12)
        is_wrapped = bool(_NAME_AS_HEADING.search(layout)) and self.flip(0.12)
        is_story_first, cards = self.flip(), ""
        for _ in range(self.random.randint(1, 7)):
            name = self.listed("given_names") if is_informal else self.name()
            degree = escape(self.phrase("degrees"))
            role = self.odd_role() if self.flip(odd) else self.role()
            person = self.person(titled, name, case, 0.9 if has_degrees else 0.03)
            more = [f"<p>{write()}</p>" for write in details if self.flip(0.85)]
            if has_story:
                more.insert(0 if is_story_first else len(more), f"<p>{self.story(name)}</p>")
            cards += next(self.holders) + layout.format(
                PER=_GIVEN_NAME.sub(r"\1<br>", person) if is_wrapped else person,
                FUNC=mark("FUNC", case(role)),
                TEL=mark("TEL", self.number()),
                degree=degree,
                picture=self.portrait(name),
                more="".join(more),
            )
        return listed(cards, layout)

    def odd_role(self) -> str:
        """Or the fields that someone works in."""
        count = self.random.choice([1, 1, 1, 2, 3])
        return self.pick(", ", ", ", " | ").join(self.phrase("odd_titles") for _ in range(count))

    def biographies(self) -> str:
        """Paragraphs that each open with a name."""
        layout, text = self.pick("{}", "{}", "<strong>{}</strong>"), ""
        openings = [each for each in self.language["biographies"] if each.startswith("{G}")]
        for _ in range(self.random.randint(2, 5)):
            name = self.name()
            who = layout.format(self.person(0.15, name))
            who += self.pick("", "", f", {mark('FUNC', self.role())},")
            first = escape(self.pick(*openings or ["{G}."])).replace("{G}", who)
            text += f"{next(self.holders)}<p>{first} {self.story(name)}</p>"
        return text

    def profile(self) -> str:
        name = self.profiled = self.name()
        role = self.pick("<p>{}</p>", "<h2>{}</h2>", "<span>{}</span>", "")
        details = [write() for write in (self.phone, self.email) if self.flip(0.4)]
        return (
            f"{next(self.holders)}{self.portrait(name)}<h1>{self.person(0.3, name)}</h1>"
            f"{role.format(mark('FUNC', self.role()))}{self.rows()(details)}"
            f"<p>{self.story(name)}</p><p>{self.story(name)}</p>"
        )

    def columns(self) -> str:
        holders = [next(self.holders) for _ in range(self.random.randint(2, 4))]
        writers = [self.person, lambda: mark("FUNC", self.role())]
        writers += [write for write in (self.phone, self.email) if self.flip()]
        rows = ("".join(f"<td>{holder}{write()}</td>" for holder in holders) for write in writers)
        return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"

    def board(self) -> str:
        if self.flip(0.35):
            return "".join(self.board_in_a_line(6) for _ in range(self.random.randint(1, 2)))
        people = [self.person() for _ in range(self.random.randint(2, 6))]
        heading = self.pick("<h3>{}</h3>", "<p><b>{}:</b></p>", "<p>{}</p>")
        role = heading.format(mark("FUNC", self.phrase("boards")))
        return (
            (self.team() if self.flip() else "") + next(self.holders) + role + self.rows()(people)
        )

    def board_in_a_line(self, most: int) -> str:
        *others, last = [self.person(0.25) for _ in range(self.random.randint(1, most))]
        between = self.pick(", ", self.phrase("joiner"))
        names = between.join(filter(None, [", ".join(others), last]))
        role = mark("FUNC", self.phrase("boards"))
        return f"<p>{next(self.holders)}{role}{self.pick(': ', ': ', ':<br>')}{names}</p>"

    def testimonials(self) -> str:
        layout, between = self.pick(*_REVIEWS), self.pick(", ", "<br>", " – ", " ")
        writers = [self.person, *[self.role] * self.flip(0.6)]
        writers += [lambda: mark("ORG", self.organisation())] * self.flip(0.4)
        has_mailbox, cards = self.flip(0.1), ""
        for _ in range(self.random.randint(1, 3)):
            who = between.join(write() for write in writers)
            who += f"<br>{self.other_email()}" if has_mailbox else ""
            quote = " ".join(self.phrase("quotes") for _ in range(self.random.randint(1, 4)))
            cards += layout.format(quote=escape(quote), who=who)
        heading = f"<h2>{self.phrase('review_headings')}</h2>" if self.flip(0.7) else ""
        return NOBODY + heading + cards

    def service_cards(self) -> str:
        layout = self.pick("<div><img><h3>{}</h3><p>{}</p></div>", "<h4>{}</h4><p>{}</p>")
        return NOBODY + "".join(
            layout.format(escape(self.phrase("card_titles")), self.filler.sentence(self.random))
            for _ in range(self.random.randint(2, 4))
        )

    def byline(self) -> str:
        return f"<p>{NOBODY}{self.prose('bylines')}</p><p>{self.filler.sentence(self.random)}</p>"

    def portrait(self, name: str) -> str:
        return self.pick("<img>", f'<img alt="{escape(name)}">', f'<img src="{key_of(name)}.jpg">')

    def story(self, name: str) -> str:
        called = self.pick(name, *[name.split()[0]] * 3)
        own = escape(self.phrase("biographies").replace("{G}", called))
        return self.pick(
            own, f"{own} {self.filler.sentence(self.random)}", self.filler.sentence(self.random)
        )
