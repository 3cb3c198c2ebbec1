// The rounds of the workbench's player, which the program plays as they are asked for.

import { post } from "./api.js";

/** @implements {RoundSource} */
export class LiveRounds {
  /** Rounds that autoplay has yet to show. Each starts from the state that the one before it leaves. @type {Round[]} */
  waiting = [];

  /** @param {string} mode @param {Kept} state */
  async next(mode, state) {
    const [first] = this.waiting;
    if (first?.mode !== mode || JSON.stringify(first.state ?? {}) !== JSON.stringify(state)) {
      this.waiting = await post("play", { wanted: "batch", mode, state });
    }
    return /** @type {Round} */ (this.waiting.shift());
  }

  /** @param {string} mode @param {Kept} state @param {number[]} picks @returns {Promise<Round>} */
  round(mode, state, picks) {
    return post("play", { wanted: "round", mode, state, picks });
  }

  /** @param {Round} round @param {string} option @returns {Promise<Round>} */
  decide(round, option) {
    return post("play", { wanted: "decision", mode: round.mode, round: { ...round, steps: undefined }, option });
  }

  /** @param {string} mode @param {string} condition @returns {Promise<Found | null>} */
  find(mode, condition) {
    return post("play", { wanted: "found", mode, condition });
  }
}
