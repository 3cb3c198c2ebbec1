// Plays the rounds of a source: the controls, the pace, and the list of what happened and why.

import { Balance } from "./balance.js";
import { drawBoard } from "./board.js";
import { amount, button, fill, html, messageOf, offer } from "./dom.js";
import { framesOf, idleFrame } from "./frames.js";
import { drawInstant } from "./instant.js";
import { looksOf } from "./symbols.js";

const TURBO_PACE = 0.12;

export class Player {
  /** The frames of the latest round, and the one that is shown. @type {Frame[]} */
  frames = [];
  at = -1;
  /** @type {Round | null} */
  round = null;
  /** The frames whose reasons are listed. @type {Frame[]} */
  listed = [];
  /** What the page says of a round that was chosen, and so doesn't count. It is empty for a natural round. */
  chosenAs = "";
  isSettled = true;
  isWaiting = false;
  timer = 0;
  /** @type {Kept} */
  kept = {};
  /** @type {number[]} */
  picks = [];

  balance = new Balance();
  scene = html("div", { class: "scene" });
  status = html("div", { class: "status" });
  meters = html("dl", { class: "meters" });
  notice = html("p", { class: "reason", role: "status" });
  reasons = html("ol", { class: "reasons" });
  jumps = html("div", { class: "jumps" });
  modes = html("select", { "aria-label": "Bet", onchange: () => this.reset() });
  spin = button("Spin", () => this.press(), { class: "spin" });
  auto = button("Auto", () => this.toggle(this.auto) && this.isSettled && this.start(), { "aria-pressed": "false" });
  turbo = button("Turbo", () => this.toggle(this.turbo), { "aria-pressed": "false" });
  stepping = button("Step by step", () => this.toggle(this.stepping) || this.run(), { "aria-pressed": "false" });
  element = html(
    "div", { class: "player", tabindex: -1, onkeydown: event => this.onKey(/** @type {KeyboardEvent} */ (event)) },
    html("div", { class: "machine" }, this.status, this.scene, this.notice, this.meters, html("div", { class: "controls" }, this.modes, this.spin, this.auto, this.turbo)),
    html("aside", {},
      html("h3", {}, "This sitting", button("Start again", () => { this.kept = {}; this.balance.reset(); this.reset(); })), this.balance.element,
      html("h3", {}, "Jump to"), this.jumps,
      html("h3", {}, "This round", html("span", {},
        button("◀", () => this.showStep(this.at - 1), { "aria-label": "Step back" }), button("▶", () => this.showStep(this.at + 1), { "aria-label": "Step on" }), this.stepping)),
      this.reasons),
  );

  /** @param {Game} game @param {RoundSource} source */
  constructor(game, source) {
    this.game = game;
    this.source = source;
    this.looks = looksOf(game);
    this.setGame(game);
    this.balance.draw();
  }

  /** Takes up another design. The balance goes on, and what the game kept between rounds starts afresh. @param {Game} game */
  setGame(game) {
    [this.game, this.looks, this.kept] = [game, looksOf(game), {}];
    const name = game.modes.some(mode => mode.name === this.modes.value) ? this.modes.value : game.base;
    offer(this.modes, game.modes.map(mode => [mode.name, `${mode.title} · ${amount(mode.cost)}×`]), name);
    this.reset();
  }

  get mode() {
    return this.game.modes.find(mode => mode.name === this.modes.value) ?? this.game.modes[0];
  }

  get pace() {
    return matchMedia("(prefers-reduced-motion)").matches || this.isOn(this.turbo) ? TURBO_PACE : 1;
  }

  /** @param {HTMLElement} toggle */
  isOn(toggle) {
    return toggle.ariaPressed === "true";
  }

  /** @param {HTMLElement} toggle */
  toggle(toggle, isOn = !this.isOn(toggle)) {
    toggle.ariaPressed = String(isOn);
    return isOn;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const action = { " ": () => this.press(), ArrowLeft: () => this.showStep(this.at - 1), ArrowRight: () => this.showStep(this.at + 1) }[event.key];
    if (!action || event.target === this.modes || event.key === " " && event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    action();
  }

  reset() {
    this.settle();
    this.toggle(this.auto, false);
    clearTimeout(this.timer);
    [this.round, this.frames, this.at, this.chosenAs, this.picks, this.isSettled] = [null, [], -1, "", [], true];
    fill(this.jumps, ...this.mode.jumps.map(jump => button(jump.title, () => this.jump(jump.title, jump.condition))));
    this.draw(0);
  }

  /** Starts a round. While one is shown, it goes on by a step or to the end. */
  press() {
    if (this.at < this.frames.length - 1) this.showStep(this.isOn(this.stepping) ? this.at + 1 : this.frames.length - 1);
    else if (!this.round?.pending) this.start();
  }

  start() {
    const { name, setting } = this.mode;
    if (this.isOn(this.auto) || !this.source.round) return this.load(async () => [await this.source.next(name, this.kept)]);
    // What the player hasn't picked is picked at random.
    const picks = Array.from({ length: setting?.picks ?? 0 }, (_, at) => this.picks[at]);
    picks.forEach((_, at) => {
      while (!picks[at]) {
        const tile = 1 + Math.floor(Math.random() * (setting?.tiles ?? 1));
        if (this.game.kind === "tower" || !picks.includes(tile)) picks[at] = tile;
      }
    });
    return this.load(async () => [await this.source.round?.(name, this.kept, picks)]);
  }

  /** @param {string} title @param {string} condition */
  jump(title, condition) {
    this.toggle(this.auto, false);
    this.notice.textContent = `Looking for ${title}…`;
    return this.load(async () => {
      const found = await this.source.find(this.mode.name, condition);
      if (!found) throw new Error(`No round with ${title} was found in this mode.`);
      return [found.round, found.searched ? `${title}, found by search` : title];
    });
  }

  /**
   * @param {() => Promise<[round: Round | undefined, chosenAs?: string]>} ask
   * @param {boolean} isResumed Whether the answer is the rest of this round.
   */
  async load(ask, isResumed = false) {
    if (this.isWaiting) return;
    const [game, mode] = [this.game, this.mode];
    clearTimeout(this.timer);
    this.isWaiting = true;
    this.element.ariaBusy = "true";
    try {
      const [round, chosenAs = ""] = await ask();
      if (!round || game !== this.game || mode !== this.mode) return;
      if (!isResumed) this.settle();
      const frames = framesOf(round, game, this.frames[isResumed ? 0 : this.at]?.board ?? game.board);
      [this.round, this.frames, this.at, this.chosenAs, this.isSettled] = [round, frames, isResumed ? this.at : -1, chosenAs, false];
      this.advance();
    } catch (error) {
      this.toggle(this.auto, false);
      this.notice.textContent = messageOf(error);
    } finally {
      this.isWaiting = false;
      this.element.ariaBusy = "false";
    }
  }

  /** Books a natural round that is over, once. */
  settle() {
    if (this.isSettled || !this.round || this.round.pending) return;
    this.isSettled = true;
    if (this.chosenAs) return;
    this.kept = this.round.state_after ?? {};
    this.balance.add(this.stake(), this.round.win);
  }

  stake() {
    return (this.game.modes.find(mode => mode.name === this.round?.mode)?.cost ?? 0) + (this.round?.staked ?? 0);
  }

  advance() {
    this.at = Math.min(this.at + 1, this.frames.length - 1);
    this.draw(this.pace);
    this.run();
  }

  /** Goes on to the next frame when this one has had its time. */
  run() {
    clearTimeout(this.timer);
    const frame = this.frames[this.at];
    if (!frame || this.isOn(this.stepping)) return;
    const next = this.at < this.frames.length - 1 ? () => this.advance() : () => frame.isLast && this.isOn(this.auto) && this.start();
    this.timer = setTimeout(next, frame.milliseconds * this.pace);
  }

  /** Shows one frame, and stays there. @param {number} at */
  showStep(at) {
    if (!this.frames[at]) return;
    clearTimeout(this.timer);
    const pace = at === this.at + 1 ? this.pace : 0;
    this.at = at;
    this.draw(pace);
    if (at === this.frames.length - 1) this.run();
  }

  /** @param {number} tile @param {number} [floor] */
  pick(tile, floor) {
    if (!this.isSettled || !this.source.round) return;
    if (floor !== undefined) this.picks[floor] = tile;
    else if (this.picks.includes(tile)) this.picks = this.picks.filter(own => own !== tile);
    else this.picks = [...this.picks, tile].slice(-(this.mode.setting?.picks ?? 1));
    [this.frames, this.at] = [[], -1];
    this.draw(0);
  }

  /** Returns the buttons of the decision that the round waits for, if it has come to that. */
  choices() {
    const round = this.round;
    if (!round?.pending || this.at < this.frames.length - 1) return null;
    const won = this.frames[this.at]?.wins.reduce((sum, win) => sum + win.pay * win.multiplier, 0);
    /** @param {string} option */
    const decide = option => this.load(async () => [await this.source.decide?.(round, option)], true);
    return html("div", { class: "banner choices" }, html("b", {}, round.pending.choice), won > 0 && `The spin has won ${amount(won)}.`, html("div", {}, ...round.pending.options.map(option => button(option, () => decide(option)))));
  }

  /** @param {number} pace The share of its usual time that a move takes. */
  draw(pace) {
    const [idle, { setting }] = [idleFrame(this.game), this.mode];
    const frame = this.frames[this.at] ?? idle;
    if (frame.isLast) this.settle();
    const milliseconds = frame.step ? frame.milliseconds * pace : 0;
    const banner = this.choices() ?? (frame.banner && html("div", { class: "banner" }, html("b", {}, frame.banner[0]), html("strong", {}, frame.banner[1])));
    fill(this.scene, setting
      ? drawInstant(this.game.kind, { setting, steps: frame.instant, isOver: frame.isLast, milliseconds, picks: this.picks, pick: (tile, floor) => this.pick(tile, floor) })
      : drawBoard(frame, this.frames[this.at - 1] ?? idle, this.looks, pace), banner);
    this.scene.classList.toggle("feature", frame.isFeature);
    const board = frame.isLast || frame === idle ? null : frame.board;
    const kept = Object.entries((frame.isLast || frame === idle ? this.kept : this.round?.state) ?? {});
    /** @param {[string, string | number | null]} variable */
    const chip = ([name, value]) => html("span", {}, `${name.replace(/^pot\((.*)\)$/, "$1").replaceAll("_", " ")} `, html("b", {}, typeof value === "number" ? amount(value) : value));
    fill(
      this.status, html("strong", {}, frame.stage || this.game.name),
      board && board.spins_left > 0 && chip(["Spins left", board.spins_left]),
      ...[...new Map([...kept, ...(board?.variables ?? [])])].map(chip),
      this.chosenAs && html("em", { title: "It didn't come at its true odds, so the balance leaves it out." }, `Chosen round: ${this.chosenAs}`),
    );
    const balance = this.balance.now - (this.isSettled || this.chosenAs ? 0 : this.stake());
    const meters = [["Balance", balance], ["Bet", this.mode.cost], ["Win", frame.won]];
    fill(this.meters, ...meters.map(([name, value]) => html("div", { class: name === "Win" && frame.won > 0 && "good" }, html("dt", {}, String(name)), html("dd", {}, amount(Number(value))))));
    this.notice.textContent = frame.reason || (setting?.picks && this.source.round ? `Pick ${setting.picks}, or leave that to chance.` : "All amounts are in bets.");
    this.spin.textContent = this.at < this.frames.length - 1 ? (this.isOn(this.stepping) ? "Next" : "Skip") : setting ? "Play" : "Spin";
    this.spin.disabled = Boolean(this.round?.pending) && this.at === this.frames.length - 1;
    this.drawReasons();
  }

  drawReasons() {
    // Only the frames that have been seen are listed, so that the list gives nothing away.
    if (this.listed !== this.frames) fill(this.reasons);
    this.listed = this.frames;
    for (let at = this.reasons.children.length; at <= this.at; at++) {
      this.reasons.append(html("li", { class: this.frames[at].step?.step, onclick: () => this.showStep(at) }, this.frames[at].reason));
    }
    this.reasons.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const shown = this.reasons.children[this.at];
    if (!(shown instanceof HTMLElement)) return;
    shown.ariaCurrent = "step";
    this.reasons.scrollTop = shown.offsetTop - this.reasons.clientHeight / 2;
  }
}
