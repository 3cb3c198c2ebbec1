// The designs that have been tried, any of which can be the baseline.

import { button, html } from "./dom.js";

/** @param {State} state @param {(action: string, details?: object) => void} act */
export function drawHistory(state, act) {
  const rows = [...state.history].reverse().map(({ id, origin, summary, is_saved }) => {
    const isPinned = state.is_pinned && id === state.baseline;
    const marks = [id === state.current && "current", id === state.baseline && "baseline", is_saved && "on disk"];
    return html(
      "li", { "aria-current": id === state.current && "true" }, html("b", {}, String(id)),
      html("div", {}, origin, ...marks.map(mark => mark && html("mark", {}, mark)), html("small", {}, summary ?? "It was left before it had figures.")),
      button("Baseline", () => act("baseline", { design: isPinned ? null : id }), { "aria-pressed": String(isPinned) }),
      button("Go back to it", () => act("restore", { design: id }), { disabled: id === state.current }),
    );
  });
  const hint = "Changes are measured from the baseline, which is the design before this one unless you choose another. The history lasts until the program stops.";
  return [html("p", { class: "hint" }, hint), html("ol", { class: "history" }, ...rows)];
}
