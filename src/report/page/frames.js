// One frame at a time, with a turn outlined: paging, zooming, dragging, and the previews.

import { bundle, button, element, holding } from "./page.js";

/** @import {Row} from "./page.js" */

/** A press that moves further than this is a drag, and chooses no turn. */
const CLICK_PX = 4;

const pane = element("frames", HTMLElement);
const viewport = element("viewport", HTMLElement);
const sheet = element("sheet", HTMLElement);
const strip = element("previews", HTMLElement);
const images = [...sheet.querySelectorAll("img")];
const previews = [...strip.querySelectorAll("button")];
const zooms = [...element("zoom", HTMLElement).querySelectorAll("button")];
const previousFrame = button("previous-frame", () => openFrame(view.frame - 1));
const nextFrame = button("next-frame", () => openFrame(view.frame + 1));
const fullButton = button("full", () => setFull(!pane.classList.contains("full")));
const plainButton = button("plain", () => {
  plainButton.ariaPressed = `${pane.classList.toggle("plain")}`;
});

/** A zoom of 0 fits the frame's width. */
const view = { turn: 0, frame: 0, zoom: 1 };

/**
 * The point of the frame that a zoom or a resize holds still, and where it lies in the viewport, as
 * shares of that. It outlasts a zoom at which the frame cannot scroll.
 */
let anchor = { x: 0, y: 0, across: 0, down: 0 };
/** Where the anchor left the viewport. Any other position is the user's doing. */
let anchored = { left: 0, top: 0 };

function frameSize() {
  return bundle.frames[view.frame] ?? { width: 1, height: 1 };
}

/** Screen pixels for each pixel of the frame. */
function scale() {
  return view.zoom || viewport.clientWidth / frameSize().width;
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

/** Marks the cuts and the view's turn on its frame, and returns the rows of that turn. */
function drawOverlay() {
  const { width, height } = frameSize();
  const here = bundle.outlines.filter(({ frame }) => frame === view.frame);
  const rows = here.find(holding(view.turn))?.rows ?? [];
  const shape = shapeAround(rows);
  const cut = here.filter(({ turns }) => bundle.cuts.some(holding(turns[0])));
  element("overlay", SVGSVGElement).setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const [id, path] of Object.entries({
    outline: shape,
    shade: shape && `M0,0H${width}V${height}H0Z${shape}`,
    "cut-marks": cut.map(({ rows }) => shapeAround(rows)).join(""),
  })) {
    element(id, SVGPathElement).setAttribute("d", path);
  }
  return rows;
}

/** Boxes the part of the frame that is in view on its preview. */
function markInView() {
  const preview = previews[view.frame]?.querySelector("img");
  if (!preview) return;
  const { width, height } = frameSize();
  const shrink = preview.clientWidth / Math.max(width, height) / scale();
  Object.assign(element("in-view", HTMLElement).style, {
    left: `${preview.offsetLeft + viewport.scrollLeft * shrink}px`,
    top: `${preview.offsetTop + viewport.scrollTop * shrink}px`,
    width: `${Math.min(viewport.clientWidth, sheet.clientWidth) * shrink}px`,
    height: `${Math.min(viewport.clientHeight, sheet.clientHeight) * shrink}px`,
  });
}

/** Sizes the frame for the zoom, and scrolls it and the previews to their places. */
function place() {
  for (const zoom of zooms) zoom.ariaPressed = `${Number(zoom.value) === view.zoom}`;
  sheet.style.width = view.zoom ? `${frameSize().width * view.zoom}px` : "100%";
  sheet.classList.toggle("magnified", view.zoom > 1);
  viewport.scrollTo(
    anchor.x * scale() - anchor.across * viewport.clientWidth,
    anchor.y * scale() - anchor.down * viewport.clientHeight,
  );
  anchored = { left: viewport.scrollLeft, top: viewport.scrollTop };
  const preview = previews[view.frame];
  // `scrollIntoView` would move the page as well.
  strip.scrollLeft = preview
    ? preview.offsetLeft + (preview.offsetWidth - strip.clientWidth) / 2
    : 0;
  markInView();
}

/**
 * Takes the point that is now at these shares of the viewport as the anchor.
 * @param {number} across
 * @param {number} down
 */
function anchorAt(across, down) {
  const { scrollLeft: left, scrollTop: top, clientWidth, clientHeight } = viewport;
  const [x, y] = [(left + across * clientWidth) / scale(), (top + down * clientHeight) / scale()];
  anchor = { x, y, across, down };
  anchored = { left, top };
}

function followScroll() {
  const hasMoved = viewport.scrollLeft !== anchored.left || viewport.scrollTop !== anchored.top;
  if (hasMoved) anchorAt(0.5, 0.5);
  markInView();
}

/**
 * Shows a frame: where the view's turn starts in it, or else its top.
 * @param {number} frame
 */
function openFrame(frame) {
  if (!images[frame]) return;
  view.frame = frame;
  for (const [index, image] of images.entries()) image.hidden = index !== frame;
  for (const [index, preview] of previews.entries()) preview.ariaPressed = `${index === frame}`;
  element("frame-number", HTMLElement).textContent = `Frame ${frame + 1} of ${images.length}`;
  previousFrame.disabled = frame === 0;
  nextFrame.disabled = frame === images.length - 1;
  const [x, y] = drawOverlay()[0] ?? [0, 0];
  anchor = { x, y, across: 0.2, down: 0.25 };
  place();
}

/** @param {boolean} isFull */
function setFull(isFull) {
  fullButton.ariaPressed = `${pane.classList.toggle("full", isFull)}`;
  place();
}

/**
 * Outlines a turn in the frame that holds most of it. Without outlines, it only opens its frame.
 * @param {number} turn
 * @param {boolean} stays Whether the frame is to stay where it is, under the pointer.
 */
export function showInFrame(turn, stays) {
  view.turn = turn;
  if (stays) return void drawOverlay();
  const parts = bundle.outlines.filter(holding(turn));
  const longest = parts.toSorted((a, b) => b.rows.length - a.rows.length)[0];
  openFrame(longest?.frame ?? Math.max(0, bundle.frames.findIndex(holding(turn))));
}

/**
 * Lets the frame be dragged and clicked.
 * @param {(turn: number) => void} choose Is told of a click on a turn.
 */
export function onFrameClick(choose) {
  let press = { x: 0, y: 0, left: 0, top: 0, isDrag: false };
  sheet.addEventListener("pointerdown", ({ clientX: x, clientY: y, pointerId, pointerType }) => {
    press = { x, y, left: viewport.scrollLeft, top: viewport.scrollTop, isDrag: false };
    if (pointerType === "mouse") sheet.setPointerCapture(pointerId);
  });
  sheet.addEventListener("pointermove", ({ clientX, clientY, pointerId, pointerType }) => {
    // A finger scrolls the viewport by itself.
    if (pointerType !== "mouse" || !sheet.hasPointerCapture(pointerId)) return;
    const [dx, dy] = [clientX - press.x, clientY - press.y];
    press.isDrag ||= Math.hypot(dx, dy) > CLICK_PX;
    if (press.isDrag) viewport.scrollTo(press.left - dx, press.top - dy);
  });
  sheet.addEventListener("click", ({ clientX, clientY }) => {
    if (press.isDrag) return;
    const { left, top } = viewport.getBoundingClientRect();
    const [x, y] = [clientX - left - viewport.clientLeft, clientY - top - viewport.clientTop];
    anchorAt(x / viewport.clientWidth, y / viewport.clientHeight);
    /** @param {Row} row */
    const isHit = ([x, y, w, h]) =>
      x <= anchor.x && anchor.x < x + w && y <= anchor.y && anchor.y < y + h;
    const hit = bundle.outlines.find(({ frame, rows }) => frame === view.frame && rows.some(isHit));
    if (hit) choose(hit.turns[0]);
  });
}

for (const [index, preview] of previews.entries()) {
  preview.addEventListener("click", () => openFrame(index));
}
for (const zoom of zooms) {
  zoom.addEventListener("click", () => {
    followScroll();
    view.zoom = Number(zoom.value);
    place();
  });
}
viewport.addEventListener("scroll", followScroll);
addEventListener("resize", place);
addEventListener("popstate", () => setFull(false));
addEventListener("keydown", ({ key }) => key === "Escape" && setFull(false));
