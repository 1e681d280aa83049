"""A list of the demo sites, as somebody in sales might keep it."""

from pathlib import Path

import xlsxwriter

HEADINGS = ["Company", "Website", "Phone", "E-mail", "City", "Deal"]
LEADS = {
    "joinery": ["Birch & Lane", "+44 113 496 0999", "", "Leeds", 12_000],
    "bakery": ["Morgenroth", "030 23125100", "", "", 4_500],
    "bistro": ["Le Héron Bleu", "", "", "Lyon", 2_800],
    "clinic": ["Juniper Creek", "", "", "", 9_300],
    "school": ["Faro Norte", "", "", "", 6_100],
}


def write_list(path: Path, urls: dict[str, str]) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Leads")
        heading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1F4E5F"})
        line = {"bottom": 1, "bottom_color": "#C9D3D6"}
        text = book.add_format(line)
        link = book.add_format({**line, "font_color": "#0563C1", "underline": 1})
        money = book.add_format({**line, "num_format": "€ #,##0"})
        total = book.add_format({"bold": True, "num_format": "€ #,##0"})
        sheet.write("A1", "Spring leads", book.add_format({"bold": True, "font_size": 15}))
        sheet.write_row("A2", HEADINGS, heading)
        for row, (folder, (name, *details, deal)) in enumerate(LEADS.items(), start=2):
            sheet.write_row(row, 0, [name, "", *details], text)
            sheet.write_url(row, 1, urls[folder], link, string=folder)
            sheet.write(row, 5, deal, money)
        sheet.write("A8", "Total", total)
        sheet.write_formula("F8", "=SUM(F3:F7)", total, sum(it[-1] for it in LEADS.values()))
        sheet.autofilter("A2:F7")
        sheet.freeze_panes(2, 1)
        for column, width in enumerate([15, 11, 17, 28, 10, 10]):
            sheet.set_column(column, column, width)
