// A site's row: the list's own cells, then ours, each with its evidence and the other candidates.

import { button, count, h, keyed, meter } from "./dom.js";
import { evidenceLine } from "./evidence.js";
import { TITLES } from "./titles.js";

export function rowPanel(view, { column, form }, header, actions) {
  const own = view.own.map((cells) =>
    h("dl.own", {}, cells.map((text, place) => text && h("div", {}, h("dt", {}, header[place] || `Column ${place + 1}`), h("dd", {}, text)))),
  );
  const cells = view.cells.map((cell) => cellItem(cell, cell.column === column, form, view, actions));
  return [
    header.length > 1 && h("section.card.listed", { "aria-label": "Your list" }, h("h3", {}, "In your list"), own),
    h("ul.card.cells", { "aria-label": "Row" }, cells),
  ];
}

function cellItem(cell, isChosen, form, view, actions) {
  const { column, value, candidates } = cell;
  const rivals = candidates.length + cell.more;
  const head = h(
    "button.line",
    { onclick: () => (isChosen ? actions.type() : actions.focus({ column })), "data-chooses": true },
    h("span.title", {}, TITLES[column]),
    h(value ? "b" : "span.muted", {}, cell.standard || value || (cell.is_stated ? "cleared" : "–")),
    !isChosen && rivals > 0 && h("span.rivals", {}, `${count(rivals)} ${value ? "other" : "candidate"}${rivals > 1 ? "s" : ""}`),
    cell.is_stated && value ? h("span.state", {}, "yours") : meter(value ? cell.confidence : null),
  );
  const evidence = cell.evidence && h("div.under", { onclick: () => actions.focus({ column }) }, evidenceLine(cell.evidence));
  const details = isChosen && !view.is_locked && h("div.under", {}, form ?? [cell.members ? memberList(cell, actions) : candidateList(cell, actions), tools(cell, view, actions)]);
  return h(`li.cell${isChosen ? ".chosen" : ""}`, { "data-cell": column }, head, evidence, details);
}

function candidateList({ candidates, more }, actions) {
  const items = candidates.map(({ value, whose, evidence }, place) =>
    h(
      "li",
      {},
      button([h("kbd", {}, place + 1), h("b", {}, value), h("span.muted", {}, whose)], () => actions.pick(place), { class: "pick", title: "Put it into the cell" }),
      evidence && button(evidenceLine(evidence), () => actions.look(evidence), { class: "look", title: "Show it on the page" }),
    ),
  );
  return items.length > 0 && h("ol.candidates", { "aria-label": "Other candidates" }, items, more > 0 && h("li.muted", {}, `${count(more)} more are in the records`));
}

// The values of a cell that lists them.
function memberList({ column, members }, actions) {
  const items = members.map(({ value, whose, evidence }, place) =>
    h(
      "li.member",
      {},
      button([place < 9 && h("kbd", {}, place + 1), h("b", {}, value), h("span.muted", {}, whose)], () => actions.pick(place), { class: "pick", title: "Change it in its record" }),
      button("×", () => actions.send({ action: "remove", column, value }), { class: "remove", "aria-label": `Delete ${value}`, title: `Delete ${value}` }),
      evidence && button(evidenceLine(evidence), () => actions.look(evidence), { class: "look", title: "Show it on the page" }),
    ),
  );
  return items.length > 0 && h("ol.candidates", { "aria-label": "Values" }, items);
}

function tools({ value, column, members }, view, actions) {
  if (members) return h("div.actions", {}, keyed("Add", "Enter", actions.type));
  return h(
    "div.actions",
    {},
    keyed("Type", "Enter", actions.type),
    view.is_kept && column !== "contact_form_url" && button("Take the selected text", actions.take),
    value && keyed("Clear", "Del", () => actions.delete(), { class: "danger" }),
  );
}
