// The frames, the exact text and the search.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chat, DESKTOP, isOnScreen, open, PHONE, report, sample, words } from "./browser.mjs";

const CURRENT = "#exact mark[aria-current]";
const whole = report(sample());

const texts = Array.from({ length: 3000 }, (_, at) => `Step ${at} moved parcel ${at * 7919} on.`);
const rows = Array.from({ length: 200 }, (_, at) => `row ${at}`).join("\n");
texts[1] = `Needle one\n${rows}\nneedle two\n${rows}`;
texts[2900] = "needle three";
const long = report(chat(texts, "--model", "claude-fable-5-2", "--frame", "560x560"));

/** The frame's pixel in the middle of the viewport. */
function middle(page) {
  return page.$eval("#viewport", (viewport) => {
    const image = viewport.querySelector("img:not([hidden])");
    const scale = image.clientWidth / image.naturalWidth;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
    return [(scrollLeft + clientWidth / 2) / scale, (scrollTop + clientHeight / 2) / scale];
  });
}

function assertNear(point, wanted) {
  const distance = Math.hypot(point[0] - wanted[0], point[1] - wanted[1]);
  assert.ok(distance < 3, `${point} is not ${wanted}`);
}

for (const [name, screen] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`search on a ${name} starts at the top, marks every match and scrolls to each`, async () => {
    const page = await open(`${long}#turn-1500`, screen);
    await page.fill("#search", "needle");
    for (const [key, found, turn, marks] of [
      ["Enter", "1 of 3", "2", ["Needle", "needle"]],
      ["Enter", "2 of 3", "2", ["Needle", "needle"]],
      ["Enter", "3 of 3", "2901", ["needle"]],
      ["Shift+Enter", "2 of 3", "2", ["Needle", "needle"]],
    ]) {
      await page.evaluate("scrollTo(0, 0)");
      await page.keyboard.press(key);
      assert.deepEqual(
        [await words(page, "#found"), await page.inputValue("#turn")],
        [found, turn],
      );
      assert.deepEqual(await page.locator("#exact mark").allTextContents(), marks);
      assert.ok(await isOnScreen(page, CURRENT), found);
    }
    await page.click("#previous-match");
    assert.equal(await page.textContent(CURRENT), "Needle");
    await page.fill("#search", "(haystack");
    await page.click("#next-match");
    assert.equal(await words(page, "#found"), "not found");
  });
}

test("zoom keeps the place, even by way of Fit", async () => {
  const page = await open(`${whole}#turn-41`);
  await page.$eval("#viewport", (viewport) => viewport.scrollTo(500, 900));
  const place = await middle(page);
  for (const zoom of [4, 2, 0, 1]) {
    await page.click(`#zoom [value='${zoom}']`);
    if (!zoom) continue;
    assert.equal((await page.locator("#sheet").boundingBox()).width, zoom * 1568);
    assertNear(await middle(page), place);
  }
});

test("frames are paged through, and the previews follow", async () => {
  const page = await open(long);
  const count = await page.locator("#previews button").count();
  const shown = () => page.$$eval("#sheet img", (all) => all.findIndex((image) => !image.hidden));
  assert.ok(await page.isDisabled("#previous-frame"));
  await page.click("#next-frame");
  assert.deepEqual([await shown(), await words(page, "#frame-number")], [1, `Frame 2 of ${count}`]);
  assert.ok(!(await isOnScreen(page, "#previews button:last-of-type")));
  await page.fill("#turn", "3000");
  await page.press("#turn", "Enter");
  assert.ok(await isOnScreen(page, "#previews button:last-of-type[aria-pressed='true']"));
  assert.ok(await page.isDisabled("#next-frame"));
  await page.click("#previous-frame");
  assert.equal(await shown(), count - 2);
});

test("frames of another release have no outlines, but follow the turn", async () => {
  const bundle = sample();
  const manifest = JSON.parse(readFileSync(join(bundle, "manifest.json")));
  manifest.frames[0].chars += 1;
  writeFileSync(join(bundle, "manifest.json"), JSON.stringify(manifest));
  const page = await open(`${report(bundle)}#turn-${manifest.frames[2].turns[1]}`);
  assert.match(await words(page, "#frame-number"), /^Frame 3 of/);
  assert.equal(await page.getAttribute("#outline", "d"), "");
});

test("a drag moves the frame and its box on the preview, and a click chooses a turn", async () => {
  const page = await open(`${whole}#turn-1`);
  const [[x, y], box] = [await middle(page), await page.locator("#in-view").boundingBox()];
  const corner = await page.locator("#viewport").boundingBox();
  await page.mouse.move(corner.x + 400, corner.y + 200);
  await page.mouse.down();
  await page.mouse.move(corner.x + 100, corner.y + 100, { steps: 2 });
  await page.mouse.up();
  assertNear(await middle(page), [x + 300, y + 100]);
  assert.equal(await page.inputValue("#turn"), "1");
  await page.waitForFunction(
    (x) => document.querySelector("#in-view").getBoundingClientRect().x > x + 5,
    box.x,
  );
  await page.mouse.click(corner.x + 300, corner.y + 150);
  assert.notEqual(await page.inputValue("#turn"), "1");
  assertNear(await middle(page), [x + 300, y + 100]);
});

test("the frame fills the screen on request, and Escape returns to the same place", async () => {
  const page = await open(`${whole}#turn-41`);
  const [before, place] = [await page.locator("#viewport").boundingBox(), await middle(page)];
  await page.click("#full");
  const { width, height } = await page.locator("#viewport").boundingBox();
  assert.ok(width > 0.95 * DESKTOP.viewport.width && height > 0.75 * DESKTOP.viewport.height);
  await page.keyboard.press("Escape");
  assert.deepEqual(await page.locator("#viewport").boundingBox(), before);
  assertNear(await middle(page), place);
});

test("a frame can be seen undimmed, exactly as its image is", async () => {
  const page = await open(`${whole}#turn-41`);
  const pixels = () => page.locator("#viewport").screenshot();
  const dimmed = await pixels();
  await page.click("#plain");
  const plain = await pixels();
  await page.$eval("#overlay", (overlay) => overlay.remove());
  assert.ok(plain.equals(await pixels()) && !plain.equals(dimmed));
});
