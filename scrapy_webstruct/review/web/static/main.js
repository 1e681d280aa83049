// The frame around the views, and the choice of a view by the address's fragment.

import { get } from "./api.js";
import { button, fill, h, notice } from "./dom.js";
import { showEditor } from "./editor.js";
import { offerRows, setExports } from "./exports.js";
import { showLearning } from "./learning.js";
import { showTable } from "./tables.js";
import { setTypes } from "./types.js";

const VIEWS = { sites: showTable, contacts: showTable, queue: showTable, pages: showTable, site: showEditor, page: showEditor, learning: showLearning };
const main = document.getElementById("view");
let leaving = new AbortController();
let onViewKey, list;

function onKey(event) {
  if (event.target.closest?.("input, select") || document.querySelector("dialog[open], :popover-open")) return;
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
  offerRows(null);
  try {
    const handler = await VIEWS[name]({ name, root, parameters, signal, fail, onKey, list });
    if (!signal.aborted) onViewKey = handler;
  } catch (error) {
    fail(error);
  }
}

document.addEventListener("keydown", onKey);
document.getElementById("show-keys").onclick = () => document.getElementById("keys").showModal();
for (const closer of document.querySelectorAll("[data-closes]")) {
  closer.onclick = () => closer.closest("dialog").close();
}
try {
  const { name, types, exports, header, own_columns: ownColumns } = await get("overview");
  list = { header, ownColumns };
  document.title = `${name} · Review`;
  document.getElementById("job").textContent = name;
  setTypes(types);
  setExports(exports);
  window.addEventListener("hashchange", show);
  show();
} catch (error) {
  fill(main, notice("The review cannot start", error.message));
}
