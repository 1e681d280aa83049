import pytest

from scrapy_webstruct.values.job_titles import department_of, seniority_of

TITLES = {
    "owner": "Co-Founder & CEO|Inhaberin|Praxisinhaber|Właścicielka|Yrittäjä|Tulajdonos|Ägare",
    "executive": "C.E.O.|Managing Director|Geschäftsführerin|Directrice générale|Prezes zarządu|VD"
    "|Amministratore delegato|Daglig leder|Jednatelka|Ügyvezető igazgató|Adm. direktør|Genel Müdür",
    "director": "Vice President|Head of Sales|Deputy CEO|Stellv. Geschäftsführer|Diretora|Socio"
    "|Director / Assistant coach|Genel Müdür Yardımcısı|Myyntijohtaja",
    "manager": "Product Owner|Art Director|Vertriebsleiterin|Teamleider|Chef de projet|Coordonator",
    "staff": "Joiner|Assistant to the CEO|Assistentin der Geschäftsführung|Funeral Director"
    "|Former President|HR Business Partner|Directeur de la publication|Pastry chef",
    "": "",
}


@pytest.mark.parametrize("seniority", TITLES)
def test_seniority(seniority):
    titles = TITLES[seniority].split("|")
    assert {title: seniority_of(title) for title in titles} == dict.fromkeys(titles, seniority)


@pytest.mark.parametrize(
    ("title", "department"),
    [
        ("Account Manager", "sales"),
        ("Accounts Manager", "finance"),
        ("Vertriebsleiter", "sales"),
        ("Lohnbuchhaltung", "finance"),
        ("Responsable des ressources humaines", "hr"),
        ("CTO", "it"),
        ("Personal Trainer", ""),
        ("Satış Müdürü", "sales"),
    ],
)
def test_department(title, department):
    assert department_of(title) == department
