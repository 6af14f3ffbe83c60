// Shows one turn at a time: outlined in its frame, above its exact text. The address names the turn.

/** @typedef {{turn: number, role: string, tool?: string, failed?: boolean, text: string}} Turn */
/** @typedef {[left: number, top: number, width: number, height: number]} Row */
/** @typedef {{turns: [number, number], frame: number, rows: Row[]}} Outline */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {{turns: Turn[], outlines: Outline[]}} */
const { turns, outlines } = JSON.parse(element("data", HTMLElement).textContent);
const viewport = element("viewport", HTMLElement);
const sheet = element("sheet", HTMLElement);
const exact = element("exact", HTMLElement);
const turnField = element("turn", HTMLInputElement);
const searchField = element("search", HTMLInputElement);
const frames = [...sheet.querySelectorAll("img")];
const previews = [...element("previews", HTMLElement).querySelectorAll("button")];
const zooms = [...element("zoom", HTMLElement).querySelectorAll("button")];

/** A zoom of 0 fits the frame's width. */
const view = { turn: 0, frame: 0, zoom: 1 };

/** @param {number} turn */
function outlinesOf(turn) {
  return outlines.filter(({ turns: [first, last] }) => first <= turn && turn <= last);
}

/**
 * One shape around rows: down their right ends and back up their left.
 * @param {Row[]} rows
 */
function shapeAround(rows) {
  // Rows end where their last word does, which would leave a ragged edge.
  const edge = Math.max(...rows.map(([x, , w]) => x + w));
  const right = rows.flatMap(([x, y, w, h], index) => {
    const end = index < rows.length - 1 ? edge : x + w;
    return [`${end},${y}`, `${end},${y + h}`];
  });
  const left = rows.flatMap(([x, y, , h]) => [`${x},${y}`, `${x},${y + h}`]);
  return rows.length ? `M${[...right, ...left.reverse()].join("L")}Z` : "";
}

/** Shows the view's frame at its zoom, and returns the rows of its turn there. */
function drawFrame() {
  const image = frames[view.frame];
  if (!image) return [];
  for (const frame of frames) frame.hidden = frame !== image;
  for (const [index, button] of previews.entries()) button.ariaPressed = `${index === view.frame}`;
  for (const button of zooms) button.ariaPressed = `${Number(button.value) === view.zoom}`;
  const [width, height] = ["width", "height"].map((side) => Number(image.getAttribute(side)));
  sheet.style.width = view.zoom ? `${Number(width) * view.zoom}px` : "100%";
  sheet.classList.toggle("magnified", view.zoom > 1);

  const rows = outlinesOf(view.turn).find(({ frame }) => frame === view.frame)?.rows ?? [];
  const shape = shapeAround(rows);
  element("overlay", SVGSVGElement).setAttribute("viewBox", `0 0 ${width} ${height}`);
  element("outline", SVGPathElement).setAttribute("d", shape);
  element("shade", SVGPathElement).setAttribute("d", shape && `M0,0H${width}V${height}H0Z${shape}`);
  return rows;
}

/** Screen pixels for each pixel of the frame. */
function scale() {
  return sheet.clientWidth / Number(frames[view.frame]?.getAttribute("width"));
}

function revealTurn() {
  const [left, top] = drawFrame()[0] ?? [0, 0];
  viewport.scrollTo(left * scale() - viewport.clientWidth / 3, top * scale() - 48);
}

/**
 * Where the words are in the text, whatever their case and the spaces between them.
 * @param {string} words
 */
function pattern(words) {
  const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(escaped.replace(/\s+/g, "\\s+"), "i");
}

/**
 * @param {Turn} turn
 * @param {string} words
 */
function drawText({ role, tool, failed, text }, words) {
  const badge = element("role", HTMLElement);
  badge.textContent = [role, tool, failed && "failed"].filter(Boolean).join(" · ");
  badge.dataset.role = failed ? "failed" : role;
  const match = words.trim() ? pattern(words).exec(text) : null;
  if (!match) {
    exact.replaceChildren(text);
    exact.scrollTop = 0;
    return;
  }
  const mark = document.createElement("mark");
  mark.textContent = match[0];
  exact.replaceChildren(
    text.slice(0, match.index),
    mark,
    text.slice(match.index + match[0].length),
  );
  exact.scrollTop = mark.offsetTop - exact.clientHeight / 2;
}

/**
 * @param {number} number
 * @param {string} words What to highlight in its text.
 */
function choose(number, words = "") {
  const turn = turns[number - 1];
  if (!turn) return;
  view.turn = number;
  const places = outlinesOf(number);
  const longest = places.toSorted((a, b) => b.rows.length - a.rows.length)[0];
  view.frame = longest?.frame ?? view.frame;
  turnField.value = `${number}`;
  element("found", HTMLElement).textContent = "";
  for (const link of document.querySelectorAll("#handoff a")) {
    link.ariaCurrent = `${link.getAttribute("href") === `#turn-${number}`}`;
  }
  history.replaceState(null, "", `#turn-${number}`);
  drawText(turn, words);
  revealTurn();
}

/** @param {Element} link */
function follow(link) {
  const number = Number(link.getAttribute("href")?.slice("#turn-".length));
  choose(number, link.querySelector("q")?.textContent.replace(/^…|…$/g, ""));
}

/** @param {boolean} backwards */
function search(backwards) {
  const words = pattern(searchField.value);
  const hits = turns.filter(({ text }) => words.test(text));
  const hit = backwards
    ? (hits.findLast(({ turn }) => turn < view.turn) ?? hits.at(-1))
    : (hits.find(({ turn }) => turn > view.turn) ?? hits[0]);
  if (hit) choose(hit.turn, searchField.value);
  const found = hit ? `${hits.indexOf(hit) + 1} of ${hits.length}` : "not found";
  element("found", HTMLElement).textContent = found;
}

/** @param {MouseEvent} click */
function chooseAt(click) {
  const corner = sheet.getBoundingClientRect();
  const [x, y] = [(click.clientX - corner.left) / scale(), (click.clientY - corner.top) / scale()];
  /** @param {Row} row */
  const holds = ([left, top, w, h]) => left <= x && x < left + w && top <= y && y < top + h;
  const hit = outlines.find(({ frame, rows }) => frame === view.frame && rows.some(holds));
  if (!hit) return;
  // The frame stays where it is, under the pointer.
  const { scrollLeft, scrollTop } = viewport;
  choose(hit.turns[0]);
  view.frame = hit.frame;
  drawFrame();
  viewport.scrollTo(scrollLeft, scrollTop);
}

function followAddress() {
  choose(Number(/^#turn-(\d+)$/.exec(location.hash)?.[1]));
}

for (const link of document.querySelectorAll("#handoff a")) {
  link.addEventListener("click", (click) => {
    click.preventDefault();
    follow(link);
    element("viewer", HTMLElement).scrollIntoView({ block: "nearest" });
  });
}
for (const [index, button] of previews.entries()) {
  button.addEventListener("click", () => {
    view.frame = index;
    revealTurn();
  });
}
for (const button of zooms) {
  button.addEventListener("click", () => {
    view.zoom = Number(button.value);
    revealTurn();
  });
}
sheet.addEventListener("click", chooseAt);
element("previous", HTMLElement).addEventListener("click", () => choose(view.turn - 1));
element("next", HTMLElement).addEventListener("click", () => choose(view.turn + 1));
turnField.addEventListener("change", () => choose(turnField.valueAsNumber));
searchField.addEventListener("keydown", ({ key, shiftKey }) => {
  if (key === "Enter" && searchField.value.trim()) search(shiftKey);
});
addEventListener("hashchange", followAddress);

followAddress();
if (!view.turn) {
  const evidence = document.querySelector("#handoff .evidence");
  if (evidence) follow(evidence);
  else choose(1);
}
