// The page of a shared file, which plays the rounds that the file holds.

import { amount, embedded, html } from "./dom.js";
import { Player } from "./player.js";

const { identity, game, runs } = /** @type {Shared} */ (embedded());
/** Each mode's rounds as lines of JSON, with the number that have been played. @type {Map<string, {lines: string[], played: number}>} */
const unpacked = new Map();
const repeats = html("p", { class: "warning" });

/** @param {string} mode */
function runOf(mode) {
  return runs.find(run => run.mode === mode) ?? runs[0];
}

/** @param {string} packed */
async function linesOf(packed) {
  const bytes = new Blob([Uint8Array.from(atob(packed), letter => letter.charCodeAt(0))]);
  return (await new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).text()).trimEnd().split("\n");
}

/** The place in its run at which each sitting starts. A game that keeps a state starts at the beginning. */
const start = Math.random();

/** @type {RoundSource} */
const source = {
  async next(mode) {
    const run = unpacked.get(mode) ?? { lines: await linesOf(runOf(mode).rounds), played: 0 };
    unpacked.set(mode, run);
    const first = /** @type {Round} */ (JSON.parse(run.lines[0])).state ? 0 : Math.floor(start * run.lines.length);
    if (run.played >= run.lines.length) repeats.textContent = "You have played every round that this file holds of this bet, so they now repeat.";
    return JSON.parse(run.lines[(first + run.played++) % run.lines.length]);
  },
  find: async (mode, condition) => runOf(mode).chosen[condition],
};

for (const mode of game.modes) mode.jumps = mode.jumps.filter(jump => jump.condition in runOf(mode.name).chosen);
const held = game.modes.map(({ name, title }) => `${title}: ${amount(runOf(name).held.rounds)} rounds, which happen to return ${(100 * runOf(name).held.rtp_of_rounds).toFixed(1)}%.`);
const subject = [identity.variant && `variant ${identity.variant}`, identity.strategy && `strategy ${identity.strategy}`, `model ${identity.model_hash.slice(0, 12)}`, `parsheet ${identity.version}`];
const player = new Player(game, source);
document.title = game.name;
document.body.className = "shared";
document.body.append(
  html("h1", {}, game.name, html("small", {}, "Math prototype")), repeats, player.element,
  html("details", {}, html("summary", {}, "About these rounds"),
    html("p", {}, "These are real rounds of the model, at their true odds, and with any choices made by its strategy. So few rounds show how the game feels, and not its RTP. Those under “Jump to” were chosen."),
    html("ul", {}, ...held.map(line => html("li", {}, line))), html("p", {}, subject.filter(Boolean).join(" · "))),
);
player.element.focus({ preventScroll: true });
