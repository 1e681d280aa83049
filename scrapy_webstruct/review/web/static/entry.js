// The small form in which a value is typed. It stays open, with the reason, if that is refused.

import { button, h } from "./dom.js";
import { typeOf, types } from "./types.js";

export function entryForm({ label, value = "", asksType, isSiteName, save, close }) {
  const input = h("input", { name: "text", value, "aria-label": label, autocomplete: "off" });
  const options = [...types, typeOf("social"), typeOf("ids")].map(({ name, title }) => h("option", { value: name, selected: name === "TEL" }, title));
  const type = asksType && h("select", { "aria-label": "Type" }, options);
  const onlyHere = h("input", { type: "checkbox" });
  const scope = h("label", { hidden: !isSiteName }, onlyHere, "Only this record: it is another firm's");
  const problem = h("p.problem", { role: "alert" });
  if (type) type.onchange = () => (scope.hidden = type.value !== "ORG");

  function onsubmit(event) {
    event.preventDefault();
    const values = { text: input.value, type: type?.value, only_here: onlyHere.checked };
    save(values).catch((error) => (problem.textContent = error.message));
  }

  const onkeydown = (event) => event.key === "Escape" && (event.stopPropagation(), close());
  const form = h("form.entry", { onsubmit, onkeydown }, type, input, h("button.primary", {}, "Save"), button("Cancel", close, { type: "button" }), scope, problem);
  return { form, input };
}
