"""Sites in languages that have no file, crawled from their front pages."""

from contextlib import ExitStack
from urllib.parse import quote

import pytest

from tests.support.firms import read_table
from tests.support.server import Server, run_cli

SITES = {
    "ja": {
        "name": "株式会社青葉木工",
        "prose": "私たちは地元の木材で椅子やテーブルを作っています。",
        "link": ("/p7", "お問い合わせはこちら"),
        "title": "お問い合わせ｜株式会社青葉木工",
        "details": "〒980-0811 宮城県仙台市青葉区一番町9-9-9<br>"
        "ファックス：022-496-0124<br>電話番号：022-496-0123<br>メール：info@aoba-mokko.test",
        "rights": "© 2024 株式会社青葉木工 無断転載禁止",
        "row": ("+81224960123", "info@aoba-mokko.test", "JP"),
    },
    "ru": {
        "name": "Северная столярная мастерская",
        "prose": "Мы много лет делаем столы и стулья из местного дерева.",
        "link": ("/kontakty", "<img src=envelope.png>"),
        "title": "Контакты — Северная столярная мастерская",
        "details": "190000, Санкт-Петербург, ул. Столярная, д. 99<br>"
        "Факс: 8 (812) 496-01-24<br>Телефон: 8 (812) 496-01-23<br>Почта: info@sever-stol.test",
        "rights": "© 2024 Северная столярная мастерская. Все права защищены.",
        "row": ("+78124960123", "info@sever-stol.test", "RU"),
    },
    "el": {
        "name": "Ξυλουργείο Ελιά",
        "prose": "Φτιάχνουμε τραπέζια και καρέκλες από ντόπιο ξύλο εδώ και πολλά χρόνια.",
        "link": (quote("/επικοινωνία"), "<img src=envelope.png>"),
        "title": "ΕΠΙΚΟΙΝΩΝΙΑ | Ξυλουργείο Ελιά",
        "details": "Οδός Πλατάνων 99, 105 57 Αθήνα<br>"
        "Φαξ: 210 496 0124<br>Τηλέφωνο: 210 496 0123<br>Email: info@elia-xylo.test",
        "rights": "© 2024 Ξυλουργείο Ελιά. Με επιφύλαξη παντός δικαιώματος.",
        "row": ("+302104960123", "info@elia-xylo.test", "GR"),
    },
    "ar": {
        "name": "منجرة النخيل",
        "prose": "نصنع الطاولات والكراسي من الخشب المحلي منذ سنوات طويلة.",
        "link": ("/p7", "إتصل بنا"),
        "title": "اتصل بنا - منجرة النخيل",
        "details": "شارع النخيل، الشارقة<br>"
        "فاكس: +971 6 496 0124<br>هاتف: +971 6 496 0123<br>البريد: info@nakheel-wood.test",
        "rights": "جميع الحقوق محفوظة © 2024 منجرة النخيل",
        "row": ("+97164960123", "info@nakheel-wood.test", "AE"),
    },
}


def pages_of(code, site):
    def page(title, body):
        return (
            f'<!doctype html><html lang="{code}"><head><meta charset="utf-8"><title>{title}</title>'
            f"</head><body>{body}<footer>{site['rights']}</footer></body></html>"
        )

    path, label = site["link"]
    # More links than a visit may follow, so the right one must be known by its words.
    others = "".join(f'<a href="/p{n}">{site["prose"][n - 10 : n]}</a> ' for n in range(10, 25))
    prose = f"<p>{site['prose']}</p>"
    return {
        "/": page(site["name"], f'{others}<a href="{path}">{label}</a>{prose * 3}'),
        path: page(site["title"], f"<p>{site['details']}</p>"),
    }


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrasebook")
    with ExitStack() as stack:
        urls = [stack.enter_context(Server(pages_of(*site))).url for site in SITES.items()]
        (folder / "list.txt").write_text("\n".join(urls))
        run_cli("crawl", "list.txt", "-o", "out.jsonl", "--table", "table.csv", cwd=folder)
    return dict(zip(SITES, read_table(folder / "table.csv"), strict=True))


@pytest.mark.parametrize("code", SITES)
def test_the_contact_page_gives_phone_email_and_country(rows, code):
    row = rows[code]
    assert (row["phone"].lstrip("'"), row["email"], row["country"]) == SITES[code]["row"]


@pytest.mark.parametrize("code", SITES)
def test_the_name_comes_from_title_and_copyright_line(rows, code):
    assert rows[code]["organization"] == SITES[code]["name"]
