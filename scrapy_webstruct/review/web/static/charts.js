// The two small charts above a table.

import { count, h } from "./dom.js";

export const STATUSES = {
  found: "Found",
  no_contacts: "No contacts",
  parked: "Parked",
  platform: "On a platform",
  needs_javascript: "Needs JavaScript",
  blocked: "Blocked",
  http_error: "HTTP error",
  unreachable: "Unreachable",
  invalid_url: "Invalid address",
  not_crawled: "Not crawled",
};
const FAILED = ["needs_javascript", "blocked", "http_error", "unreachable", "invalid_url"];

export const statusBadge = (status) => h("span.status", { "data-status": status }, STATUSES[status] ?? status);

export function statusChart(counts, chosen, choose) {
  const present = Object.keys(STATUSES).filter((status) => counts[status]);
  const parts = present.map((status) => h("span", { "data-status": status, "--count": counts[status] }));
  const legend = present.map((status) => {
    const onclick = () => choose(status === chosen ? "" : status);
    return h("button", { onclick, "aria-pressed": status === chosen }, statusBadge(status), h("b", {}, count(counts[status])));
  });
  const failed = FAILED.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
  const onclick = () => choose(chosen === "failed" ? "" : "failed");
  if (failed) legend.push(h("button", { onclick, "aria-pressed": chosen === "failed" }, "All that failed", h("b", {}, count(failed))));
  return h("section.card.chart", {}, h("h2", {}, "Status"), h("div.stack", {}, parts), h("div.legend", {}, legend));
}

export function fillChart(filled, total, titles) {
  const bars = Object.entries(filled)
    .filter(([field, number]) => number || field !== "other")
    .map(([field, number]) => {
      const share = total ? number / total : 0;
      const title = `${count(number)} of ${count(total)}`;
      return h("div.fill", { "--share": share, title }, h("span", {}, titles[field]), h("b", {}, `${Math.round(100 * share)}%`));
    });
  return h("section.card.chart", {}, h("h2", {}, "Fields filled"), h("div.fills", {}, bars));
}
