// What the page holds: its elements, and the data that came with it.

/** @typedef {{turn: number, role: string, tool?: string, failed?: boolean, text: string}} Turn */
/** @typedef {[left: number, top: number, width: number, height: number]} Row */
/** @typedef {{turns: [number, number], frame: number, rows: Row[]}} Outline */
/** @typedef {{turns: [number, number], width: number, height: number}} Frame */
/** @typedef {{turns: [number, number], dropped: boolean}} Cut */

/**
 * A turn, the words to mark in its text, and which of their matches to show.
 * @typedef {{turn: number, words?: string, match?: number}} Choice
 */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} id
 * @param {() => void} action
 */
export function button(id, action) {
  const found = element(id, HTMLButtonElement);
  found.addEventListener("click", action);
  return found;
}

/** @type {{turns: Turn[], outlines: Outline[], frames: Frame[], cuts: Cut[], history: string}} */
export const bundle = JSON.parse(element("data", HTMLElement).textContent);

/**
 * A test for the outlines, frames or cuts that hold a turn.
 * @param {number} turn
 * @returns {(run: Outline | Frame | Cut) => boolean}
 */
export function holding(turn) {
  return (run) => run.turns[0] <= turn && turn <= run.turns[1];
}
