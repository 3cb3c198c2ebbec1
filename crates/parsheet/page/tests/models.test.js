// Every bundled model is played in the workbench: a natural round, a chosen one, and a few by autoplay.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { MODELS, finishRound, startBrowser, watch } from "./program.js";

const browser = await startBrowser();
after(() => browser.close());

for (const file of readdirSync(MODELS, { recursive: true }).filter(name => name.endsWith(".yaml"))) {
  test(file, async t => {
    // The figures are not what is tried here, so they get one thread and no effort.
    const page = await watch(t, browser, join(MODELS, file), ["--rounds", "100", "--effort", "0", "--threads", "1"]);
    const press = selector => page.locator(selector).first().dispatchEvent("click");
    await press("[role=tab]:text('Play')");
    await press(".spin");
    assert.match(await finishRound(page), /^The round (pays|stops)/);
    await press(".jumps button");
    assert.match(await finishRound(page), /^The round (pays|stops)/);
    // Every frame of that round is drawn.
    const frames = await page.evaluate(() => [...document.querySelectorAll(".reasons li")].slice(0, 80).map(reason => {
      reason.click();
      return document.querySelector(".scene").childElementCount && document.querySelector(".machine").textContent;
    }));
    assert.ok(frames.length > 1 && frames.every(text => text && !/undefined|NaN|null/.test(text)), frames.join("\n"));
    await press(".controls button:text('Turbo')");
    await press(".controls button:text('Auto')");
    await page.locator(".balance dd").first().filter({ hasNotText: /^[01]$/ }).waitFor();
  });
}
