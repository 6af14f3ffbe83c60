// Chooses the turn to show. The address names it, and each link followed is a step for Back.

import { onFrameClick, showInFrame } from "./frames.js";
import { bundle, button, element } from "./page.js";
import { onSearch } from "./search.js";
import { revealText, showText } from "./text.js";

/** @import {Choice} from "./page.js" */

const turnField = element("turn", HTMLInputElement);
const citations = document.querySelectorAll("#handoff a");

/** @type {Choice} */
let chosen = { turn: 0 };

/**
 * @param {Choice} choice
 * @param {boolean} stays Whether the frame is to stay where it is.
 */
function show(choice, stays = false) {
  chosen = choice;
  turnField.value = `${choice.turn}`;
  for (const link of citations) {
    link.ariaCurrent = `${link.getAttribute("href") === `#turn-${choice.turn}`}`;
  }
  // The text comes first, since a notice above it takes room from the frame.
  showText(choice);
  showInFrame(choice.turn, stays);
}

/**
 * Moves within the viewer, which is no step for Back.
 * @param {Choice} choice
 */
function choose(choice, stays = false) {
  if (!bundle.turns[choice.turn - 1]) return;
  show(choice, stays);
  history.replaceState(choice, "", `#turn-${choice.turn}`);
}

/** @param {string | null} hash */
function turnNamed(hash) {
  return bundle.turns[Number(/^#turn-(\d+)$/.exec(hash ?? "")?.[1]) - 1]?.turn;
}

/**
 * @param {Element | null} link
 * @returns {Choice | undefined}
 */
function cited(link) {
  const turn = turnNamed(link?.getAttribute("href") ?? null);
  const words = link?.querySelector("q")?.textContent.replace(/^(…|\.{3}| )+|(…|\.{3}| )+$/g, "");
  return turn ? { turn, words } : undefined;
}

/** An entry that has been seen holds its choice, and the browser scrolls back to where it was. */
function followAddress() {
  if (bundle.turns[history.state?.turn - 1]) return show(history.state);
  const turn = turnNamed(location.hash);
  if (turn) {
    show({ turn });
    revealText();
  } else if (!chosen.turn) {
    show(cited(document.querySelector("#handoff .evidence")) ?? { turn: 1 });
  }
  history.replaceState(chosen, "");
}

addEventListener("click", (click) => {
  const choice = click.target instanceof Element && cited(click.target.closest("a"));
  if (!choice || click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  history.pushState(choice, "", `#turn-${choice.turn}`);
  show(choice);
  revealText();
});
onSearch((choice) => {
  choose(choice);
  revealText();
});
onFrameClick((turn) => choose({ turn }, true));
button("previous", () => choose({ turn: chosen.turn - 1 }));
button("next", () => choose({ turn: chosen.turn + 1 }));
turnField.addEventListener("change", () => choose({ turn: turnField.valueAsNumber }));
addEventListener("popstate", followAddress);

for (const time of document.querySelectorAll("time")) {
  const saved = new Date(time.dateTime);
  time.textContent = saved.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}
followAddress();
