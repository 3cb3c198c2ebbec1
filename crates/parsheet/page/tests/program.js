// Starts the program and Chromium for the tests. `PARSHEET` and `CHROMIUM` name others than the usual ones.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";

const ROOT = resolve(import.meta.dirname, "../../../..");
export const PROGRAM = resolve(ROOT, process.env.PARSHEET ?? "target/debug/parsheet");
export const MODELS = join(ROOT, "models");

export function startBrowser() {
  const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Returns a copy of the bundled models, which lasts as long as the test. */
export function copyOfModels(test) {
  const folder = mkdtempSync(join(tmpdir(), "parsheet-"));
  cpSync(MODELS, folder, { recursive: true });
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Opens a page, and fails the test if that has an error or asks for anything from elsewhere. */
export async function open(test, browser, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, ...options });
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", error => faults.push(error.stack));
  page.on("request", request => request.url().startsWith(address.split("#")[0]) || request.url().startsWith("data:") || faults.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/** Starts `watch` on a model, and opens its page. */
export async function watch(test, browser, model, flags = ["--rounds", "2000"], options = {}) {
  const program = spawn(PROGRAM, ["watch", model, "--port", "0", ...flags]);
  test.after(() => program.kill("SIGKILL"));
  let printed = "";
  while (!printed.includes("\n")) printed += (await once(program.stderr, "data"))[0];
  return open(test, browser, printed.match(/http\S+/)[0], options);
}

/** Plays a round to its end, taking the first option of every choice, and returns what the page says of it. */
export async function finishRound(page) {
  for (;;) {
    await page.locator(".player[aria-busy=false]").waitFor();
    const isOver = await page.evaluate(() => {
      const next = document.querySelector(".choices button") ?? [...document.querySelectorAll(".spin")].find(own => own.textContent === "Skip");
      next?.click();
      return !next;
    });
    if (isOver) return page.locator(".reason").textContent();
  }
}
