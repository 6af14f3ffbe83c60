// The exact text of one turn, with words marked in it, and what the message lacks of it.

import { bundle, element, holding } from "./page.js";

/** @import {Choice} from "./page.js" */

/** One letter can match a million times in a turn, so marks reach this far from the current one. */
const MARKS_AROUND = 500;

const exact = element("exact", HTMLElement);

/**
 * Matches the words whatever their case, their spacing and the escaping of quotation marks.
 * @param {string} words
 */
export function pattern(words) {
  const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(escaped.replace(/\s+/g, "\\s+").replaceAll('\\\\"', '\\\\?"'), "gi");
}

/** @param {number} turn */
function lackOf(turn) {
  if (bundle.history === "omitted") {
    return "Left out: the message has no history, so a reader has to look this turn up.";
  }
  const cut = bundle.cuts.find(holding(turn));
  if (!cut) return "";
  return cut.dropped
    ? "Left out of the frames to fit the budget. A reader can look it up."
    : "Cut: the frames hold only part of this. A reader can look up the rest.";
}

/** @param {Choice} choice */
export function showText({ turn, words = "", match = 0 }) {
  const { role = "", tool, failed, text = "" } = bundle.turns[turn - 1] ?? {};
  const badge = element("role", HTMLElement);
  badge.textContent = [role, tool, failed && "failed"].filter(Boolean).join(" · ");
  badge.dataset.role = failed ? "failed" : role;
  const lack = element("lack", HTMLElement);
  lack.textContent = lackOf(turn);
  lack.hidden = !lack.textContent;

  /** @type {(string | HTMLElement)[]} */
  const pieces = [];
  let [count, end] = [0, 0];
  for (const { 0: found, index } of words.trim() ? text.matchAll(pattern(words)) : []) {
    const distance = count++ - match;
    if (distance < -MARKS_AROUND) continue;
    if (distance > MARKS_AROUND) break;
    const mark = document.createElement("mark");
    mark.textContent = found;
    if (distance === 0) mark.ariaCurrent = "true";
    pieces.push(text.slice(end, index), mark);
    end = index + found.length;
  }
  exact.replaceChildren(...pieces, text.slice(end));
  const current = exact.querySelector("mark[aria-current]");
  exact.scrollTop = current instanceof HTMLElement ? current.offsetTop - exact.clientHeight / 3 : 0;
}

/** Scrolls the page to the viewer, and to the text if the screen is too low for all of it. */
export function revealText() {
  element("viewer", HTMLElement).scrollIntoView({ block: "nearest" });
  exact.scrollIntoView({ block: "nearest" });
}
