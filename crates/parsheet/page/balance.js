// The balance of a sitting, and its chart.

import { amount, fill, html, svg } from "./dom.js";

const START = 1000;
/** A longer sitting is drawn by the lowest and the highest balance of each of so many parts. */
const MOST_PARTS = 300;

export class Balance {
  element = html("section", { class: "balance" });
  history = [START];
  staked = 0;
  hits = 0;
  best = 0;

  get now() {
    return this.history[this.history.length - 1];
  }

  /** @param {number} staked @param {number} win */
  add(staked, win) {
    this.history.push(this.now - staked + win);
    this.staked += staked;
    this.hits += win > 0 ? 1 : 0;
    this.best = Math.max(this.best, win);
    this.draw();
  }

  reset() {
    [this.history, this.staked, this.hits, this.best] = [[START], 0, 0, 0];
    this.draw();
  }

  draw() {
    const rounds = this.history.length - 1;
    const size = Math.ceil(this.history.length / MOST_PARTS);
    const parts = Array.from({ length: Math.ceil(this.history.length / size) }, (_, at) => this.history.slice(at * size, at * size + size));
    const ends = parts.map(part => [Math.max(...part), Math.min(...part)]);
    const [high, low] = [Math.max(START + 5, ...ends.flat()), Math.min(START - 5, ...ends.flat())];
    /** @param {number} balance */
    const y = balance => 4 + 92 * (high - balance) / (high - low);
    const points = ends.flatMap((both, at) => both.map(balance => `${300 * at / Math.max(20, ends.length - 1)},${y(balance)}`));
    const figures = [
      ["Rounds", amount(rounds)],
      ["Returned", rounds ? `${(100 * (this.now - START + this.staked) / this.staked).toFixed(1)}%` : "–"],
      ["Hits", rounds ? `${(100 * this.hits / rounds).toFixed(0)}%` : "–"],
      ["Best win", amount(this.best)],
    ];
    fill(
      this.element,
      html("div", { class: "chart" },
        html("div", {}, html("span", {}, amount(Math.round(high))), html("span", {}, amount(Math.round(low)))),
        svg("svg", { viewBox: "0 0 300 100", preserveAspectRatio: "none", role: "img", "aria-label": "The balance after each round" },
          svg("path", { d: `M0 ${y(START)}h300`, class: "trail" }), svg("polyline", { points: points.join(" ") }))),
      html("dl", {}, ...figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)))),
    );
  }
}
