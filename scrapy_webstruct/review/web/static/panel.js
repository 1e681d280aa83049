// A site's records, and above them the chosen value with what can be done to it.

import { button, count, h, menu, meter } from "./dom.js";
import { evidenceLine } from "./evidence.js";
import { typeOf, typeTag } from "./types.js";

const ORIGINS = { text: "the page's text", link: "a link", markup: "the page's markup" };

// `chosen` has a record's value, a mark on the page, or both.
export function inspector(view, { value, mark, isMention, form }, actions) {
  if (!value && !mark) {
    const advice = view.is_kept ? "Select text on the page and press a type's key to label it. " : "";
    return h("section.inspector.idle", {}, advice, "Click a value to change, move or delete it.");
  }
  const shown = isMention ? mark : value;
  const nudge = (label, sign, start, end) =>
    button(sign, () => actions.resize(start, end), { "aria-label": label, title: label, disabled: mark?.origin !== "text" });
  const destinations = [
    ...view.records.map(({ number, title }, place) => [`${place + 1}. ${title}`, () => actions.move(number)]),
    ["A new record", () => actions.move("new")],
    ["No record", () => actions.move("none")],
  ];
  const why = isMention
    ? [mark.is_stated ? "Set by you" : `Found in ${ORIGINS[mark.origin]}`, !mark.records.length && ". It is in no record, so it is not exported", "."]
    : evidenceLine(value.evidence);
  const tools = [
    h("span.ends", {}, "Start", nudge("Start a word earlier", "‹", -1, 0), nudge("Start a word later", "›", 1, 0)),
    h("span.ends", {}, "End", nudge("End a word earlier", "‹", 0, -1), nudge("End a word later", "›", 0, 1)),
    menu("Move to…", "Move to", destinations),
    value && button("Type", actions.type),
    button("Delete", () => actions.delete(), { class: "danger" }),
  ];
  return h(
    "section.inspector",
    { "aria-label": "Chosen value" },
    h("div.line", {}, typeTag(shown.type), h("b", { title: shown.value }, shown.value), isMention && meter(mark.confidence)),
    h("p.muted", {}, why),
    !view.is_locked && (form ?? h("div.line", {}, tools)),
  );
}

// `adding` has the form for a further value, and its record unless that is to be a new one.
export function recordCards(view, chosen, adding, actions) {
  const firstOther = view.is_kept ? view.records.findIndex((record) => !record.is_here) : -1;
  const cards = view.records.map((record, place) => [
    place === firstOther && h("h3", {}, "Not on this page"),
    card(record, place, view, chosen, adding?.record === record.number && adding.form, actions),
  ]);
  const adder = adding && adding.record == null ? h("article.card.record", {}, adding.form) : button("+ New record", () => actions.add(), { class: "quiet" });
  const shown = `${count(cards.length)} of ${count(view.record_count)} records. For others, go on with ↓ or click a value on the page.`;
  const part = cards.length < view.record_count && h("p.none.muted", {}, shown);
  return [part, cards.length ? cards : h("p.none.muted", {}, "This site has no records."), !view.is_locked && adder];
}

function card(record, place, view, chosen, form, actions) {
  const { number } = record;
  const isChosen = chosen.records.includes(number);
  const remover = (label, values) =>
    !view.is_locked && button("×", () => actions.send({ record: number, ...values }), { class: "remove", "aria-label": label, title: label });
  const rows = record.values.map(({ type, field, value }) => {
    const shown = button(value, () => actions.focus({ record: number, field, value }), { class: "value", "data-chooses": true });
    const row = h("li", {}, typeTag(type), shown, remover(`Delete ${typeOf(type).title} ${value}`, { action: "remove", field, value }));
    row.classList.toggle("chosen", isChosen && chosen.value?.field === field && chosen.value.value === value);
    return row;
  });
  const heading = [place < 9 && h("kbd", {}, place + 1), h("b", {}, record.title), meter(record.confidence)];
  return h(
    `article.card.record${isChosen ? ".chosen" : ""}`,
    {},
    h("header", {}, heading, remover(`Delete the record ${record.title}`, { action: "drop" })),
    record.is_missed && h("p", {}, "The latest reading of the site lacks this record. It stays because you corrected it."),
    h("ul", {}, rows),
    !view.is_locked && h("footer", {}, form || button("+ Add a value", () => actions.add(number), { class: "quiet" })),
  );
}
