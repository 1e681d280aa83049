// The entity types, and the dialog in which the user adds their own.

import { post } from "./api.js";
import { button, fill, h } from "./dom.js";

const FOUND_BY_RULES = { social: "Profile", ids: "Register no." };
const dialog = document.getElementById("types");
const form = document.getElementById("new-type");
const problem = document.getElementById("type-error");

export let types = [];

export function setTypes(all) {
  types = all;
  const rows = all
    .filter((type) => type.is_own)
    .map(({ name, key }) =>
      h("li", {}, typeTag(name), key && h("kbd", {}, key), button("Remove", () => change("remove_type", name))),
    );
  fill(document.getElementById("own-types"), rows);
}

export function typeOf(name) {
  const title = Object.hasOwn(FOUND_BY_RULES, name) ? FOUND_BY_RULES[name] : name;
  return types.find((type) => type.name === name) ?? { name, title, hue: 205 };
}

export const typeTag = (name) => h("span.tag", { "--hue": typeOf(name).hue }, typeOf(name).title);

export function editTypes(onClose) {
  problem.textContent = "";
  dialog.onclose = onClose;
  dialog.showModal();
}

async function change(request, name) {
  try {
    setTypes((await post(request, { name })).types);
    problem.textContent = "";
    form.reset();
  } catch (error) {
    problem.textContent = error.message;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  change("add_type", form.elements.type.value);
});
