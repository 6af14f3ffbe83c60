// The page of `snap stats --html`.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { DESKTOP, fixture, home, open, PHONE, snap, unreadable, words } from "./browser.mjs";

const RUN = "<img src=x onerror=alert(1)>";

function stats(file) {
  snap("stats", "--html", file);
  return pathToFileURL(join(home, file)).href;
}

const empty = stats("empty.html");
cpSync(fixture("stored/stats-1/run.jsonl"), join(home, `.local/share/snapctx/stats/${RUN}.jsonl`));
const used = stats("used.html");

for (const [name, screen] of Object.entries({
  desktop: DESKTOP,
  phone: { ...PHONE, colorScheme: "dark" },
})) {
  test(`a ${name} shows the money, and charts whose labels can be read`, async () => {
    const page = await open(used, screen);
    assert.ok(
      snap("stats")
        .split("\n")
        .includes(await words(page, "h1")),
    );
    assert.equal(await page.textContent("h2"), `Run ${RUN}`);
    assert.deepEqual(await unreadable(page, "svg text"), []);
    assert.equal(await page.locator("line.cut").count(), 2);
    const widths = await page.$$eval("polyline", (lines) =>
      lines.map(
        (line) => getComputedStyle(line).stroke !== "none" && line.getBoundingClientRect().width,
      ),
    );
    assert.ok(widths.length === 4 && widths.every((width) => width > 150), `${widths}`);
  });
}

test("with no runs, the page says where they come from", async () => {
  assert.match(await words(await open(empty), ".card"), /^Nothing has gone through snap run/);
});
