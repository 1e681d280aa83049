// Beside the page: the chosen value with what can be done to it, and the site's records.

import { button, h, meter, route, shortUrl } from "./dom.js";
import { typeOf, typeTag } from "./types.js";

const ORIGINS = { text: "the page's text", link: "a link", markup: "the page's markup" };

export function chosenValue(mark, records, actions) {
  if (!mark) {
    return h("section.inspector.idle", {}, "Select text and press a type's key to label it. Click a value, or use ", h("kbd", {}, "←"), " ", h("kbd", {}, "→"), ", to change it.");
  }
  const nudge = (label, sign, start, end) =>
    button(sign, () => actions.resize(start, end), { "aria-label": label, title: label, disabled: mark.origin !== "text" });
  const destinations = [
    h("option", { value: "" }, "Move to…"),
    records.map(({ number, title }, place) => h("option", { value: number }, `${place + 1}. ${title.slice(0, 40)}`)),
    h("option", { value: "new" }, "A new record"),
    h("option", { value: "none" }, "No record"),
  ];
  const why = mark.is_edited ? "Set by you" : `Found in ${ORIGINS[mark.origin]}`;
  return h(
    "section.inspector",
    { "aria-label": "Chosen value" },
    h("div.line", {}, typeTag(mark.type), h("b", { title: mark.value }, mark.value), meter(mark.confidence)),
    h("p.muted", {}, why, !mark.records.length && ". It is in no record, so it is not exported", "."),
    h(
      "div.line",
      {},
      h("span.ends", {}, "Start", nudge("Start a word earlier", "‹", -1, 0), nudge("Start a word later", "›", 1, 0)),
      h("span.ends", {}, "End", nudge("End a word earlier", "‹", 0, -1), nudge("End a word later", "›", 0, 1)),
      h("select", { "aria-label": "Move to", onchange: (event) => actions.move(event.target.value) }, destinations),
      button("Delete", actions.delete, { class: "danger" }),
    ),
  );
}

export function recordCards(view, mark, actions) {
  if (!view.records.length) {
    const advice = view.is_kept ? "Label a phone, an e-mail address or a street to start one." : "";
    return h("p.none.muted", {}, `This site has no records. ${advice}`);
  }
  const firstOther = view.records.findIndex((record) => !record.is_here);
  return view.records.map((record, place) => [
    place === firstOther && h("h3", {}, "On other pages of the site"),
    card(record, place, view, mark, actions),
  ]);
}

function card(record, place, view, mark, actions) {
  const isChosen = mark?.records.includes(record.number);
  const remover = (label, values) =>
    view.is_kept && button("×", () => actions.remove({ record: record.number, ...values }), { class: "remove", "aria-label": label, title: label });
  const rows = record.values.map(({ type, value, url, mark: id, is_exported: isExported }) => {
    const title = isExported ? value : "Not exported: the record has another value for this field";
    const shown =
      url === view.url
        ? button(value, () => actions.choose(id), { class: "value", title })
        : h("a.value", { href: route("page", { site: view.site, url, mark: id }), title: `From ${shortUrl(url)}` }, value);
    const row = h("li", {}, typeTag(type), shown, remover(`Delete ${typeOf(type).title} ${value}`, { action: "remove_value", type, value }));
    row.classList.toggle("chosen", Boolean(isChosen) && mark.type === type && mark.value === value);
    row.classList.toggle("beaten", !isExported);
    return row;
  });
  const heading = [place < 9 && h("kbd", {}, place + 1), h("b", {}, record.title), meter(record.confidence)];
  return h(
    `article.card.record${isChosen ? ".chosen" : ""}`,
    {},
    h("header", {}, heading, remover(`Delete the record ${record.title}`, { action: "remove_record" })),
    h("ul", {}, rows),
  );
}
