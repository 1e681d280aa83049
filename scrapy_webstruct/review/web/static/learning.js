// Retraining: its progress, the scores before and after, and the choice to keep the model.

import { get, post } from "./api.js";
import { button, count, fill, h, plural, toast } from "./dom.js";
import { typeTag } from "./types.js";

const POLLING_PAUSE = 300;
const SITES_NAMED = 5;
const FEATURES_NAMED = 4;
const TITLES = {
  organization: "Name",
  address: "Address",
  place: "Address",
  phone: "Phone",
  email: "E-mail",
  rows: "Rows with all four right",
  grouping: "Values in the right record",
  link: "Joining neighbours",
  pair: "Joining groups",
};

export async function showLearning({ root, signal, fail }) {
  const { accepted } = await get("overview");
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
      training(state, accepted, act),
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

function training(state, { sites, pages }, act) {
  const base = state.base ? h("code", {}, state.base) : "the bundled model";
  const advice = sites || pages
    ? [`You have accepted ${plural(sites, "site")} and ${plural(pages, "page")}. Retraining adapts `, base, " to them."]
    : "Nothing is accepted yet. Correct and accept some sites in the queue, then come back to teach them to the model.";
  return h(
    "section.card",
    {},
    h("h2", {}, "Teach the model"),
    h("p", {}, advice),
    h("p.muted", {}, "Pages teach what to tag; about twenty teach a layout. Sites teach which value belongs in the row and how values group, once two are corrected in the same way."),
    state.unusable_base &&
      h("p.problem", {}, `The crawl's model, ${state.unusable_base}, is not a model file here, so the bundled one stands in for it.`),
    pages > 0 && h("p.muted", {}, "The pages are saved in WebAnnotator format in ", h("code", {}, state.pages_folder)),
    h(
      "div.actions",
      {},
      button("Retrain", () => act("train"), { class: !state.candidate && "primary", disabled: !(sites || pages) || state.task.running }),
      h("a.button", { href: "#queue" }, "Open the queue"),
    ),
  );
}

function comparison({ sites, pages, trial, lessons }, act) {
  return h(
    "section.card",
    {},
    h("h2", {}, `A new model, trained on ${plural(sites, "site")} and ${plural(pages, "page")}`),
    h("p.muted", {}, trial ? methodOf(trial) : "There are no scores: too few sites are accepted to hold one out."),
    trial?.rows.length > 0 && scoreTable("rows", ["Right", "Of"], trial.rows.map(rightOnes)),
    trial?.labels.length > 0 && scoreTable("labels", ["F1 of exact labels", "Labels"], trial.labels.map(labelScores)),
    Object.keys(lessons).length > 0 && [h("h3", {}, "What it has learnt of rows and records"), lessonList(lessons)],
    h("p", {}, "If you keep it, it reads the job's pages again and the exports change. Your corrections stay."),
    h("div.actions", {}, button("Keep the model", () => act("keep"), { class: "primary" }), button("Discard", () => act("discard"))),
  );
}

function methodOf({ sites }) {
  const named = sites.slice(0, SITES_NAMED).join(", ") + (sites.length > SITES_NAMED ? ", …" : "");
  return `Scores on ${plural(sites.length, "site")} that a trial run did not see (${named}). Before is the model without any of your corrections.`;
}

function rightOnes({ name, total, before, after }) {
  return { title: TITLES[name], total, before, after, show: count };
}

function labelScores({ type, labels, before, after }) {
  const [old, now] = [before, after].map((score) => Math.round(100 * score));
  return { title: type ? typeTag(type) : "All types", total: labels, before: old, after: now, show: (n) => (n / 100).toFixed(2) };
}

function scoreTable(kind, firstHeadings, scores) {
  const headings = [...firstHeadings, "Before", "After", "Change"].map((text) => h("th", {}, text));
  const rows = scores.map(({ title, total, before, after, show }) => {
    const change = after - before;
    const shown = change ? `${change > 0 ? "+" : "−"}${show(Math.abs(change))}` : "–";
    const cells = [title, count(total), show(before), show(after)];
    return h("tr", {}, cells.map((cell) => h("td", {}, cell)), h("td", { "data-sign": Math.sign(change) }, shown));
  });
  return h(`table.scores.of-${kind}`, {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
}

function lessonList(lessons) {
  const items = Object.entries(lessons).map(([subject, weights]) => {
    const strongest = Object.entries(weights).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).slice(0, FEATURES_NAMED);
    const said = strongest.map(([feature, weight]) => `${weight > 0 ? "for" : "against"} “${feature}”`);
    return h("li", {}, h("b", {}, `${TITLES[subject] ?? subject}: `), said.join(", "));
  });
  return h("ul.lessons", {}, items);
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
