// One site: its row or its records, beside the page that shows the chosen value.
// Opened as "site" it is the row that gets accepted, and as "page" the page.

import { get, post } from "./api.js";
import { statusBadge } from "./charts.js";
import { button, count, fill, h, hideToast, keyed, menu, notice, route, toast } from "./dom.js";
import { entryForm } from "./entry.js";
import { pageName } from "./evidence.js";
import { Frame } from "./frame.js";
import { commandOf } from "./keys.js";
import { inspector, recordCards } from "./panel.js";
import { openNext, skip } from "./queue.js";
import { rowPanel } from "./row.js";
import { TITLES, stateBadge } from "./titles.js";
import { editTypes, typeOf, types } from "./types.js";

const COLUMN_OF_TYPE = {
  ORG: "organization", TEL: "phone", EMAIL: "email", STREET: "street", CITY: "city", STATE: "state",
  ZIPCODE: "postcode", COUNTRY: "country", HOURS: "hours", PER: "person", FUNC: "job_title",
};
// A second press of the letter leads on to the further values.
const OTHERS = { phone: "other_phones", email: "other_emails" };
const STATES = { "": "not checked", corrected: "saved, not yet accepted", accepted: "accepted", changed: "changed since accepted" };

// Where each edit was made, so that undo reaches back to what was accepted and left.
const edited = [];

export async function showEditor({ name, root, parameters, signal, onKey, list }) {
  let view = await get("site", parameters);
  const { site } = view;
  const valueFocus = ([record, field, value]) => ({ record, field, value });
  // What is chosen: a cell's {column}, a {record, field, value}, a {mark} on the page, or nothing.
  let focus = view.value ? valueFocus(view.value) : name === "page" ? {} : { column: view.column };
  let lastColumn = view.column;
  let pending = Promise.resolve();
  let frame, entry, looked, lastKey;
  const [bar, tabs, above, side] = [h("div.bar"), h("div.tabs"), h("div"), h("div.records")];
  const [pageBar, palette, holder] = [h("div.page-bar"), h("div.palette"), h("div.holder")];
  const finder = h("input", { type: "search", placeholder: "Find and select", "aria-label": "Find and select" });

  // The focus, looked up in the latest view.
  function chosen() {
    const cell = view.cells.find(({ column }) => column === focus.column);
    const mention = view.marks.find(({ id }) => id === focus.mark);
    const records = mention?.records ?? [focus.record];
    const { field, value: text } = mention ?? focus;
    const value = view.records.find(({ number }) => number === records[0])?.values.find((it) => it.field === field && it.value === text);
    const evidence = looked ?? (mention ? { mark: mention.id, url: view.url } : (cell ?? value)?.evidence);
    const isOwn = evidence?.url === view.url && evidence.origin !== "inferred" && !looked;
    const mark = isOwn ? view.marks.find(({ id }) => id === evidence.mark) : null;
    return { cell, value, records, evidence, mark, isMention: Boolean(mention) };
  }

  // Keys may come faster than answers; each step waits for the one before.
  function inTurn(step) {
    const result = pending.then(() => !signal.aborted && step());
    pending = result.catch(() => {});
    return result;
  }
  const run = (step) => inTurn(step).catch((error) => toast(error.message));

  async function send(values) {
    try {
      view = await post("edit", { site, url: view.url, version: view.version, cells: view.cells_digest, near: near(), ...values });
    } catch (error) {
      throw new Error(`Not saved. ${error.message}`);
    }
    edited.push({ name, site });
    if (view.note) toast(view.note, "note");
    else hideToast();
    if (!focus.column) focus = view.mark ? { mark: view.mark } : view.value ? valueFocus(view.value) : {};
    entry = looked = null;
    await follow();
  }

  // Of a directory, the server sends only the records around this one.
  const near = () => chosen().records[0] ?? view.records[view.records.length >> 1]?.number ?? -1;
  const fetchView = async (url) => (view = await get("site", { site, url, record: near() }));

  // Shows the page with the evidence of what is chosen.
  async function follow() {
    const [record] = chosen().records;
    const isAmid = view.records.slice(2, -2).some(({ number }) => number === record);
    if (record != null && !isAmid && view.records.length < view.record_count) await fetchView(view.url);
    const { evidence } = chosen();
    await open(evidence?.mark ? evidence.url : view.url);
  }

  async function open(url) {
    if (url !== view.url) await fetchView(url);
    if (signal.aborted) return;
    if (frame?.url !== view.url) {
      frame = view.is_kept ? new Frame(site, view.url, { onKey, onChoose }) : null;
      fill(holder, frame?.element ?? missingPage(view));
      draw();
      await frame?.loaded;
    }
    draw();
    frame?.reveal();
    // In a narrow window the panel lies above the page, which must stay in view.
    if (side.scrollHeight > side.clientHeight) side.querySelector(".cell.chosen, li.chosen")?.scrollIntoView({ block: "nearest" });
    if (!signal.aborted) history.replaceState(null, "", route(name, { site, url: view.url, column: focus.column }));
  }

  function onChoose(mark) {
    if (mark || !focus.column) actions.focus(mark ? { mark } : {});
  }

  // The request's arguments for what is chosen, as a mention if that is what `prefersMark` wants.
  function target(prefersMark) {
    const { value, mark, records, isMention } = chosen();
    if (mark && (prefersMark ?? isMention)) return { mark: mark.id };
    return value ? { record: records[0], field: value.field, value: value.value } : mark && { mark: mark.id };
  }

  function onChosen(action, values, prefersMark) {
    run(() => (target(prefersMark) ? send({ action, ...target(prefersMark), ...values }) : toast("Select text or choose a value first.", "info")));
  }

  function onCell(action, values) {
    const { column } = focus;
    run(() => send({ action, column, ...values }));
  }

  function takeSelection() {
    const selection = frame?.selection();
    frame?.unselect();
    return selection;
  }

  // What has been typed must not be lost to a click elsewhere.
  function isSaved() {
    if (!entry || entry.input.value === entry.input.defaultValue) return true;
    toast("Save or cancel what you have typed first.");
    entry.input.focus();
    return false;
  }

  function startEntry(options, requestOf) {
    if (view.is_locked || !isSaved()) return;
    const close = () => ((entry = null), draw());
    const save = (typed) => inTurn(() => send(requestOf(typed)));
    entry = { ...options, ...entryForm({ ...options, save, close }) };
    draw();
    entry.input.focus();
    entry.input.select();
  }

  const actions = {
    send: (values) => isSaved() && run(() => send(values)),
    focus(next) {
      if (!isSaved()) return;
      [focus, entry, looked] = [next, null, null];
      lastColumn = focus.column ?? lastColumn;
      document.activeElement?.blur();
      draw();
      run(follow);
    },
    tab: (isRow) => actions.focus(isRow ? { column: lastColumn } : {}),
    look: (evidence) => ((looked = evidence), run(follow)),
    escape: () => (frame?.unselect(), focus.column || actions.focus({})),
    find: () => finder.select(),
    step(by) {
      const values = view.records.flatMap(({ number, values }) => values.map(({ field, value }) => ({ record: number, field, value })));
      const all = focus.column ? view.cells.map(({ column }) => ({ column })) : values;
      const now = JSON.stringify(focus.column ? focus : target(false));
      const place = all.findIndex((each) => JSON.stringify(each) === now);
      actions.focus(all[Math.max(place + by, 0)] ?? focus);
    },
    stepOnPage: (by) =>
      run(() => {
        const marks = shownMarks();
        const place = marks.findIndex((mark) => mark.id === chosen().evidence?.mark);
        frame?.unselect();
        if (marks.length) actions.focus({ mark: marks.at(place < 0 ? Math.min(by, 0) : (place + by) % marks.length).id });
      }),
    pick(place) {
      const { column } = focus;
      run(() => {
        const { candidates, members } = view.cells.find((cell) => cell.column === column);
        const member = members?.[place];
        if (member) actions.focus(valueFocus([member.record, member.field, member.value]));
        return candidates[place] && send({ action: "pick", column, candidate: candidates[place].id });
      });
    },
    type() {
      const { cell, value } = chosen();
      const held = target(false);
      if (cell?.members) startEntry({ label: TITLES[cell.column] }, ({ text }) => ({ action: "enter", column: cell.column, text }));
      else if (cell) startEntry({ label: TITLES[cell.column], value: cell.value }, ({ text }) => ({ action: text.trim() ? "enter" : "clear", column: cell.column, text }));
      else if (value) startEntry({ label: typeOf(value.type).title, value: value.value, isSiteName: value.is_site_name }, (typed) => ({ action: typed.text.trim() ? "enter" : "remove", ...held, ...typed }));
    },
    add: (record) => startEntry({ label: "New value", asksType: true, record }, (typed) => ({ action: "add", record, ...typed })),
    take() {
      const selection = focus.column && takeSelection();
      if (selection) onCell("label", selection);
      else toast(focus.column ? "Select text on the page first." : "Press a type's key to label the text.", "info");
    },
    label(type, isRepeated) {
      const selection = takeSelection();
      if (focus.column && Object.hasOwn(COLUMN_OF_TYPE, type)) {
        const column = COLUMN_OF_TYPE[type];
        if (!selection) return actions.focus({ column: isRepeated && focus.column === column ? (OTHERS[column] ?? column) : column });
        focus = { column: (lastColumn = column) };
        onCell("label", selection);
      } else if (selection) {
        focus = {};
        actions.send({ action: "label", type, ...selection });
      } else if (focus.column) toast("Select text on the page first.", "info");
      else onChosen("retype", { type });
    },
    resize: (start, end) => run(() => (chosen().mark ? send({ action: "resize", mark: chosen().mark.id, start, end }) : toast("Choose a value in the page's text first.", "info"))),
    delete(isAltogether) {
      const members = chosen().cell?.members;
      if (members?.length === 1) onCell("remove", { value: members[0].value });
      else if (members) toast("Choose a value by its number first.", "info");
      else if (focus.column) onCell("clear");
      else onChosen(isAltogether || !focus.mark ? "remove" : "delete", {}, isAltogether ? false : undefined);
    },
    move: (to) => onChosen("move", { to: String(to) }, to === "none" || undefined),
    accept: () => isSaved() && run(() => send({ action: name === "site" ? "accept_row" : "accept_page" }).then(() => openNext(name, view, signal))),
    skip: () => isSaved() && run(() => (skip(name, view), openNext(name, view, signal))),
    undo: () =>
      run(async () => {
        const last = edited.pop() ?? { name, site };
        const undone = await post("undo", { site: last.site, near: near() });
        toast("Undone", "info");
        if (last.site !== site) return (location.hash = route(last.name, { site: last.site, url: undone.url }));
        [view, entry, looked] = [undone, null, null];
        await follow();
      }),
  };

  // A link that repeats a value of the text needs no mark of its own.
  function shownMarks() {
    const key = (mark) => `${mark.type} ${mark.value}`;
    const inText = new Set(view.marks.filter((mark) => mark.origin === "text").map(key));
    const id = chosen().evidence?.mark;
    return view.marks.filter((mark) => mark.origin === "text" || mark.id === id || !inText.has(key(mark)));
  }

  function draw() {
    const active = document.activeElement;
    const focusable = () => [...root.querySelectorAll("a, button")];
    const focused = active?.matches("[data-chooses]") ? -1 : focusable().indexOf(active);
    const label = active?.textContent;
    const now = chosen();
    const form = entry?.asksType ? null : entry?.form;
    const tab = (title, isRow) => button(title, () => actions.tab(isRow), { "aria-pressed": isRow === Boolean(focus.column), title: "Switch with the . key" });
    fill(bar, siteBar(name, view, actions));
    fill(tabs, tab("Row", true), tab(["Records", h("span.muted", {}, count(view.record_count))], false));
    fill(above, !focus.column && inspector(view, { ...now, form }, actions));
    fill(side, focus.column ? rowPanel(view, { column: focus.column, form }, list.header, actions) : recordCards(view, now, entry?.asksType && entry, actions));
    fill(pageBar, frame && [pageTools(), finder]);
    fill(palette, frame && [types.map(typeButton), button("Own types…", () => editTypes(draw), { class: "quiet" })]);
    frame?.paint(shownMarks(), now.evidence?.url === view.url && now.evidence.mark);
    if (active?.matches("input, select") && active.isConnected) active.focus({ preventScroll: true });
    else if (focusable()[focused]?.textContent === label) focusable()[focused]?.focus({ preventScroll: true });
  }

  function pageTools() {
    const go = (url) => () => run(() => ((looked = null), focus.mark && (focus = {}), open(url)));
    const pages = view.pages.map(({ url, state }) => [`${state ? "✓ " : ""}${pageName(url)}`, go(url), url === view.url]);
    const accept = () => actions.send({ action: "accept_page" });
    const title = "All labels on this page are right, and none is missing: let the model learn from it";
    return [
      menu(pageName(view.url), "Page", pages),
      view.page_state ? stateBadge(view.page_state, `page ${view.page_state}`) : name === "site" && button("Accept page", accept, { class: "quiet", title }),
    ];
  }

  function typeButton({ name, title, key, hue }) {
    return h("button.tag", { "--hue": hue, onclick: () => actions.label(name) }, key && h("kbd", {}, key), title);
  }

  finder.addEventListener("keydown", (event) => {
    if (event.key === "Escape") finder.blur();
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (!frame.find(finder.value)) toast("That text is not on the page.", "info");
  });
  const panel = h("aside", { "aria-label": "Row and records" }, tabs, above, side);
  fill(root, h("div.editor", {}, bar, panel, h("section.card.page", {}, pageBar, palette, holder)));
  run(() => open(view.url));
  return (event) => {
    const command = commandOf(event, actions, { isRepeated: event.key === lastKey, isInRow: Boolean(focus.column), hasSelection: Boolean(frame?.selection()), records: view.records });
    lastKey = event.key;
    if (command) command();
    return Boolean(command);
  };
}

function siteBar(name, view, actions) {
  const state = name === "site" ? view.state : view.page_state ? "accepted" : view.state && "corrected";
  return [
    h("h1", {}, view.title),
    view.status !== "found" && statusBadge(view.status),
    h("span.state", { "data-state": state, role: "status" }, STATES[state]),
    view.is_locked && h("span.muted", {}, "It holds something that the job leaves out. Run erase on the job to correct it."),
    h(
      "div.actions",
      {},
      keyed("Undo", "u", actions.undo, { disabled: !view.can_undo && !edited.length }),
      keyed("Skip", "k", actions.skip),
      keyed(name === "site" ? "Accept row" : "Accept page", "a", actions.accept, { class: "primary", disabled: view.is_locked }),
    ),
  ];
}

function missingPage({ records, reason }) {
  if (reason || !records.length) return notice("There is no page to show", reason || "The job kept no page of this site.");
  return notice("The page was not kept", "A job has no pages with --no-pages or --no-people, nor of a site that shows something excluded.");
}
