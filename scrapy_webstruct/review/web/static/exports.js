// The dialog that downloads any output of the crawl, for all rows or for those that a table shows.

import { address, request } from "./api.js";
import { button, fill, h, toast } from "./dom.js";

const FORMATS = { xlsx: "Excel", csv: "CSV", tsv: "TSV", jsonl: "JSON Lines", json: "JSON", xml: "XML", vcf: "vCard" };
const dialog = document.getElementById("exports");
const choice = document.getElementById("export-rows");
const [ofShown, ofAll] = choice.elements;
let shown;

export function setExports(exports) {
  const file = (name, format) => button(FORMATS[format], () => download(`${name}.${format}`), { "aria-label": `${name}.${format}` });
  const rows = exports.map(([name, title, formats]) => h("li", {}, h("span", {}, title), formats.map((format) => file(name, format))));
  fill(document.getElementById("export-files"), rows);
}

// With null, no table is shown.
export const offerRows = (rows) => (shown = rows);

function open() {
  choice.hidden = !shown;
  document.getElementById("rows-shown").textContent = shown?.title ?? "";
  (shown?.isFiltered ? ofShown : ofAll).checked = true;
  dialog.showModal();
}

async function download(name) {
  dialog.close();
  toast(`Writing ${name}…`, "info");
  try {
    const response = await request(address("export", { ...(ofShown.checked && shown?.query), name }));
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const notes = decodeURIComponent(response.headers.get("X-Notes"));
    if (notes) toast(`${name}: ${notes}`, "note");
  } catch (error) {
    toast(error.message);
  }
}

document.getElementById("show-exports").onclick = open;
