// Retraining: its progress, the scores before and after, and the choice to keep the model.

import { get, post } from "./api.js";
import { button, count, fill, h, plural, toast } from "./dom.js";
import { typeTag } from "./types.js";

const POLLING_PAUSE = 300;
const SITES_NAMED = 5;

export async function showLearning({ root, signal, fail }) {
  const { pages: corrected } = (await get("overview")).accepted;
  const [title, bar] = [h("b"), h("progress", { "aria-label": "Progress" })];
  const progress = h("section.card.running", {}, title, bar, button("Stop", () => act("stop")));
  let timer, drawn;

  function act(step) {
    post("learn", { step }).then(update, (error) => toast(error.message));
  }

  function update(state) {
    clearTimeout(timer);
    if (signal.aborted) return;
    const { running, error } = state.task;
    [title.textContent, bar.value] = [state.task.title, state.task.share];
    if (running) timer = setTimeout(() => get("learning").then(update, fail), POLLING_PAUSE);
    // Drawing anew at each poll would take the Stop button from under the pointer.
    if (running && drawn?.task.running) return;
    drawn = state;
    const cards = [
      training(state, corrected, act),
      running && progress,
      error && h("section.card.failed", { role: "alert" }, h("h2", {}, "That did not work"), h("p", {}, error)),
      !running && state.candidate && comparison(state.candidate, act),
      !running && (state.model || state.sites_read != null) && modelInUse(state, act),
    ];
    fill(root, h("div.learning", {}, cards));
  }

  signal.addEventListener("abort", () => clearTimeout(timer));
  update(await get("learning"));
}

function training(state, corrected, act) {
  const base = state.base ? h("code", {}, state.base) : "the bundled model";
  const advice = corrected
    ? [`You have ${plural(corrected, "corrected page")}. Retraining adapts `, base, " to them. About twenty pages teach it a layout."]
    : "No page is accepted yet. Accept some pages, or sites that you have corrected, then come back to teach them to the model.";
  return h(
    "section.card",
    {},
    h("h2", {}, "Teach the model"),
    h("p", {}, advice),
    state.unusable_base &&
      h("p.problem", {}, `The crawl's model, ${state.unusable_base}, is not a model file here, so the bundled one stands in for it.`),
    corrected > 0 && h("p.muted", {}, "The pages are saved in WebAnnotator format in ", h("code", {}, state.pages_folder)),
    h(
      "div.actions",
      {},
      button("Retrain", () => act("train"), { class: !state.candidate && "primary", disabled: !corrected || state.task.running }),
      h("a.button", { href: "#queue" }, "Open the queue"),
    ),
  );
}

function comparison({ pages, held_sites: sites, held_pages: heldPages, scores }, act) {
  const named = sites.slice(0, SITES_NAMED).join(", ") + (sites.length > SITES_NAMED ? ", …" : "");
  const method = scores.length
    ? `F1 of exact labels on ${plural(heldPages, "corrected page")} of ${plural(sites.length, "site")} that a trial run did not see (${named}). Before is the model without any of your corrections.`
    : "There are no scores: holding a site out needs corrected pages with values on at least two sites.";
  return h(
    "section.card",
    {},
    h("h2", {}, `A new model, trained on ${plural(pages, "page")}`),
    h("p.muted", {}, method),
    scores.length > 0 && scoreTable(scores),
    h("p", {}, "If you keep it, it reads the job's pages again and the exports change. Corrected pages stay as you left them."),
    h("div.actions", {}, button("Keep the model", () => act("keep"), { class: "primary" }), button("Discard", () => act("discard"))),
  );
}

function scoreTable(scores) {
  const headings = ["Type", "Labels", "Before", "After", "Change"].map((text) => h("th", {}, text));
  const rows = scores.map(({ type, labels, before, after }) => {
    const change = Math.round(100 * after) - Math.round(100 * before);
    const shown = change ? `${change > 0 ? "+" : "−"}${(Math.abs(change) / 100).toFixed(2)}` : "–";
    const cells = [type ? typeTag(type) : "All types", count(labels), before.toFixed(2), after.toFixed(2)];
    return h("tr", {}, cells.map((cell) => h("td", {}, cell)), h("td", { "data-sign": Math.sign(change) }, shown));
  });
  return h("table.scores", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
}

function modelInUse({ model, sites, sites_read: read }, act) {
  return h(
    "section.card",
    {},
    h("h2", {}, model ? "Your model is in use" : "The crawl's model is in use again"),
    read != null && h("p", {}, `It has read ${count(read)} of ${plural(sites, "site")} again.`),
    model && h("p.muted", {}, "To crawl with it, add ", h("code", {}, `-s WEBSTRUCT_MODEL=${model}`)),
    h(
      "div.actions",
      {},
      button("Read all pages again", () => act("read_again")),
      model && button("Go back to the crawl's model", () => act("give_up"), { class: "danger" }),
    ),
  );
}
