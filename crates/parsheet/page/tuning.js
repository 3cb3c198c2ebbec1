// The tab that runs `tune`, shows its progress, and offers its result.

import { button, fill, html } from "./dom.js";
import { Sheet } from "./sheet.js";

export class Tuning {
  result = new Sheet("What tuning would change");
  progress = html("div", { class: "progress", role: "status" });

  /** @param {(action: string, details?: object) => void} act */
  constructor(act) {
    const rtp = html("input", { "aria-label": "RTP", value: "96%", size: 7 });
    this.starters = [button("Tune to the targets", () => act("tune", { rtp: "" }), { class: "main" }), button("Tune only the RTP to", () => act("tune", { rtp: rtp.value }))];
    this.stop = button("Stop, and keep the best so far", () => act("stop_tuning"));
    this.accept = button("Accept", () => act("accept_tuning"), { class: "main" });
    this.discard = button("Discard", () => act("discard_tuning"));
    const tools = html("div", { class: "tools" }, ...this.starters, rtp, html("span", { class: "gap" }), this.stop, this.accept, this.discard);
    this.element = html("div", { class: "tune" }, tools, this.progress, this.result.element);
  }

  /** @param {State["tuning"]} run */
  show(run) {
    const hasResult = Boolean(run && !run.is_running && !run.mistake);
    for (const starter of this.starters) starter.disabled = Boolean(run?.is_running);
    this.stop.hidden = !run?.is_running;
    this.accept.hidden = this.discard.hidden = this.result.element.hidden = !hasResult;
    const [, met, all] = run?.milestones.at(-1) ?? [];
    if (!run) fill(this.progress, html("p", { class: "hint" }, "Tuning moves what the model marks under tune, or else the ordinary symbols of its strips. You see the result before you accept it, and nothing is written until you save."));
    else if (run.mistake) fill(this.progress, html("pre", { class: "mistake" }, run.mistake));
    else if (hasResult) fill(this.progress, html("p", { class: run.is_met ? "met" : "missed" }, run.is_met ? "This design meets every target." : "This is the closest design that was found. It misses a target."));
    else fill(this.progress, html("progress", { value: met, max: all }), html("ol", {}, ...run.milestones.slice(-20).reverse().map(([text]) => html("li", {}, text))));
  }
}
