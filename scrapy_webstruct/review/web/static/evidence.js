// One line that says where a value comes from.

import { h, shortUrl } from "./dom.js";

const PLACES = { link: "In a link", markup: "In the page's markup" };
const SOURCES = { address: "the address", phone: "the phone number", page: "the page", site: "the site's domain and language" };

export function evidenceLine(evidence) {
  if (!evidence) return null;
  const { origin, before = "", text, after = "", url } = evidence;
  if (origin === "entered") return h("span.evidence", {}, "Entered by you");
  const lead = origin === "inferred" ? `Inferred from ${SOURCES[evidence.inferred_from]}` : PLACES[origin];
  const quote = lead
    ? [h("span.after", {}, lead, text && [": ", h("mark", {}, text)])]
    : [h("span.before", {}, h("bdi", {}, before.trimEnd())), h("mark", {}, text), h("span.after", {}, evidence.is_gone ? " (no longer on the page)" : after.trimStart())];
  return h("span.evidence", {}, quote, url && h("span.source", { title: url }, pageName(url)));
}

export const pageName = (url) => (/^https?:/.test(url) ? shortUrl(url).replace(/^[^/]*\/?/, "/") : url);
