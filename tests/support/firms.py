"""Small invented sites, and reading what a crawl made of them."""

import csv

from tests.support.server import html

PROSE = "<p>We make chairs and tables from local wood, and have done so for many years.</p>"


def links(**labels):
    """``links(contact="Contact")`` links to /contact."""
    return " ".join(f'<a href="/{path}">{label}</a>' for path, label in labels.items())


def card(name, phone="+44 20 7946 0123"):
    return (
        f"<h1>Contact</h1><p>{name.title()} Joinery Ltd<br>12 Mill Road<br>Cambridge CB1 2AD</p>"
        f'<p>Phone: <a href="tel:{phone.replace(" ", "")}">{phone}</a><br>'
        f'E-mail: <a href="mailto:{mailbox(name)}">{mailbox(name)}</a></p>'
    )


def mailbox(name):
    return f"info@{name}-joinery.co.uk"


def firm(name, under=""):
    """A front page without contacts, and the contact page that it links to."""
    return {
        f"{under}/": html(f'{PROSE}<a href="{under}/contact">Contact</a>'),
        f"{under}/contact": html(card(name), "Contact"),
    }


def read_table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def emails_in(records):
    return sorted(email for record in records for email in record["emails"])
