// The command that a key gives on the screen of a site.

import { types } from "./types.js";

const NUDGES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export function commandOf(event, actions, { isRepeated, isInRow, hasSelection, records }) {
  const { key, shiftKey, ctrlKey, metaKey, altKey, target } = event;
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && actions.undo;
  // With text selected, these keys extend the selection as usual.
  if (shiftKey && NUDGES[key]) return !hasSelection && (() => actions.resize(...NUDGES[key]));
  if (key === "Enter") return !target.closest?.("a, button:not([data-chooses].line)") && (hasSelection ? actions.take : actions.type);
  const type = types.find((each) => each.key === key);
  if (type) return () => actions.label(type.name, isRepeated);
  if (/^[1-9]$/.test(key)) return isInRow ? () => actions.pick(key - 1) : records[key - 1] && (() => actions.move(records[key - 1].number));
  return {
    ArrowUp: () => actions.step(-1),
    ArrowDown: () => actions.step(1),
    ArrowLeft: () => actions.stepOnPage(-1),
    ArrowRight: () => actions.stepOnPage(1),
    Escape: actions.escape,
    Delete: () => actions.delete(shiftKey),
    Backspace: () => actions.delete(shiftKey),
    0: !isInRow && (() => actions.move("none")),
    n: !isInRow && (() => actions.move("new")),
    a: actions.accept,
    k: actions.skip,
    u: actions.undo,
    ".": () => actions.tab(!isInRow),
    "/": actions.find,
  }[key];
}
