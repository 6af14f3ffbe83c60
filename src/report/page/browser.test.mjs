// Opens reports in headless Chromium. SNAP and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const sample = fileURLToPath(new URL("../../../fixtures/sample.jsonl", import.meta.url));
const home = mkdtempSync(join(tmpdir(), "snap-report-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(home, { recursive: true });
});

/** Opens the report on a transcript. `faults` collects errors, dialogs and requests. */
async function open(transcript, colorScheme) {
  const snap = (...args) => execFileSync(process.env.SNAP, args, { env: { HOME: home } });
  const bundle = mkdtempSync(join(home, "bundle-"));
  snap("render", transcript, "-o", bundle, "--images", "always");
  const address = pathToFileURL(snap("report", bundle).toString().trim()).href;
  const page = await browser.newPage({ colorScheme, viewport: { width: 1400, height: 1000 } });
  const faults = [];
  for (const event of ["pageerror", "dialog", "console"]) page.on(event, (it) => faults.push(it));
  page.on("request", (it) => it.url() === address || faults.push(it.url()));
  await page.goto(address);
  return { page, faults };
}

for (const [scheme, background] of [
  ["light", "rgb(246, 245, 241)"],
  ["dark", "rgb(17, 19, 23)"],
]) {
  test(`evidence is one click away, in the ${scheme} scheme`, async () => {
    const { page, faults } = await open(sample, scheme);
    const body = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(body, background);
    const links = await page.locator("a.evidence").all();
    assert.equal(links.length, 7);
    for (const link of links) {
      await link.click();
      assert.equal(await page.textContent("#exact mark"), await link.locator("q").textContent());
      assert.equal(`#turn-${await page.inputValue("#turn")}`, await link.getAttribute("href"));
      assert.match(await page.getAttribute("#outline", "d"), /^M\d/);
    }
    assert.deepEqual(faults, []);
  });
}

test("a turn is chosen by search and by a click on the frame, at any zoom", async () => {
  const { page } = await open(sample);
  await page.fill("#search", "dlv_5e0c71b8");
  await page.press("#search", "Enter");
  assert.equal(await page.textContent("#exact mark"), "dlv_5e0c71b8");
  await page.click("#previews button");
  await page.click("#zoom [value='4']");
  assert.equal((await page.locator("#sheet").boundingBox()).width, 4 * 1568);
  await page.click("#sheet", { position: { x: 200, y: 20 } });
  assert.equal(await page.inputValue("#turn"), "1");
});

test("hostile text stays text", async () => {
  const text = "Never </pre></div></script><script>alert(1)</script><img src=x onerror=alert(2)>";
  writeFileSync(join(home, "chat.json"), JSON.stringify([{ role: "user", content: text }]));
  const { page, faults } = await open(join(home, "chat.json"));
  assert.equal(await page.textContent("#exact"), text);
  assert.ok((await page.textContent("#handoff")).includes(text));
  assert.equal(await page.locator("img[src='x']").count(), 0);
  assert.deepEqual(faults, []);
});
