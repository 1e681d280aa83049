// Every element is built here. Strings become text nodes, never markup.

export function h(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (value === false || value == null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value === true && !key.startsWith("aria") ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) nodes.append(child);
  element.replaceChildren(nodes);
  return element;
}

export function notice(title, text, ...actions) {
  return h("div.notice", {}, h("h2", {}, title), h("p", {}, text), h("div.actions", {}, actions));
}

export function button(label, onclick, properties = {}) {
  return h("button", { onclick, ...properties }, label);
}

export function meter(confidence) {
  if (confidence == null) return null;
  const level = confidence < 0.6 ? "low" : confidence < 0.8 ? "middle" : "high";
  return h(`span.meter.${level}`, { "--share": confidence, title: "Confidence" }, confidence.toFixed(2));
}

let toastTimer;

export function toast(message, kind = "error") {
  const box = document.getElementById("toast");
  Object.assign(box, { textContent: message, className: kind, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, kind === "info" ? 2500 : 8000);
}

export const hideToast = () => (document.getElementById("toast").hidden = true);

export const count = (number) => number.toLocaleString("en");

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const shortUrl = (url) => url.replace(/^https?:\/\/(www\.)?/, "");

export function route(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return `#${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export const keyed = (label, key, action, properties) => button([label, h("kbd", {}, key)], action, properties);

// A list in which only Enter or a click commits, where a select would commit with each arrow key.
export function menu(label, name, entries) {
  const choices = entries.map(([text, action, isCurrent]) => button(text, () => (list.hidePopover(), action()), { role: "menuitem", "aria-current": isCurrent }));
  const list = h("div.menu", { popover: true, role: "menu", "aria-label": name }, choices);
  const opener = h("button.opener", { "aria-label": name, "aria-haspopup": "menu" }, h("span", {}, label));
  opener.popoverTargetElement = list;
  list.addEventListener("beforetoggle", () => {
    const { left, bottom } = opener.getBoundingClientRect();
    list.style.setProperty("--left", `${left}px`);
    list.style.setProperty("--top", `${bottom + 4}px`);
  });
  (choices.find((choice) => choice.ariaCurrent) ?? choices[0]).autofocus = true;
  list.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    choices.at((choices.indexOf(document.activeElement) + by) % choices.length).focus();
  });
  return [opener, list];
}
