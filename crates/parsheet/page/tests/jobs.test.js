// Whole jobs in the workbench, as a mathematician does them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { PROGRAM, copyOfModels, finishRound, open, startBrowser, watch } from "./program.js";

const browser = await startBrowser();
after(() => browser.close());

const GAME = `format: 1
name: <img src=x onerror=alert(1)></script>
bet: 1
grid: {reels: 2, rows: 1}
symbols: [A, B, N]
names: {symbols: {A: <b>Ace</b>}}
pictures: {B: b.svg}
reels: {base: strips.csv}
wins:
  line:
    type: lines
    lines: [[1, 1]]
    pays:
      A: {2: 10}   # the top pay
      B: {2: 5}
stages: {base: {reels: base}}
targets: {base_mode: {rtp: {at_least: 90%, at_most: 100%}}}
tune: {pays: {line: {step: 1}}}
`;
const STRIPS = "Reel 1,Reel 2\r\nA,A\r\nB,B\r\nN,N\r\nN,N\r\nN,N\r\n";

function smallGame(t) {
  const folder = copyOfModels(t);
  const [model, strips] = ["game.yaml", "strips.csv"].map(name => join(folder, name));
  writeFileSync(model, GAME);
  writeFileSync(strips, STRIPS);
  writeFileSync(join(folder, "b.svg"), '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>');
  return { folder, model, strips };
}

const headline = (page, text) => page.locator(".headlines:not(.old)", { hasText: text }).waitFor();
const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
const tab = (page, name) => page.getByRole("tab", { name }).click();
const paste = (page, text) => page.evaluate(pasted => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", pasted);
  document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}, text);

test("pays and strips are changed, undone and saved, and nothing else is written", async t => {
  const { model, strips } = smallGame(t);
  const page = await watch(t, browser, model);
  await headline(page, "60.0000%");
  await page.locator(".targets li.missed").waitFor();
  assert.match(await page.locator("header h1").textContent(), /^<img src=x/);
  await tab(page, "Change");
  await page.locator(".spreadsheet td", { hasText: "+4.000" }).first().waitFor();
  await page.keyboard.type("15\n8\n");
  await headline(page, "92.0000%+12.00 pt");
  await page.locator(".targets li.met").waitFor();
  await page.keyboard.type("many\n");
  await page.locator(".notices", { hasText: "`many` in row B, column 2 is not a number" }).waitFor();
  await page.keyboard.press("Control+z");
  await headline(page, "80.0000%");
  await click(page, "Strips: base");
  await page.locator(".spreadsheet td").nth(4).click();
  await paste(page, "a\tB\r\nB\tN\r\n");
  await headline(page, "200.0000%");
  assert.match(await page.locator(".counts tbody tr").first().textContent(), /^A2.*1/);
  assert.equal(readFileSync(model, "utf8"), GAME);
  await click(page, "Save");
  await page.locator("header .main:disabled").waitFor();
  assert.equal(readFileSync(model, "utf8"), GAME.replace("{2: 10}", "{2: 15}"));
  assert.equal(readFileSync(strips, "utf8"), STRIPS.replace("N,N\r\nN,N", "A,B\r\nB,N"));
  await page.locator(".spreadsheet td").nth(8).click();
  await page.keyboard.press("Delete");
  await headline(page, "250.0000%");
  await tab(page, "History");
  await page.locator(".history li", { hasText: "Opened" }).getByRole("button", { name: "Baseline" }).click();
  await headline(page, "+190.00 pt");
});

test("a save elsewhere is followed in place, and is never overwritten", async t => {
  const folder = copyOfModels(t);
  const model = join(folder, "classic-stepper.yaml");
  const [text, page] = [readFileSync(model, "utf8"), await watch(t, browser, model)];
  const title = page.frameLocator("section.open iframe").getByRole("heading", { name: "Pays", exact: true }).first();
  const topOfTitle = () => title.evaluate(own => own.getBoundingClientRect().top);
  await page.frameLocator("section.open iframe").getByRole("heading", { name: "Checks", exact: true }).waitFor();
  await title.evaluate(own => own.scrollIntoView());
  const top = await topOfTitle();
  writeFileSync(model, text.replace("pays: 1000}", "pays: 1100}"));
  await page.frameLocator("section.open iframe").getByRole("heading", { name: "Since the baseline" }).waitFor();
  await page.locator(".work:empty").waitFor({ state: "attached" });
  assert.ok(Math.abs(await topOfTitle() - top) < 2);
  writeFileSync(model, text.replace("pays: 1000}", "pays: <i>}"));
  await page.locator(".notices", { hasText: "`<i>`" }).waitFor();
  writeFileSync(model, text);
  await page.locator(".notices:empty").waitFor({ state: "attached" });
  await tab(page, "Change");
  await page.keyboard.type("1200\n");
  await page.locator("header .main:enabled").waitFor();
  writeFileSync(model, `${text}# A note.\n`);
  await page.locator(".notices", { hasText: "changed on the disk" }).waitFor();
  await page.keyboard.press("Control+s");
  await page.locator(".notices", { hasText: "nothing was saved" }).waitFor();
  assert.equal(readFileSync(model, "utf8"), `${text}# A note.\n`);
  await click(page, "Take the files from the disk");
  await page.locator(".spreadsheet td", { hasText: /^1000/ }).waitFor();
});

test("a tuned design is shown, accepted and saved", async t => {
  const { model } = smallGame(t);
  const page = await watch(t, browser, model);
  await tab(page, "Tune");
  await click(page, "Tune to the targets");
  await page.frameLocator("section.open iframe").getByRole("heading", { name: "Changes" }).first().waitFor();
  await headline(page, "60.0000%");
  await click(page, "Accept");
  await page.locator(".targets:not(.old) li.met").waitFor();
  assert.equal(readFileSync(model, "utf8"), GAME);
  await click(page, "Save");
  await page.locator("header .main:disabled").waitFor();
  execFileSync(PROGRAM, ["check", model]);
  assert.match(readFileSync(model, "utf8"), /# the top pay/);
});

test("a shared file plays on a phone without a network, and counts only its natural rounds", async t => {
  const { folder, model } = smallGame(t);
  execFileSync(PROGRAM, ["share", model, "--rounds", "4", "--out", join(folder, "small.html")]);
  const phone = { viewport: { width: 375, height: 740 }, offline: true };
  const small = await open(t, browser, `file://${folder}/small.html`, phone);
  await click(small, "Turbo");
  await click(small, "Auto");
  await small.getByText("they now repeat").waitFor();
  assert.equal(await small.locator("h1 img, .tile b b").count(), 0);

  const answer = execFileSync(PROGRAM, ["share", join(folder, "hold-and-win.yaml"), "--rounds", "1", "--json", "--out", join(folder, "game.html")]);
  const page = await open(t, browser, `file://${folder}/game.html`, phone);
  const balance = async () => Number((await page.locator(".meters dd").first().textContent()).replace(",", ""));
  await click(page, "Max win");
  assert.match(await finishRound(page), /max win of 1,500/);
  await page.getByText("Chosen round: Max win").waitFor();
  assert.equal(await balance(), 1000);
  await page.locator(".reasons li", { hasText: "count(C) >= 6" }).first().click();
  await page.locator(".banner", { hasText: "Hold and win" }).waitFor();
  await page.getByLabel("Bet").selectOption("buy");
  await click(page, "Spin");
  await finishRound(page);
  assert.ok(Math.abs(await balance() - (1000 - 43 + 43 * JSON.parse(answer).modes.buy.rtp_of_rounds)) < 0.006);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
