// The sandboxed frame that shows a page. No script runs in it; this module paints it from outside.
// The server counts characters, where JavaScript counts UTF-16 units, hence the spreading of strings.

import { address } from "./api.js";
import { h } from "./dom.js";
import { typeOf } from "./types.js";

export class Frame {
  #runs = [];
  #painted = new Set();
  #document;

  constructor(site, url, { onKey, onChoose }) {
    const src = address("frame", { site, url });
    this.url = url;
    this.element = h("iframe", { sandbox: "allow-same-origin", title: "The page", src });
    this.loaded = new Promise((resolve) => this.element.addEventListener("load", resolve)).then(() => {
      this.#document = this.element.contentDocument;
      this.#runs = [...this.#document.querySelectorAll("[data-at]")]
        .map((span) => ({ span, start: Number(span.dataset.at), letters: [...span.textContent] }))
        .sort((one, other) => one.start - other.start);
      this.#document.addEventListener("keydown", onKey);
      this.#document.addEventListener("click", (event) => {
        if (!this.selection()) onChoose(event.target.closest("mark")?.dataset.id ?? null);
      });
    });
  }

  paint(marks, chosen) {
    const byRun = new Map();
    for (const mark of this.#runs.length ? marks : []) {
      let place = this.#placeAt(mark.start);
      do {
        const run = this.#runs[place];
        byRun.set(run, [...(byRun.get(run) ?? []), mark]);
      } while (this.#runs[++place]?.start < mark.end);
    }
    for (const run of new Set([...this.#painted, ...byRun.keys()])) {
      const ofRun = byRun.get(run) ?? [];
      // A directory has thousands of marks, and a key changes few of them.
      const look = ofRun.map(({ id, records }) => `${id} ${id === chosen} ${records.length > 0}`).join();
      if (look !== run.look) run.span.replaceChildren(...pieces(run, ofRun, chosen));
      run.look = look;
    }
    this.#painted = new Set(byRun.keys());
  }

  reveal() {
    const mark = this.#document?.querySelector("mark.chosen");
    const box = mark?.getBoundingClientRect();
    if (box && (box.top < 40 || box.bottom > this.element.clientHeight - 40)) mark.scrollIntoView({ block: "center" });
  }

  // The selected part of the page's text, or null.
  selection() {
    const selection = this.#document?.getSelection();
    if (!selection?.toString().trim()) return null;
    const range = selection.getRangeAt(0);
    const touched = this.#runs.filter((run) => range.intersectsNode(run.span));
    if (!touched.length) return null;
    const offsetIn = (run, node, offset, otherwise) => {
      if (!run.span.contains(node)) return run.start + otherwise;
      const before = this.#document.createRange();
      before.setStart(run.span, 0);
      before.setEnd(node, offset);
      return run.start + [...before.toString()].length;
    };
    const last = touched.at(-1);
    return {
      start: offsetIn(touched[0], range.startContainer, range.startOffset, 0),
      end: offsetIn(last, range.endContainer, range.endOffset, last.letters.length),
    };
  }

  unselect() {
    this.#document?.getSelection().removeAllRanges();
  }

  // Selects the next occurrence, and takes the keyboard so that a type's key labels it.
  find(text) {
    const isFound = this.element.contentWindow.find(text, false, false, true);
    if (isFound) this.element.contentWindow.focus();
    return isFound;
  }

  #placeAt(offset) {
    let [low, high] = [0, this.#runs.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.#runs[middle].start <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

// A run's text, cut at the ends of its marks. A value that is not in the text stands as a chip.
function pieces({ start, letters }, marks, chosen) {
  const within = (offset) => Math.min(Math.max(offset - start, 0), letters.length);
  const ends = marks.flatMap((mark) => [within(mark.start), within(mark.end)]);
  const cuts = [...new Set([0, letters.length, ...ends])].sort((one, other) => one - other);
  return cuts.flatMap((cut, place) => {
    const chips = marks.filter((mark) => mark.start === mark.end && within(mark.start) === cut);
    const over = marks.filter((mark) => within(mark.start) <= cut && cut < within(mark.end));
    const top = over.find((mark) => mark.id === chosen) ?? over.at(-1);
    const text = letters.slice(cut, cuts[place + 1] ?? cut).join("");
    const isLast = top && top.end <= start + cuts[place + 1];
    return [...chips.map((mark) => markElement(mark, chosen, "", true)), top ? markElement(top, chosen, text, isLast) : text];
  });
}

function markElement(mark, chosen, text, isLast) {
  const { hue, title } = typeOf(mark.type);
  const element = h("mark", { "--hue": hue, "data-id": mark.id, "data-type": mark.type, "data-title": isLast && title }, text);
  if (!text) element.dataset.value = mark.value;
  element.classList.toggle("chosen", mark.id === chosen);
  element.classList.toggle("loose", !mark.records.length);
  return element;
}
