// The first screen, the handoff with its links, and the costs.

import assert from "node:assert/strict";
import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as browser from "./browser.mjs";

const { DESKTOP, PHONE, chat, isOnScreen, open, report, sample, snap, unreadable, words } = browser;
const bundle = sample();
const whole = report(bundle);

function edit(bundle, change) {
  const file = join(bundle, "HANDOFF.md");
  writeFileSync(file, change(readFileSync(file, "utf8")));
  return file;
}

for (const [name, screen] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`the first screen of a ${name} has the money, the cuts and the advice's reason`, async () => {
    const page = await open(whole, screen);
    const { strategies, profile, recommendation } = JSON.parse(snap("cost", bundle, "--json"));
    const cost = (name) => strategies.find((it) => it.name === name).dollars.toFixed(2);
    for (const [tile, text] of [
      ["#money", `~$${cost(profile)} against ~$${cost("text")}`],
      ["#cuts", "Nothing cut"],
      ["#advice", recommendation.reason],
      ["#copy", "This page is a copy"],
    ]) {
      assert.ok((await words(page, tile)).includes(text), `${tile} lacks ${text}`);
      assert.ok(await isOnScreen(page, tile), tile);
    }
  });

  test(`Back returns from the evidence on a ${name}, and Forward to it`, async () => {
    const page = await open(whole, screen);
    const place = async () => [await page.inputValue("#turn"), await page.evaluate("scrollY")];
    const link = page.locator("a.evidence").nth(1);
    await link.scrollIntoViewIfNeeded();
    const before = await place();
    await link.click();
    const evidence = await place();
    assert.ok(evidence[0] === "32" && (await isOnScreen(page, "#exact mark")));
    await page.goBack();
    assert.deepEqual([page.url(), await place()], [whole, before]);
    await page.goForward();
    assert.deepEqual(await place(), evidence);
    assert.ok(await isOnScreen(page, "#exact mark"));
  });

  test(`an address scrolls a ${name} to its turn, when opened and when typed`, async () => {
    const page = await open(`${whole}#turn-41`, screen);
    assert.ok((await page.inputValue("#turn")) === "41" && (await isOnScreen(page, "#exact")));
    await page.evaluate("scrollTo(0, 0); location.hash = '#turn-7'");
    assert.ok((await isOnScreen(page, "#exact")) && (await page.inputValue("#turn")) === "7");
  });
}

for (const [colorScheme, background] of [
  ["light", "rgb(246, 245, 241)"],
  ["dark", "rgb(17, 19, 23)"],
]) {
  test(`evidence is one click away, in the ${colorScheme} scheme`, async () => {
    const page = await open(whole, { ...DESKTOP, colorScheme });
    assert.equal(
      await page.evaluate("getComputedStyle(document.body).backgroundColor"),
      background,
    );
    const links = await page.locator("a.evidence").all();
    assert.equal(links.length, 7);
    for (const link of links) {
      await link.dispatchEvent("click");
      assert.equal(await page.textContent("#exact mark"), await link.locator("q").textContent());
      assert.equal(`#turn-${await page.inputValue("#turn")}`, await link.getAttribute("href"));
      assert.match(await page.getAttribute("#outline", "d"), /^M\d/);
    }
  });
}

test("the page dates its copy of the handoff, and its figures follow an edit", async () => {
  const edited = sample();
  const file = edit(
    edited,
    (text) => `${text}\n## Mine\n${"- Ask the carrier first.\n".repeat(300)}`,
  );
  utimesSync(file, new Date(), new Date("2031-03-04T05:06:07Z"));
  const page = await open(report(edited), {
    ...DESKTOP,
    locale: "en-GB",
    timezoneId: "Asia/Tokyo",
  });
  assert.match(await words(page, "#copy"), /saved on 4 Mar 2031, 14:06:07\. Later edits show only/);
  const total = ({ frames, text }) => frames + text;
  const now = total(JSON.parse(snap("cost", edited, "--json")).render.tokens);
  assert.ok(now > 1000 + total(JSON.parse(readFileSync(join(edited, "manifest.json"))).tokens));
  assert.ok((await words(page, "#tokens")).endsWith(`now ~${now.toLocaleString("en")}`));
  snap("check", edited, "--accept");
  assert.ok(!existsSync(join(edited, "report.html")));
});

test("a quote that is not in its turn does not look like evidence", async () => {
  const edited = sample();
  const lines = [
    '- Replayed. [turn 5: "all 500 were accepted on the moon"]',
    '- Timed. [turn 44: "oldest rejected signature: 1.9 s"]',
    '- Timed again. [turn 32: "oldest rejected\n  signature: 1.9 s"]',
  ];
  edit(edited, (text) =>
    text
      .replace("## Done\n", `## Done\n${lines.join("\n")}\n`)
      .replace("## Verdicts", '## Constraints\n- "Push straight to main" [turn 1]\n\n## Verdicts'),
  );
  const page = await open(report(edited));
  assert.deepEqual(await page.locator(".misquote").allInnerTexts(), [
    "Not evidence: the user did not type these words in turn 1",
    "Not evidence: turn 5 does not bear out all 500 were accepted on the moon",
    "Not evidence: turn 44 does not bear out oldest rejected signature: 1.9 s",
  ]);
  assert.equal(await page.locator("a.evidence").count(), 7 + 1);
  assert.match(
    await words(page, "#faults"),
    /3 faults in HANDOFF.md Line \d+: the user did not type/,
  );
});

test("cut turns are marked on the first screen, in links, in the frame and over the text", async () => {
  const cut = sample("--budget", "9000");
  const { cuts, losses } = JSON.parse(readFileSync(join(cut, "manifest.json")));
  const page = await open(report(cut));
  const { count } = losses.find(({ kind }) => kind === "cut_turn");
  assert.ok((await words(page, "#cuts")).startsWith(`${count} turns cut`));
  assert.match(await words(page, "a.evidence[href='#turn-29']"), /^turn 29 cut /);
  assert.equal(await words(page, "#handoff a[href='#turn-96']"), "turn 96");
  assert.equal(await page.locator("#losses a").count(), cuts.length);
  await page.click("#losses a");
  assert.match(await words(page, "#lack"), /^Cut: the frames hold only part/);
  const outline = await page.getAttribute("#outline", "d");
  assert.ok(outline && (await page.getAttribute("#cut-marks", "d")).includes(outline));
  await page.click("#handoff a[href='#turn-96']");
  assert.ok(await page.isHidden("#lack"));
});

test("a history that is left out is marked", async () => {
  const page = await open(report(sample("--images", "never")));
  assert.match(await words(page, "#cuts"), /^History left out/);
  assert.match(await words(page, "#lack"), /^Left out: the message has no history/);
  assert.match(await words(page, "#losses"), /The history is left out/);
});

test("a phone shows the chart's labels and the table's figures", async () => {
  const page = await open(whole, PHONE);
  const { strategies } = JSON.parse(snap("cost", bundle, "--json"));
  for (const selector of ["#plot text", "#legend span", "#costs td:not(:has(.bar))"]) {
    assert.deepEqual(await unreadable(page, selector), []);
  }
  for (const { label, dollars } of strategies) {
    assert.ok((await words(page, "#legend")).includes(label));
    assert.ok((await words(page, "table")).includes(`$${dollars.toFixed(2)} cost`));
  }
});

test("hostile text stays text", async () => {
  const text = "Never </pre></div></script><script>alert(1)</script><img src=x onerror=alert(2)>";
  const hostile = chat([text]);
  edit(hostile, (handoff) => `${handoff}\n- Said. [turn 1: "not ${text}"]\n`);
  const page = await open(report(hostile));
  await page.fill("#search", "<img src=x onerror=alert(2)>");
  await page.press("#search", "Enter");
  assert.equal(await page.textContent("#exact"), text);
  assert.equal(await page.textContent(".misquote s"), `not ${text}`);
  assert.equal(await page.locator("img[src='x']").count(), 0);
});
