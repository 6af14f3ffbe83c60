// Steps through every match of the search field's words, from the first in the history.

import { bundle, button, element } from "./page.js";
import { pattern } from "./text.js";

/** @import {Choice} from "./page.js" */

const searchField = element("search", HTMLInputElement);
const tally = element("found", HTMLElement);

/** The words last searched for, how often each turn has them, and which match in all is shown. */
let search = { words: "", counts: [0], total: 0, at: 0 };

/**
 * @param {1 | -1} step
 * @returns {Choice | undefined}
 */
function advance(step) {
  const words = searchField.value.trim();
  if (!words) return;
  if (words !== search.words) {
    const wanted = pattern(words);
    const counts = bundle.turns.map(({ text }) => text.match(wanted)?.length ?? 0);
    const total = counts.reduce((sum, count) => sum + count, 0);
    search = { words, counts, total, at: step > 0 ? -1 : 0 };
  }
  tally.textContent = "not found";
  if (!search.total) return;
  search.at = (search.at + step + search.total) % search.total;
  tally.textContent = `${search.at + 1} of ${search.total}`;
  let match = search.at;
  for (const [index, count] of search.counts.entries()) {
    if (match < count) return { turn: index + 1, words, match };
    match -= count;
  }
}

/** @param {(choice: Choice) => void} choose Is told of each match that the user steps to. */
export function onSearch(choose) {
  /** @param {1 | -1} step */
  const go = (step) => {
    const hit = advance(step);
    if (hit) choose(hit);
  };
  button("next-match", () => go(1));
  button("previous-match", () => go(-1));
  searchField.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
    if (key === "Enter" && !isComposing) go(shiftKey ? -1 : 1);
  });
  searchField.addEventListener("input", () => {
    search.words = "";
    tally.textContent = "";
  });
}
