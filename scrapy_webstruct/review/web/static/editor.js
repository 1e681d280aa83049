// One page with its evidence, and the corrections that keys and buttons make to it.

import { get, post } from "./api.js";
import { statusBadge } from "./charts.js";
import { button, fill, h, hideToast, notice, route, shortUrl, toast } from "./dom.js";
import { Frame } from "./frame.js";
import { chosenValue, recordCards } from "./panel.js";
import { editTypes, types } from "./types.js";

// The site of each edit, so that undo reaches back to a page that was accepted and left.
const edited = [];
const skipped = new Set();

export async function showEditor({ root, parameters, signal, onKey }) {
  let view = await get("page", parameters);
  let chosen = parameters.mark ?? view.chosen;
  let pending = Promise.resolve();
  const { site, url } = view;
  const [bar, palette, inspector, cards] = [h("div.bar"), h("div.palette"), h("div"), h("div.records")];
  const finder = h("input", { type: "search", placeholder: "Find and select", "aria-label": "Find and select" });
  const frame = view.is_kept && new Frame(site, url, { onKey, onChoose: choose });
  const chosenMark = () => view.marks.find((mark) => mark.id === chosen);

  // Keys may come faster than answers; each step waits for the one before.
  function inTurn(step) {
    pending = pending.then(() => !signal.aborted && step()).catch((error) => toast(error.message));
  }

  async function send(values) {
    try {
      view = await post("edit", { site, url, ...values });
    } catch (error) {
      draw();
      throw new Error(`Not saved. ${error.message}`);
    }
    edited.push(site);
    hideToast();
    choose(view.chosen);
  }

  function onChosen(action, values) {
    inTurn(() => (chosenMark() ? send({ action, mark: chosen, ...values }) : toast("Select text or choose a value first.", "info")));
  }

  const actions = {
    choose,
    label(type) {
      const selection = frame.selection();
      frame.unselect();
      if (selection) inTurn(() => send({ action: "label", type, ...selection }));
      else onChosen("retype", { type });
    },
    resize: (start, end) => onChosen("resize", { start, end }),
    delete: () => onChosen("delete"),
    remove: (values) => inTurn(() => send(values)),
    move: (to) => onChosen({ new: "move_to_new", none: "move_out" }[to] ?? "move", { record: to }),
    accept: () => inTurn(() => send({ action: "accept" }).then(openNext)),
    skip: () => inTurn(() => (skipped.add(`${site} ${url}`), openNext())),
    undo: () =>
      inTurn(async () => {
        const undone = await post("undo", { site: edited.pop() ?? site });
        toast("Undone", "info");
        if (undone.site !== site || undone.url !== url) location.hash = route("page", { site: undone.site, url: undone.url });
        else (view = undone), draw();
      }),
  };

  // A link that repeats a value of the text needs no mark of its own.
  function shownMarks() {
    const key = (mark) => `${mark.type} ${mark.value}`;
    const inText = new Set(view.marks.filter((mark) => mark.origin === "text").map(key));
    return view.marks.filter((mark) => mark.origin === "text" || mark.id === chosen || !inText.has(key(mark)));
  }

  function choose(id) {
    chosen = id;
    draw();
    if (frame) frame.reveal();
    // In a narrow window the records lie below the page, which must stay in view.
    const scrolls = cards.scrollHeight > cards.clientHeight;
    if (scrolls) cards.querySelector("article.chosen")?.scrollIntoView({ block: "nearest" });
  }

  function step(by) {
    const marks = shownMarks();
    const place = marks.findIndex((mark) => mark.id === chosen);
    frame.unselect();
    choose(marks.at(place < 0 ? Math.min(by, 0) : (place + by) % marks.length)?.id);
  }

  function draw() {
    const focusable = () => [...root.querySelectorAll("a, button, select")];
    const focused = focusable().indexOf(document.activeElement);
    fill(bar, pageBar(view, actions));
    fill(cards, recordCards(view, chosenMark(), actions));
    if (!frame) return;
    fill(palette, types.map(typeButton), button("Own types…", () => editTypes(draw), { class: "quiet" }), finder);
    fill(inspector, chosenValue(chosenMark(), view.records, actions));
    frame.paint(shownMarks(), chosen);
    if (focusable()[focused]?.matches("a, button")) focusable()[focused].focus({ preventScroll: true });
  }

  function typeButton({ name, title, key, hue }) {
    return h("button.tag", { "--hue": hue, onclick: () => actions.label(name) }, key && h("kbd", {}, key), title);
  }

  function commandOf({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && actions.undo;
    const nudge = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[key];
    // With text selected, these keys extend the selection as usual.
    if (shiftKey && nudge) return !frame.selection() && (() => actions.resize(...nudge));
    const type = types.find((each) => each.key === key);
    if (type) return () => actions.label(type.name);
    if (/^[1-9]$/.test(key)) return view.records[key - 1] && (() => actions.move(view.records[key - 1].number));
    return {
      ArrowLeft: () => inTurn(() => step(-1)),
      ArrowRight: () => inTurn(() => step(1)),
      Escape: () => (frame.unselect(), choose(null)),
      Delete: actions.delete,
      Backspace: actions.delete,
      0: () => actions.move("none"),
      n: () => actions.move("new"),
      a: actions.accept,
      k: actions.skip,
      u: actions.undo,
      "/": () => finder.select(),
    }[key];
  }

  finder.addEventListener("keydown", (event) => {
    if (event.key === "Escape") finder.blur();
    if (event.key === "Enter" && !frame.find(finder.value)) toast("That text is not on the page.", "info");
  });
  const page = h("section.card.page", {}, frame ? [palette, frame.element] : missingPage(view));
  fill(root, h("div.editor", {}, bar, page, h("aside", { "aria-label": "Records" }, inspector, cards)));
  if (frame) await frame.loaded;
  choose(chosen);
  return (event) => {
    const command = frame && commandOf(event);
    if (command) command();
    return Boolean(command);
  };
}

function pageBar(view, actions) {
  const onchange = (event) => (location.hash = route("page", { site: view.site, url: event.target.value }));
  const options = view.pages.map(({ url, state }) =>
    h("option", { value: url, selected: url === view.url }, state && "✓ ", shortUrl(url)),
  );
  const keyed = (label, key, action, properties) => button([label, h("kbd", {}, key)], action, properties);
  return [
    h("h1", {}, view.site),
    view.status !== "found" && statusBadge(view.status),
    view.is_kept && [
      h("select", { onchange, "aria-label": "Page" }, options),
      h("span.state", { "data-state": view.state, role: "status" }, view.state ? `${view.state}, saved` : "not checked"),
      h(
        "div.actions",
        {},
        keyed("Undo", "u", actions.undo, { disabled: !view.can_undo && !edited.length }),
        keyed("Skip", "k", actions.skip),
        keyed("Accept page", "a", actions.accept, { class: "primary" }),
      ),
    ],
  ];
}

function missingPage({ records, reason }) {
  if (records.length) return notice("The page was not kept", "A job has no pages with --no-pages or --no-people, nor of a site that shows something excluded.");
  return notice("There is no page to show", reason || "The job kept no page of this site.");
}

async function openNext() {
  for (let offset = 0; ; ) {
    const { rows } = await get("rows", { table: "pages", status: "open", sort: "confidence", offset });
    const next = rows.find(({ site, url }) => !skipped.has(`${site} ${url}`));
    if (next || !rows.length) {
      if (!next) skipped.clear();
      location.hash = next ? route("page", { site: next.site, url: next.url }) : route("pages", { status: "open" });
      return;
    }
    offset += rows.length;
  }
}
