// What is always in view: the headline figures with their changes, the targets, the findings and any mistake.

import { fill, html } from "./dom.js";

const MARKS = { met: "✓", missed: "✕", undecided: "?" };

/** Shows what stands between backticks as code. @param {string} text */
const withCode = text => text.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));

export class Headlines {
  figures = html("dl", { class: "headlines" });
  targets = html("aside", { class: "targets", "aria-label": "Targets and findings" });
  shown = "";

  /** @param {Figures} figures */
  show(figures) {
    this.figures.classList.toggle("old", figures.are_headlines_old);
    this.targets.classList.toggle("old", figures.are_targets_old);
    const subject = JSON.stringify([figures.headlines, figures.targets, figures.findings]);
    if (subject === this.shown) return;
    this.shown = subject;
    fill(this.figures, ...figures.headlines.map(({ name, value, error, method, change }) => html(
      "div", { title: name }, html("dt", {}, name), html("dd", {}, value, error && html("small", {}, ` ${error}`)),
      html("dd", { class: "method" }, change && html("b", {}, change), ` ${method}`),
    )));
    const { targets, findings } = figures;
    const [met, others] = [true, false].map(isMet => targets.filter(target => (target.outcome === "met") === isMet));
    /** @param {Figures["targets"]} some */
    const list = some => html("ul", {}, ...some.map(({ name, value, range, outcome }) => html(
      "li", { class: outcome, title: outcome }, html("i", {}, MARKS[outcome]), html("span", {}, name), html("b", {}, value), html("small", {}, range),
    )));
    // What needs attention comes first.
    fill(
      this.targets,
      html("h3", {}, "Targets", targets.length > 0 && html("span", { class: others.length ? "missed" : "met" }, `${met.length} of ${targets.length} met`)),
      targets.length === 0 && html("p", { class: "hint" }, "The model has no targets."),
      list(others),
      ...findings.map(({ message, help, file, line }) => html("details", { class: "finding" }, html("summary", {}, ...withCode(message)), html("small", {}, ...withCode(help), ` (${file}, line ${line})`))),
      list(met),
    );
}
}
