// The frame around the views, and the choice of a view by the address's fragment.

import { address, get, request } from "./api.js";
import { button, fill, h, notice, toast } from "./dom.js";
import { showEditor } from "./editor.js";
import { showLearning } from "./learning.js";
import { showTable } from "./tables.js";
import { setTypes } from "./types.js";

const VIEWS = { sites: showTable, contacts: showTable, pages: showTable, page: showEditor, learning: showLearning };
const FORMATS = { xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", vcf: "vCard" };
const main = document.getElementById("view");
let leaving = new AbortController();
let onViewKey;

function onKey(event) {
  if (event.target.closest?.("input, select") || document.querySelector("dialog[open]")) return;
  if (event.key === "?") document.getElementById("keys").showModal();
  else if (onViewKey?.(event)) event.preventDefault();
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [given, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(VIEWS, given) ? given : "sites";
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  const root = h("div.view");
  const parameters = Object.fromEntries(new URLSearchParams(query));
  const fail = (error) => {
    const actions = [button("Try again", show), h("a.button", { href: "#sites" }, "All sites")];
    fill(root, notice("This cannot be shown", error.message, actions));
  };
  fill(main, root);
  onViewKey = null;
  try {
    const handler = await VIEWS[name]({ name, root, parameters, signal, fail, onKey });
    if (!signal.aborted) onViewKey = handler;
  } catch (error) {
    fail(error);
  }
}

async function download(name) {
  document.getElementById("exports").hidePopover();
  toast(`Writing ${name}…`, "info");
  try {
    const href = URL.createObjectURL(await (await request(address("export", { name }))).blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(error.message);
  }
}

function listExports(names) {
  const buttons = (prefix) =>
    names
      .filter((name) => name.startsWith(prefix))
      .map((name) => button([FORMATS[name.split(".")[1]], h("span.muted", {}, name)], () => download(name)));
  fill(
    document.getElementById("exports"),
    [h("h3", {}, "One row a site"), buttons("table")],
    [h("h3", {}, "One row a contact"), buttons("contacts")],
  );
}

document.addEventListener("keydown", onKey);
document.getElementById("show-keys").onclick = () => document.getElementById("keys").showModal();
for (const closer of document.querySelectorAll("[data-closes]")) {
  closer.onclick = () => closer.closest("dialog").close();
}
try {
  const { name, types, exports } = await get("overview");
  document.title = `${name} · Review`;
  document.getElementById("job").textContent = name;
  setTypes(types);
  listExports(exports);
  window.addEventListener("hashchange", show);
  show();
} catch (error) {
  fill(main, notice("The review cannot start", error.message));
}
