// From one site or page of the queue to the next.

import { get } from "./api.js";
import { route } from "./dom.js";

const skipped = new Set();
const keyOf = (name, { site, url }) => (name === "site" ? site : `${site} ${url}`);

export const skip = (name, view) => skipped.add(keyOf(name, view));

// `name` is "site" or "page".
export async function openNext(name, view, signal) {
  const table = name === "site" ? "queue" : "pages";
  const isPassed = (row) => skipped.has(keyOf(name, row)) || keyOf(name, row) === keyOf(name, view);
  for (let offset = 0; ; ) {
    const { rows } = await get("rows", { table, status: "open", sort: "confidence", offset });
    if (signal.aborted) return;
    const next = rows.find((row) => !isPassed(row));
    if (next || !rows.length) {
      if (!next) skipped.clear();
      location.hash = next ? route(name, { site: next.site, url: next.url }) : route(table, { status: "open" });
      return;
    }
    offset += rows.length;
  }
}
