"""The edits that the interface can ask for."""

from collections.abc import Collection
from typing import NamedTuple

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.candidates import candidates
from scrapy_webstruct.review.corrections.cell_edits import FIELD_OF_LIST, CellEditor
from scrapy_webstruct.review.corrections.edit import digest_of
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.corrections.page_edits import PageEditor
from scrapy_webstruct.review.corrections.record_edits import RecordEditor
from scrapy_webstruct.review.web.arguments import Arguments
from scrapy_webstruct.site.corrections.cards import EXTRA_FIELDS, Card
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, FORM_COLUMN


class Done(NamedTuple):
    """What to show next: a ``mark`` by its field and start, or a record's ``value``."""

    note: str = ""
    mark: tuple[str, int] | None = None
    value: tuple[int, str, str] | None = None


def act(site: OpenSite, given: Arguments, types: Collection[str]) -> Done:
    """It acts on a cell if the request names one, else on a mark or a text, else on a record."""
    if given.has("version") and given.text("version") != site.version:
        raise InputError("the site has been read anew; reload the page")
    if given.text("action") == "accept_row":
        if given.has("cells") and given.text("cells") != cells_digest(site):
            raise InputError("the row has changed in another window; reload the page")
        return Done(CellEditor(site).accept())
    if given.text("column", "") in FIELD_OF_LIST:
        return Done(_on_list(CellEditor(site), given))
    if given.has("column"):
        return Done(_on_cell(site, given))
    if given.has("mark") or given.text("action") in ("label", "accept_page"):
        editor = PageEditor(site, given.text("url"))
        return Done(_on_page(editor, given, types), mark=editor.chosen)
    return _on_record(RecordEditor(site), given, types)


def cells_digest(site: OpenSite) -> str:
    return digest_of(ascii(site.cells))[:12]


def _on_cell(site: OpenSite, given: Arguments) -> str:
    editor, column = CellEditor(site), given.text("column")
    if column not in site.cells:
        raise InputError(f"there is no cell {column!r} to correct")
    match given.text("action"):
        case "clear":
            return editor.clear(column)
        case "enter" if column == FORM_COLUMN:
            return editor.fill_form(given.text("text"))
        case "enter":
            return editor.fill(column, editor.entered(FIELD_OF_COLUMN[column], given.text("text")))
        case "label" if column != FORM_COLUMN:
            page = PageEditor(site, given.text("url"))
            return page.fill(column, given.integer("start"), given.integer("end"))
        case "pick" if column != FORM_COLUMN:
            for candidate in candidates(site, column):
                if candidate.id == given.text("candidate"):
                    return editor.fill(column, candidate.given, candidate.card)
            raise InputError("that candidate is gone; reload the page")
    raise _unknown(given)


def _on_list(editor: CellEditor, given: Arguments) -> str:
    match given.text("action"):
        case "enter":
            return editor.add_to_list(given.text("column"), given.text("text"))
        case "remove":
            return editor.remove_from_list(given.text("column"), given.text("value"))
    raise InputError("this cell lists values; type one to add it, or delete one")


def _on_page(editor: PageEditor, given: Arguments, types: Collection[str]) -> str:
    match given.text("action"):
        case "accept_page":
            return editor.accept()
        case "label":
            return editor.label(_field(given, types), given.integer("start"), given.integer("end"))
    mark = editor.find(given.text("mark"))
    match given.text("action"):
        case "delete":
            return editor.delete(mark)
        case "retype":
            return editor.retype(mark, _field(given, types))
        case "resize":
            return editor.resize(mark, given.integer("start", 0), given.integer("end", 0))
        case "move":
            return editor.move(mark, _target(editor.editor, given))
    raise _unknown(given)


def _on_record(editor: RecordEditor, given: Arguments, types: Collection[str]) -> Done:
    def done(note: str, card: Card | None, name: str, value: str) -> Done:
        cards = editor.records.cards
        return Done(note, value=(cards.index(card), name, value) if card in cards else None)

    action = given.text("action")
    if action == "add":
        card = editor.card(given.integer("record")) if given.has("record") else Card()
        new = editor.entered(_field(given, types), given.text("text"), card)
        return done(editor.put(card, new, only_here=given.has("only_here")), card, *new[:2])
    if action not in ("drop", "remove", "enter", "retype", "move"):
        raise _unknown(given)
    card = editor.card(given.integer("record"))
    if action == "drop":
        editor.records.drop(card)
        return Done()
    held = editor.held(card, given.text("field"), given.text("value"))
    if action == "enter":
        new = editor.entered(held.field, given.text("text"), card)
        note = editor.put(card, new, held.value, only_here=given.has("only_here"))
        return done(note, card, *new[:2])
    if action == "retype":
        return done("", card, *editor.retype([card], held, _field(given, types))[:2])
    if action == "move" and (target := _target(editor, given)):
        return done(editor.move(card, held, target), target, *held[:2])
    return Done(editor.remove(card, held.field, held.value))


def _target(editor: RecordEditor, given: Arguments) -> Card | None:
    """``to`` is a record, "new" or "none"."""
    if (to := given.text("to")) in ("new", "none"):
        return Card() if to == "new" else None
    return editor.card(given.integer("to"))


def _field(given: Arguments, types: Collection[str]) -> str:
    if (name := given.text("type")) not in (*types, *EXTRA_FIELDS):
        raise InputError(f"there is no type {name!r}")
    return FIELD_OF_TYPE.get(name, name)


def _unknown(given: Arguments) -> InputError:
    return InputError(f"there is no action {given.text('action')!r}")
