"""A data folder for the recipe, with a few invented entries of each kind."""

import gzip
import json

from training.filler import Filler
from training.generation import generate_pages
from training.sources import LANGUAGES, pool_pages

LISTS = {
    "given_names": ["Anna", "Boris", "Clara", "Denis", "Edith", "Felix"],
    "surnames": ["Quillon", "Marlow", "Tarnwick", "Oxlade", "Verrick", "Pellam"],
    "roles": ["Director", "Treasurer", "Chair"],
    "job_titles": ["Sales Manager", "Site Engineer"],
    "departments": ["Sales", "Support"],
    "street_names": ["Mill", "Orchard"],
    "weekdays": ["Monday\t1", "Friday\t5"],
    "months": ["March\t3"],
    "hours_words": ["open"],
}
COUNTRIES = sorted({code for language in LANGUAGES.values() for code in language["countries"]})
PROSE = "We have looked after our customers across the whole region for more than twenty years."


def write_lists(data):
    for code in LANGUAGES:
        for name, entries in LISTS.items():
            _write(data / f"lists/{name}.{code}.txt", entries)
        _write(data / f"lists/countries.{code}.txt", [f"Farland\t{each}" for each in COUNTRIES])
    _write(data / "lists/regions.txt", [f"Upshire\t{each}" for each in COUNTRIES])
    for country in COUNTRIES:
        _write(data / f"lists/towns.{country}.txt", ["Elmford\tUpshire", "Dunmere\tUpshire"])
        _write(data / f"records/{country}.jsonl.gz", map(_organisation, LISTS["surnames"]))


def write_data(data, pages=40):
    write_lists(data)
    _write(data / "pool/en.jsonl.gz", map(_pool_page, range(4)))
    _write(data / "corpus/index.jsonl", [])
    _write(data / "train/labels.jsonl", [])
    labels = []
    for page, records in generate_pages(data, Filler(pool_pages(data)), range(900, 900 + pages)):
        url = f"https://{page.name}.test/"
        labels.append(
            {"id": page.name, "url": url, "lang": "en", "kind": "contact", "records": records}
        )
        _write(data / f"train/{page.name}.html", [page.page.html])
    _write(data / "train/labels.jsonl", labels)
    _write(data / "sites/train/labels.jsonl", [_site(data, name) for name in LISTS["surnames"]])


def _site(data, surname):
    firm, name = _organisation(surname), surname.lower()
    firm |= {
        "EMAIL": f"info@{name}tools.test",
        "HOURS": "Monday 9:00-17:00",
        "PER": f"Anna {surname}",
    }
    record = {"key": "main"} | {kind: [text] for kind, text in firm.items() if kind != "STATE"}
    details = "{ORG}<br>{STREET}<br>{ZIPCODE} {CITY}<br>Phone: {TEL}".format(**firm)
    details += "<br>{EMAIL}<br>{HOURS}<br>{PER}".format(**firm)
    menu = '<nav><a href="contact.html">Contact</a> <a href="news.html">News</a></nav>'
    pages = {"index.html": PROSE, "contact.html": details, "news.html": "Call +44 161 496 0456"}
    stored = [{"path": path, "html": f"{menu}<p>{text}</p>"} for path, text in pages.items()]
    _write(data / f"sites/train/{name}.jsonl.gz", stored)
    return {
        "id": name,
        "url": f"https://{name}tools.test/",
        "lang": "en",
        "country": "GB",
        "row": {"organization": [firm["ORG"]], "phone": [firm["TEL"]], "street": [firm["STREET"]]},
        "pages": {"index.html": [], "contact.html": [record]},
    }


def _organisation(name):
    return {
        "ORG": f"{name} Tools Ltd",
        "STREET": f"{len(name)} {name} Road",
        "CITY": "Elmford",
        "STATE": "UP",
        "ZIPCODE": f"1{len(name)}204",
        "TEL": f"+44 113 496 01{len(name)}2",
    }


def _pool_page(number):
    html = f"<h1>News</h1><p>{PROSE}</p><p>Read more</p>"
    return {"site": f"pool{number}.test", "url": f"https://pool{number}.test/", "html": html}


def _write(path, lines):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
