// Writes pages with the real command, and opens them from `file://` in headless Chromium. SNAP and
// CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const DESKTOP = { viewport: { width: 1366, height: 768 } };
export const PHONE = { viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true };

export const home = mkdtempSync(join(tmpdir(), "snap-report-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

/** Errors, dialogs and requests. Any of them fails the test that caused it. */
const faults = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(faults.splice(0), []);
});
after(async () => {
  await browser.close();
  rmSync(home, { recursive: true });
});

export function fixture(name) {
  return fileURLToPath(new URL(`../../../../fixtures/${name}`, import.meta.url));
}

export function snap(...args) {
  const options = { cwd: home, env: { HOME: home }, encoding: "utf8", stdio: "pipe" };
  return execFileSync(process.env.SNAP, args, options);
}

/** Renders the sample session, and returns the bundle's path. */
export function sample(...options) {
  const bundle = mkdtempSync(join(home, "bundle-"));
  snap("render", fixture("sample.jsonl"), "-o", bundle, ...options);
  return bundle;
}

/** The same for texts that the user and the agent say in turn. */
export function chat(texts, ...options) {
  const bundle = mkdtempSync(join(home, "bundle-"));
  const messages = texts.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  writeFileSync(`${bundle}.json`, JSON.stringify(messages));
  snap("render", `${bundle}.json`, "-o", bundle, "--images", "always", ...options);
  return bundle;
}

/** Writes the report on a bundle, and returns its address. */
export function report(bundle) {
  return pathToFileURL(snap("report", bundle).trim()).href;
}

export async function open(address, screen = DESKTOP) {
  const page = await browser.newPage(screen);
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (it) => it.url() === address.split("#")[0] || faults.push(it.url()));
  await page.goto(address);
  // A phone zooms out of a page that is too wide, and anything would then count as on its screen.
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), screen.viewport.width);
  return page;
}

/** The words of an element as they are shown, on one line. */
export async function words(page, selector) {
  return (await page.innerText(selector)).replace(/\s+/g, " ").trim();
}

/** Whether all of an element can be seen now: on the screen, and clipped by no scrolling box. */
export function isOnScreen(page, selector) {
  return page.$eval(selector, async (element) => {
    const [seen] = await new Promise((done) => new IntersectionObserver(done).observe(element));
    return seen.intersectionRatio > 0.98 && seen.boundingClientRect.height > 0;
  });
}

/** The texts of the shown elements that are off the screen's sides or too small to read. */
export async function unreadable(page, selector) {
  const boxes = await page
    .locator(`${selector} >> visible=true`)
    .evaluateAll((all) =>
      all.map((it) => ({ text: it.textContent, ...it.getBoundingClientRect().toJSON() })),
    );
  assert.notEqual(boxes.length, 0, `nothing shows for ${selector}`);
  const { width } = page.viewportSize();
  return boxes
    .filter((it) => it.left < 0 || it.right > width || it.height < 11)
    .map((it) => it.text);
}
